from bisect import bisect_left
from collections.abc import Callable, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import portable
from ..grid import SCALE, Kept, Units
from .curves import MARKS, curve_at_marks, mark_number
from .numeric import Numeric
from .shape import Array
from .text import BadValue, date_text, plain, read_date, read_decimal

MOST_POINTS = 201
DIGITS = 17  # significant ones, which is all that a float has
LARGEST_POWER = 30
USUAL_LEVELS = (Decimal("0.1"), Decimal("0.5"), Decimal("0.9"))
DAY = 86_400

Point = tuple[Decimal, Decimal]  # a level, and the value that the outcome is at or below with that chance


class Distribution(Numeric):
    """A number, forecast as points on a rising curve. Its rows are that curve at each of the marks."""

    kind = "distribution"
    has_points = True
    field = "quantiles"
    loss_weight = 2 / MARKS
    least_chance = 50

    @property
    def width(self) -> int:
        return MARKS

    @classmethod
    def neutral(cls, width: int) -> NDArray[np.int32]:
        return np.arange(1, 2 * MARKS, 2, dtype=np.int32)[:, None] * (SCALE // (2 * MARKS))

    @classmethod
    def losses(cls, errors: Array) -> Array:
        errors *= errors
        return (errors.sum(-2) + MARKS // 4) // (MARKS // 2)

    @classmethod
    def chances(cls, forecasts: Array, outcomes: Array) -> Array:
        """The curve's rise across the gap between marks that the outcome is in, or beyond either end."""
        reached = outcomes // SCALE
        gaps = reached[..., 1:, :] - reached[..., :-1, :]
        inside = ((forecasts[..., 1:, :] - forecasts[..., :-1, :]) * gaps).sum(-2)
        below = forecasts[..., 0, :] * reached[..., 0, :]
        return inside + below + (SCALE - forecasts[..., -1, :]) * (1 - reached[..., -1, :])

    def forecast_units(self, numbers: Sequence[Decimal]) -> Kept:
        """From levels and values in turn, to the same in order. Identical points count once."""
        points = sorted(set(self.points(numbers))) if len(numbers) % 2 == 0 else []
        if not 2 <= len(points) <= MOST_POINTS:
            raise BadValue(f"A distribution takes 2 to {MOST_POINTS} points, not {len(points):,}.")
        for level, value in points:
            _check_digits(level)
            if not 0 <= level <= 1:
                raise BadValue(f"{plain(level)} is not a quantile. Give 0 to 1, such as 0.9 for 90%.")
            self.check_value(value)
        if points[0][0] == points[-1][0]:
            raise BadValue("A distribution needs at least two different quantiles.")
        for low, high in pairwise(points):
            if high[1] < low[1]:
                raise BadValue(
                    f"These are out of order: {self._point_text(low)}, but {self._point_text(high)}. "
                    "A higher quantile cannot have a lower value."
                )
        return tuple(chain.from_iterable(points))

    def check_range(self) -> None:
        self.check_value(self.lower)
        self.check_value(self.upper)
        if self.axis == "log" and float(self.upper / self.lower) <= 1:
            raise BadValue("This range is too narrow for a log axis.")

    def check_value(self, value: Decimal) -> None:
        _check_digits(value)
        if self.axis == "log" and value <= 0:
            raise BadValue(f"{plain(value)} cannot be on a log axis, where every number is above 0.")
        if self.axis == "dates" and (value % 1 or not -6e10 < value < 2.5e11):
            raise BadValue(f"{plain(value)} is not a date.")

    def numbers(self, units: Sequence[Any]) -> tuple[Decimal, ...]:
        return tuple(map(Decimal, units))

    def points(self, forecast: Sequence[Any]) -> list[Point]:
        numbers = self.numbers(forecast)
        return list(zip(numbers[::2], numbers[1::2], strict=True))

    def rows(self, forecast: Kept) -> Units:
        positions = accumulate(self.positions(forecast[1::2]), max)  # a rounded log could dip
        return curve_at_marks(list(positions), [Fraction(level) for level in forecast[::2]])

    def positions(self, values: Sequence[Decimal]) -> list[Fraction]:
        lower, upper = Fraction(self.lower), Fraction(self.upper)
        if self.axis != "log":
            span = upper - lower
            return [(Fraction(value) - lower) / span for value in values]
        # An outcome of 0 or less has no logarithm, and counts as the lower bound.
        logs = portable.log(
            [float(Fraction(each) / lower) if each > 0 else 1.0 for each in (*values, self.upper)]
        )
        return [Fraction(position) for position in (logs[:-1] / logs[-1]).tolist()]

    def value_at(self, position: float) -> Decimal:
        """Roughly, for reading."""
        if self.axis == "log":
            return Context(3).create_decimal(self.lower * (self.upper / self.lower) ** Decimal(position))
        span = self.upper - self.lower
        value = self.lower + span * Decimal(position)
        step = Decimal(DAY) if self.axis == "dates" else Decimal(10) ** (span.adjusted() - 2)
        return round(value / step) * step

    def usual_values(self, forecast: Kept) -> list[Decimal]:
        """The low, middle and high values: as they were given, or else read from the curve."""
        given = dict(self.points(forecast))
        return [
            given[level] if level in given else self.value_at(self.reaches(self.rows(forecast), level))
            for level in USUAL_LEVELS
        ]

    def as_forecast(self, rows: Sequence[int]) -> Kept:
        """Its low, middle and high values, kept within the range."""
        values = (self.value_at(self.reaches(rows, level)) for level in USUAL_LEVELS)
        within = (min(max(value, self.lower), self.upper) for value in values)
        return tuple(chain.from_iterable(zip(USUAL_LEVELS, within, strict=True)))

    def row_numbers(self, rows: Sequence[int]) -> tuple[Decimal, ...]:
        return tuple(Decimal(row) / SCALE for row in rows)

    def rows_text(self, rows: Sequence[int]) -> str:
        def text(level: Decimal) -> str:
            below, above = ("before ", "after ") if self.axis == "dates" else ("below ", "above ")
            beyond = below if rows[0] > level * SCALE else above if rows[-1] < level * SCALE else ""
            return f"{level:.0%}: {beyond}{self.number_text(self.value_at(self.reaches(rows, level)))}"

        return " · ".join(map(text, USUAL_LEVELS))

    def forecast_text(self, units: Sequence[Any]) -> str:
        points = self.points(units)
        if len(points) > 5:
            return f"{self.rows_text(self.rows(tuple(units)))} ({len(points)} points)"
        return " · ".join(map(self._point_text, points))

    def as_json(self, forecast: Kept, number: Callable[[Decimal], Any]) -> dict[str, Any]:
        """A level with several values has a list of them."""
        values: dict[str, list[Any]] = {}
        for level, value in self.points(forecast):
            values.setdefault(plain(level), []).append(
                date_text(value) if self.axis == "dates" else number(value)
            )
        return {self.field: {level: each if each[1:] else each[0] for level, each in values.items()}}

    def read_value(self, text: str) -> Decimal:
        return read_date(text) if self.axis == "dates" else read_decimal(text)

    def value_text(self, value: Decimal) -> str:
        return date_text(value) if self.axis == "dates" else plain(value)

    def as_data(self, number: Decimal) -> Decimal | str:
        return date_text(number) if self.axis == "dates" else number

    def read_outcome(self, text: str) -> str:
        value = self.read_value(text.strip())
        if self.axis == "log":  # 0 can happen, though nobody can forecast it
            _check_digits(value)
        else:
            self.check_value(value)
        return super().read_outcome(text)

    def outcome_units(self, outcome: str) -> Units:
        reached = mark_number(*self.positions([self.read_value(outcome)]))
        return tuple(SCALE * (mark >= reached) for mark in range(1, MARKS + 1))

    def clips(self, outcome: str) -> bool:
        return not self.lower <= self.read_value(outcome) <= self.upper

    def _point_text(self, point: Point) -> str:
        return f"{plain(point[0] * 100)}%: {self.number_text(point[1])}"

    def reaches(self, rows: Sequence[int], level: Decimal) -> float:
        """The position at which a curve first has this level, or the end of the range that it is beyond."""
        wanted = int(level * SCALE)
        after = bisect_left(rows, wanted)
        if after in (0, MARKS):
            return after / MARKS
        return (after + 0.5 - (rows[after] - wanted) / (rows[after] - rows[after - 1])) / MARKS


def _check_digits(number: Decimal) -> None:
    digits = "".join(map(str, number.as_tuple().digits)).strip("0")
    if len(digits) > DIGITS or (number and abs(number.adjusted()) > LARGEST_POWER):
        raise BadValue(
            f"{number:.6g} has too many digits. Give at most {DIGITS} significant ones, and a power of ten "
            f"from −{LARGEST_POWER} to {LARGEST_POWER}."
        )
