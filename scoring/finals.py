"""A test set's final submissions, and their ranking under Standard: each entrant's best one counts."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .scores import Scores, rank_lowest_first
from .solution import BaseSolution, Cells


@dataclass(frozen=True, eq=False)
class Finals:
    """They can be gigabytes in all, so each is read only when it is needed, and must never change.

    `keys` has the finals of each entrant who has any, as whatever `read` takes: an id, or the array itself.
    """

    keys: Mapping[int, Sequence[Any]]
    read: Callable[[Any], Cells] = np.asarray

    def of(self, entrant: int) -> Iterator[Cells]:
        return map(self.read, self.keys.get(entrant, ()))

    def without(self, entrants: Collection[int]) -> "Finals":
        gone = set(entrants)
        return Finals({each: keys for each, keys in self.keys.items() if each not in gone}, self.read)


@dataclass(frozen=True, eq=False)
class RankedFinals:
    scores: Scores  # a column for each of the entrants given. Its `totals` are those of a bundle's board.
    best: Finals  # the one that counts for each entrant, which is the first of equals


def rank_finals(
    solution: BaseSolution,
    scope: str,
    finals: Finals,
    entrants: NDArray[np.int64],
    barred: Collection[int] = (),
) -> RankedFinals:
    """The `barred` are scored, but not ranked. Needs no torch."""
    rows, best = len(solution.rows[scope]), {}
    totals, scored = np.zeros(len(entrants), np.int64), np.zeros(len(entrants), bool)
    for column, entrant in enumerate(entrants.tolist() if rows else ()):
        if found := [solution.total(cells, scope) for cells in finals.of(entrant)]:
            totals[column], scored[column] = min(found), True
            best[entrant] = [finals.keys[entrant][found.index(min(found))]]
    field, ranks = scored & ~np.isin(entrants, list(barred)), np.zeros(len(entrants), np.int32)
    ranks[field] = rank_lowest_first(totals[field])
    scores = Scores(
        mechanism="standard",
        scores=np.where(scored, solution.score_of_totals(totals, scope), np.nan),
        ranks=ranks,
        answered=(rows * scored).astype(np.int32),
        guests=scored & ~field,
        totals=totals,
        device="cpu",
        options={},
        workings=None,
    )
    return RankedFinals(scores, Finals(best, finals.read))
