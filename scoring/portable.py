"""exp, log, sums and matrix products from IEEE's basic operations alone: the same bits on every machine.

numpy's own differ in the last place between processors, which would keep a published result from
being reproduced exactly.
"""

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from .grid import Floats

LN2 = 0.6931471805599453
SLICES = 3  # of 18 bits or more while a product has up to 131,072 terms


def exp(powers: Floats) -> Floats:
    doublings = np.rint(powers / LN2)
    series = _polynomial([1 / math.factorial(n) for n in range(15)], powers - doublings * LN2)
    return np.ldexp(series, doublings.astype(np.int32))


def log(values: ArrayLike) -> Floats:
    mantissas, doublings = np.frexp(np.asarray(values, np.float64))
    small = mantissas < math.sqrt(0.5)
    mantissas = np.where(small, 2 * mantissas, mantissas)
    ratios = (mantissas - 1) / (mantissas + 1)  # ln x = 2 artanh((x − 1) / (x + 1))
    series = _polynomial([2 / (2 * n + 1) for n in range(11)], ratios * ratios)
    return ratios * series + (doublings - small) * LN2


def log1p(values: Floats) -> Floats:
    sums = 1 + values
    return log(sums) + (values - (sums - 1)) / sums  # with what the sum rounded away


def mean(values: Floats) -> Fraction | float:
    """The same in any order of the values, so that equal mistakes on different rows tie exactly.

    They are cut into two slices, of so few bits that adding one up does not round at all.
    """
    bits = 52 - max(len(values), 2).bit_length()
    high, low = (float(part.sum()) for part in _slices(values, bits, axis=0, count=2))
    return (Fraction(high) + Fraction(low)) / len(values) if math.isfinite(high + low) else math.nan


def differences(left: Floats, right: Floats) -> tuple[Floats, float]:
    """`left - right` in a unit, a power of two, in which their squares cannot overflow; and that unit."""
    halves = left / 2 - right / 2
    unit = math.ldexp(1, min(max(math.frexp(max(halves.max(), -halves.min()))[1], -1000), 1000))
    return halves * (2 / unit), unit


def row_sums(matrix: Floats) -> Floats:
    """As a column. `sum` may add in any order, and a running total cannot."""
    return matrix.cumsum(1)[:, -1:]


def multiplier(right: Floats) -> Callable[[Floats], Floats]:
    """The function `left @ right`.

    Each BLAS kernel adds in its own order, with or without fused multiply-adds, and so rounds in its own
    way. Both sides are therefore cut into slices of so few bits that no product of two slices rounds at all.
    """
    bits = (53 - (len(right) - 1).bit_length()) // 2
    rights = _slices(right, bits, axis=0)

    def multiply(left: Floats) -> Floats:
        lefts, total = _slices(left, bits, axis=1), np.zeros((len(left), right.shape[1]))
        for level in reversed(range(SLICES)):
            for index in range(level + 1):
                total += lefts[index] @ rights[level - index]
        return total

    return multiply


def _slices(matrix: Floats, bits: int, axis: int, count: int = SLICES) -> list[Floats]:
    """Largest first. Along the axis, a slice holds multiples of one power of two, at most 2**bits of it."""
    _, doublings = np.frexp(abs(matrix).max(axis, keepdims=True, initial=1e-100))  # clear of underflow
    shift, slices = np.ldexp(1.5, doublings + (52 - bits)), []
    for _ in range(count):
        slices.append(matrix + shift - shift)  # the sum has no room for the lower bits
        matrix, shift = matrix - slices[-1], shift / 2**bits
    return slices


def _polynomial(coefficients: list[float], at: Floats) -> Floats:
    total = np.zeros_like(at)
    for coefficient in reversed(coefficients):
        total *= at
        total += coefficient
    return total
