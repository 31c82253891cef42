"""The names that people are shown under."""

import unicodedata

from django.db import transaction
from django.db.models import QuerySet

from scoring.kinds.text import folded

from ..core import limits
from ..core.errors import Conflict, Invalid
from ..core.locks import lock_row
from ..core.search import searchable
from ..models import Entrant, Profile, User
from .access import host_entries_of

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
    """The wanted name, made unique in the tournament: a second Sam becomes “Sam (17)”.

    Files tell entrants apart by name. Call it with the tournament's row locked. A host's entry gives way
    to an entrant, who could otherwise tell that this host had answered, if only a private question.
    """
    others = Entrant.objects.filter(tournament=entrant.tournament_id).exclude(number=entrant.number)
    name, suffix = wanted, ""
    while namesake := _called(name, others):
        if namesake.is_host and not entrant.is_host:
            namesake.name = free_name(namesake, _suffixed(name, f" ({namesake.number})"))
            namesake.save(update_fields=["name"])
            break
        suffix += f" ({entrant.number})"
        name = _suffixed(wanted, suffix)
    return name


def _called(name: str, entrants: QuerySet[Entrant]) -> Entrant | None:
    alike = entrants.filter(folded_name=searchable(name))
    return next((each for each in alike if folded(each.name) == folded(name)), None)


def _suffixed(name: str, suffix: str) -> str:
    return name[: limits.NAME_LENGTH - len(suffix)] + suffix


def rename_user(user: User, name: str) -> None:
    """Change the display name. The user's entries keep their own, which may be pseudonyms.

    A host's answers follow it, since a host is never asked for another.
    """
    changes = {"name": clean_name(name)}
    user.brierpatch_profile, _ = Profile.objects.update_or_create(user=user, defaults=changes)
    for entry in host_entries_of(user).order_by("tournament"):
        rename_entry(entry, name)


@transaction.atomic
def rename_entry(entrant: Entrant, name: str) -> None:
    """Rename an entry. Boards and published results know it by number, so they all show the new name."""
    lock_row(entrant.tournament)
    # The entry may have been anonymised while this waited for the lock.
    if not Entrant.objects.filter(pk=entrant.pk, user=entrant.user_id).exists():
        raise Conflict("not_an_entrant", "This entry is no longer yours.")
    entrant.name = free_name(entrant, clean_name(name))
    entrant.save(update_fields=["name"])
