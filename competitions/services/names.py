"""The names that people are shown under."""

import unicodedata

from django.db import transaction

from .. import limits
from ..errors import Invalid
from ..models import Entrant, Profile, User
from ..shapes import folded
from .locks import lock_row

JOINERS = "\u200c\u200d"  # invisible, but part of Persian words and of emoji


def clean_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not name.strip(JOINERS + " ") or len(name) > limits.NAME_LENGTH:
        raise Invalid("bad_name", f"Give a name of 1 to {limits.NAME_LENGTH} characters.", item="name")
    if "@" in name:
        raise Invalid("bad_name", "This name is public, so it cannot contain “@”.", item="name")
    if any(unicodedata.category(letter) in ("Cc", "Cf", "Cs") and letter not in JOINERS for letter in name):
        raise Invalid("bad_name", "A name cannot contain invisible control characters.", item="name")
    return name


def free_name(entrant: Entrant, wanted: str) -> str:
    """Files tell entrants apart by name, so a second Sam becomes “Sam (17)”. Hold the tournament's row."""
    others = Entrant.objects.filter(tournament=entrant.tournament_id).exclude(number=entrant.number)
    name, suffix = wanted, ""
    while others.filter(folded_name=folded(name)).exists():
        suffix += f" ({entrant.number})"
        name = wanted[: limits.NAME_LENGTH - len(suffix)] + suffix
    return name


@transaction.atomic
def rename_user(user: User, name: str) -> None:
    """Change the profile's name, and that of each of the user's entries."""
    name = clean_name(name)
    for entrant in Entrant.objects.filter(user=user).select_related("tournament").order_by("tournament_id"):
        lock_row(entrant.tournament)
        entrant.name = free_name(entrant, name)
        entrant.save(update_fields=["name"])
    # Last, because joining and deleting also lock tournaments before the profile.
    user.brierpatch_profile, _ = Profile.objects.update_or_create(user=user, defaults={"name": name})
