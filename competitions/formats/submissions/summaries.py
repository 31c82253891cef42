"""A final submission's score in brief. A test set has too many rows to go through."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from competitions.models import Entrant
from scoring.grid import LOSS_SCALE, SCALE
from scoring.kinds import Shape
from scoring.solution import ScoredSolution

from .finals import finals_of
from .scores import cells_of

COSTLIEST = 10
BANDS = 5  # of a numeric target's range


@dataclass(frozen=True)
class Group:
    target: str
    rows: int
    loss: float  # their mean, against the targets
    share: float  # of the whole loss


@dataclass(frozen=True)
class CostlyRow:
    id: str
    prediction: str
    target: str
    loss: float


@dataclass(frozen=True)
class Summary:
    submission: int  # its number
    public_score: float
    loss: float  # the mean on the board's rows, against the targets
    typical_error: float | None  # of numeric targets: the root of that, in their own units
    groups: list[Group]
    costliest: list[CostlyRow]


def summarise(entrant: Entrant, solution: ScoredSolution, scope: str) -> Summary | None:
    """The score of the entrant's final, in brief.

    It rests on private targets, so show it only to those who may see the private board.
    """
    if not (finals := finals_of(entrant)):
        return None
    final = finals[0]
    shape, rows, cells = solution.shape, solution.rows[scope], cells_of(final.data, solution)
    losses, targets = solution.losses(cells, scope) / LOSS_SCALE, solution.target_array[rows]
    if shape.has_range:
        edges = [shape.forecast_text([band * SCALE // BANDS]) for band in range(BANDS + 1)]
        labels = [f"{low} to {high}" for low, high in pairwise(edges)]
        groups = np.minimum(targets * BANDS // SCALE, BANDS - 1)
    else:
        labels, groups = list(shape.options or ["No", "Yes"]), targets if shape.options else targets // SCALE
    counts, sums = np.bincount(groups).tolist(), np.bincount(groups, losses).tolist()
    given = cells.reshape(-1, shape.width)
    return Summary(
        final.number,
        final.public_score,
        float(losses.mean()),
        float(shape.upper - shape.lower) * float(losses.mean()) ** 0.5 if shape.has_range else None,
        [
            Group(label, count, total / count, total / (sum(sums) or 1))
            for label, count, total in zip(labels, counts, sums, strict=False)
            if count
        ],
        [
            CostlyRow(
                solution.ids[rows[at]],
                _cell_text(shape, given[rows[at]].tolist()),
                _cell_text(shape, [int(targets[at])]) if shape.has_range else labels[groups[at]],
                float(losses[at]),
            )
            for at in np.argsort(-losses, kind="stable")[:COSTLIEST].tolist()
        ],
    )


def _cell_text(shape: Shape, units: list[int]) -> str:
    """A prediction or target as text. A number has no separators, because programs read these too."""
    return (
        shape.number_text(*shape.numbers(units), grouped=False)
        if shape.has_range
        else shape.forecast_text(units)
    )
