"""How a walk-in ends: an account takes it over, or its owner erases it."""

from django.db import transaction

from ..core.errors import Conflict, Refusal
from ..core.locks import lock_row, take_lock
from ..formats.questions.main_entries import choice_is_open
from ..models import Entrant, Tournament, User
from ..people.access import Access
from ..people.entry import require_newcomer
from ..people.groups import choose_group
from ..people.own_data import anonymise
from ..signals import members_changed


@transaction.atomic
def keep_walk_in(tournament: Tournament, browser_digest: str, user: User) -> Entrant:
    """Make a browser's walk-in the user's entry, with its number, name, forecasts and status."""
    lock_row(tournament)
    entrant = _held(tournament, browser_digest)
    if refusal := why_not_keep(Access(tournament, user)):
        raise refusal
    entrant.user, entrant.browser_digest = user, None
    entrant.walked_in = not choice_is_open(tournament)  # they could have made several, and kept the best
    entrant.save(update_fields=["user", "browser_digest", "walked_in"])
    choose_group(entrant, user, "")
    members_changed.send(Entrant, entrant=entrant)
    return entrant


def why_not_keep(access: Access) -> Refusal | None:
    """Why this account cannot take over a walk-in."""
    try:
        require_newcomer(access.tournament, access.user)
    except Refusal as refusal:
        return refusal
    if access.waiting_entry:
        return Conflict("unclaimed", "An entry with your address is waiting here. Claim it instead.")
    return None


@transaction.atomic
def erase_walk_in(tournament: Tournament, browser_digest: str) -> None:
    """Erase its nickname and notes. Its forecasts stay under a number, as an erased account's do."""
    take_lock(tournament)
    anonymise(_held(tournament, browser_digest), [])


def _held(tournament: Tournament, browser_digest: str) -> Entrant:
    for entrant in tournament.entrants.filter(browser_digest=browser_digest):
        return entrant
    raise Conflict("no_walk_in", "This browser no longer holds an entry here.")
