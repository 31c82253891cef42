"""The draws. Entrants come in rising order of number, and each draw returns their numbers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import log2

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..grid import LOSS_SCALE
from ..options import Options
from .race import BITS, Tickets, lg, race

LOG2_E = 26_613_026_195_688_644_983  # times 2⁶⁴
NO_WEIGHT = -200  # log₂ of a weight of 0: behind everyone, whatever the tickets

Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Pool:
    """What a lottery's `draw` and `odds` are given. Each array has an entry for each ranked entrant."""

    options: Options
    entrants: Integers
    totals: Integers
    scores: NDArray[np.float64]
    questions: Sequence[int]  # numbers
    losses: Callable[[], Iterable[Integers]]  # against the outcomes, a row a question
    randomness: bytes = b""  # these two are for a draw alone
    places: int = 0  # how much of the order is wanted
    scale: int = LOSS_SCALE  # what a loss of 1 is, in totals and losses: more under checkpoints

    def by_weight(self, weights: ArrayLike) -> list[int]:
        """One race, in which the chance of each place is in proportion to the weight."""
        exact = [Fraction(max(weight, 0)) for weight in np.asarray(weights).tolist()]
        scale = max(weight.denominator for weight in exact)  # a power of two, as they all are
        whole = np.array([int(weight * scale) for weight in exact], object)
        tickets = Tickets(self.randomness, self.entrants).deal(b"place")
        return self.entrants[_by_long_weight(tickets, whole, self.places)].tolist()


def award_points(
    randomness: bytes,
    entrants: Integers,
    questions: Sequence[int],
    losses: Iterable[Integers],
    scale: int = LOSS_SCALE,
) -> list[int]:
    """Who wins each question's lottery under ELF."""
    tickets, size = Tickets(randomness, entrants), len(entrants)
    winners = []
    for question, row in zip(questions, losses, strict=True):
        exact = row.astype(object) if 2 * size * scale >= 2**63 else row
        weights = (size - 1) * scale + exact.sum() - size * exact
        winners += _by_weight(tickets.deal(b"point", question), weights, places=1)
    return entrants[winners].tolist()


def order_by_points(randomness: bytes, entrants: Integers, winners: Sequence[int], places: int) -> list[int]:
    """Most points first, and among equals the highest ticket of one more draw."""
    points = np.bincount(np.searchsorted(entrants, winners), minlength=len(entrants))
    tickets = Tickets(randomness, entrants).deal(b"level")
    return entrants[np.lexsort((~tickets, -points))[:places]].tolist()


def draw_single(
    randomness: bytes,
    entrants: Integers,
    totals: Integers,
    questions: int,
    places: int,
    scale: int = LOSS_SCALE,
) -> list[int]:
    """ELF's one lottery, on chances averaged over the questions."""
    size, exact = len(entrants), totals.astype(object)  # a whole board's loss overflows int64
    weights = (size - 1) * questions * scale + exact.sum() - size * exact
    return entrants[_by_weight(Tickets(randomness, entrants).deal(b"place"), weights, places)].tolist()


def draw_ftrl(
    randomness: bytes,
    entrants: Integers,
    totals: Integers,
    eta: Fraction,
    places: int,
    scale: int = LOSS_SCALE,
) -> list[int]:
    """FTRL's lottery. The weights exp(−η · loss) stay logarithms, so none is ever rounded to nothing."""

    def strength(column: int) -> int:
        return -(int(totals[column]) * LOG2_E * eta.numerator // (scale * eta.denominator))

    rough = totals * (-float(eta) * LOG2_E / 2**BITS / scale)
    return entrants[race(Tickets(randomness, entrants).deal(b"place"), rough, strength, places)].tolist()


def quadratic_weights(totals: Integers, eta: Fraction, scale: int) -> NDArray[np.object_]:
    """Whole numbers in proportion to max(0, η · Σ S − τ), where τ makes those add up to 1.

    If the best k have a chance, each one's is 1/k plus η times their lead over the mean of those k.
    """
    one, ascending = eta.denominator * scale, np.sort(totals).astype(object)
    sums, counts = ascending.cumsum(), np.arange(1, len(totals) + 1).astype(object)
    best = int(np.count_nonzero(one + eta.numerator * (sums - counts * ascending) > 0))
    return np.maximum(one + eta.numerator * (sums[best - 1] - best * totals.astype(object)), 0)


def draw_quadratic(
    randomness: bytes, entrants: Integers, totals: Integers, eta: Fraction, places: int, scale: int
) -> list[int]:
    """Those with no chance follow by total, so that a later prize does not fall to just anyone."""
    weights, tickets = quadratic_weights(totals, eta, scale), Tickets(randomness, entrants).deal(b"place")
    racing = np.flatnonzero(weights)
    drawn = racing[_by_long_weight(tickets[racing], weights[racing], places)]
    rest = np.lexsort((~tickets, totals))[len(racing) : places]
    return entrants[[*drawn, *rest]].tolist()


def _by_long_weight(tickets: NDArray[np.uint64], weights: NDArray[np.object_], places: int) -> list[int]:
    """For whole weights that may be too large for a float."""
    rough = np.array([log2(weight) if weight else NO_WEIGHT for weight in weights], np.float64)
    return race(tickets, rough, _strengths(weights), places)


def _by_weight(tickets: NDArray[np.uint64], weights: NDArray, places: int) -> list[int]:
    rough = np.log2(np.maximum(weights.astype(np.float64), 2.0**NO_WEIGHT))
    return race(tickets, rough, _strengths(weights), places)


def _strengths(weights: NDArray) -> Callable[[int], int]:
    return lambda column: lg(int(weights[column])) if weights[column] > 0 else NO_WEIGHT << BITS
