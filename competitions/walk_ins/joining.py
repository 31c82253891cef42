"""Joining with a nickname, and what a host can do about it."""

from django.db import transaction

from ..core import limits
from ..core.errors import Conflict, Forbidden, Invalid
from ..core.locks import lock_row
from ..models import Entrant, Tournament, User
from ..people.entry import next_number
from ..people.host_actions import ANY_STAGE, host_action
from ..people.names import clean_name, free_name, rename_entry


@transaction.atomic
def walk_in(tournament: Tournament, nickname: str, browser_digest: str) -> Entrant:
    """Enter a browser under a nickname. One that has already entered gets that same entry."""
    lock_row(tournament)
    if entrant := tournament.entrants.filter(browser_digest=browser_digest).first():
        return entrant
    require_open_door(tournament)
    name = clean_nickname(nickname)
    _require_room(tournament)
    entrant = Entrant(
        tournament=tournament, number=next_number(tournament), browser_digest=browser_digest, walked_in=True
    )
    entrant.name = free_name(entrant, name)
    entrant.save()
    return entrant


def clean_nickname(nickname: str) -> str:
    if not 1 <= len(nickname.strip()) <= limits.NICKNAME_LENGTH:
        raise Invalid(
            "bad_name", f"Give a nickname of 1 to {limits.NICKNAME_LENGTH} characters.", item="name"
        )
    return clean_name(nickname)


def require_open_door(tournament: Tournament) -> None:
    if tournament.sealed_at:
        raise Conflict("finished", "This tournament has finished, so it takes no new entrants.")
    if not tournament.walk_ins:
        raise Forbidden("needs_account", "You need an account to join this tournament.")
    if tournament.door_locked:
        raise Conflict("door_locked", "The host has locked the door. Ask them to let you in, then try again.")


def lock_door(tournament: Tournament, locked: bool, *, host: User) -> None:
    """Keep new walk-ins out, or let them in again. Those who are in, and accounts, are not affected."""
    action = "lock door" if locked else "unlock door"
    with host_action(tournament, by=host, action=action, stages=ANY_STAGE) as entry:
        if tournament.door_locked == locked:
            entry.action = ""
        tournament.door_locked = locked
        tournament.save(update_fields=["door_locked"])


def rename_walk_in(entrant: Entrant, nickname: str, *, host: User) -> None:
    """The log holds neither name, so that erasing the entry leaves none behind."""
    subject = f"entrant {entrant.number}"
    with host_action(entrant.tournament, by=host, action="rename walk-in", subject=subject, stages=ANY_STAGE):
        entrant.refresh_from_db()
        if not entrant.is_walk_in:
            raise Conflict(
                "not_a_walk_in", "A host can rename only a walk-in. Others name their own entries."
            )
        rename_entry(entrant, clean_nickname(nickname))


def _require_room(tournament: Tournament) -> None:
    """The limit is the tournament's, because a whole room shares one network address."""
    walk_ins = tournament.entrants.filter(walked_in=True).exclude(status=Entrant.Status.REMOVED)
    if tournament.last_entrant_number >= limits.WALK_INS and walk_ins.count() >= limits.WALK_INS:
        raise Conflict("full", "This tournament has as many walk-ins as it can take. Let its host know.")
