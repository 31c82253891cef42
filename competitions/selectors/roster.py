"""What hosts see of each entrant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scoring import registry

from ..models import Entrant, Scope
from . import boards
from .access import Access
from .entrants import answered_counts, contact_of


@dataclass(frozen=True)
class RosterRow:
    entrant: Entrant
    contact: str
    answered: int
    coverage: float
    place: int | None  # on the private board under the official mechanism; for a lottery, as drawn


def roster_rows(access: Access, entrants: Sequence[Entrant]) -> list[RosterRow]:
    answered = answered_counts(list(entrants))
    questions = access.tournament.questions.filter(draft=False).count() or 1
    place_of = _places(access)
    return [
        RosterRow(
            entrant,
            contact_of(entrant),
            answered.get(entrant.pk, 0),
            answered.get(entrant.pk, 0) / questions,
            place_of(entrant.number),
        )
        for entrant in entrants
    ]


def _places(access: Access) -> Callable[[int], int | None]:
    """Hosts pay prizes from this list, so a lottery's odds must never pass for its places."""
    tournament = access.tournament
    if registry.get(tournament.mechanism).lottery:
        drawn = tournament.results.values_list("places", flat=True).first() or []
        return {number: place for place, number, _ in drawn}.get
    board = boards.current_board(access, Scope.PRIVATE)
    return board.standings[board.shown_mechanism(tournament.mechanism)].rank_of if board else lambda _: None
