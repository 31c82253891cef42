"""A scored sheet."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .workings import Workings


@dataclass(frozen=True, eq=False)
class Scores:
    """Every array has one entry a column of the sheet."""

    mechanism: str
    scores: NDArray[np.float64]  # NaN: no forecast, or a guest whom the mechanism does not score
    ranks: NDArray[np.int32]  # 1, 2, 2, 4; 0 outside the field
    answered: NDArray[np.int32]
    guests: NDArray[np.bool_]
    totals: NDArray[np.int64]  # the exact integers behind scores and ranks; 0 where there is no score
    device: str
    options: dict[str, Any]  # those that applied; under k=auto, k is the share that it chose
    workings: Workings | None


def rank_lowest_first(totals: NDArray[Any]) -> NDArray[np.int32]:
    order = np.argsort(totals)
    ascending = totals[order]
    ranks = np.empty(len(totals), np.int32)
    ranks[order] = np.searchsorted(ascending, ascending) + 1
    return ranks
