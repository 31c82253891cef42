"""The few statistics that the experiments report."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..grid import Floats


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # one standard error of sampling; 0 when the value is exact

    def percentages(self) -> tuple[str, str]:
        """The value and its error, down to the error's first digit, since later ones are noise."""
        places = min(
            max(0, -math.floor(math.log10(100 * (self.error or min(self.value / 10, 0.001)) or 0.1))), 4
        )
        return f"{self.value:.{places}%}", f"{self.error:.{places}%}" if self.error else ""


def estimate(samples: Floats) -> Estimate:
    if samples.min() == samples.max():  # adding them up would only bring in rounding error
        return Estimate(float(samples[0]), 0.0)
    return Estimate(float(samples.mean()), float(samples.std(ddof=1) / math.sqrt(len(samples))))


def estimate_chance(chances: Floats) -> Estimate:
    """A chance from trials. Never winning in a few of them, or always, is not certainty."""
    found = estimate(chances)
    return Estimate(found.value, 1 / len(chances)) if found.value in (0, 1) else found


def known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def mean_of_known(values: Floats) -> float | None:
    return float(kept.mean()) if len(kept := known(values)) else None


def pearson(first: Floats, second: Floats) -> float:
    """NaN where either side never varies."""
    if first.min() == first.max() or second.min() == second.max():
        return math.nan
    first, second = first - first.mean(), second - second.mean()
    return float((first * second).sum() / math.sqrt((first**2).sum() * (second**2).sum()))


def midranks(order: NDArray[np.integer]) -> Floats:
    """Ranks for Spearman's correlation, from small whole numbers: equals share the mean of their places."""
    sizes = np.bincount(order)
    return (sizes.cumsum() - (sizes - 1) / 2)[order]
