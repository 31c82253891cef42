"""Accuracy: the share of rows whose class is right."""

from fractions import Fraction

import numpy as np

from ..grid import Floats
from ..metric import Metric, Targets


def score(targets: Targets, predictions: Floats) -> Fraction:
    return Fraction(int(np.count_nonzero(predictions == targets.values)), len(predictions))


def row_losses(targets: Targets, predictions: Floats) -> Floats:
    return (predictions != targets.values).astype(np.float64)


METRIC = Metric(
    name="accuracy",
    title="Accuracy",
    gives="labels",
    higher_wins=True,
    uploads="Give one class for each row, and not its chance.",
    formula="The share of the rows whose class is right.",
    score=score,
    row_losses=row_losses,
    resampled=lambda targets, predictions, means: 1 - means(row_losses(targets, predictions)),
)
