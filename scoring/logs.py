"""Logarithms of grid points as integers, so that sums of them are exact on any device."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import portable
from .grid import LOSS_SCALE, SCALE

FLOOR = SCALE // 1000  # a probability counts as at least 0.001 inside log-odds or a log loss
LOG_SCALE = 2**36  # units in a logarithm of 1; int64 holds 19 million of the largest
LOG_LOSS_STEPS = 10**10  # in a loss of 1: few enough that rounding does not hang on a float's last bits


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
def log_loss_table() -> NDArray[np.int64]:
    """ln(max(p, 0.001)) / ln(0.001) for each grid point, in loss units.

    Only the logs of primes are rounded, and any other number's is the sum of its factors'. So equal
    products tie exactly, as 90% and 40% do with 60% and 60%.
    """

    def steps(primes: ArrayLike) -> NDArray[np.int64]:
        return np.rint(portable.log(primes) / portable.log(SCALE // FLOOR) * LOG_LOSS_STEPS).astype(np.int64)

    rest, logs = np.arange(SCALE + 1, dtype=np.int32).clip(1), np.zeros(SCALE + 1, np.int64)
    for number in range(2, math.isqrt(SCALE) + 1):
        if rest[number] == number:  # a prime, since nothing smaller divided it
            power, step = number, steps(number)
            while power <= SCALE:
                rest[power::power] //= number
                logs[power::power] += step
                power *= number
    logs[rest > 1] += steps(rest[rest > 1])  # what is left is one large prime
    logs[:FLOOR] = logs[FLOOR]
    return (logs[SCALE] - logs) * (LOSS_SCALE // LOG_LOSS_STEPS)


@cache
def log_odds_table() -> NDArray[np.int64]:
    return log_odds(np.arange(SCALE + 1))


@cache
def log_odds_steps() -> NDArray[np.int64]:
    """Log-odds halfway between grid points. The count of those at or below a value is its grid point."""
    halves = _log_units(np.arange(SCALE) + 0.5)
    return halves - halves[::-1]
