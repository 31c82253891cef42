"""Online Multiplicative Weights: an average that trusts entrants by their record so far."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..grid import LOSS_SCALE, MISSED, Floats, Units
from ..sheet import Sheet


@dataclass(frozen=True)
class Unresolved:
    """A question with no outcome yet. Its columns are the sheet's."""

    forecasts: NDArray[np.int32]  # (width, entrants)
    cutoff: float


@dataclass(frozen=True)
class RegretPoint:
    """Totals over the questions up to this one, less the total of whoever was best on them."""

    question: int  # its place in the sheet
    regret: float
    equal_weights: float  # the regret of the plain mean
    bound: float  # what `regret` cannot exceed


@dataclass(frozen=True)
class Crowd:
    eta: float
    forecasts: list[Units | None]  # in the sheet's order; None where nobody answered
    unresolved: list[Units | None]
    curve: list[RegretPoint]  # in order of resolution


def crowd_forecast(
    sheet: Sheet,
    resolved_at: Sequence[float],
    cutoffs: Sequence[float],
    unresolved: Sequence[Unresolved] = (),
) -> Crowd:
    """Average each question's forecasts with weights softmax(−η · record), where η = sqrt(ln n / m).

    A record is the total loss on questions resolved strictly before the cutoff, with a miss as neutral.
    Barred entrants take no part.

    After t questions the regret is at most ln n / η + η·t / 8, which is under 2·sqrt(m·ln n), if everyone
    answers and each question resolves before the next one's cutoff. Otherwise `bound` also adds, for each
    question, the share of weight that did not answer, and η / 4 for each earlier outcome that came too late.
    """
    _check(sheet, resolved_at, cutoffs, unresolved)
    history = _History(sheet, resolved_at)
    resolved = [
        # Whatever the times say, a question's own outcome never weights its forecasts.
        Unresolved(history.block(question), min(cutoffs[question], resolved_at[question]))
        for question in range(len(sheet.questions))
    ]
    averages = history.averages([*resolved, *unresolved])
    forecasts = [average.units for average in averages]
    return Crowd(
        eta=history.eta,
        forecasts=forecasts[: len(resolved)],
        unresolved=forecasts[len(resolved) :],
        curve=list(history.curve(averages)),
    )


def _check(
    sheet: Sheet, resolved_at: Sequence[float], cutoffs: Sequence[float], unresolved: Sequence[Unresolved]
) -> None:
    if not len(resolved_at) == len(cutoffs) == len(sheet.questions):
        raise ValueError("Give one resolution time and one cutoff for each question.")
    if np.isnan([*resolved_at, *cutoffs, *(question.cutoff for question in unresolved)]).any():
        raise ValueError("Every resolution time and cutoff must be a number.")
    if any(question.forecasts.shape[1:] != sheet.forecasts.shape[1:] for question in unresolved):
        raise ValueError("An unresolved question needs one column for each entrant of the sheet.")


@dataclass(frozen=True)
class _Average:
    units: Units | None
    plain: Units | None
    outcomes_known: int
    absent_weight: float


class _History:
    """Resolved questions in order. It walks them one at a time, so memory is one row of entrants."""

    def __init__(self, sheet: Sheet, resolved_at: Sequence[float]) -> None:
        self.sheet = sheet
        self.starts = np.cumsum([0, *(question.width for question in sheet.questions)])
        self.order = np.argsort(resolved_at, kind="stable")
        self.times = np.sort(resolved_at)
        self.allowed = np.ones(sheet.forecasts.shape[1], bool) if sheet.barred is None else ~sheet.barred
        self.field = self.allowed & (sheet.forecasts != MISSED).any(axis=0)
        self.log_size = math.log(max(self.field.sum(), 2))
        self.eta = math.sqrt(self.log_size / max(len(sheet.questions), 1))

    def block(self, question: int) -> NDArray[np.int32]:
        return self.sheet.forecasts[self.starts[question] : self.starts[question + 1]]

    def losses(self, question: int, forecasts: NDArray[np.int32]) -> Floats:
        outcome = self.sheet.outcomes[self.starts[question] : self.starts[question + 1], None]
        kind = self.sheet.questions[question].maths
        given = np.where(forecasts == MISSED, kind.neutral(len(outcome)), forecasts)
        return kind.losses(np.subtract(given, outcome, dtype=np.int64)) / LOSS_SCALE

    def averages(self, questions: Sequence[Unresolved]) -> list[_Average]:
        known = np.searchsorted(self.times, [question.cutoff for question in questions]).tolist()
        records, counted, averages = np.zeros(len(self.allowed)), 0, {}
        for index in sorted(range(len(questions)), key=known.__getitem__):
            for earlier in self.order[counted : known[index]]:
                records += self.losses(earlier, self.block(earlier))
            counted = known[index]
            averages[index] = self._average(questions[index].forecasts, records, counted)
        return [averages[index] for index in range(len(questions))]

    def _average(self, forecasts: NDArray[np.int32], records: Floats, known: int) -> _Average:
        answered = self.allowed & (forecasts[0] != MISSED)
        if not answered.any():
            return _Average(None, None, known, 0.0)  # scored as neutral, just as every entrant is
        # The exponent spans at most sqrt(m·ln n), far from underflow within a tournament's limits.
        weights = np.exp(-self.eta * (records - records[answered].min()))
        given, present, absent = forecasts[:, answered], weights[answered], weights[self.field & ~answered]
        return _Average(
            units=_on_grid((given * present).sum(axis=1) / present.sum()),
            plain=_on_grid(given.mean(axis=1)),
            outcomes_known=known,
            absent_weight=float(absent.sum() / (absent.sum() + present.sum())),
        )

    def curve(self, averages: Sequence[_Average]) -> Iterator[RegretPoint]:
        if not self.field.any():
            return
        totals, crowds, bound = np.zeros(len(self.allowed)), np.zeros(2), self.log_size / self.eta
        for place, question in enumerate(self.order.tolist()):
            average, block = averages[question], self.block(question)
            missed = (MISSED,) * len(block)
            crowds += self.losses(question, np.array([average.units or missed, average.plain or missed]).T)
            totals += self.losses(question, block)
            late = place - average.outcomes_known
            bound += self.eta / 8 + min(1.0, self.eta * late / 4 + average.absent_weight)
            regret, equal_weights = (crowds - totals[self.field].min()).tolist()
            yield RegretPoint(question, regret, equal_weights, min(bound, place + 1.0))


def _on_grid(values: Floats) -> Units:
    return tuple(np.floor(values + 0.5).astype(int).tolist())
