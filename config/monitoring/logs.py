"""Log formats. Invitation, claim and reset links are secrets, so a route stands in for every path."""

import json
import logging
from contextvars import ContextVar
from datetime import UTC, datetime

from django.http import HttpRequest
from django.utils.encoding import escape_uri_path

SHORTEST_SECRET = 12

# Never reset: a response is streamed, and its failure logged, after the middleware has returned.
latest_request: ContextVar[HttpRequest | None] = ContextVar("latest_request", default=None)


def route_of(request: HttpRequest) -> str:
    return f"/{request.resolver_match.route}" if request.resolver_match else "(no route)"


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _without_secrets(super().format(record))


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": _without_secrets(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["exception"] = _without_secrets(self.formatException(record.exc_info))
        return json.dumps(entry)


def _without_secrets(text: str) -> str:
    request = latest_request.get()
    if request is None or len(request.path) < SHORTEST_SECRET:
        return text
    escaped = request.path.encode("unicode_escape").decode()  # as Django logs it
    for path in (request.path, escaped, escape_uri_path(request.path)):
        text = text.replace(path, route_of(request))
    for name, value in request.resolver_match.kwargs.items() if request.resolver_match else ():
        if name != "slug" and len(str(value)) >= SHORTEST_SECRET:
            text = text.replace(str(value), f"<{name}>")
    return text
