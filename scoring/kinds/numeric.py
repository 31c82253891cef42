from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import ClassVar

from ..grid import SCALE, Kind, Units, to_grid
from .shape import Array, Shape
from .text import BadValue


class Numeric(Shape):
    """A number in a range. Its one row is the share of that range."""

    kind: ClassVar[Kind] = "numeric"
    has_range = True
    field = "value"
    least_chance: ClassVar[int | None] = None

    @classmethod
    def chances(cls, forecasts: Array, outcomes: Array) -> Array:
        """A single value gives no chance to anything."""
        return 0 * forecasts[..., 0, :]

    def numbers(self, units: Sequence[int]) -> tuple[Decimal, ...]:
        return tuple(map(self._shortest, units))

    def number_text(self, number: Decimal, *, grouped: bool = True) -> str:
        return f"{self.grouped_text(number) if grouped else self.value_text(number)} {self.unit}".strip()

    def read_outcome(self, text: str) -> str:
        return self.value_text(self.read_value(text.strip()))

    def outcome_text(self, outcome: str) -> str:
        return self.number_text(self.read_value(outcome))

    def outcome_units(self, outcome: str) -> Units:
        return (to_grid(self._share(min(max(Decimal(outcome), self.lower), self.upper))),)

    def clips(self, outcome: str) -> bool:
        return not self.lower <= Decimal(outcome) <= self.upper

    @property
    def summary(self) -> str:
        return f"{self.grouped_text(self.lower)} to {self.number_text(self.upper)}"

    def _shares(self, numbers: Sequence[Decimal]) -> list[Fraction]:
        if not self.lower <= numbers[0] <= self.upper:
            raise BadValue(f"{numbers[0]:,} is out of range: it must be {self.summary}.")
        return [self._share(numbers[0])]

    def _share(self, number: Decimal) -> Fraction:
        return (Fraction(number) - Fraction(self.lower)) / (Fraction(self.upper) - Fraction(self.lower))

    def _shortest(self, unit: int) -> Decimal:
        span = self.upper - self.lower
        exact = self.lower + span * unit / SCALE
        for places in range(-span.adjusted(), 7 - span.adjusted()):
            candidate = Decimal(round(exact.scaleb(places))).scaleb(-places)
            if self.lower <= candidate <= self.upper and to_grid(self._share(candidate)) == unit:
                return candidate
        return exact
