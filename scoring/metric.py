"""What a metric is: how a test set's submissions are scored. docs/metrics.md shows how to write one."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from . import limits
from .grid import Floats

TargetKind = Literal["binary", "choice", "numeric"]
Gives = Literal["chances", "scores", "labels", "grades", "numbers"]
Means = Callable[[Floats], Floats]  # from a value for each row to their mean in each resample of the rows

KINDS_OF_TARGET: dict[Gives, tuple[TargetKind, ...]] = {
    "chances": ("binary", "choice"),  # of Yes, or one for each class
    "scores": ("binary",),  # any finite number, higher for Yes
    "labels": ("binary", "choice"),  # a class's place, from 0. Yes is 1.
    "grades": ("choice",),  # a grade's place on the scale, from 0
    "numbers": ("numeric",),
}


@dataclass(frozen=True, eq=False)
class Targets:
    """One column of a solution, on the rows that are scored. There is at least one."""

    kind: TargetKind
    classes: int  # 2 for yes or no, and 0 for numbers
    values: Floats  # numbers, or the places of classes or grades from 0. Yes is 1.


@dataclass(frozen=True, kw_only=True)
class Metric:
    """Its functions get predictions as (rows,), or as (rows, classes) if they are the chances of classes."""

    name: str
    title: str
    gives: Gives
    higher_wins: bool
    uploads: str  # a sentence for entrants
    formula: str  # in words, for the rules page
    # A Fraction keeps equal scores equal when several columns are averaged.
    score: Callable[[Targets, Floats], float | Fraction]
    least: float = -math.inf  # of numeric targets and predictions
    needs_yes: bool = False  # whether the score depends on which of two classes is Yes
    needs_both_classes: bool = False  # among the public rows, and among the private
    row_losses: Callable[[Targets, Floats], Floats] | None = None  # from 0, to explain a score row by row
    # The score in each resample. Without it, rank intervals call `score` on each, which is far slower.
    resampled: Callable[[Targets, Floats, Means], Floats] | None = None

    def score_or_nan(self, targets: Targets, predictions: Floats) -> float | Fraction:
        """One entrant's wild numbers must not keep a result from being published."""
        try:
            with np.errstate(all="ignore"):
                score = self.score(targets, predictions)
            return score if math.isfinite(score) else math.nan
        except ArithmeticError:
            return math.nan

    @property
    def kinds(self) -> tuple[TargetKind, ...]:
        return KINDS_OF_TARGET[self.gives]

    @property
    def most_classes(self) -> int:
        return limits.CHANCE_CLASSES if self.gives == "chances" else limits.CLASSES

    @property
    def direction(self) -> str:
        return "Higher is better." if self.higher_wins else "Lower is better."

    def key_of(self, score: float) -> int:
        """The score's loss key: its bits as an int64 that is lower for a better score, and is never MISSED.

        A score that is not finite counts as the worst there is.
        """
        loss = (-score if self.higher_wins else score) if math.isfinite(score) else sys.float_info.max
        bits = int(np.float64(abs(loss)).view(np.int64))
        return -bits - 1 if loss < 0 else bits

    def score_of(self, keys: Any) -> Any:
        """In natural units: a float for one loss key, and an array for an array."""
        keys = np.asarray(keys, np.int64)
        sizes = np.where(keys < 0, ~keys, keys).view(np.float64)
        scores = np.where((keys < 0) == self.higher_wins, sizes, -sizes) + 0.0  # no negative zero
        return scores if scores.ndim else float(scores)

    def public_score(self, keys: Any) -> Any:
        """`score_of`, as entrants are told it for the public rows."""
        return self.score_of(keys)
