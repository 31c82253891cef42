from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from ..grid import MISSED, SCALE, Kept, Kind, Units, to_grid
from .text import BadValue, folded, plain, read_decimal

Axis = Literal["linear", "log", "dates"]
Array = Any  # NumPy's or torch's, of grid units, as (..., a question's rows, entrants)


@dataclass(frozen=True)
class Shape(ABC):
    """Each subclass is a kind of question, and an instance is that kind with its options or range.

    The arithmetic depends on the kind alone, so kernels are given the class. These defaults suit one row
    that holds a probability.
    """

    options: tuple[str, ...] = ()
    lower: Decimal = Decimal(0)
    upper: Decimal = Decimal(1)
    axis: Axis = "linear"
    unit: str = ""

    kind: ClassVar[Kind]
    has_options: ClassVar[bool] = False
    has_range: ClassVar[bool] = False  # its numbers are then values in that range, and not probabilities
    has_points: ClassVar[bool] = False  # a forecast is then kept as points, and its rows are derived
    field: ClassVar[str] = "probability"  # what its forecast is called in JSON
    loss_weight: ClassVar[float] = 2  # loss units in one squared grid unit
    least_chance: ClassVar[int | None] = SCALE // 1000  # inside a logarithm; None if it gives no chances

    @property
    def width(self) -> int:
        """The rows that it takes on a sheet."""
        return 1

    @classmethod
    def neutral(cls, width: int) -> NDArray[np.int32]:
        """(width, 1): the forecast that says nothing."""
        return np.full((width, 1), to_grid(Fraction(1, max(width, 2))), np.int32)

    @classmethod
    def losses(cls, errors: Array) -> Array:
        """In loss units, one an entrant, from int64 or float64 errors, which it overwrites."""
        errors *= errors
        squares = errors[..., 0, :]
        squares *= 2
        return squares

    @classmethod
    def loss(cls, forecast: Units | None, reference: Units) -> int:
        """Of one forecast, which is the neutral one if it was missed."""
        given = np.array(forecast)[:, None] if forecast else cls.neutral(len(reference))
        return int(cls.losses(given - np.array(reference, np.int64)[:, None])[0])

    @classmethod
    @abstractmethod
    def chances(cls, forecasts: Array, outcomes: Array) -> Array:
        """What each entrant gave to the outcome, in grid units."""

    @classmethod
    def chance(cls, forecast: Units, outcome: Units) -> int:
        return int(cls.chances(np.array(forecast)[:, None], np.array(outcome)[:, None])[0])

    @classmethod
    def medians(cls, forecasts: NDArray[np.int32]) -> NDArray[np.int64]:
        """Of each row, among the entrants who answered. MISSED if none did."""
        entrants, missed = forecasts.shape[-1], np.count_nonzero(forecasts == MISSED, -1, keepdims=True)
        middles = np.minimum((entrants + missed - np.array([1, 0])) // 2, entrants - 1)
        return (np.take_along_axis(np.sort(forecasts), middles, -1).sum(-1, np.int64) + 1) // 2

    @classmethod
    def possible(cls, forecasts: Array) -> Array:
        """Whether each entrant's rows could have come from `forecast_units`."""
        return ((forecasts >= 0) & (forecasts <= SCALE)).all(0)

    def option_index(self, label: str) -> int:
        if label in self.options:
            return self.options.index(label)
        wanted = folded(label)
        for index, option in enumerate(self.options):
            if folded(option) == wanted:
                return index
        raise BadValue(f"“{label[:80]}” is not one of the options: {', '.join(self.options)}.")

    def forecast_units(self, numbers: Sequence[Decimal]) -> Kept:
        """Put a forecast on the grid: probabilities as fractions of 1, or a value in the range."""
        if len(numbers) != self.width:
            raise BadValue(f"This question takes {self.width} number(s), not {len(numbers)}.")
        return tuple(map(to_grid, self._shares(numbers)))

    def numbers(self, units: Sequence[int]) -> tuple[Decimal, ...]:
        """The inverse of `forecast_units`: the shortest numbers that stand for these grid points."""
        return tuple(Decimal(unit) / SCALE for unit in units)

    def rows(self, forecast: Kept) -> Units:
        """What a forecast puts on a sheet."""
        return forecast

    def as_forecast(self, rows: Sequence[int]) -> Kept:
        """An average's rows, as an entrant would have given them."""
        return tuple(rows)

    def row_numbers(self, rows: Sequence[int]) -> tuple[Decimal, ...]:
        """Of a reference or an average."""
        return self.numbers(rows)

    def rows_text(self, rows: Sequence[int]) -> str:
        """To a thousandth of the range: an average's further digits mean nothing."""
        return self.forecast_text([round(row, -3) for row in rows])

    def read_value(self, text: str) -> Decimal:
        """A bound, an outcome or a forecast value, from the text that `value_text` gives."""
        return read_decimal(text)

    def value_text(self, value: Decimal) -> str:
        return plain(value)

    def grouped_text(self, value: Decimal) -> str:
        """`value_text` for a page. A range of smaller numbers gets no separators: they may be years."""
        is_large = self.axis != "dates" and max(abs(value), abs(self.lower), abs(self.upper)) >= 10_000
        return f"{Decimal(plain(value)):,f}" if is_large else self.value_text(value)

    def as_data(self, number: Decimal) -> Decimal | str:
        """For a file or JSON."""
        return number

    def number_text(self, number: Decimal, *, grouped: bool = True) -> str:
        """For reading, with its unit."""
        return f"{plain(number * 100)}%"

    def forecast_text(self, units: Sequence[int]) -> str:
        return self.number_text(self.numbers(units)[0])

    def as_json(self, forecast: Kept, number: Callable[[Decimal], Any]) -> dict[str, Any]:
        return {self.field: number(self.numbers(forecast)[0])}

    @abstractmethod
    def read_outcome(self, text: str) -> str:
        """An outcome as it is stored."""

    @abstractmethod
    def outcome_units(self, outcome: str) -> Units:
        """A stored outcome on the grid."""

    def outcome_text(self, outcome: str) -> str:
        return outcome

    @property
    def outcomes(self) -> Sequence[str]:
        """Every one that it can have, if they can be listed."""
        return self.options

    def clips(self, outcome: str) -> bool:
        """Whether the outcome is outside the range, and so counts as its nearer end."""
        return False

    @property
    def summary(self) -> str:
        """The answers that it takes, in a few words."""
        return " | ".join(self.options)

    def _shares(self, numbers: Sequence[Decimal]) -> list[Fraction]:
        for number in numbers:
            if not 0 <= number <= 1:
                given = float(number * 100)
                raise BadValue(f"{given:.12g}% is out of range: a probability must be 0% to 100%.")
        return list(map(Fraction, numbers))
