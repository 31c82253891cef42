"""Logarithms of grid points as integers, so that sums of them are exact on any device."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import portable
from .grid import SCALE

FLOOR = SCALE // 1000  # a probability counts as at least 0.001 inside log-odds
LOG_SCALE = 2**36  # units in a logarithm of 1; int64 holds 19 million of the largest


def _log_units(values: ArrayLike) -> NDArray[np.int64]:
    return np.rint(portable.log(values) * LOG_SCALE).astype(np.int64)


def log_chance(units: ArrayLike) -> NDArray[np.int64]:
    return _log_units(np.maximum(units, 1) / SCALE)


def log_odds(units: ArrayLike) -> NDArray[np.int64]:
    clipped = np.clip(np.asarray(units), FLOOR, SCALE - FLOOR)
    return _log_units(clipped) - _log_units(SCALE - clipped)  # so that Yes and No mirror exactly


@cache
def log_chance_table() -> NDArray[np.int64]:
    return log_chance(np.arange(SCALE + 1))


@cache
def log_odds_table() -> NDArray[np.int64]:
    return log_odds(np.arange(SCALE + 1))


@cache
def log_odds_steps() -> NDArray[np.int64]:
    """Log-odds halfway between grid points. The count of those at or below a value is its grid point."""
    halves = _log_units(np.arange(SCALE) + 0.5)
    return halves - halves[::-1]
