"""`Shape.forecast_units` for many forecasts at once, in floats.

Each function gives NaN where floats cannot be sure, or the forecast is refused. Ask the shape about those.
"""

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


def added_up(shares: Floats, widths: NDArray[np.int32]) -> Floats:
    """The shares of choice forecasts, one after another, rescaled as `Choice` does.

    A forecast with a width of 1 is of another kind, and is left as it is.
    """
    if (widths == 1).all():
        return shares
    starts, rounding = np.cumsum(widths) - widths, float(ROUNDING)
    totals = np.where(widths > 1, np.add.reduceat(shares, starts), 1)
    allowed = np.maximum(np.add.reduceat(shares.clip(max=rounding), starts), widths.clip(max=3) * rounding)
    gaps = abs(totals - 1) - SLACK
    divisors = np.where(gaps <= widths / (2 * SCALE), 1, np.where(gaps <= allowed, totals, np.nan))
    return shares / divisors.repeat(widths)
