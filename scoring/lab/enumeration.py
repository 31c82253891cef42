"""An entrant's exact chance of winning a tiny tournament, over every outcome and every lottery draw."""

from collections.abc import Iterator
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
            np.where(outcomes, chances, 1 - chances).prod() * _chance(matrix, outcomes, mechanism, options)
            for outcomes in product((0, 1), repeat=questions)
        )
    )


def _chance(matrix: Floats, outcomes: tuple[int, ...], mechanism: str, options: dict[str, Any]) -> float:
    scores = score(matrix, outcomes, mechanism, device="cpu", **options)
    if not registry.get(mechanism).lottery:
        return _share_of_lead(-scores.ranks)
    if scores.options.get("lotteries") != "each":
        return scores.scores[0]
    return sum(_elf_draws(matrix, outcomes))


def _elf_draws(matrix: Floats, outcomes: tuple[int, ...]) -> Iterator[float]:
    """For each way that the points could fall: its chance, times the first entrant's share of the win."""
    questions, entrants = matrix.shape
    # On a board of one question, expected points are the chances of its point.
    points = np.array(
        [score([row], [y], "elf", device="cpu").scores for row, y in zip(matrix, outcomes, strict=True)]
    )
    for winners in product(range(entrants), repeat=questions):
        yield points[range(questions), winners].prod() * _share_of_lead(np.bincount(winners))


def _share_of_lead(points: np.ndarray) -> float:
    leaders = points == points.max()
    return leaders[0] / leaders.sum()
