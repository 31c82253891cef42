"""Mean absolute error."""

from fractions import Fraction

from .. import portable
from ..grid import Floats
from ..metric import Means, Metric, Targets


def score(targets: Targets, predictions: Floats) -> Fraction | float:
    errors, unit = portable.differences(predictions, targets.values)
    return portable.mean(abs(errors)) * Fraction(unit)


def resampled(targets: Targets, predictions: Floats, means: Means) -> Floats:
    errors, unit = portable.differences(predictions, targets.values)
    return means(abs(errors)) * unit


METRIC = Metric(
    name="mae",
    title="MAE",
    gives="numbers",
    higher_wins=False,
    uploads="Give any number for each row.",
    formula="The mean size of the errors, whatever their sign, in the target's own units.",
    score=score,
    row_losses=lambda targets, predictions: abs(predictions - targets.values),
    resampled=resampled,
)
