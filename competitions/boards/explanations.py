"""One entrant's score, question by question, from a board's stored workings. It needs no torch."""

import math
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial
from statistics import fmean
from typing import Any, NamedTuple
from uuid import UUID

from django.http import Http404

from scoring import registry
from scoring.grid import LOSS_SCALE, SCALE, Kept, Units
from scoring.mechanism import Mechanism
from scoring.options import answers_needed
from scoring.results import Question, Terms
from scoring.workings import Line, Workings

from ..formats.questions.calls import scored_text
from ..formats.questions.forecasts.standing import standing_forecasts
from ..formats.submissions.summaries import Summary, summarise
from ..models import Board, Entrant, Ranking
from ..people.access import Access
from .reading import LoadedBoard, current_board
from .rows import Row, row_of
from .terms import stored_terms


class Checkpoint(NamedTuple):
    at: datetime
    forecast: Kept | None
    line: Line


@dataclass(frozen=True)
class Step:
    question: Question
    forecast: Kept | None  # the last that was scored; None where it was missed
    line: Line
    share: float  # of the entrant's total loss
    luck: float | None  # None where the board has no WOMAC scores
    checkpoints: list[Checkpoint]  # the live ones, if there are several

    @property
    def stood(self) -> list[Kept | None]:
        return [each.forecast for each in self.checkpoints] or [self.forecast]

    @property
    def said(self) -> str:
        return scored_text(self.question.shape, self.stood)

    @property
    def panel_said(self) -> Units | None:
        """The panel's forecast, averaged over the checkpoints that had a panel."""
        lines = [each.line for each in self.checkpoints] or [self.line]
        references = [line.reference for line in lines if line.panel_size]
        return tuple(round(fmean(row)) for row in zip(*references, strict=True)) or None

    @property
    def given_to_outcome(self) -> float | None:
        """The mean chance that the scored forecasts gave to what happened. A log score reads only that."""
        shape, outcome = self.question.shape, self.question.outcome_units
        if self.forecast is None or not shape.least_chance:
            return None
        return fmean(shape.chance(shape.rows(each), outcome) for each in self.stood if each) / SCALE

    @property
    def rest(self) -> float:
        """What the checkpoints that were not live add, which is the same for everyone."""
        return self.line.contribution - math.fsum(each.line.contribution for each in self.checkpoints)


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
    steps: list[Step]  # empty with no score, or if the mechanism keeps no workings
    summary: Summary | None  # in place of steps, on a test set's private board

    @property
    def total(self) -> float | None:
        """The score, except under FTRL, where it is the exponent that sets the chance."""
        return math.fsum(step.line.contribution for step in self.steps) if self.steps else None


def explain_entry(access: Access, scope: str, wanted: str, number: int) -> Explanation:
    """Explain one entrant's score.

    It reads only the board's own questions, so whoever may see the board may see this.
    """
    tournament, board = access.tournament, current_board(access, scope)
    listed = board is not None and number < len(board.answered)
    entrant = row_of(tournament, board, "standard", number) if board and listed else None
    if board is None or entrant is None:
        raise Http404("Nobody with that number has a score on this board.")
    name = board.shown_mechanism(wanted)
    ranking, terms = board.rankings[name], stored_terms(Board.objects.get(pk=board.id))
    position, workings = ranking.position_of(number), _workings(board.id, name)
    entry, has_steps = tournament.entrants.get(number=number), position is not None and terms.questions
    return Explanation(
        board=board,
        mechanism=registry.get(name),
        entrant=entrant,
        rank=ranking.rank_of(number),
        score=None if position is None else float(ranking.scores[position]),
        unranked_because=None if entrant.rank else _why_unranked(entrant, terms, tournament.bots_can_win),
        answerable=sum(map(bool, terms.live.values())),
        missed_rule=str(terms.rules.options["missed"]),
        options=Ranking.objects.values_list("options", flat=True).get(board=board.id, mechanism=name),
        account=workings.account() if workings else "",
        steps=_steps(board, name, entry, terms) if has_steps else [],
        summary=summarise(entry, terms.solution, terms.rules.scope) if terms.solution else None,
    )


def _why_unranked(entrant: Row, terms: Terms, bots_can_win: bool) -> str:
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


def _steps(board: LoadedBoard, mechanism: str, entrant: Entrant, terms: Terms) -> list[Step]:
    moments = {each.number: terms.moments(each) for each in terms.questions}
    standing, forecasts = standing_forecasts(entrant, moments), []
    for question in terms.questions:
        rows = {kept: question.shape.rows(kept) for kept in set(standing[question.number]) if kept}
        forecasts += [kept and rows[kept] for kept in standing[question.number]]
    lines = {
        name: workings.explain(entrant.number, forecasts)
        for name in {mechanism, "standard", "womac"}
        if (workings := _workings(board.id, name))
    }
    if mechanism not in lines:
        return []
    luck: list[float | None] = [None] * len(terms.questions)
    if "womac" in lines and "standard" in lines:
        luck = list(map(partial(_luck, terms), terms.questions, lines["standard"], lines["womac"]))
    whole, steps = math.fsum(line.loss for line in lines[mechanism]) or 1, []
    for question, line, lucky in zip(terms.questions, lines[mechanism], luck, strict=True):
        stood = standing[question.number]
        checkpoints = list(map(Checkpoint, moments[question.number], stood, line.checkpoints))
        steps.append(
            Step(question, stood[-1] if stood else None, line, line.loss / whole, lucky, checkpoints)
        )
    return steps


def _luck(terms: Terms, question: Question, standard: Line, womac: Line) -> float:
    """The loss saved because the outcome fell on the forecast's side of the reference.

    It averages zero if the reference is the true chance. For a binary question it is 2(f − r)(y − r).
    """
    checkpoints, shape = terms.rules.checkpoints, question.shape
    turns = womac.checkpoints if checkpoints > 1 else [womac]
    unavoidable = sum(shape.loss(turn.reference, question.outcome_units) for turn in turns)
    return round(womac.loss + unavoidable / (checkpoints * LOSS_SCALE) - standard.loss, 12)


@lru_cache(maxsize=32)
def _workings(board_id: UUID, mechanism: str) -> Workings | None:
    stored = Ranking.objects.filter(board=board_id, mechanism=mechanism).values_list("workings", flat=True)
    return next((Workings.from_bytes(data) for data in stored if data), None)
