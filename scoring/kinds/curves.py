"""From a distribution's points to its curve at each mark, in whole numbers so that it is exact."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from math import lcm

from ..grid import SCALE, Units

MARKS = 200


def mark_number(position: Fraction) -> Fraction:
    """Mark t, counted from 1, is at the position (t − ½) / MARKS."""
    return position * MARKS + Fraction(1, 2)


def curve_at_marks(positions: Sequence[Fraction], levels: Sequence[Fraction]) -> Units:
    """Neither falls from one point to the next. Points with one position make a step."""
    (xs, per_mark), (ys, whole) = _whole([mark_number(each) for each in positions]), _whole(levels)
    # A line serves the marks from its own start to the next one's. The outer two go on to the ends.
    firsts = [min(max(-(-x // per_mark), 1), MARKS + 1) for x in xs]
    curve: list[int] = []
    for index, ((x, y), (next_x, next_y)) in enumerate(pairwise(zip(xs, ys, strict=True))):
        is_last, run, rise = index == len(xs) - 2, next_x - x, next_y - y
        if not run:
            curve += [0] * (firsts[index] - 1 - len(curve)) + [SCALE] * (MARKS + 1 - firsts[index]) * is_last
            continue
        start, slope = 2 * SCALE * (y * run - rise * x) + whole * run, 2 * SCALE * rise * per_mark
        marks, divisor = range(len(curve) + 1, MARKS + 1 if is_last else firsts[index + 1]), 2 * whole * run
        line = [(start + slope * mark) // divisor for mark in marks]
        curve += [0 if y < 0 else SCALE if y > SCALE else y for y in line] if is_last or not index else line
    return tuple(curve)


def _whole(numbers: Sequence[Fraction]) -> tuple[list[int], int]:
    denominator = lcm(*(number.denominator for number in numbers))
    return [number.numerator * (denominator // number.denominator) for number in numbers], denominator
