"""One entrant's score, question by question, from a board's stored workings. It needs no torch."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.http import Http404

from scoring import registry
from scoring.grid import LOSS_SCALE, SCALE, Units
from scoring.mechanism import Mechanism
from scoring.options import answers_needed
from scoring.results import Question, Terms
from scoring.workings import Line, Workings

from ..forecasts.standing import standing_forecasts
from ..models import Board, Entrant, Ranking
from ..people.access import Access
from .reading import LoadedBoard, current_board
from .rows import Row, row_of
from .terms import stored_terms


@dataclass(frozen=True)
class Step:
    question: Question
    forecast: Units | None  # None where it was missed
    line: Line
    share: float  # of the entrant's total loss
    luck: float | None  # None where the board has no WOMAC scores

    @property
    def given_to_outcome(self) -> float | None:
        """The chance that the forecast gave to what happened, which is what a log score reads."""
        question = self.question
        if self.forecast is None or question.shape.has_range:
            return None
        return question.shape.chance(self.forecast, question.outcome_units) / SCALE

    @property
    def rough_reference(self) -> Units:
        """To a tenth of a percentage point, for reading."""
        reference = self.line.reference
        return reference if self.question.shape.has_range else tuple(round(units, -3) for units in reference)


@dataclass(frozen=True)
class Explanation:
    board: LoadedBoard
    mechanism: Mechanism
    entrant: Row  # as on the standard board, which lists guests too
    rank: int | None
    score: float | None  # None for a guest whom this mechanism does not score
    unranked_because: str | None
    missed_rule: str
    options: dict[str, Any]  # as used, with what was settled from the data
    account: str
    steps: list[Step]  # empty with no score, or if the mechanism keeps no workings

    @property
    def total(self) -> float | None:
        """The score, except under FTRL, where it is the exponent that sets the chance."""
        return math.fsum(step.line.contribution for step in self.steps) if self.steps else None


def explain_entry(access: Access, scope: str, wanted: str, number: int) -> Explanation:
    """Only the board's own questions are read, so whoever may see the board may see this."""
    tournament, board = access.tournament, current_board(access, scope)
    listed = board is not None and number < len(board.answered)
    entrant = row_of(tournament, board, "standard", number) if board and listed else None
    if board is None or entrant is None:
        raise Http404("Nobody with that number has a score on this board.")
    name = board.shown_mechanism(wanted)
    ranking, terms = board.rankings[name], stored_terms(Board.objects.get(pk=board.id))
    position, workings = ranking.position_of(number), _workings(board.id, name)
    return Explanation(
        board=board,
        mechanism=registry.get(name),
        entrant=entrant,
        rank=ranking.rank_of(number),
        score=None if position is None else float(ranking.scores[position]),
        unranked_because=None if entrant.rank else _why_unranked(entrant, terms),
        missed_rule=str(terms.rules.options["missed"]),
        options=workings.options if workings else {},
        account=workings.account() if workings else "",
        steps=[] if position is None else _steps(board, name, tournament.entrants.get(number=number), terms),
    )


def _why_unranked(entrant: Row, terms: Terms) -> str:
    if entrant.number in terms.barred:
        return "This entrant is a bot, and the rules do not let bots be ranked or win."
    questions = len(terms.questions)
    needed = answers_needed(float(terms.rules.options["min_coverage"] or 0), questions)
    return (
        f"This entrant answered {entrant.answered:,} of this board's {questions:,} questions, "
        f"and it takes {needed:,} to be ranked."
    )


def _steps(board: LoadedBoard, mechanism: str, entrant: Entrant, terms: Terms) -> list[Step]:
    standing = standing_forecasts(
        entrant, {each.number: each.cutoff for each in terms.questions if each.cutoff}
    )
    forecasts = [standing[each.number].units if each.number in standing else None for each in terms.questions]
    lines = {
        name: workings.explain(entrant.number, forecasts)
        for name in {mechanism, "standard", "womac"}
        if (workings := _workings(board.id, name))
    }
    if mechanism not in lines:
        return []
    luck: list[float | None] = [None] * len(forecasts)
    if "womac" in lines and "standard" in lines:
        luck = list(map(_luck, terms.questions, lines["standard"], lines["womac"]))
    whole = math.fsum(line.loss for line in lines[mechanism]) or 1
    return [
        Step(question, forecast, line, line.loss / whole, lucky)
        for question, forecast, line, lucky in zip(
            terms.questions, forecasts, lines[mechanism], luck, strict=True
        )
    ]


def _luck(question: Question, standard: Line, womac: Line) -> float:
    """The loss saved because the outcome fell on the forecast's side of the reference.

    It averages zero if the reference is the true chance. For a binary question it is 2(f − r)(y − r).
    """
    unavoidable = question.shape.loss(womac.reference, standard.reference) / LOSS_SCALE
    return round(womac.loss + unavoidable - standard.loss, 12)


@lru_cache(maxsize=32)
def _workings(board_id: UUID, mechanism: str) -> Workings | None:
    stored = Ranking.objects.filter(board=board_id, mechanism=mechanism).values_list("workings", flat=True)
    return next((Workings.from_bytes(data) for data in stored if data), None)
