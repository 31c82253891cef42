"""`Shape.forecast_units` for many forecasts at once, in floats.

Each function gives NaN where floats cannot be sure, or the forecast is refused. Ask the shape about those.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..grid import HALF_UP, SCALE, Floats
from .choice import ROUNDING

SLACK = 1e-12  # by which a float sum of written shares can miss the true one


def shares_of_range(numbers: Floats, lower: Floats | float, upper: Floats | float) -> Floats:
    with np.errstate(all="ignore"):
        shares = np.where(
            (numbers >= lower) & (numbers <= upper), (numbers - lower) / (upper - lower), np.nan
        )
        # In a narrow range far from 0, a float's error can carry it across the middle of a grid step.
        blur = np.maximum(np.abs(lower), np.abs(upper)) / (upper - lower)
        if np.any(blur > 2):
            shares[(blur > 2) & (abs(shares * SCALE % 1 - 0.5) < blur * (HALF_UP - 0.5))] = np.nan
    return shares


def allowed_gaps(shares: Floats, widths: NDArray[np.int32] | int, sums: Callable[[Floats], Floats]) -> Floats:
    """How far from 1 each choice forecast's shares may add up to. `sums` adds up each forecast's own."""
    rounding = float(ROUNDING)
    return np.maximum(sums(shares.clip(max=rounding)), np.minimum(widths, 3) * rounding)


def added_up(shares: Floats, widths: NDArray[np.int32]) -> Floats:
    """The shares of choice forecasts, one after another, rescaled as `Choice` does.

    A forecast with a width of 1 is of another kind, and is left as it is.
    """
    if (widths == 1).all():
        return shares
    starts = np.cumsum(widths) - widths
    totals = np.where(widths > 1, np.add.reduceat(shares, starts), 1)
    allowed = allowed_gaps(shares, widths, lambda each: np.add.reduceat(each, starts))
    gaps = abs(totals - 1) - SLACK
    divisors = np.where(gaps <= widths / (2 * SCALE), 1, np.where(gaps <= allowed, totals, np.nan))
    return shares / divisors.repeat(widths)
