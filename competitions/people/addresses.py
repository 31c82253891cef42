"""People's e-mail addresses, and who has opted out."""

from collections.abc import Collection, Iterable
from hashlib import sha256

from django.contrib.auth import get_user_model
from django.core import signing
from django.core.exceptions import ValidationError
from django.core.validators import validate_domain_name
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.http import Http404
from django.urls import reverse

from ..core import limits
from ..core.conf import setting
from ..core.errors import Invalid
from ..models import (
    Letter,
    OptOut,
    User,
)

OPT_OUT_SALT = "competitions.opt_out"


def address_of(user: User) -> str:
    return getattr(user, user.get_email_field_name(), "") or ""


def can_verify_addresses() -> bool:
    return setting("VERIFIED_USERS") is not None


def verified_address(user: User) -> str:
    """The user's address if they have proved that it is theirs, or else an empty string."""
    if not (user.is_authenticated and can_verify_addresses()):
        return ""
    verified = get_user_model()._default_manager.filter(**setting("VERIFIED_USERS"))
    return address_of(user) if verified.filter(pk=user.pk).exists() else ""


def is_in_domains(address: str, domains: Iterable[str]) -> bool:
    """Whether the address is in one of these domains, or in a subdomain of one."""
    own = "." + address.rpartition("@")[2].lower()
    return any(own.endswith(f".{domain}") for domain in domains)


def clean_domains(given: Iterable[str]) -> list[str]:
    domains = list(dict.fromkeys(each.strip().lower().lstrip("*@.") for each in given))
    if len(domains) > limits.DOMAINS:
        raise Invalid("too_many", f"Give at most {limits.DOMAINS} domains.", item="domains")
    for domain in domains:
        try:
            validate_domain_name(domain)
        except ValidationError:
            message = f"“{domain[:80]}” is not a domain. Give what follows the @, such as example.edu."
            raise Invalid("bad_domain", message, item="domains") from None
    return domains


def digest_of(address: str) -> str:
    return sha256(address.lower().encode()).hexdigest()


def willing_invitees(addresses: Collection[str]) -> list[str]:
    """Those of these lower-case addresses that have opted out neither by link nor on their account."""
    digests = OptOut.objects.filter(pk__in=map(digest_of, addresses))
    unwilling = set(digests.values_list("pk", flat=True))
    model = get_user_model()
    if hasattr(model, field := model.get_email_field_name()):
        quiet = model._default_manager.filter(brierpatch_profile__wants_notices=False)
        users = quiet.alias(lowered=Lower(field)).filter(lowered__in=addresses)
        unwilling |= {digest_of(address_of(user)) for user in users}
    return [address for address in addresses if digest_of(address) not in unwilling]


def opt_out_path(kind: str, value: object) -> str:
    """The path of a signed opt-out link. `kind` is "user" with a primary key, or "address" with a digest."""
    token = signing.Signer(salt=OPT_OUT_SALT).sign_object([kind, str(value)])
    return reverse("competitions:opt_out", args=[token])


def opting_out(token: str) -> tuple[str, str]:
    try:
        kind, value = signing.Signer(salt=OPT_OUT_SALT).unsign_object(token)
    except signing.BadSignature:
        raise Http404(
            "This link is incomplete. You can also turn notices off on your account page."
        ) from None
    return kind, value


def letters_to(user: User) -> QuerySet[Letter]:
    return Letter.objects.filter(Q(user=user) | Q(address=address_of(user).lower()))
