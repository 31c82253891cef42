"""A club's own site, which adds tournaments. It shares nothing with Brierpatch's standalone site."""

import os
import sys

from django.core.management import execute_from_command_line

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
execute_from_command_line(sys.argv)
