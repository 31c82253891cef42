"""A scored sheet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import registry
from .workings import Workings


class Entry(NamedTuple):
    forecaster: Any
    rank: int | None  # None for a guest
    score: float | None  # None for a guest whom the mechanism does not score
    answered: int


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
    entrants: Sequence[Any] | None = None  # names, where the forecasts had them

    def entries(self) -> list[Entry]:
        """Best first, then the guests. Ties keep the columns' order. Without names, columns are numbered."""
        names = range(len(self.ranks)) if self.entrants is None else self.entrants
        columns = zip(names, self.ranks.tolist(), self.scores.tolist(), self.answered.tolist(), strict=True)
        entries = [
            Entry(name, rank or None, None if math.isnan(score) else score, answered)
            for name, rank, score, answered in columns
            if answered
        ]
        sign = -1 if registry.get(self.mechanism).higher_wins else 1
        return sorted(entries, key=lambda entry: (entry.rank or math.inf, sign * (entry.score or 0)))

    def to_frame(self) -> Any:
        """The entries as a pandas data frame."""
        import pandas as pd

        types = {"rank": "Int64", "score": "float64", "answered": "int64"}
        return pd.DataFrame(self.entries(), columns=Entry._fields).astype(types)


def rank_lowest_first(totals: NDArray[Any]) -> NDArray[np.int32]:
    order = np.argsort(totals)
    ascending = totals[order]
    ranks = np.empty(len(totals), np.int32)
    places = np.arange(1, len(totals) + 1, dtype=np.int32)
    places[1:][ascending[1:] == ascending[:-1]] = 0  # equals share the place of the first
    ranks[order] = np.maximum.accumulate(places)
    return ranks
