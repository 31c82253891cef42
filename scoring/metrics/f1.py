"""F1: 2 × hits ÷ (rows given the class + rows that have it), for Yes, or averaged over the classes."""

from fractions import Fraction

import numpy as np

from .. import portable
from ..grid import Floats
from ..metric import Metric, Targets


def score(targets: Targets, predictions: Floats) -> Fraction:
    truth, given = targets.values.astype(np.intp), predictions.astype(np.intp)
    hits = np.bincount(truth, truth == given, targets.classes)
    have, named = (np.bincount(each, minlength=targets.classes) for each in (truth, given))
    if targets.kind == "binary":
        return Fraction(2 * int(hits[1]), int(have[1] + named[1]) or 1)
    return portable.mean(2 * hits[have > 0] / (have + named)[have > 0])


METRIC = Metric(
    name="f1",
    title="F1",
    gives="labels",
    higher_wins=True,
    uploads="Give one class for each row, and not its chance.",
    formula="A class's F1 is twice the rows rightly given it, divided by the rows given it plus the rows "
    "that have it. For yes or no, the score is the F1 of Yes. For classes, it is the mean over those that "
    "are among the scored rows' targets (macro F1).",
    score=score,
    needs_yes=True,
)
