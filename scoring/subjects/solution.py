"""A test set's solution as the subject of a result, whose forecasts are the final submissions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..as_json import plain
from ..errors import Invalid, require, some
from ..finals import Finals, RankedFinals, rank_finals
from ..grid import MISSED, SCALE
from ..metric_solution import AnySolution, MetricSolution
from ..sheet import Sheet
from ..solution import Cells, ScoredSolution
from .base import ForecastTable, Subject, big_endian, check_shape, netstrings

GATHERED = 16  # finals that are turned into columns at a time


@dataclass(frozen=True, eq=False)
class SolutionSubject(Subject):
    """Before format 5 a table had no `finals`, and each of its columns was an entrant's one final."""

    solution: AnySolution
    scope: str
    excluded: Sequence[int]
    barred: Sequence[int]

    def __str__(self) -> str:
        return f"{len(self.solution.ids):,} rows"

    @property
    def rows(self) -> int:
        return self.solution.cells

    @property
    def deciding_numbers(self) -> list[int]:
        return (self.solution.rows[self.scope] + 1).tolist()

    @property
    def deciding_kinds(self) -> set[str]:
        return {self.solution.kind}

    @property
    def fits_early_bundles(self) -> bool:
        return False

    def headings(self) -> Iterator[str]:
        classes = [f".{option}" for option in range(1, len(self.solution.options) + 1)] or [""]
        return (f"r{row}{option}" for row in range(1, len(self.solution.ids) + 1) for option in classes)

    def check(self, table: ForecastTable) -> None:
        """`finals` are checked as they are hashed, which spares reading them all once more."""
        _check_solution(self.solution)
        if table.finals is None:
            solution = self._on_the_grid
            cells = table.forecasts.reshape(len(solution.ids), solution.width, -1).swapaxes(0, 1)
            wrong = table.entrants[
                ~solution.shape.possible(cells).all(0) & (table.forecasts != MISSED).any(0)
            ]
            require(not wrong.size, f"The submission of entrant {some(wrong.tolist())} is impossible.")

    @property
    def _on_the_grid(self) -> ScoredSolution:
        if not isinstance(self.solution, ScoredSolution):
            raise Invalid("Only under brier can finals be laid out as a table of forecasts.")
        return self.solution

    def rank(self, finals: Finals, entrants: NDArray[np.int64]) -> RankedFinals:
        return rank_finals(self.solution, self.scope, finals.without(self.excluded), entrants, self.barred)

    def sheet(self, table: ForecastTable) -> Sheet:
        if table.finals is None:
            return self.sheet_from(table.forecasts[self.solution.cells_of(self.scope)], table.entrants)
        return self.sheet_of_best(table.finals, table.entrants)

    def sheet_of_best(self, finals: Finals, entrants: NDArray[np.int64]) -> Sheet:
        """Under brier: a column for each entrant, with their best final."""
        cells = self._on_the_grid.cells_of(self.scope)
        if any(len(keys) > 1 for keys in finals.keys.values()):
            finals = self.rank(finals, entrants).best
        columns = np.empty((len(cells), len(entrants)), np.int32)
        for start in range(0, len(entrants), GATHERED):
            numbers = entrants[start : start + GATHERED].tolist()
            lines = np.full((len(numbers), len(cells)), MISSED, np.int32)
            for line, entrant in zip(lines, numbers, strict=True):
                for final in finals.of(entrant):
                    line[:] = final.take(cells)
            columns[:, start : start + GATHERED] = lines.T
        return self.sheet_from(columns, entrants)

    def sheet_from(self, finals: NDArray[np.int32], entrants: NDArray[np.int64]) -> Sheet:
        """`finals` is (the deciding cells, entrants). It is changed in place, and the sheet keeps it."""
        finals[:, np.isin(entrants, self.excluded)] = MISSED
        return self._on_the_grid.sheet(self.scope, finals, np.isin(entrants, self.barred))

    def digest_parts(self, table: ForecastTable) -> Iterator[tuple[str, bytes]]:
        solution = self.solution
        if isinstance(solution, MetricSolution):
            yield "metric", netstrings(solution.metric_name)
            yield "kind of target", netstrings(solution.kind, solution.columns, *solution.options)
            targets = big_endian(np.where(np.isnan(solution.targets), np.nan, solution.targets))  # one NaN
        else:
            bounds = plain(solution.lower), plain(solution.upper)
            yield "kind of target", netstrings(solution.kind, *bounds, *solution.options)
            targets = big_endian(solution.target_array)
        yield "ids of the rows", netstrings(*solution.ids)
        yield "usage of the rows", bytes(solution.private)
        yield "targets", targets
        for entrant in table.entrants.tolist():
            if finals := self.finals_of(table, entrant):
                yield f"submission of entrant {entrant}", b"".join(map(big_endian, finals))

    def finals_of(self, table: ForecastTable, entrant: int) -> list[Cells]:
        if table.finals is None:
            column = table.column(entrant)
            return (
                [] if column is None or table.forecasts[0, column] == MISSED else [table.forecasts[:, column]]
            )
        finals, solution = list(table.finals.of(entrant)), self.solution
        for cells in finals:
            fits = (cells.dtype, cells.shape) == (solution.dtype, (solution.cells,))
            require(
                fits and solution.possible(cells).all(), f"The submission of entrant {entrant} is impossible."
            )
        return finals

    def receipt_finding(self, table: ForecastTable, entrant: int) -> str:
        count = len(self.finals_of(table, entrant))
        if count > 1:
            return f"Entrant {entrant}'s {count} final submissions match the receipt."
        if count:
            return f"Entrant {entrant}'s final submission matches the receipt."
        return f"Entrant {entrant} made no submission, as the receipt says."

    def entrant_lines(self, table: ForecastTable, entrant: int) -> Iterator[str]:
        solution, finals = self.solution, self.finals_of(table, entrant)
        for number, final in enumerate(finals, 1):
            if len(finals) > 1 or isinstance(solution, MetricSolution):
                yield f"Final {number}, which scores {solution.score(final, self.scope)!r}:"
            for row, name in enumerate(solution.ids):
                yield f"{name!r}: {solution.prediction_text(final, row)}"


def _check_solution(solution: AnySolution) -> None:
    if isinstance(solution, MetricSolution):
        solution.check_form()
        return
    check_shape(solution.shape, "the solution")
    rows, most = len(set(solution.ids)), len(solution.options) - 1 if solution.options else SCALE
    require(
        rows == len(solution.ids) == len(solution.private) == len(solution.targets),
        "The solution needs a different id, a usage and a target for each row.",
    )
    allowed = (MISSED, 0, SCALE) if solution.kind == "binary" else range(MISSED, most + 1)
    require(all(target in allowed for target in solution.targets), "The solution has an impossible target.")
