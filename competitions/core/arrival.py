from datetime import UTC, datetime

from django.http import HttpRequest
from django.utils import timezone

ARRIVED_AT = "brierpatch.arrived_at"  # a key of the WSGI environ, which no header can set


def arrival_of(request: HttpRequest) -> datetime:
    """When the server had the whole request. Under a server that does not say, read the body first."""
    noted = request.META.get(ARRIVED_AT)
    return datetime.fromtimestamp(noted, UTC) if noted else timezone.now()
