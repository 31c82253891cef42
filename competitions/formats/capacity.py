"""A tournament may grow only as far as it can still be published."""

from scoring.results import limits as bundle_limits

from ..core import limits
from ..core.errors import Conflict
from ..models import Tournament
from .base import format_of

TIGHT = 2_000  # entrants: hosts are told of any cap below this, however few have joined


def require_capacity(tournament: Tournament) -> None:
    """Refuse a change that makes a tournament too large to publish.

    Call it in the transaction that has just made it larger, with its row locked.
    """
    format = format_of(tournament)
    too_long = (
        format.most_bundle_rows() > format.longest_entry and format.bundle_rows() > format.longest_entry
    )
    if too_long or is_overgrown(tournament):
        raise Conflict("full", format.too_large_message(too_many_rows=too_long))


def entrant_cap(tournament: Tournament) -> int | None:
    """The most entrants that it takes, if that is few enough or near enough for its hosts to be told."""
    cap = min(most_entrants(tournament), limits.ENTRANTS)
    return cap if cap < TIGHT or cap <= 2 * tournament.last_entrant_number else None


def most_entrants(tournament: Tournament) -> int:
    return bundle_limits.CELLS // max(format_of(tournament).bundle_rows(), 1)


def is_overgrown(tournament: Tournament) -> bool:
    """Whether a bundle is too small for everyone who ever entered."""
    entrants, most_rows = tournament.last_entrant_number, format_of(tournament).most_bundle_rows()
    return entrants * most_rows > bundle_limits.CELLS and entrants > most_entrants(tournament)
