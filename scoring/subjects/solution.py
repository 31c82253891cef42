"""A test set's solution as the subject of a result. Each column of its table is a final submission."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..as_json import plain
from ..errors import require, some
from ..grid import MISSED, SCALE
from ..sheet import Sheet
from ..solution import ScoredSolution
from .base import ForecastTable, Subject, check_shape, netstrings


@dataclass(frozen=True, eq=False)
class SolutionSubject(Subject):
    solution: ScoredSolution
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
        solution = self.solution
        _check_solution(solution)
        cells = table.forecasts.reshape(len(solution.ids), solution.shape.width, -1).swapaxes(0, 1)
        wrong = table.entrants[~solution.shape.possible(cells).all(0) & (table.forecasts != MISSED).any(0)]
        require(not wrong.size, f"The submission of entrant {some(wrong.tolist())} is impossible.")

    def sheet(self, table: ForecastTable) -> Sheet:
        return self.sheet_from(table.forecasts[self.solution.cells_of(self.scope)], table.entrants)

    def sheet_from(self, finals: NDArray[np.int32], entrants: NDArray[np.int64]) -> Sheet:
        """`finals` is (the deciding cells, entrants). It is changed in place, and the sheet keeps it."""
        finals[:, np.isin(entrants, self.excluded)] = MISSED
        return self.solution.sheet(self.scope, finals, np.isin(entrants, self.barred))

    def digest_parts(self, table: ForecastTable) -> Iterator[tuple[str, bytes]]:
        solution = self.solution
        shape = netstrings(solution.kind, plain(solution.lower), plain(solution.upper), *solution.options)
        yield "kind of target", shape
        yield "ids of the rows", netstrings(*solution.ids)
        yield "usage of the rows", bytes(solution.private)
        yield "targets", solution.target_array.astype(">i4").tobytes()
        for entrant in table.entrants.tolist():
            if (final := self.final_of(table, entrant)) is not None:
                yield f"submission of entrant {entrant}", final.astype(">i4").tobytes()

    def final_of(self, table: ForecastTable, entrant: int) -> NDArray[np.int32] | None:
        column = table.column(entrant)
        return None if column is None or table.forecasts[0, column] == MISSED else table.forecasts[:, column]

    def receipt_finding(self, table: ForecastTable, entrant: int) -> str:
        if self.final_of(table, entrant) is None:
            return f"Entrant {entrant} made no submission, as the receipt says."
        return f"Entrant {entrant}'s final submission matches the receipt."

    def entrant_lines(self, table: ForecastTable, entrant: int) -> Iterator[str]:
        ids, shape = self.solution.ids, self.solution.shape
        if (final := self.final_of(table, entrant)) is not None:
            for name, cells in zip(ids, final.reshape(len(ids), -1).tolist(), strict=True):
                yield f"{name!r}: {shape.forecast_text(cells)}"


def _check_solution(solution: ScoredSolution) -> None:
    check_shape(solution.shape, "the solution")
    rows, most = len(set(solution.ids)), len(solution.options) - 1 if solution.options else SCALE
    require(
        rows == len(solution.ids) == len(solution.private) == len(solution.targets),
        "The solution needs a different id, a usage and a target for each row.",
    )
    allowed = (MISSED, 0, SCALE) if solution.kind == "binary" else range(MISSED, most + 1)
    require(all(target in allowed for target in solution.targets), "The solution has an impossible target.")
