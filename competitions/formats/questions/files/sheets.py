"""From a file's history to the forecasts that stand on each question."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from competitions.core import limits
from competitions.tables.texts import Places, as_numpy
from scoring.cutoffs import microseconds, places_from
from scoring.errors import Refused
from scoring.grid import MISSED
from scoring.kinds import Shape
from scoring.sheet import Sheet, build_sheet, rows_at_places

from .history import History
from .questions import QuestionSpec

AT_ONCE = 2**20  # cells of the sheet


def sheet_of(history: History, specs: dict[int, QuestionSpec], entrants: int, checkpoints: int) -> Sheet:
    """`specs` are the questions to score, by their place."""
    rows = sum(spec.shape.width for spec in specs.values()) * checkpoints
    if rows * entrants > limits.FILE_CELLS:
        cause = (
            f"{entrants:,} entrants × {rows:,} numbers each is more than the limit of {limits.FILE_CELLS:,}."
        )
        raise Refused(cause)
    moments = [spec.moments(checkpoints) for spec in specs.values()]
    return build_sheet(
        [
            (each.shape, each.topic, each.outcome or "", len(own))
            for each, own in zip(specs.values(), moments, strict=True)
        ],
        _rows(history, specs, moments, entrants),
        np.arange(entrants),
        checkpoints=checkpoints,
    )


def _rows(
    history: History, specs: dict[int, QuestionSpec], moments: list[list[datetime]], entrants: int
) -> Iterator[NDArray[np.int32]]:
    """Each question's. A run of questions that are alike is done at once, since there can be very many."""
    count = max(int(history.question.max(initial=0)), *specs, 0) + 1
    order = np.argsort(history.question.astype(np.min_scalar_type(count)), kind="stable")
    edges = np.append(0, np.bincount(history.question, minlength=count).cumsum())
    alike = [
        (at - place, spec.shape if spec.shape.has_points else spec.shape.width, own)
        for place, ((at, spec), own) in enumerate(zip(specs.items(), moments, strict=True))
    ]
    for (_, _, own), run in groupby(zip(specs, alike, strict=True), lambda each: each[1]):
        ats = [at for at, _ in run]
        shape = specs[ats[0]].shape
        step = max(1, AT_ONCE // (entrants * shape.width * max(len(own), 1)))
        for first in ats[::step]:
            stop = min(first + step, ats[-1] + 1)
            yield from _standing(
                history, order[edges[first] : edges[stop]], range(first, stop), shape, own, entrants
            )


def _standing(
    history: History, made: Places, questions: range, shape: Shape, moments: Sequence[datetime], entrants: int
) -> NDArray[np.int32]:
    """(questions, rows, entrants), from the places of those questions' forecasts."""
    columns = (history.question[made] - questions.start) * entrants + history.entrant[made]
    after = np.searchsorted(
        np.array(list(map(microseconds, moments)), np.int64), history.made_at[made], "right"
    )
    places = places_from(columns, after, len(moments), len(questions) * entrants)
    if shape.has_points or not len(made):
        rows = rows_at_places(shape, lambda place: history.kept(made[place]), places)
    else:
        starts = as_numpy(history.units.offsets)[made][places][:, None]
        units = as_numpy(history.units.values)[starts + np.arange(shape.width, dtype=np.int32)[:, None]]
        rows = np.where(places[:, None] == MISSED, MISSED, units)
    return rows.reshape(len(moments) * shape.width, len(questions), entrants).transpose(1, 0, 2)
