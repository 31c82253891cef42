import gc
import io
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

WITHOUT_DATABASE = {"score", "evaluate", "simulate", "verify", "help", "--help", "-h"}


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Help and names may have letters that its encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ["DJANGO_SETTINGS_MODULE"] = f"{__package__}.settings"
    try:
        from .settings.environment import make_home
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    if sys.argv[1:] and sys.argv[1] not in WITHOUT_DATABASE:
        make_home()
    execute_from_command_line(sys.argv)
    gc.freeze()  # or Python spends up to half a second collecting garbage as it exits
