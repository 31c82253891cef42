"""Everything that a board is computed from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .grid import Kind


@dataclass(frozen=True)
class SheetQuestion:
    kind: Kind = "binary"
    width: int = 1  # rows that it takes: one an option for a choice question, otherwise one
    topic: str = ""


@dataclass(frozen=True)
class Sheet:
    """Standing forecasts and outcomes of resolved questions, in grid units.

    A column with no forecast at all is outside the field: it gets no score and changes nobody's.
    """

    questions: tuple[SheetQuestion, ...]
    forecasts: NDArray[np.int32]  # (rows, entrants); MISSED on every row of a missed question
    outcomes: NDArray[np.int32]  # (rows,); a choice question has SCALE on its outcome's row
    barred: NDArray[np.bool_] | None = None  # (entrants,): guests whatever their coverage
