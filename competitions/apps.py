from importlib import import_module
from pathlib import Path

from django.apps import AppConfig
from django.core.exceptions import ImproperlyConfigured


class CompetitionsConfig(AppConfig):
    name = "competitions"
    verbose_name = "Brierpatch"
    default_auto_field = "django.db.models.BigAutoField"

    def import_models(self) -> None:
        # No system check can report this, because the models would fail to load first.
        if self.apps and not self.apps.is_installed("knox"):
            raise ImproperlyConfigured(
                'Brierpatch builds its API tokens on knox. Add "knox" to INSTALLED_APPS.'
            )
        super().import_models()

    def ready(self) -> None:
        # The tasks too, so that a project's Celery app has them with or without autodiscovery.
        from . import checks, receivers, tasks  # noqa: F401

        for path in sorted(Path(self.path).rglob("registration.py")):
            import_module(".".join([self.name, *path.relative_to(self.path).with_suffix("").parts]))
