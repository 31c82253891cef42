"""An entrant's exact chance of winning a tiny tournament, over every outcome and every lottery draw."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import registry
from ..engine import score
from ..grid import Floats

MOST_CASES = 100_000


def exact_chance(forecasts: ArrayLike, beliefs: ArrayLike, mechanism: str, **options: Any) -> float:
    """The first column's chance, if the questions are independent and `beliefs` are their chances of Yes."""
    matrix, chances = np.asarray(forecasts, float), np.asarray(beliefs, float)
    questions, entrants = matrix.shape
    if (2 * entrants) ** questions > MOST_CASES:
        raise ValueError(f"{questions} questions and {entrants} entrants are too many to enumerate.")
    return float(
        sum(
            np.where(outcomes, chances, 1 - chances).prod()
            * chances_after(matrix, outcomes, mechanism, **options)[0]
            for outcomes in product((0, 1), repeat=questions)
        )
    )


def chances_after(matrix: Floats, outcomes: Sequence[int], mechanism: str, **options: Any) -> Floats:
    """Everyone's chance once the outcomes are known. Tied leaders share the win."""
    chosen, scores = registry.get(mechanism), score(matrix, outcomes, mechanism, device="cpu", **options)
    if not chosen.draws_points(scores.options):
        return chosen.chances(scores.scores) if chosen.lottery else _shares_of_lead(-scores.ranks)
    # On a board of one question, expected points are the chances of its point.
    alone = zip(matrix, outcomes, strict=True)
    points = np.array([score([row], [y], mechanism, device="cpu", **options).scores for row, y in alone])
    questions, entrants = matrix.shape
    draws = np.array(list(product(range(entrants), repeat=questions)))
    return points[range(questions), draws].prod(1) @ _shares_of_lead(np.eye(entrants)[draws].sum(1))


def _shares_of_lead(points: np.ndarray) -> Floats:
    leaders = points == points.max(-1, keepdims=True)
    return leaders / leaders.sum(-1, keepdims=True)
