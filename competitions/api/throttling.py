import logging
import math

from django.core.cache import cache
from django.utils import timezone
from rest_framework.request import Request
from rest_framework.settings import api_settings
from rest_framework.throttling import BaseThrottle
from rest_framework.views import APIView

from ..core.conf import setting
from ..core.outages import Outage

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}

logger = logging.getLogger(__name__)
outage = Outage()


class RateLimit(BaseThrottle):
    """One counter for each caller and period. DRF's own throttles rewrite a list of every recent request."""

    def allow_request(self, request: Request, view: APIView) -> bool:
        if outage.ongoing:
            return True
        allowed, _, unit = setting("API_RATE").partition("/")
        period = SECONDS[unit[0]]
        window, elapsed = divmod(timezone.now().timestamp(), period)
        self.seconds_left = math.ceil(period - elapsed)
        key = f"brierpatch:api:{self._caller(request)}:{window:.0f}"
        try:
            used = _count(key, 2 * period)
        except Exception as error:  # each backend has its own, and forecasting must outlive them all
            logger.warning("API rate limits are off, because the cache did not answer: %s", error)
            outage.begin()
            return True
        return used <= int(allowed)

    def wait(self) -> float:
        return self.seconds_left

    def _caller(self, request: Request) -> str:
        if request.user.is_authenticated:
            return f"user:{request.user.pk}"
        # Unless it is told how many proxies there are, DRF believes any X-Forwarded-For.
        return str(self.get_ident(request) if api_settings.NUM_PROXIES else request.META.get("REMOTE_ADDR"))


def _count(key: str, seconds: int) -> int:
    try:
        return cache.incr(key)
    except ValueError:
        return 1 if cache.add(key, 1, seconds) else cache.incr(key)
