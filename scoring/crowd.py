"""The crowd's forecast: everyone's, with more weight for those who have done best. See docs/crowd.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import frames
from .engine import on_device
from .grid import MISSED, SCALE, Floats
from .sheet import Sheet, SheetQuestion, as_floats, as_matrix, to_units

Rows = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Weights:
    """What the outcomes so far say about whom to follow, and how boldly."""

    outcomes: int  # that it was learned from
    places: Floats  # by column, from 0 for the best record. The last is a newcomer's, and any later column's
    field: int  # how many have a record
    mix: Floats  # each pool's share


NO_WEIGHTS = Weights(0, np.zeros(1), 0, np.zeros(0))


@dataclass(frozen=True, eq=False)
class Pooled:
    """Each has the rows of the questions in turn, in grid units, and MISSED where nobody answered."""

    crowd: Rows
    median: Rows
    unweighted: Rows  # what the crowd would say if everyone had the same record


def learn(sheet: Sheet, *, device: str = "auto") -> Weights:
    return learn_and_look_back(sheet, device)[0]


def learn_and_look_back(sheet: Sheet, device: str) -> tuple[Weights, Rows]:
    """The weights, and the crowd on each of the sheet's own questions, weighted by the others."""
    from .kernels import crowd

    if not sheet.forecasts.size:
        return NO_WEIGHTS, np.full(len(sheet.outcomes), MISSED, np.int32)
    return on_device(sheet.averaged(), device, crowd.learn)


def pool(
    weights: Weights, questions: Sequence[SheetQuestion], forecasts: Rows, *, device: str = "auto"
) -> Pooled:
    """The crowd on these questions. Their forecasts are laid out as a sheet's, in the weights' columns."""
    from .kernels import crowd

    if not forecasts.size:
        return Pooled(*np.full((3, len(forecasts)), MISSED, np.int32))
    sheet = Sheet(tuple(questions), forecasts, np.zeros(len(forecasts), np.int32))
    return on_device(sheet, device, lambda loaded: crowd.pool(loaded, weights))


def crowd_forecast(forecasts: Any, outcomes: Any, *, device: str = "auto") -> Any:
    """One forecast a question, from the arguments that `score` takes, with NaN for an open one's outcome.

    They are chances if every outcome is 0 or 1, and otherwise shares of a range. A resolved question's is
    weighted by the other outcomes, and one that nobody answered is NaN. A data frame gives a Series.
    """
    if frames.is_frame(forecasts):
        matrix, results, labels, _ = frames.read(forecasts, outcomes, some_open=True)
        return frames.series(crowd_forecast(matrix, results, device=device), labels, "crowd")
    is_open = np.isnan(results := as_floats(outcomes, "outcomes"))
    matrix, results = as_matrix(forecasts, np.where(is_open, 0, results))
    units, known = to_units(matrix), to_units(results[None])[0][~is_open]
    question = SheetQuestion("binary" if np.isin(known, (0, SCALE)).all() else "numeric")
    found = np.empty(len(units), np.int32)
    resolved = Sheet((question,) * len(known), units[~is_open], known)
    weights, found[~is_open] = learn_and_look_back(resolved, device)
    found[is_open] = pool(weights, [question] * is_open.sum(), units[is_open], device=device).crowd
    return np.where(found == MISSED, np.nan, found / SCALE)
