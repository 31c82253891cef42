"""An entrant's finals in brief. A test set has too many rows to go through."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from competitions.models import Entrant
from scoring.finals import rank_finals
from scoring.grid import SCALE, Floats
from scoring.metric_solution import AnySolution
from scoring.solution import Cells, ScoredSolution

from .finals import finals_of, stored_finals
from .scores import score_text

COSTLIEST = 10
BANDS = 5  # of numeric targets
MOST_GROUPS = 50  # the costliest classes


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
class Final:
    submission: int  # its number
    public_score: float | None
    score: float  # on the board's rows


@dataclass(frozen=True)
class Summary:
    """Of the final that counts. Under a metric that gives a row no loss of its own, the losses are empty."""

    submission: int
    public_score: float | None
    finals: list[Final]
    loss: float | None  # the mean on the board's rows, against the targets
    typical_error: float | None  # of numeric targets under brier: the root of that, in their own units
    groups: list[Group]
    costliest: list[CostlyRow]


def summarise(entrant: Entrant, solution: AnySolution, scope: str) -> Summary | None:
    """It rests on private targets, so show it only to those who may see them."""
    if not (finals := finals_of(entrant)):
        return None
    stored = stored_finals({each.number: [each.pk] for each in finals}, solution)
    ranked = rank_finals(solution, scope, stored, np.array([each.number for each in finals])).scores
    listed = [
        Final(each.number, each.public_score, score)
        for each, score in zip(finals, ranked.scores.tolist(), strict=True)
    ]
    best = finals[int(ranked.totals.argmin())]
    cells = stored.read(best.pk)
    if (losses := solution.row_losses(cells, scope)) is None:
        return Summary(best.number, best.public_score, listed, None, None, [], [])
    mean, typical = float(losses.mean()), None
    if isinstance(solution, ScoredSolution) and solution.shape.has_range:
        typical = float(solution.upper - solution.lower) * mean**0.5
    groups, costliest = _groups(solution, scope, losses), _costliest(solution, scope, cells, losses)
    return Summary(best.number, best.public_score, listed, mean, typical, groups, costliest)


def _groups(solution: AnySolution, scope: str, losses: Floats) -> list[Group]:
    targets = np.asarray(solution.targets).reshape(len(solution.ids), -1)[solution.rows[scope]]
    if targets.shape[1] > 1:
        return []
    labels, groups = _grouped(solution, targets[:, 0])
    counts, sums = np.bincount(groups), np.bincount(groups, losses)
    costliest = [at for at in np.argsort(-sums, kind="stable").tolist() if counts[at]][:MOST_GROUPS]
    return [
        Group(labels[at], int(counts[at]), float(sums[at] / counts[at]), float(sums[at] / (sums.sum() or 1)))
        for at in sorted(costliest)
    ]


def _grouped(solution: AnySolution, targets: NDArray[Any]) -> tuple[list[str], NDArray[np.intp]]:
    """The names of the groups, and each target's group: its class, or a band of numbers."""
    if solution.kind != "numeric":
        places = targets != 0 if solution.kind == "binary" else targets
        return list(solution.options or ["No", "Yes"]), places.astype(np.intp)
    if isinstance(solution, ScoredSolution):
        edges = [band * SCALE // BANDS for band in range(BANDS + 1)]
        texts = [solution.shape.forecast_text([edge]) for edge in edges]
    else:  # with no range to divide, each band has about as many rows
        edges = np.quantile(targets, np.linspace(0, 1, BANDS + 1), method="lower").tolist()
        texts = [score_text(solution.metric, edge) for edge in edges]
    return [f"{low} to {high}" for low, high in pairwise(texts)], np.searchsorted(
        edges[1:-1], targets, "right"
    )


def _costliest(solution: AnySolution, scope: str, cells: Cells, losses: Floats) -> list[CostlyRow]:
    worst = np.argsort(-losses, kind="stable")[:COSTLIEST]
    return [
        CostlyRow(solution.ids[row], solution.prediction_text(cells, row), solution.target_text(row), loss)
        for row, loss in zip(solution.rows[scope][worst].tolist(), losses[worst].tolist(), strict=True)
    ]
