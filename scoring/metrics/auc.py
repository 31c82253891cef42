"""The area under the ROC curve: the share of (Yes, No) pairs that are in the right order."""

from fractions import Fraction

import numpy as np

from ..grid import Floats
from ..metric import Means, Metric, Targets


def score(targets: Targets, predictions: Floats) -> Fraction:
    is_yes = targets.values == 1
    yes, no = np.sort(predictions.compress(is_yes)), np.sort(predictions.compress(~is_yes))
    if not (len(yes) and len(no)):  # while targets are still arriving
        return Fraction(1, 2)
    halves = int(no.searchsorted(yes, "left").sum()) + int(no.searchsorted(yes, "right").sum())
    return Fraction(halves, 2 * len(yes) * len(no))


def resampled(targets: Targets, predictions: Floats, means: Means) -> Floats:
    """To first order, as in DeLong's test: each drawn row keeps its share of pairs in the right order."""
    order = predictions.argsort()
    is_yes = targets.values[order] == 1
    yes, no = order.compress(is_yes), order.compress(~is_yes)
    if not (len(yes) and len(no)):
        return means(np.full(len(order), 0.5))
    auc = float(score(targets, predictions))
    scores = np.array(auc)
    for rows, others, sign in (yes, predictions[no], 1), (no, predictions[yes], -1):
        own = predictions[rows]
        beaten = (others.searchsorted(own, "left") + others.searchsorted(own, "right")) / (2 * len(others))
        gains, counted = np.zeros((2, len(order)))
        gains[rows], counted[rows] = 0.5 + sign * (beaten - 0.5) - auc, 1
        scores = scores + np.nan_to_num(means(gains) / means(counted))  # a resample may lack the class
    return scores


METRIC = Metric(
    name="auc",
    title="AUC",
    gives="scores",
    higher_wins=True,
    uploads="Give any number for each row, higher where Yes is more likely. Only their order matters.",
    formula="The area under the ROC curve. Of all pairs of a Yes row and a No row, it is the share in which "
    "the Yes row has the higher number. A tie counts half.",
    score=score,
    resampled=resampled,
    needs_yes=True,
    needs_both_classes=True,
)
