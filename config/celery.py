import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", f"{__package__}.settings")

app = Celery("brierpatch")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks(["competitions"])
app.set_default()  # for every thread, not only this one
