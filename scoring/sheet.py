"""Everything that a board is computed from."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .grid import HALF_UP, MISSED, SCALE, Kept, Kind
from .kinds import KINDS, Shape

CHUNK_CELLS = 2**15  # converted at a time, so that the scratch stays in the cache
THREAD_CELLS, MOST_THREADS = 2**22, 8  # a thread pays for so many cells

# Until it has freed something this large, glibc hands each block's scratch back to the system, and the next
# block faults it in again. That doubles the time of a large sheet or file.
np.empty(31 * 2**20, np.uint8)


@dataclass(frozen=True)
class SheetQuestion:
    kind: Kind = "binary"
    width: int = 1  # rows of one forecast: one an option or a distribution's mark, otherwise one
    topic: str = ""
    live: int = 1  # checkpoints, each with rows of its own

    @property
    def maths(self) -> type[Shape]:
        return KINDS[self.kind]


@dataclass(frozen=True)
class Sheet:
    """Standing forecasts and outcomes of resolved questions, in grid units.

    A column with no forecast at all is outside the field: it gets no score and changes nobody's.
    """

    questions: tuple[SheetQuestion, ...]
    forecasts: NDArray[np.int32]  # (rows, entrants); MISSED on every row of a missed question
    outcomes: NDArray[np.int32]  # (rows,); a choice question has SCALE on its outcome's row
    barred: NDArray[np.bool_] | None = None  # (entrants,): guests whatever their coverage
    checkpoints: int = 1  # of each question, live or not
    counts_idle: bool = False  # as engine 1 did, for its bundles: see `informative`

    def take(self, questions: ArrayLike | None = None, entrants: ArrayLike | None = None) -> "Sheet":
        """The sheet of these questions and entrants, by index and in this order. None keeps all."""
        kept, forecasts, outcomes, barred = self.questions, self.forecasts, self.outcomes, self.barred
        if questions is not None:
            picked = _indices(questions, len(kept))
            rows = rows_of(picked, self.widths() * self.live())
            kept = tuple(kept[index] for index in picked.tolist())
            forecasts, outcomes = forecasts[rows], outcomes[rows]
        if entrants is not None:
            columns = _indices(entrants, forecasts.shape[1])
            forecasts = forecasts.take(columns, axis=1)
            barred = None if barred is None else barred[columns]
        return replace(self, questions=kept, forecasts=forecasts, outcomes=outcomes, barred=barred)

    def followed_by(self, other: "Sheet") -> "Sheet":
        """With the questions of another sheet, which has the same entrants and checkpoints."""
        forecasts, outcomes = (
            np.vstack([self.forecasts, other.forecasts]),
            np.r_[self.outcomes, other.outcomes],
        )
        return replace(
            self, questions=self.questions + other.questions, forecasts=forecasts, outcomes=outcomes
        )

    def widths(self) -> NDArray[np.int64]:
        return np.array([question.width for question in self.questions], np.int64)

    def live(self) -> NDArray[np.int64]:
        return np.array([question.live for question in self.questions], np.int64)

    def informative(self) -> int:
        """How many questions are evidence. One that ended before its first checkpoint is not."""
        return sum(bool(question.live) or self.counts_idle for question in self.questions)

    def averaged(self) -> "Sheet":
        """One forecast a question: each entrant's mean over the checkpoints at which they have one."""
        if self.checkpoints == 1:
            return self
        entrants, ends = self.forecasts.shape[1], (self.widths() * self.live()).cumsum()
        forecasts = np.empty((self.widths().sum(), entrants), np.int32)
        outcomes, top = np.zeros(len(forecasts), np.int32), 0
        for question, end in zip(self.questions, ends.tolist(), strict=True):
            live, width = question.live, question.width
            rows = self.forecasts[end - live * width : end].reshape(live, width, entrants)
            given = (rows != MISSED).sum(0)
            sums = rows.sum(0, np.int64) + (live - given)
            forecasts[top : top + width] = np.where(given, (sums + given // 2) // given.clip(1), MISSED)
            outcomes[top : top + width] = self.outcomes[end - width : end] if live else 0
            top += width
        return Sheet(
            tuple(replace(each, live=1) for each in self.questions), forecasts, outcomes, self.barred
        )


def _indices(picked: ArrayLike, count: int) -> NDArray[np.int64]:
    indices = np.asarray(picked)
    return np.arange(count)[indices] if indices.size else np.zeros(0, np.int64)


def rows_of(questions: NDArray[np.int64], widths: NDArray[np.int64]) -> NDArray[np.int64]:
    """The rows that these questions take, given the width of every question."""
    kept = widths[questions]
    return np.repeat(widths.cumsum()[questions] - kept.cumsum(), kept) + np.arange(kept.sum())


def rows_at_places(shape: Shape, forecast: Callable[[int], Kept], places: NDArray[Any]) -> NDArray[np.int32]:
    """A question's rows, from the place of each forecast that stands, as (moments, entrants)."""
    used, inverse = np.unique(places, return_inverse=True)
    rows = np.empty((len(used), shape.width), np.int32)
    for index, place in enumerate(used.tolist()):
        rows[index] = MISSED if place == MISSED else shape.rows(forecast(place))
    by_moment = rows[inverse.reshape(places.shape)].transpose(0, 2, 1)
    return by_moment.reshape(len(places) * shape.width, places.shape[1])


def build_sheet(
    questions: Sequence[tuple[Shape, str, str, int]],
    forecasts: Iterable[NDArray[np.int32]],
    entrants: NDArray[np.int64],
    *,
    checkpoints: int = 1,
    excluded: Sequence[int] = (),
    barred: Sequence[int] = (),
) -> Sheet:
    """From each question's (shape, topic, outcome, live checkpoints) and rows, for files, sites and bundles.

    A question's rows may stop short of the last entrants. The excluded are left with no forecasts.
    """
    listed = tuple(SheetQuestion(shape.kind, shape.width, topic, live) for shape, topic, _, live in questions)
    sheet = np.empty((sum(each.width * each.live for each in listed), len(entrants)), np.int32)
    outcomes: list[int] = []
    for (shape, _, outcome, live), rows in zip(questions, forecasts, strict=True):
        own = sheet[len(outcomes) : len(outcomes) + shape.width * live]
        own[:, : rows.shape[1]], own[:, rows.shape[1] :] = rows[:, : len(entrants)], MISSED
        outcomes += shape.outcome_units(outcome) * live
    sheet[:, np.isin(entrants, excluded)] = MISSED
    return Sheet(listed, sheet, np.array(outcomes, np.int32), np.isin(entrants, barred), checkpoints)


def sheet_from_matrix(forecasts: Any, outcomes: Any) -> Sheet:
    """A sheet from questions × entrants in [0, 1], NaN where missed, and one outcome a question.

    An outcome of 0 or 1 makes a binary question, and any other a numeric one whose range is 0 to 1.
    """
    matrix, results = as_matrix(forecasts, outcomes)
    units = to_units(results[None])[0]
    binary, numeric = SheetQuestion("binary"), SheetQuestion("numeric")
    questions = tuple(binary if outcome in (0, SCALE) else numeric for outcome in units.tolist())
    return Sheet(questions, to_units(matrix), units)


def as_matrix(forecasts: Any, outcomes: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    """Both as arrays of floats, once their shapes and the outcomes have been checked."""
    matrix, results = as_floats(forecasts, "forecasts"), as_floats(outcomes, "outcomes")
    if matrix.ndim != 2 or results.shape != matrix.shape[:1]:
        raise ValueError(
            "Give forecasts as questions × entrants, and one outcome a question. "
            f"These have the shapes {matrix.shape} and {results.shape}."
        )
    wrong = np.flatnonzero(~((results >= 0) & (results <= 1)))
    if len(wrong):
        raise ValueError(f"outcomes[{wrong[0]}] is {results[wrong[0]]}. An outcome lies from 0 to 1.")
    return matrix, results


def as_floats(values: Any, name: str) -> NDArray[Any]:
    if hasattr(values, "detach"):  # a tensor, known without importing torch
        values = values.detach().cpu()
        values = values.float() if values.element_size() < 4 else values  # numpy has no bfloat16
        values = values.numpy()
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    try:
        array = np.asarray(values)
        return array if array.dtype.kind == "f" else array.astype(np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"The {name} must be numbers, in rows of equal length.") from None


def to_units(matrix: NDArray[Any]) -> NDArray[np.int32]:
    units = np.empty(matrix.shape, np.int32)
    threads = min(matrix.size // THREAD_CELLS, os.cpu_count() or 1, MOST_THREADS)
    cells = CHUNK_CELLS * (4 if threads > 1 else 1)  # with small chunks, threads mostly wait for each other
    columns = max(1, min(matrix.shape[1], cells))
    rows = cells // columns
    corners = list(product(range(0, matrix.shape[0], rows), range(0, matrix.shape[1], columns)))

    def convert(some: Iterable[tuple[int, int]]) -> None:
        for top, left in some:
            tile = np.s_[top : top + rows, left : left + columns]
            shares = matrix[tile]
            lowest, highest = shares.min(), shares.max()
            has_gaps = np.isnan(lowest)
            if has_gaps:
                lowest, highest = np.fmin.reduce(shares, None), np.fmax.reduce(shares, None)
            if lowest < 0 or highest > 1:
                row, column = np.argwhere((shares < 0) | (shares > 1))[0]
                raise ValueError(
                    f"forecasts[{top + row}, {left + column}] is {shares[row, column]}. "
                    "A forecast lies from 0 to 1, or is NaN where the question was missed."
                )
            scaled = np.multiply(shares, SCALE, dtype=np.float64)
            scaled += HALF_UP
            units[tile] = np.fmax(scaled, MISSED, out=scaled) if has_gaps else scaled

    if threads < 2:
        convert(corners)
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(convert, np.array_split(corners, threads)))
    return units
