"""The addresses that machines ask: /healthz, /readyz and /metrics."""

import logging
import shutil
import tempfile
from functools import cache
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from competitions.core import limits

from ..proxy import Handler
from .metrics import exposition

logger = logging.getLogger(__name__)


def liveness(request: HttpRequest) -> HttpResponse:
    return _plain("alive")


def readiness(request: HttpRequest) -> HttpResponse:
    """Redis is not asked, because forecasts are taken without it."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        _require_migrations()
    except DatabaseError as error:
        logger.warning("Not ready: %s", error)
        return _plain("The database is away or not migrated.", 503)
    if not _has_room():
        logger.warning("Not ready: the disk is full")
        return _plain("The disk is full.", 503)
    return _plain("ready")


def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return _plain("Metrics are off.", 404)
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        return _plain("Send the metrics token.", 401, {"WWW-Authenticate": "Bearer"})
    return HttpResponse(exposition(), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def answer_probes(get_response: Handler) -> Handler:
    views = {"/healthz": liveness, "/readyz": readiness, "/metrics": metrics}
    probes: dict[str, Handler] = {path: never_cache(require_safe(view)) for path, view in views.items()}
    return lambda request: probes.get(request.path, get_response)(request)


def _has_room() -> bool:
    """For an upload, which is buffered twice and then stored."""
    try:
        folders = [Path(tempfile.gettempdir())]
    except FileNotFoundError:  # it found no folder that takes a file
        return False
    if connection.vendor == "sqlite":
        folders.append(Path(connection.settings_dict["NAME"]).parent)
    return all(shutil.disk_usage(folder).free > 3 * limits.UPLOAD_BYTES for folder in folders)


@cache  # a failure is not cached
def _require_migrations() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise DatabaseError("migrations are waiting to be applied")


def _plain(text: str, status: int = 200, headers: dict[str, str] | None = None) -> HttpResponse:
    return HttpResponse(f"{text}\n", content_type="text/plain", status=status, headers=headers)
