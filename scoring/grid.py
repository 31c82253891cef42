"""The integer grid that forecasts, outcomes and references live on."""

from fractions import Fraction
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Kind = Literal["binary", "choice", "numeric", "distribution"]
Units = tuple[int, ...]  # a forecast, outcome or reference: grid units, one a row of its question
Kept = tuple[
    Any, ...
]  # a forecast as it is stored: its `Units`, or a distribution's levels and values in turn
Floats = NDArray[np.float64]

SCALE = 1_000_000  # grid units in a probability of 1, or in a numeric question's whole range
MISSED = -1
LOSS_SCALE = 2 * SCALE**2  # loss units in a loss of 1
HALF_UP = 0.5 + 2**-30  # the excess lifts a written half, such as 0.0000005, whose float falls short


def to_grid(share: Fraction) -> int:
    """The nearest grid point to a share of the whole, rounding half up."""
    return (2 * share.numerator * SCALE + share.denominator) // (2 * share.denominator)
