"""The look-alike review of a test set's finals, under any metric: a sample of them is put on the grid."""

import numpy as np
from numpy.typing import NDArray

from ..finals import Finals
from ..grid import SCALE, Floats
from ..metric_solution import AnySolution, MetricSolution
from ..sheet import Sheet, SheetQuestion
from .review import MIN_SHARED, Comparison, compare_entrants

MOST_COMPARED, FEWEST_COMPARED = 5_000, 100  # predictions of each final, from evenly spaced rows
SHEET_CELLS = 20_000_000  # sets the count between those two
FEWEST_ROWS = 50  # so of very many target columns, only the first are compared
LABEL_CELLS = 8  # labels that are told apart on one row
POOLED = 100_000  # predictions among which a number's place is found


def compare_finals(solution: AnySolution, finals: Finals) -> Comparison:
    """Every final is compared with those of the other entrants. A group's members are entrants' numbers."""
    owners = np.array([entrant for entrant in sorted(finals.keys) for _ in finals.keys[entrant]], np.intp)
    if len(set(owners.tolist())) < 2:
        return Comparison([], MIN_SHARED, 0)
    by_class = solution.kind == "choice" and solution.metric.gives == "chances"
    by_label = solution.kind == "choice" and solution.metric.gives == "labels"
    cells = solution.width if by_class else 1  # of one prediction
    width = min(len(solution.options), LABEL_CELLS) if by_label else cells  # its rows on the sheet
    wanted = int(np.clip(SHEET_CELLS // (len(owners) * width), FEWEST_COMPARED, MOST_COMPARED))
    columns = min(solution.width // cells, wanted // FEWEST_ROWS)
    rows = np.arange(0, len(solution.ids), -(-len(solution.ids) * columns // wanted))
    sample = np.empty((len(rows), columns * cells, len(owners)))
    each_final = (final for entrant in sorted(finals.keys) for final in finals.of(entrant))
    for place, final in enumerate(each_final):
        sample[..., place] = final.reshape(-1, solution.width)[rows, : columns * cells]
    units = _one_hot(sample.reshape(-1, len(owners)), width) if by_label else _on_the_grid(solution, sample)
    question = SheetQuestion("choice", width) if width > 1 else SheetQuestion("numeric")
    forecasts = units.astype(np.int32, copy=False).reshape(-1, len(owners))
    sheet = Sheet((question,) * (len(rows) * columns), forecasts, np.zeros(len(forecasts), np.int32))
    return compare_entrants(sheet, owners)


def _on_the_grid(solution: AnySolution, sample: Floats) -> Floats:
    """`sample` is (rows, cells, finals), and is changed in place."""
    if not isinstance(solution, MetricSolution):
        return sample
    if solution.metric.gives == "scores":  # only their order is scored, so a copy could be on any scale
        for final in sample.T:
            for column in final:
                column[:] = _places(column, column)
    elif solution.metric.gives == "numbers":  # in any units, and however wild a few of them are
        for column in sample.swapaxes(0, 1):
            column[:] = _places(column, np.random.default_rng(0).permutation(column.ravel())[:POOLED])
    elif solution.has_chances_of_classes:
        sample /= sample.sum(1, keepdims=True)
    else:
        sample /= solution.classes - 1
    sample *= SCALE
    return np.rint(sample, out=sample)


def _places(values: Floats, among: Floats) -> Floats:
    """From 0 for the lowest to 1 for the highest."""
    among = np.sort(among)
    return (among.searchsorted(values, "left") + among.searchsorted(values, "right")) / (2 * len(among))


def _one_hot(labels: Floats, width: int) -> NDArray[np.int32]:
    """Each row's labels are numbered afresh, since a field gives few of the classes on any one row."""
    codes = np.array([np.unique(row, return_inverse=True)[1] % width for row in labels])
    return (codes[:, None] == np.arange(width)[:, None]) * np.int32(SCALE)
