"""Adding up a series' published results, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

import numpy as np
from django.db.models import Max
from numpy.typing import NDArray

from ..core.costly_work import COMPUTING
from ..models import Ranking, Result
from ..models.boards import INTEGERS
from .access import SeriesAccess
from .members import NOBODY, stored_members

DIGITS = 6  # so that totals which differ only by the order of their sums are tied
COSTLY_ENTRIES = 20_000


@dataclass(frozen=True)
class Column:
    """All that one tournament's points depend on."""

    part: int
    members_version: UUID
    result: int


@dataclass(frozen=True)
class Table:
    """A row is a person, or an entry that is linked to nobody. A cell is its result in one tournament."""

    keys: NDArray[np.int64]  # by row, ascending: a `person_key`, or minus an entry's id
    totals: NDArray[np.float64]
    ranks: NDArray[np.int64]  # 0 for a row with no result
    named_by: NDArray[np.int64]  # the id of the entry that names the row
    in_team: NDArray[np.bool_]  # that entry is a team, and the row is one of its members
    starts: NDArray[np.int64]  # row r has the cells from starts[r] up to starts[r + 1], best first
    columns: NDArray[np.int16]  # by cell
    points: NDArray[np.float64]  # NaN where the entry is not ranked
    order: NDArray[np.int64]  # the rows, best first

    def results_of(self, row: int) -> list[tuple[int, float]]:
        """(column, points), best first."""
        cells = slice(self.starts[row], self.starts[row + 1])
        pairs = zip(self.columns[cells].tolist(), self.points[cells].tolist(), strict=True)
        return [(column, points) for column, points in pairs if points >= 0]

    def rows_with(self, keys: Sequence[int]) -> list[int]:
        found = np.searchsorted(self.keys, keys).tolist()
        return [row for row, key in zip(found, keys, strict=True) if key in self.keys[row : row + 1]]


def table_for(access: SeriesAccess, *, with_unranked: bool = False) -> Table:
    """The table of the tournaments that this reader sees. Its columns are `access.published`."""
    results = Result.objects.filter(tournament__in=[part.tournament_id for part in access.published])
    latest = dict(results.values_list("tournament").annotate(Max("pk")).order_by())
    columns = tuple(Column(part.pk, part.version, latest[part.tournament_id]) for part in access.published)
    costly = sum(part.tournament.last_entrant_number for part in access.published) > COSTLY_ENTRIES
    return _table(columns, access.series.best, access.is_host, with_unranked, costly)


def points_of(ranks: NDArray[Any]) -> NDArray[np.float64]:
    """100 times the share of the other ranked entrants that each one beat, with a tie as half.

    A rank of 0 is no rank, and gets NaN.
    """
    field = np.sort(ranks[ranks > 0])
    ahead, not_behind = (np.searchsorted(field, ranks, side) for side in ("left", "right"))
    beaten = len(field) - not_behind + (not_behind - ahead - 1) / 2
    return np.where(ranks > 0, 100 * beaten / (len(field) - 1) if len(field) > 1 else 100.0, np.nan)


@lru_cache(maxsize=8)
def _table(columns: tuple[Column, ...], best: int | None, whole: bool, unranked: bool, costly: bool) -> Table:
    with COMPUTING.admit_if(costly):
        cells = [_cells(index, column, whole, unranked) for index, column in enumerate(columns)]
        empty = [np.zeros(0, kind) for kind in (np.int64, np.float64, np.int16, np.int64, np.bool_)]
        return _add_up(*map(np.concatenate, zip(empty, *cells, strict=True)), best=best)


def _cells(index: int, column: Column, whole: bool, unranked: bool) -> list[NDArray[Any]]:
    """One tournament's keys, points, column, entry ids, and whether each entry is one person's alone."""
    members, ranks = stored_members(column.part), _published_ranks(column.result)
    ranks[~np.isin(np.arange(len(ranks)), members["number"])] = 0  # nobody gains by beating a walk-in
    beyond = np.full(members["number"].max(initial=0) + 1, np.nan)  # those who joined after the board
    points = np.concatenate([points_of(ranks), beyond])[members["number"]]
    linked = (members["person"] != NOBODY) & (members["agreed"] | whole)
    keys = np.where(linked, members["person"], -members["entry"])
    _, kept = np.unique(keys, return_index=True)  # a team has one row for all who are not linked
    kept = np.sort(kept if unranked else kept[~np.isnan(points[kept])])
    columns = np.full(len(kept), index, np.int16)
    return [keys[kept], points[kept], columns, members["entry"][kept], members["alone"][kept]]


def _published_ranks(result_id: int) -> NDArray[np.int32]:
    """By entrant number. One who was disqualified after a lottery's seal is on its board, but has none."""
    result = Result.objects.filter(pk=result_id)
    board, mechanism, passed_over = result.values_list("seal__board", "mechanism", "passed_over").get()
    rankings = Ranking.objects.filter(board=board, mechanism__in=[mechanism, "standard"])
    stored = dict(rankings.values_list("mechanism", "ranks"))
    ranks = np.frombuffer(stored.get(mechanism, stored["standard"]), INTEGERS).copy()
    ranks[[number for number in passed_over if number < len(ranks)]] = 0
    return ranks


def _add_up(*cells: NDArray[Any], best: int | None) -> Table:
    keys, points, columns, entries, alone = cells
    by_row = np.lexsort((-points, keys))  # which puts NaN last
    keys, points = keys[by_row], points[by_row]
    firsts = np.flatnonzero(np.diff(keys, prepend=NOBODY))
    starts = np.append(firsts, len(keys))
    place_in_row = np.arange(len(keys)) - np.repeat(firsts, np.diff(starts))
    counted = np.where(place_in_row < (best or len(keys)), np.nan_to_num(points), 0)
    totals, has_result = np.add.reduceat(counted, firsts).round(DIGITS), ~np.isnan(points[firsts])
    ranks = has_result * (1 + np.searchsorted(np.sort(-totals), -totals))
    # The latest entry of their own names a person, or failing that their latest team.
    naming = np.maximum.reduceat(by_row + len(keys) * alone[by_row], firsts) % max(len(keys), 1)
    return Table(
        keys=keys[firsts],
        totals=totals,
        ranks=ranks,
        named_by=entries[naming],
        in_team=~alone[naming] & (keys[firsts] > 0),
        starts=starts,
        columns=columns[by_row],
        points=points,
        order=np.lexsort((naming, -totals, ~has_result)),
    )
