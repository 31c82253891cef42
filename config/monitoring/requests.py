import logging
import time
from http import HTTPMethod

from django.http import HttpRequest, HttpResponseBase
from prometheus_client import Counter, Histogram

from ..proxy import Handler
from .logs import latest_request, route_of

RESPONSES = Counter("brierpatch_responses", "Responses sent.", ["method", "route", "status"])
SECONDS = Histogram("brierpatch_response_seconds", "Time to make a response.", ["route"])

logger = logging.getLogger(__name__)


def record_requests(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        latest_request.set(request)
        started = time.perf_counter()
        response = get_response(request)
        seconds, route = time.perf_counter() - started, route_of(request)
        method = request.method if request.method in HTTPMethod.__members__ else "other"
        RESPONSES.labels(method, route, response.status_code).inc()
        SECONDS.labels(route).observe(seconds)
        fields = {
            "method": method,
            "route": route,
            "status": response.status_code,
            "milliseconds": round(seconds * 1000, 1),
            "client": request.META.get("REMOTE_ADDR"),
            "tournament": request.resolver_match and request.resolver_match.kwargs.get("slug"),
        }
        logger.info("request", extra={"fields": fields})
        return response

    return middleware
