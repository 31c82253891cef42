"""A stored submission as a table again, which reads back to the same predictions."""

from collections.abc import Iterator, Sequence
from typing import Any

from scoring.metric_solution import AnySolution
from scoring.solution import Cells, ScoredSolution

from .sample import as_written, neutral_row
from .solution import IGNORED, SolutionFile


def stored_table(solution: SolutionFile, cells: Cells) -> tuple[list[Any], Iterator[Sequence[Any]]]:
    """Its header and rows. Predictions for ignored rows were not kept, so those rows are the sample's."""
    given, neutral = _predictions(solution.scored, cells), neutral_row(solution)
    rows = (
        [as_written(name), *(neutral if usage == IGNORED else next(given))]
        for name, usage in zip(solution.ids, solution.usage.tolist(), strict=True)
    )
    return list(map(as_written, solution.sample_headings)), rows


def _predictions(scored: AnySolution, cells: Cells) -> Iterator[Sequence[Any]]:
    rows = (row.tolist() for row in cells.reshape(-1, scored.width))
    if isinstance(scored, ScoredSolution):
        return map(scored.shape.numbers, rows)
    if scored.metric.gives not in ("labels", "grades"):
        return rows
    names = list(map(as_written, scored.options or "01"))
    return ([names[int(place)] for place in row] for row in rows)
