"""How much a test set's ranking owes to the rows that happened to be in it, under any metric."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..finals import Finals
from ..grid import Floats
from ..metric import Metric, Targets
from ..metric_solution import AnySolution, MetricSolution
from ..solution import Cells
from .resampling import (
    FEWEST_QUESTIONS,
    FEWEST_RESAMPLES,
    LOTS,
    MOST_RESAMPLES,
    RANKS_KEPT,
    Uncertainty,
    draw_lots,
    uncertainty_of,
)

PRODUCTS = 5 * 10**9  # resamples × lots × columns of finals, which also sets the count of resamples
RESCORED_CELLS = 2 * 10**8  # in all, for a metric that must score each resample afresh
FEWEST_RESCORED, MOST_RESCORED = 500, 20_000  # rows in each such resample


def bootstrap_finals(
    solution: AnySolution,
    scope: str,
    finals: Finals,
    entrants: NDArray[np.int64],
    ranks: NDArray[np.int32],
    *,
    seed: int = 0,
) -> Uncertainty:
    """Rank the field again on rows drawn with replacement. Each entrant's best final is found again too.

    `ranks` are those of the `entrants` on the real board. One final is in memory at a time.
    """
    field, rows = entrants[ranks > 0].tolist(), len(solution.rows[scope])
    count = max(sum(len(finals.keys[entrant]) for entrant in field), 1)
    columns = count * (solution.columns if isinstance(solution, MetricSolution) else 1)
    affordable = min(RANKS_KEPT // max(len(field), 1), PRODUCTS // (columns * min(max(rows, 1), LOTS)))
    resamples = int(np.clip(affordable if solution.metric.resampled else 0, FEWEST_RESAMPLES, MOST_RESAMPLES))
    losses = np.empty((resamples, len(field)))
    if field:
        draws = _Draws(solution, scope, resamples, count, np.random.default_rng(seed))
        for column, entrant in enumerate(field):
            losses[:, column] = np.min([draws.losses(cells) for cells in finals.of(entrant)], axis=0)
    return uncertainty_of(losses, ranks, provisional=rows < FEWEST_QUESTIONS)


class _Draws:
    """The same resamples for every final."""

    def __init__(
        self, solution: AnySolution, scope: str, resamples: int, finals: int, rng: np.random.Generator
    ) -> None:
        self.solution, self.scope, self.rows = solution, scope, len(solution.rows[scope])
        if solution.metric.resampled:
            self.lots, self.counts = draw_lots(self.rows, resamples, rng)
            self.sizes = self.counts @ np.bincount(self.lots)
        else:
            affordable = RESCORED_CELLS // (resamples * finals * solution.width)
            size = min(self.rows, int(np.clip(affordable, FEWEST_RESCORED, MOST_RESCORED)))
            self.drawn = rng.integers(self.rows, size=(resamples, size))

    def means(self, values: Floats) -> Floats:
        return self.counts @ np.bincount(self.lots, values) / self.sizes

    def losses(self, submission: Cells) -> Floats:
        """One a resample, and lower for a better score."""
        solution, metric = self.solution, self.solution.metric
        if not isinstance(solution, MetricSolution):
            return self.means(solution.losses(submission, self.scope).astype(np.float64))
        with np.errstate(all="ignore"):
            scores = [self._scores(metric, *column) for column in solution.columns_of(submission, self.scope)]
            losses = np.sum(scores, axis=0) * (-1 if metric.higher_wins else 1)
        return np.where(np.isfinite(losses), losses, np.inf)

    def _scores(self, metric: Metric, targets: Targets, predictions: Floats) -> Floats:
        if metric.resampled:
            return metric.resampled(targets, predictions, self.means)
        samples = ((replace(targets, values=targets.values[rows]), predictions[rows]) for rows in self.drawn)
        scores = np.array([metric.score_or_nan(*sample) for sample in samples], np.float64)
        if (share := self.drawn.shape[1] / self.rows) == 1:
            return scores
        # A smaller sample's score varies more, by the root of the ratio of the sizes.
        centre = np.mean(scores[np.isfinite(scores)]) if np.isfinite(scores).any() else 0
        return float(metric.score_or_nan(targets, predictions)) + (scores - centre) * math.sqrt(share)
