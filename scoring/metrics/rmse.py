"""Root mean squared error."""

import math

import numpy as np

from .. import portable
from ..grid import Floats
from ..metric import Means, Metric, Targets


def score(targets: Targets, predictions: Floats) -> float:
    errors, unit = portable.differences(predictions, targets.values)
    return math.sqrt(portable.mean(errors * errors)) * unit


def resampled(targets: Targets, predictions: Floats, means: Means) -> Floats:
    errors, unit = portable.differences(predictions, targets.values)
    return np.sqrt(means(errors * errors)) * unit


METRIC = Metric(
    name="rmse",
    title="RMSE",
    gives="numbers",
    higher_wins=False,
    uploads="Give any number for each row.",
    formula="The square root of the mean of the squared errors, in the target's own units.",
    score=score,
    row_losses=lambda targets, predictions: (predictions - targets.values) ** 2,
    resampled=resampled,
)
