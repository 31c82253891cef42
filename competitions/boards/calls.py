"""How forecasts turned out: one entrant's calls, and the field's spread on one question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring.grid import MISSED, SCALE, Kept, Units
from scoring.kinds import Numeric, Shape

from ..forecasts.gathering import stored_rows
from ..forecasts.standing import standing_forecasts
from ..models import Entrant, Question, Resolution
from ..people.access import Access
from ..people.entrants import excluded_numbers
from ..questions.status import SeenQuestion, Status, seen_questions

BINS = 10
NEAR_MISS = Numeric.loss((SCALE // 10,), (0,))  # a tenth of a question's range


@dataclass(frozen=True)
class Call:
    question: Question
    resolution: Resolution
    units: Kept

    @property
    def outcome_units(self) -> Units:
        return self.question.shape.outcome_units(self.resolution.outcome)

    @property
    def loss(self) -> int:
        return self.question.shape.loss(self.question.shape.rows(self.units), self.outcome_units)

    @property
    def par(self) -> int:
        """The loss that parts good calls from bad: a neutral forecast's, but no less than a near miss's."""
        shape = self.question.shape
        if shape.has_points and not shape.chance(shape.rows(self.units), self.outcome_units):
            return -1  # a curve that ruled the outcome out may lie near it, but is no good call
        return max(shape.loss(None, self.outcome_units), NEAR_MISS)


@dataclass(frozen=True)
class CalibrationBin:
    said: float
    happened: float
    count: int


def calls_of(access: Access, entrant: Entrant) -> list[Call]:
    """Standing forecasts on the questions that the reader has seen resolve, best first."""
    resolved = [
        (seen.question, seen.resolution)
        for seen in seen_questions(access)
        if seen.resolution and seen.status == Status.RESOLVED
    ]
    standing = standing_forecasts(
        entrant, {question.number: [resolution.cutoff] for question, resolution in resolved}
    )
    calls = [
        Call(question, resolution, last)
        for question, resolution in resolved
        if (last := standing[question.number][0])
    ]
    return sorted(calls, key=lambda call: call.loss)


def calibration(calls: Iterable[tuple[Shape, Sequence[Any], Units]]) -> list[CalibrationBin]:
    """From forecasts and their outcomes: each stated probability, an option's too, grouped by tenths."""
    groups: dict[int, list[tuple[int, int]]] = {}
    for shape, forecast, outcome in calls:
        if not shape.has_range:
            for said, happened in zip(forecast, outcome, strict=True):
                groups.setdefault(min(said * BINS // SCALE, BINS - 1), []).append((said, happened))
    means = [(np.mean(pairs, axis=0) / SCALE, len(pairs)) for _, pairs in sorted(groups.items())]
    return [CalibrationBin(float(said), float(happened), count) for (said, happened), count in means]


def field_forecasts(access: Access, seen: SeenQuestion) -> NDArray[np.int32] | None:
    """Standing forecasts as (width, those who answered), once the reader has seen it scored."""
    if seen.resolution is None or seen.status != Status.RESOLVED:
        return None
    if (rows := stored_rows(seen.question, seen.resolution.cutoff)) is None:
        return None
    counted = (rows[0] != MISSED) & ~np.isin(np.arange(rows.shape[1]), excluded_numbers(access.tournament))
    return rows[:, counted]
