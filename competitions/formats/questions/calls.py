"""How forecasts turned out: one entrant's calls, and the field's spread on one question."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
from django.utils.text import Truncator
from numpy.typing import NDArray

from competitions.core.costly_work import COMPUTING
from competitions.models import Entrant, Question, Resolution
from competitions.people.access import Access
from competitions.people.entrants import excluded_numbers, host_numbers
from competitions.tables.problems import counted
from scoring.grid import MISSED, SCALE, Kept, Units
from scoring.kinds import Numeric, Shape

from .forecasts.gathering import stored_rows
from .forecasts.standing import standing_forecasts
from .status import SeenQuestion, Status

BINS = 10
NEAR_MISS = Numeric.loss((SCALE // 10,), (0,))  # a tenth of a question's range
NAMED, NAMED_LENGTH = 3, 70  # of the forecasts in a sentence about several
MEDIAN_AT_ONCE = 2_000_000  # numbers, whose median takes a few hundredths of a second


@dataclass(frozen=True)
class Call:
    """What was scored for one entrant on one question."""

    question: Question
    resolution: Resolution
    stood: list[Kept | None]  # at the cutoff, or at each live checkpoint

    @cached_property
    def outcome_units(self) -> Units:
        return self.question.shape.outcome_units(self.resolution.outcome)

    @property
    def said(self) -> str:
        return scored_text(self.question.shape, self.stood)

    @property
    def longest_held(self) -> Kept:
        return Counter(filter(None, self.stood[::-1])).most_common(1)[0][0]

    @cached_property
    def loss(self) -> float:
        shape = self.question.shape
        losses = {each: shape.loss(each and shape.rows(each), self.outcome_units) for each in set(self.stood)}
        return sum(map(losses.__getitem__, self.stood)) / len(self.stood)

    @cached_property
    def par(self) -> int:
        """The loss that parts good calls from bad: a neutral forecast's, but no less than a near miss's."""
        shape = self.question.shape
        if shape.has_points and not shape.chance(shape.rows(self.longest_held), self.outcome_units):
            return -1  # a curve that ruled the outcome out may lie near it, but is no good call
        return max(shape.loss(None, self.outcome_units), NEAR_MISS)


@dataclass(frozen=True)
class Field:
    """Everyone's standing forecast at a resolved question's cutoff."""

    forecasts: NDArray[np.int32]  # (width, those who answered)
    cutoff: datetime
    median: Units

    @property
    def size(self) -> int:
        return self.forecasts.shape[1]


@dataclass(frozen=True)
class CalibrationBin:
    said: float
    happened: float
    count: int


def calls_of(entrant: Entrant, questions: Iterable[SeenQuestion]) -> list[Call]:
    """The entrant's calls on the questions that the reader has seen resolve.

    Those with no scored forecast are left out.
    """
    resolved = [
        (seen.question, seen.resolution)
        for seen in questions
        if seen.resolution and seen.status == Status.RESOLVED
    ]
    moments = {
        question.number: question.schedule(question.tournament.checkpoints).live(resolution.cutoff)
        for question, resolution in resolved
    }
    stood = standing_forecasts(entrant, moments) if moments else {}
    calls = (Call(question, resolution, stood[question.number]) for question, resolution in resolved)
    return [call for call in calls if any(call.stood)]


def scored_text(shape: Shape, stood: Sequence[Kept | None]) -> str:
    """What was scored, in words, such as “5% at 17 checkpoints, then 99% at 3”.

    Of many forecasts, it names those that counted most.
    """
    if not any(stood):
        return ""
    held = [(forecast, len(list(run))) for forecast, run in groupby(stood)]
    if len(held) == 1 and stood[0]:
        return shape.forecast_text(stood[0])
    in_order = len(held) <= NAMED
    named = held if in_order else Counter(stood[::-1]).most_common(NAMED - 1)
    parts = [
        f"{Truncator(shape.forecast_text(forecast)).chars(NAMED_LENGTH) if forecast else 'nothing'} "
        f"at {count if place else counted(count, 'checkpoint')}"
        for place, (forecast, count) in enumerate(named)
    ]
    if rest := len(stood) - sum(count for _, count in named):
        parts.append(f"and something else at {rest}")
    return (", then " if in_order else ", ").join(parts)


def calibration(calls: Iterable[tuple[Shape, Sequence[Any], Units]]) -> list[CalibrationBin]:
    """Each stated probability, an option's too, grouped by tenths, with how often the thing happened."""
    groups: dict[int, list[tuple[int, int]]] = {}
    for shape, forecast, outcome in calls:
        if not shape.has_range:
            for said, happened in zip(forecast, outcome, strict=True):
                groups.setdefault(min(said * BINS // SCALE, BINS - 1), []).append((said, happened))
    means = [(np.mean(pairs, axis=0) / SCALE, len(pairs)) for _, pairs in sorted(groups.items())]
    return [CalibrationBin(float(said), float(happened), count) for (said, happened), count in means]


def field_of(access: Access, seen: SeenQuestion) -> Field | None:
    """Everyone's standing forecasts on the question.

    None until the reader has seen it resolve and it has been scored, or if nobody answered.
    """
    if seen.resolution is None or seen.status != Status.RESOLVED:
        return None
    if (rows := stored_rows(seen.question, seen.resolution.cutoff)) is None:
        return None
    left_out = excluded_numbers(access.tournament) + host_numbers(access.tournament)
    listed = (rows[0] != MISSED) & ~np.isin(np.arange(rows.shape[1]), left_out)
    if not listed.any():
        return None
    forecasts = rows[:, listed]
    with COMPUTING.admit_if(forecasts.size > MEDIAN_AT_ONCE):
        return Field(
            forecasts, seen.resolution.cutoff, tuple(seen.question.shape.medians(forecasts).tolist())
        )
