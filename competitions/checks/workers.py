"""What forecasts and runs need from a project: its clock, database, Celery app and commands."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import celery
from django.apps import apps
from django.conf import settings
from django.core.checks import CheckMessage, Error, Warning, register
from django.core.management import find_commands, get_commands
from django.db import connection

OPTIONS = 'DATABASES["default"]["OPTIONS"]'
READ_COMMITTED = 2  # psycopg's IsolationLevel


@register("brierpatch")
def check_time_zones(**_: Any) -> Iterator[CheckMessage]:
    if not settings.USE_TZ:
        yield Error("Brierpatch's deadlines need time zones.", "Set USE_TZ = True.", id="competitions.E020")


@register("brierpatch")
def check_database(**_: Any) -> Iterator[CheckMessage]:
    options = connection.settings_dict["OPTIONS"]
    race = "A forecast that races a resolution could fail, or be accepted and then not counted."
    if connection.vendor == "sqlite":
        if str(options.get("transaction_mode")).upper() not in ("IMMEDIATE", "EXCLUSIVE"):
            yield Error(race, f'Add "transaction_mode": "IMMEDIATE" to {OPTIONS}.', id="competitions.E021")
        if "journal_mode=wal" not in "".join(options.get("init_command", "").lower().split()):
            hint = f'Add "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL" to {OPTIONS}.'
            yield Warning(
                "Without WAL, a worker that reads holds up forecasts.", hint, id="competitions.W020"
            )
    elif connection.vendor != "postgresql":
        hint = "Use PostgreSQL or SQLite as the default database."
        yield Error(f"Brierpatch does not run on {connection.display_name}.", hint, id="competitions.E022")
    elif options.get("isolation_level", READ_COMMITTED) > READ_COMMITTED:
        yield Error(race, f'Remove "isolation_level" from {OPTIONS}.', id="competitions.E023")


@register("brierpatch")
def check_celery(**_: Any) -> Iterator[CheckMessage]:
    """Check that every thread would use the project's Celery app.

    An app is current only in the thread that made it, and all others get Celery's default.
    """
    with ThreadPoolExecutor(1) as elsewhere:
        in_requests = elsewhere.submit(_current_app).result()
    if in_requests is not _current_app():
        hint = "Call app.set_default() where you make the Celery app that your workers use."
        yield Warning("Request threads would use another Celery app.", hint, id="competitions.W021")
    elif in_requests.main == "default" and not in_requests.conf.broker_url:  # Celery's own stand-in
        hint = "Make one in your project's celery.py, and import it in the __init__.py beside that."
        yield Warning("No Celery app is loaded, so nothing would be scored.", hint, id="competitions.W022")


@register("brierpatch")
def check_commands(**_: Any) -> Iterator[CheckMessage]:
    ours = {name for name, app in get_commands().items() if app == "competitions"}
    for app in apps.get_app_configs():
        for name in find_commands(str(Path(app.path, "management"))):
            if name in ours and app.name != "competitions":
                hint = f'Put "competitions" after "{app.name}" in INSTALLED_APPS.'
                message = f"Brierpatch's command {name} hides the one in {app.name}."
                yield Warning(message, hint, id="competitions.W023")


def _current_app() -> celery.Celery:
    return celery.current_app._get_current_object()
