"""A stored submission's score, and scores as people read them."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from scoring import metrics
from scoring.metric import Metric
from scoring.solution import BaseSolution, Cells

USUAL_DIGITS = 6
LARGEST_IN_FULL = 1e15


def cells_of(data: bytes | memoryview, solution: BaseSolution) -> Cells:
    """The predictions in the `data` of a submission or a baseline."""
    return np.frombuffer(data, solution.dtype)


def stored_score(data: bytes | memoryview, solution: BaseSolution, scope: str) -> float | None:
    """The score of stored predictions in natural units, or None if no row of that scope has a target.

    It has the very bits that they would have on that scope's standard board, so that a tie is seen as one.
    """
    if not len(solution.rows[scope]):
        return None
    cells = cells_of(data, solution)
    if scope == "public":
        return float(solution.metric.public_score(solution.public_loss(cells)))
    return float(solution.score_of_totals(np.array(solution.total(cells, scope), np.int64), scope))


def score_texts(metric: Metric, scores: Iterable[float]) -> dict[float, str]:
    """The text of each of the scores that are shown together.

    It has six significant digits, and more where it would otherwise look the same as another.
    """
    if metric.name == metrics.BRIER:
        return {score: f"{score:.6f}" for score in scores}
    return _told_apart(set(scores), USUAL_DIGITS)


def score_text(metric: Metric, score: float) -> str:
    return score_texts(metric, [score])[score]


def _told_apart(scores: set[float], digits: int) -> dict[float, str]:
    alike = defaultdict(set)
    for score in scores:
        alike[_rounded(score, digits)].add(score)
    texts: dict[float, str] = {}
    for text, group in alike.items():
        texts |= _told_apart(group, digits + 1) if len(group) > 1 else dict.fromkeys(group, text)
    return texts


def _rounded(score: float, digits: int) -> str:
    if 10**digits - 0.5 <= abs(score) < LARGEST_IN_FULL:
        return f"{score:,.0f}"
    return f"{score:#,.{digits}g}".removesuffix(".")
