"""How large a body the web server may store, decided from a request's address and headers alone."""

from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module

from django.conf import settings
from django.contrib.auth import get_user
from django.db import connections
from django.http import Http404, HttpRequest, parse_cookie
from django.urls import resolve
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from competitions.api.authentication import BearerToken
from competitions.core import limits
from competitions.core.errors import Refusal
from competitions.formats.submissions.upload_sizes import LARGE_ROUTES, most_file_bytes
from competitions.models import User
from competitions.people.access import access_to


def allowance_for(path: str, headers: Mapping[str, str]) -> tuple[int, int | None]:
    """The largest file that the sender may send there, and their account's id if they had to be known."""
    try:
        with suppress(Http404, Refusal, AuthenticationFailed):
            if route := large_route(path):
                name, slug = route
                user = _sender(headers, takes_tokens=name.startswith("api_"))
                if user.is_authenticated:
                    return most_file_bytes(name, access_to(slug, user)), user.pk
        return limits.UPLOAD_BYTES, None
    finally:
        connections.close_all()  # this is rare work, so its thread keeps none


def large_route(path: str) -> tuple[str, str] | None:
    """The route's name and the tournament's slug, if this is an address that can take a large file."""
    with suppress(Http404):
        found = resolve(path)
        if found.url_name and found.url_name in LARGE_ROUTES:
            return found.url_name, found.kwargs["slug"]
    return None


def _sender(headers: Mapping[str, str], *, takes_tokens: bool) -> User:
    request = HttpRequest()
    request.META["HTTP_AUTHORIZATION"] = headers.get("AUTHORIZATION", "")
    if takes_tokens and (found := BearerToken().authenticate(Request(request))):
        return found[0]
    key = parse_cookie(headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
    return get_user(request)
