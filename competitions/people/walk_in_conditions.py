"""What a tournament with walk-ins must be like.

One person can make several, so no entry may move another's score or show its owner anything more.
"""

from collections.abc import Iterator

from ..core.errors import Conflict, Invalid
from ..models import Entrant, Tournament
from .access import EXCLUDED_STATUSES


def check_walk_in_settings(tournament: Tournament) -> None:
    """Refuse settings that walk-ins cannot have, while they are allowed and for as long as any is ranked."""
    if tournament.walk_ins:
        if needs := [*_unmet(tournament), *_restrictions(tournament)]:
            message = f"Walk-ins need {_listed(needs)}. Change that, or turn walk-ins off."
            raise Invalid("unfit_for_walk_ins", message, item="walk_ins")
    elif tournament.pk and (needs := list(_unmet(tournament))) and _ranks_a_walk_in(tournament):
        message = f"Walk-ins have joined, and they need {_listed(needs)}. Remove them first."
        raise Conflict("has_walk_ins", message, item="walk_ins")


def require_fit_to_return(entrant: Entrant) -> None:
    """Refuse to reinstate a walk-in under settings that were changed while it was out."""
    if entrant.walked_in and (needs := list(_unmet(entrant.tournament))):
        raise Conflict("unfit_for_walk_ins", f"This entry is a walk-in, and those need {_listed(needs)}.")


def _ranks_a_walk_in(tournament: Tournament) -> bool:
    return tournament.entrants.filter(walked_in=True).exclude(status__in=EXCLUDED_STATUSES).exists()


def _unmet(tournament: Tournament) -> Iterator[str]:
    if tournament.format != Tournament.Format.QUESTIONS:
        yield "a tournament of questions"
    if tournament.mechanism != "standard":
        yield "the Standard mechanism"
    if tournament.options.get("missed") != "neutral":
        yield "missed questions scored as neutral"
    if tournament.domains:
        yield "no limit on domains"
    if tournament.crowd == Tournament.Crowd.ANSWERED:
        yield "a crowd rule other than “once they have answered it”"


def _restrictions(tournament: Tournament) -> Iterator[str]:
    """Anyone with the address can walk in, which would undo these. Those already in can stay under them."""
    if tournament.visibility == Tournament.Visibility.MEMBERS:
        yield "a tournament that is listed or unlisted, and not for members only"
    if tournament.entry != Tournament.Entry.OPEN:
        yield "open entry, with no approval or invitation"


def _listed(needs: list[str]) -> str:
    return "; and ".join(needs)
