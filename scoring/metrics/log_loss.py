"""Log loss: the mean of −ln(the chance given to the target)."""

import numpy as np

from .. import portable
from ..grid import Floats
from ..metric import Metric, Targets

LEAST_CHANCE = 1e-15


def row_losses(targets: Targets, predictions: Floats) -> Floats:
    if predictions.ndim == 1:
        chances = abs(predictions - (1 - targets.values))
    else:
        given = predictions[np.arange(len(predictions)), targets.values.astype(np.intp)]
        chances = given / portable.row_sums(predictions)[:, 0]
    return -portable.log(chances.clip(LEAST_CHANCE, 1 - LEAST_CHANCE))


METRIC = Metric(
    name="log_loss",
    title="Log loss",
    gives="chances",
    higher_wins=False,
    uploads="Give the chance of Yes, or a chance for each class, from 0 to 1.",
    formula="The mean, over the rows, of minus the natural logarithm of the chance given to the target. "
    "The chances of classes are first divided by their sum, and a chance is kept at least 1e-15 away from "
    "0 and from 1.",
    score=lambda targets, predictions: portable.mean(row_losses(targets, predictions)),
    needs_yes=True,
    row_losses=row_losses,
    resampled=lambda targets, predictions, means: means(row_losses(targets, predictions)),
)
