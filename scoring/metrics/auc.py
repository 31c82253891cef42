"""The area under the ROC curve: the share of (Yes, No) pairs that are in the right order."""

from fractions import Fraction

import numpy as np

from ..grid import Floats
from ..metric import Metric, Targets


def score(targets: Targets, predictions: Floats) -> Fraction:
    is_yes = targets.values == 1
    yes, no = np.sort(predictions.compress(is_yes)), np.sort(predictions.compress(~is_yes))
    if not (len(yes) and len(no)):  # while targets are still arriving
        return Fraction(1, 2)
    halves = int(no.searchsorted(yes, "left").sum()) + int(no.searchsorted(yes, "right").sum())
    return Fraction(halves, 2 * len(yes) * len(no))


METRIC = Metric(
    name="auc",
    title="AUC",
    gives="scores",
    higher_wins=True,
    uploads="Give any number for each row, higher where Yes is more likely. Only their order matters.",
    formula="The area under the ROC curve. Of all pairs of a Yes row and a No row, it is the share in which "
    "the Yes row has the higher number. A tie counts half.",
    score=score,
    needs_yes=True,
    needs_both_classes=True,
)
