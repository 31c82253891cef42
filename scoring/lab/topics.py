"""Topics found from the forecasts alone, for questions that come without useful ones."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..grid import MISSED, Floats
from ..options import answers_needed
from ..sheet import Sheet
from .running import check_between

MOST_TOPICS = 100
MOST_FACTORS = 20
SEED = 0
STARTS, ROUNDS = 5, 50  # of k-means


def with_found_topics(sheet: Sheet, count: int, min_coverage: float = 0.0) -> Sheet:
    """The sheet in at most `count` topics, each of questions on which the same entrants leave the crowd.

    Neither outcomes nor guests have any say.
    """
    check_between("The number of topics", count, 2, MOST_TOPICS)
    widths = sheet.widths()
    starts, forecasts = widths.cumsum() - widths, sheet.averaged().forecasts
    field = (forecasts[starts] != MISSED).sum(0) >= answers_needed(min_coverage, sheet.informative())
    if sheet.barred is not None:
        field &= ~sheet.barred
    labels = np.zeros(len(widths), np.intp)
    if field.any():
        loadings = _factorise(_leanings(forecasts[:, field], widths), min(count, MOST_FACTORS))
        # Products of loadings keep their sign when Yes and No swap, and add up over a choice's options.
        points = np.array([(rows.T @ rows).ravel() for rows in np.split(loadings, starts[1:])])
        labels = _cluster(points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-9), count)
    found = zip(sheet.questions, labels.tolist(), strict=True)
    return replace(sheet, questions=tuple(replace(each, topic=str(label)) for each, label in found))


def _leanings(forecasts: NDArray[np.int32], widths: NDArray[np.int64]) -> Floats:
    """Each forecast less its row's mean, or 0 for a miss, scaled so that every question weighs the same."""
    given = forecasts != MISSED
    means = forecasts.sum(1, where=given, keepdims=True) / given.sum(1, keepdims=True).clip(1)
    leanings = (forecasts - means) * given
    sizes = np.sqrt(np.add.reduceat((leanings**2).sum(1), widths.cumsum() - widths))
    return leanings / sizes.clip(1e-9).repeat(widths)[:, None]


def _factorise(matrix: Floats, factors: int) -> Floats:
    """(rows, factors): a truncated singular value decomposition."""
    import torch

    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(SEED)
        left, sizes, _ = torch.svd_lowrank(torch.from_numpy(matrix), min(factors + 10, *matrix.shape), 4)
    return (left * sizes)[:, :factors].numpy()


def _cluster(points: Floats, count: int) -> NDArray[np.intp]:
    """The tightest of a few runs of k-means."""
    rng = np.random.default_rng(SEED)
    return min((_k_means(points, count, rng) for _ in range(STARTS)), key=lambda run: run[0])[1]


def _k_means(points: Floats, count: int, rng: np.random.Generator) -> tuple[float, NDArray[np.intp]]:
    lengths = (points**2).sum(1, keepdims=True)

    def distances(centres: Floats) -> Floats:
        """Squared, and rounded so that a float's noise does not part equal questions."""
        return (lengths - 2 * points @ centres.T + (centres**2).sum(1)).round(9)

    gaps = distances(points[rng.integers(len(points), size=1)])
    while gaps.shape[1] < count and (nearest := gaps.min(1)).any():  # k-means++
        gaps = np.hstack([gaps, distances(points[rng.choice(len(points), 1, p=nearest / nearest.sum())])])
    for _ in range(ROUNDS):
        labels = gaps.argmin(1)
        gaps = distances(np.array([points[labels == label].mean(0) for label in np.unique(labels)]))
        if (gaps.argmin(1) == labels).all():
            break
    return gaps.min(1).sum(), labels
