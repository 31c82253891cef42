"""One entrant's score, question by question."""

import math
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from statistics import fmean
from typing import NamedTuple

from competitions.boards.explanations import load_workings
from competitions.boards.reading import LoadedBoard
from competitions.models import Entrant
from scoring.grid import LOSS_SCALE, SCALE, Kept, Units
from scoring.options import rule_of
from scoring.results import Question, Terms
from scoring.workings import Line

from .calls import scored_text
from .forecasts.standing import standing_forecasts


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
    luck: float | None  # None where the board has no WOMAC scores, or Standard's are not squared errors too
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


def steps_of(board: LoadedBoard, mechanism: str, entrant: Entrant, terms: Terms) -> list[Step]:
    moments = {each.number: terms.moments(each) for each in terms.questions}
    standing, forecasts = standing_forecasts(entrant, moments), []
    for question in terms.questions:
        rows = {kept: question.shape.rows(kept) for kept in set(standing[question.number]) if kept}
        forecasts += [kept and rows[kept] for kept in standing[question.number]]
    lines = {
        name: workings.explain(entrant.number, forecasts)
        for name in {mechanism, "standard", "womac"}
        if (workings := load_workings(board.id, name))
    }
    if mechanism not in lines:
        return []
    luck: list[float | None] = [None] * len(terms.questions)
    if "womac" in lines and "standard" in lines and rule_of(terms.rules.options) == "brier":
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
