from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = __package__
    label = "brierpatch_site"

    def ready(self) -> None:
        from . import celery, checks, housekeeping  # noqa: F401
        from .accounts import sessions  # noqa: F401
