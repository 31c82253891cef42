"""One entrant's score explained, from a board's stored workings. It needs no torch."""

import math
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.http import Http404

from scoring.mechanism import Mechanism
from scoring.options import answers_needed
from scoring.results import Terms
from scoring.workings import Workings

from ..formats.base import format_of, pages_of
from ..models import Board, Ranking, Scope
from ..people.access import Access
from .reading import LoadedBoard, current_board, require_opened
from .rows import Row, row_of
from .terms import stored_terms


@dataclass(frozen=True)
class Explanation:
    board: LoadedBoard
    mechanism: Mechanism
    entrant: Row  # as on the standard board, which lists guests too
    rank: int | None
    score: float | None  # None for a guest whom this mechanism does not score
    unranked_because: str | None
    answerable: int  # the board's questions, less any that ended before a checkpoint
    missed_rule: str
    options: dict[str, Any]  # as used, with what was settled from the data
    account: str
    withheld: bool = False  # the targets are secret, so it is not broken down for this reader
    # The format adds one of these two.
    steps: list[Any] = field(default_factory=list)  # each has the `line` of workings for a part of the score
    summary: Any = None  # where the parts are too many to list

    @property
    def total(self) -> float | None:
        """The score, except under FTRL, where it is the exponent that sets the chance."""
        return math.fsum(step.line.contribution for step in self.steps) if self.steps else None


def explain_entry(access: Access, scope: str, wanted: str, number: int) -> Explanation:
    """Explain one entrant's score.

    It reads only the board's own questions, so whoever may see the board may see this.
    """
    require_opened(access, scope)
    tournament, board = access.tournament, current_board(access, scope)
    listed = board is not None and number < len(board.answered)
    entrant = row_of(tournament, board, "standard", number) if board and listed else None
    if board is None or entrant is None:
        raise Http404("Nobody with that number has a score on this board.")
    name = board.shown_mechanism(wanted)
    ranking, terms = board.rankings[name], stored_terms(Board.objects.get(pk=board.id))
    position, workings = ranking.position_of(number), load_workings(board.id, name)
    explained = Explanation(
        board=board,
        mechanism=pages_of(tournament).mechanism(name),
        entrant=entrant,
        rank=ranking.rank_of(number),
        score=None if position is None else float(ranking.scores[position]),
        unranked_because=None if entrant.rank else _why_unranked(entrant, terms, tournament.bots_can_win),
        answerable=sum(map(bool, terms.live.values())),
        missed_rule=str(terms.rules.options["missed"]),
        options=Ranking.objects.values_list("options", flat=True).get(board=board.id, mechanism=name),
        account=workings.account() if workings else "",
    )
    if scope == Scope.PRIVATE and not access.sees_targets:
        return replace(explained, withheld=True)
    return format_of(tournament).break_down(explained, tournament.entrants.get(number=number), terms)


def _why_unranked(entrant: Row, terms: Terms, bots_can_win: bool) -> str:
    if entrant.is_host:
        return (
            "Hosts can read everyone's forecasts and decide the outcomes, so their answers are never ranked."
        )
    if entrant.barred and bots_can_win:
        return "This entrant's owner has another entry here, and only one of an owner's entries is ranked."
    if entrant.barred:
        return "This entrant is a bot, and the rules do not let bots be ranked or win."
    questions = sum(map(bool, terms.live.values()))
    needed = answers_needed(float(terms.rules.options["min_coverage"] or 0), questions)
    return (
        f"This entrant answered {entrant.answered:,} of this board's {questions:,} questions, "
        f"and it takes {needed:,} to be ranked."
    )


@lru_cache(maxsize=32)
def load_workings(board_id: UUID, mechanism: str) -> Workings | None:
    stored = Ranking.objects.filter(board=board_id, mechanism=mechanism).values_list("workings", flat=True)
    return next((Workings.from_bytes(data) for data in stored if data), None)
