"""Mean squared error. A solution under it is a `ScoredSolution`, which works on the integer grid."""

from typing import Any

import numpy as np

from .. import limits, portable
from ..grid import LOSS_SCALE, SCALE, Floats
from ..metric import Metric, TargetKind, Targets


class OnTheGrid(Metric):
    """Its loss key is the mean loss, in whole loss units."""

    @property
    def kinds(self) -> tuple[TargetKind, ...]:
        return "binary", "choice", "numeric"

    @property
    def most_classes(self) -> int:
        return limits.OPTIONS

    def key_of(self, score: float) -> int:
        return round(score * LOSS_SCALE)

    def score_of(self, keys: Any) -> Any:
        return keys / LOSS_SCALE

    def public_score(self, keys: Any) -> Any:
        """Rounded half up to six decimals, since more would help probing."""
        unit = LOSS_SCALE // SCALE
        return (keys + unit // 2) // unit / SCALE


def row_losses(targets: Targets, predictions: Floats) -> Floats:
    if predictions.ndim == 1:
        return (predictions - targets.values) ** 2
    outcomes = targets.values[:, None] == np.arange(targets.classes)
    return portable.row_sums((predictions - outcomes) ** 2)[:, 0] / 2


METRIC = OnTheGrid(
    name="brier",
    title="Brier score",
    gives="chances",
    higher_wins=False,
    uploads="Give the chance of Yes, a chance for each class, or a number in the stated range.",
    formula="The mean of the squared errors. For classes, a row's squares are added up and halved. "
    "For numbers, an error is a share of the range.",
    score=lambda targets, predictions: portable.mean(row_losses(targets, predictions)),
    row_losses=row_losses,
    resampled=lambda targets, predictions, means: means(row_losses(targets, predictions)),
)
