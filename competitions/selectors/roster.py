"""What hosts see of each entrant."""

from collections.abc import Sequence
from dataclasses import dataclass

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
    place: int | None  # on the private board, under the official mechanism


def roster_rows(access: Access, entrants: Sequence[Entrant]) -> list[RosterRow]:
    answered = answered_counts(list(entrants))
    questions = access.tournament.questions.filter(draft=False).count() or 1
    board = boards.current_board(access, Scope.PRIVATE)
    standings = board.standings[board.shown_mechanism(access.tournament.mechanism)] if board else None
    return [
        RosterRow(
            entrant,
            contact_of(entrant),
            answered.get(entrant.pk, 0),
            answered.get(entrant.pk, 0) / questions,
            standings.rank_of(entrant.number) if standings else None,
        )
        for entrant in entrants
    ]
