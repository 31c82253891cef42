"""Which account someone from an OpenID provider gets. A link is allauth's `SocialAccount`, by issuer."""

import time
from dataclasses import dataclass

from allauth.socialaccount.models import SocialAccount
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest

from competitions.models import User

WAITING = "openid_waiting"


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str  # unique only within its issuer
    address: str
    proves_address: bool  # the provider runs that mailbox, and has not merely checked it at some time
    provider_id: str
    provider_name: str


def linked_user(identity: Identity) -> User | None:
    links = SocialAccount.objects.filter(uid=identity.subject).select_related("user")
    if not links.filter(provider=identity.issuer).exists():
        # An old link has only the provider's name, which may have passed to another issuer since.
        old = links.filter(provider=identity.provider_id, user__email__iexact=identity.address)
        old.update(provider=identity.issuer)
    found = links.filter(provider=identity.issuer).first()
    return found.user if found else None


def possible_user(identity: Identity) -> User | None:
    """Of an old link with another address: either theirs has changed, or this is another issuer's subject."""
    found = SocialAccount.objects.filter(provider=identity.provider_id, uid=identity.subject).first()
    return found.user if found else None


def link(user: User, issuer: str, subject: str) -> None:
    SocialAccount.objects.get_or_create(provider=issuer, uid=subject, defaults={"user": user})


def unlink_all(user: User) -> None:
    SocialAccount.objects.filter(user=user).delete()


def wait_for_sign_in(request: HttpRequest, identity: Identity, user: User) -> None:
    """They are linked if this browser signs in to that account soon."""
    request.session[WAITING] = {
        "user": user.pk,
        "identity": [identity.issuer, identity.subject],
        "name": identity.provider_name,
        "until": time.time() + settings.ACCOUNT_LOGIN_TIMEOUT,
    }


def is_waiting(request: HttpRequest, identity: Identity) -> bool:
    return request.session.get(WAITING, {}).get("identity") == [identity.issuer, identity.subject]


def link_waiting(request: HttpRequest, user: User) -> None:
    waiting = request.session.pop(WAITING, None)
    if waiting and waiting["user"] == user.pk and time.time() < waiting["until"]:
        link(user, *waiting["identity"])
        messages.success(request, f"From now on you can also sign in with {waiting['name']}.", "linked")
