"""The cookie by which a browser holds a walk-in. The database has only a digest of its secret.

It is apart from the session, which signing out empties, and browsers send it to one tournament's pages alone.
"""

import re
import secrets
from datetime import timedelta
from hashlib import sha256

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from ..models import Entrant, Tournament

COOKIE = "brierpatch_walk_in"
LASTS = timedelta(days=400)  # the most that browsers allow


def secret_of(request: HttpRequest) -> str:
    """The browser's secret, or a new one."""
    sent = request.COOKIES.get(COOKIE, "")
    return sent if re.fullmatch("[0-9a-f]{64}", sent) else secrets.token_hex(32)


def digest_of(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def browser_digest(request: HttpRequest) -> str:
    return digest_of(secret) if (secret := request.COOKIES.get(COOKIE)) else ""


def holds_walk_in(request: HttpRequest, slug: str | None) -> bool:
    digest = browser_digest(request)
    return (
        bool(slug and digest)
        and Entrant.objects.filter(tournament__slug=slug, browser_digest=digest).exists()
    )


def give_secret(response: HttpResponseBase, tournament: Tournament, secret: str) -> None:
    response.set_cookie(
        COOKIE,
        secret,
        max_age=LASTS,
        path=tournament.get_absolute_url(),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def forget_secret(response: HttpResponseBase, tournament: Tournament) -> None:
    response.delete_cookie(COOKIE, path=tournament.get_absolute_url(), samesite="Lax")
