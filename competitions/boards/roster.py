"""What hosts see of each entrant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scoring import registry

from ..formats.base import format_of
from ..models import Entrant, Scope
from ..people.access import EXCLUDED_STATUSES, Access
from ..people.entrants import contact_of
from .reading import LoadedBoard, LoadedRanking, current_board, newer_board_coming


@dataclass(frozen=True)
class RosterRow:
    entrant: Entrant
    contact: str
    answered: int  # questions, or a test set's submissions
    coverage: float  # of the questions that could be answered
    place: int | None  # on the private board under the official mechanism; for a lottery, as drawn
    score: float | None  # these two are on that board, so for a lottery they are of the odds
    rank: int | None


def roster_rows(access: Access, entrants: Sequence[Entrant]) -> list[RosterRow]:
    answered, out_of = format_of(access.tournament).work_counts(entrants)
    place_of, ranking = _places(access), _deciding_ranking(access)
    scores = ranking.scores_of([entrant.number for entrant in entrants]) if ranking else {}
    return [
        RosterRow(
            entrant,
            contact_of(entrant),
            answered.get(entrant.pk, 0),
            min(answered.get(entrant.pk, 0) / (out_of or 1), 1),
            None if entrant.status in EXCLUDED_STATUSES else place_of(entrant.number),
            scores.get(entrant.number),
            ranking.rank_of(entrant.number) if ranking else None,
        )
        for entrant in entrants
    ]


def places_pending(access: Access) -> bool:
    """Whether a change has outdated the board that places come from."""
    tournament = access.tournament
    return not registry.get(tournament.mechanism).lottery and newer_board_coming(
        tournament, Scope.PRIVATE, current_board(access, Scope.PRIVATE)
    )


def _places(access: Access) -> Callable[[int], int | None]:
    """A function from an entrant's number to their place.

    Hosts pay prizes by it, so neither odds nor an outdated board may pass for places.
    """
    tournament = access.tournament
    if registry.get(tournament.mechanism).lottery:
        drawn = tournament.results.values_list("places", flat=True).first() or []
        return {number: place for place, number, _ in drawn}.get
    ranking = _deciding_ranking(access)
    return ranking.rank_of if ranking else lambda _: None


def deciding_board(access: Access) -> LoadedBoard | None:
    """The private board, unless a change has outdated it."""
    tournament, board = access.tournament, current_board(access, Scope.PRIVATE)
    if board is None or (newer_board_coming(tournament, Scope.PRIVATE, board) and not tournament.sealed_at):
        return None
    return None if places_pending(access) else board


def _deciding_ranking(access: Access) -> LoadedRanking | None:
    board = deciding_board(access)
    return board.rankings[board.shown_mechanism(access.tournament.mechanism)] if board else None
