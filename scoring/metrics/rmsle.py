"""Root mean squared logarithmic error: the RMSE of ln(1 + x)."""

import math

import numpy as np

from .. import portable
from ..grid import Floats
from ..metric import Metric, Targets


def row_losses(targets: Targets, predictions: Floats) -> Floats:
    # |ln(1 + a) − ln(1 + b)| as one logarithm, which is quicker and loses no digits where they are close.
    lower = np.minimum(predictions, targets.values)
    return portable.log1p(abs(predictions - targets.values) / (1 + lower)) ** 2


METRIC = Metric(
    name="rmsle",
    title="RMSLE",
    gives="numbers",
    higher_wins=False,
    uploads="Give a number from 0 up for each row.",
    formula="Add 1 to each prediction and target, and take natural logarithms. The score is the square root "
    "of the mean of their squared differences, so it measures errors as ratios.",
    score=lambda targets, predictions: math.sqrt(portable.mean(row_losses(targets, predictions))),
    least=0,
    row_losses=row_losses,
    resampled=lambda targets, predictions, means: np.sqrt(means(row_losses(targets, predictions))),
)
