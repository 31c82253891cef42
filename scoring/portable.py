"""exp and log from IEEE's basic operations alone, so that every machine gets the same bits.

numpy's own differ in the last place between processors, which would keep a published result from
being reproduced exactly.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

LN2 = 0.6931471805599453


def exp(powers: NDArray[np.float64]) -> NDArray[np.float64]:
    doublings = np.rint(powers / LN2)
    series = _polynomial([1 / math.factorial(n) for n in range(15)], powers - doublings * LN2)
    return np.ldexp(series, doublings.astype(np.int32))


def log(values: ArrayLike) -> NDArray[np.float64]:
    mantissas, doublings = np.frexp(np.asarray(values, np.float64))
    small = mantissas < math.sqrt(0.5)
    mantissas = np.where(small, 2 * mantissas, mantissas)
    ratios = (mantissas - 1) / (mantissas + 1)  # ln x = 2 artanh((x − 1) / (x + 1))
    series = _polynomial([2 / (2 * n + 1) for n in range(11)], ratios * ratios)
    return ratios * series + (doublings - small) * LN2


def _polynomial(coefficients: list[float], at: NDArray[np.float64]) -> NDArray[np.float64]:
    total = np.zeros_like(at)
    for coefficient in reversed(coefficients):
        total *= at
        total += coefficient
    return total
