"""F1: 2 × hits ÷ (rows given the class + rows that have it), for Yes, or averaged over the classes."""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import portable
from ..grid import Floats
from ..metric import Means, Metric, Targets


def score(targets: Targets, predictions: Floats) -> Fraction | float:
    hits, have, named = _counts(targets.values.astype(np.intp), predictions.astype(np.intp), targets.classes)
    if targets.kind == "binary":
        return Fraction(2 * int(hits[1]), int(have[1] + named[1]) or 1)
    return portable.mean(2 * hits[have > 0] / (have + named)[have > 0])


def resampled(targets: Targets, predictions: Floats, means: Means) -> Floats:
    if targets.kind == "binary":
        return np.nan_to_num(2 * means(targets.values * predictions) / means(targets.values + predictions))
    # Counting every class in every resample is too slow, so each row's effect is found by leaving it out.
    truth, given = targets.values.astype(np.intp), predictions.astype(np.intp)
    hits, have, named = _counts(truth, given, targets.classes)
    sizes, present = have + named, np.count_nonzero(have)
    f1 = 2 * hits / sizes.clip(1)
    less_miss, less_hit = 2 * hits / (sizes - 1).clip(1) - f1, 2 * (hits - 1) / (sizes - 2).clip(1) - f1
    less_hit[have == 1] = -f1[have == 1]
    changes = np.where(truth == given, less_hit[truth], less_miss[truth] + less_miss[given])
    left_out = (f1.sum() + changes) / (present - (have == 1)).clip(1)[truth]
    return f1.sum() / present + means((len(truth) - 1) * (left_out.mean() - left_out))


def _counts(truth: NDArray[np.intp], given: NDArray[np.intp], classes: int) -> tuple[NDArray[Any], ...]:
    """For each class: the rows rightly given it, those that have it, and those given it."""
    have, named = (np.bincount(each, minlength=classes) for each in (truth, given))
    return np.bincount(truth, truth == given, classes), have, named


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
    resampled=resampled,
    needs_yes=True,
)
