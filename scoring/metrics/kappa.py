"""Quadratic weighted kappa: 1 − (squared error) ÷ (squared error if the grades were shuffled)."""

from fractions import Fraction

import numpy as np

from ..grid import Floats
from ..metric import Means, Metric, Targets


def score(targets: Targets, predictions: Floats) -> Fraction:
    truth, given, rows = targets.values.astype(np.int64), predictions.astype(np.int64), len(predictions)
    squares = rows * (int(truth @ truth) + int(given @ given))
    observed = squares - 2 * rows * int(truth @ given)
    shuffled = squares - 2 * int(truth.sum()) * int(given.sum())
    return 1 - Fraction(observed, shuffled) if shuffled else Fraction(0)


def resampled(targets: Targets, predictions: Floats, means: Means) -> Floats:
    truth = targets.values
    shuffled = means(truth**2 + predictions**2) - 2 * means(truth) * means(predictions)
    return np.where(shuffled > 0, 1 - means((truth - predictions) ** 2) / shuffled, 0)


METRIC = Metric(
    name="kappa",
    title="Quadratic weighted kappa",
    gives="grades",
    higher_wins=True,
    uploads="Give one whole grade on the scale for each row.",
    formula="1 minus the mean squared distance between grade and target, divided by what that would be if "
    "the same grades were dealt to the rows at random. Distances are steps on the whole scale, whichever "
    "grades occur. If every grade and target is the same, the score is 0.",
    score=score,
    row_losses=lambda targets, predictions: (predictions - targets.values) ** 2,
    resampled=resampled,
)
