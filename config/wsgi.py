import os

from django.conf import settings
from django.core.signals import request_finished
from django.core.wsgi import get_wsgi_application

from .garbage import collect_if_due, load_for_good

os.environ.setdefault("DJANGO_SETTINGS_MODULE", f"{__package__}.settings")

application = get_wsgi_application()
load_for_good(settings.ROOT_URLCONF)
request_finished.connect(collect_if_due)
