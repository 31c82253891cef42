from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]


def find_client_address(get_response: Handler) -> Handler:
    """Put the client's address in REMOTE_ADDR, and remove the header, so that nothing else believes it."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        forwarded = request.META.pop("HTTP_X_FORWARDED_FOR", "").split(",")
        if settings.TRUSTED_PROXIES > 0:
            # Each proxy appends the address that called it. Anything further left is the client's own claim.
            with suppress(IndexError, ValueError):
                request.META["REMOTE_ADDR"] = str(ip_address(forwarded[-settings.TRUSTED_PROXIES].strip()))
        return get_response(request)

    return middleware
