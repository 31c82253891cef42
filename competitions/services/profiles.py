"""What people decide about their own account."""

from django.db import transaction

from ..errors import Invalid
from ..models import Profile, User
from .names import rename_user
from .tournaments import time_zones


@transaction.atomic
def update_profile(
    user: User, *, name: str | None = None, timezone: str | None = None, wants_notices: bool | None = None
) -> Profile:
    """What is left out stays as it is. An empty time zone means each tournament's own."""
    if timezone and timezone not in time_zones():
        raise Invalid("bad_timezone", "Give a time zone such as Europe/Paris or UTC.", item="timezone")
    given = {"timezone": timezone, "wants_notices": wants_notices}
    changes = {field: value for field, value in given.items() if value is not None}
    user.brierpatch_profile, _ = Profile.objects.update_or_create(user=user, defaults=changes)
    # An unchanged name must not overwrite the ones that their entries were given.
    if name is not None and name != user.brierpatch_profile.name:
        rename_user(user, name)
    return user.brierpatch_profile
