"""What people decide about their own account."""

from django.contrib.auth import get_user_model
from django.db import transaction

from ..core.errors import Forbidden, Invalid
from ..core.times import time_zones
from ..models import (
    Letter,
    OptOut,
    Profile,
    User,
)
from .access import is_administrator
from .addresses import digest_of, letters_to
from .names import rename_user


@transaction.atomic
def update_profile(
    user: User, *, name: str | None = None, timezone: str | None = None, wants_notices: bool | None = None
) -> Profile:
    """Change the parts of a profile that are given. An empty time zone means each tournament's own."""
    if timezone and timezone not in time_zones():
        raise Invalid("bad_timezone", "Give a time zone such as Europe/Paris or UTC.", item="timezone")
    given = {"timezone": timezone, "wants_notices": wants_notices}
    changes = {field: value for field, value in given.items() if value is not None}
    if name is not None:
        rename_user(user, name)
    user.brierpatch_profile, _ = Profile.objects.update_or_create(user=user, defaults=changes)
    if wants_notices is False:
        letters_to(user).exclude(opt_out_url="").delete()
    return user.brierpatch_profile


@transaction.atomic
def stop_mail(kind: str, value: str) -> None:
    """Opt a user or an address out of mail. `addresses.opting_out` reads the arguments from a link."""
    if kind == "address":
        OptOut.objects.get_or_create(digest=value)
        waiting = Letter.objects.filter(user=None).exclude(opt_out_url="").values_list("pk", "address")
        Letter.objects.filter(pk__in=[pk for pk, address in waiting if digest_of(address) == value]).delete()
    elif user := get_user_model()._default_manager.filter(pk=value).first():
        update_profile(user, wants_notices=False)


def has_opted_out(digest: str) -> bool:
    return OptOut.objects.filter(digest=digest).exists()


def allow_mail(digest: str) -> None:
    OptOut.objects.filter(digest=digest).delete()


def set_may_host(user: User, may_host: bool, *, by: User) -> None:
    """Grant or withdraw the right to create tournaments. A user goes on hosting those that they have."""
    if not is_administrator(by):
        raise Forbidden("administrators_only", "Only an administrator of this site can do that.")
    user.brierpatch_profile, _ = Profile.objects.update_or_create(user=user, defaults={"may_host": may_host})
