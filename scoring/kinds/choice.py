from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..grid import MISSED, SCALE, Kept, Units
from .shape import Array, Shape
from .text import BadValue

ROUNDING = Fraction(5, 1000)  # the most by which one option's share may have been rounded


class Choice(Shape):
    """One of several options, with a row for each."""

    kind = "choice"
    has_options = True
    field = "probabilities"
    loss_weight = 1  # its squares count half, so that two options score as a binary question does

    @property
    def width(self) -> int:
        return len(self.options)

    @classmethod
    def losses(cls, errors: Array) -> Array:
        errors *= errors
        return errors.sum(-2)

    @classmethod
    def chances(cls, forecasts: Array, outcomes: Array) -> Array:
        return (forecasts * (outcomes // SCALE)).sum(-2)

    @classmethod
    def possible(cls, forecasts: Array) -> Array:
        return super().possible(forecasts) & (abs(forecasts.sum(0) - SCALE) <= len(forecasts))

    @classmethod
    def medians(cls, forecasts: NDArray[np.int32]) -> NDArray[np.int64]:
        """Each option's, scaled to add up. Where most give each option nothing, the mean stands in."""
        rows = super().medians(forecasts)
        rows = np.where(rows.any(-1, keepdims=True), rows, forecasts.clip(0).sum(-1, np.int64))
        total = rows.sum(-1, keepdims=True)
        return np.where(total < 0, MISSED, (2 * SCALE * rows + total) // (2 * total))

    def forecast_text(self, units: Sequence[int]) -> str:
        pairs = zip(self.options, self.numbers(units), strict=True)
        return " · ".join(f"{option}: {self.number_text(number)}" for option, number in pairs)

    def as_json(self, forecast: Kept, number: Callable[[Decimal], Any]) -> dict[str, Any]:
        return {self.field: dict(zip(self.options, map(number, self.numbers(forecast)), strict=True))}

    def read_outcome(self, text: str) -> str:
        return self.options[self.option_index(text.strip())]

    def outcome_units(self, outcome: str) -> Units:
        return tuple(SCALE * (option == outcome) for option in self.options)

    def _shares(self, numbers: Sequence[Decimal]) -> list[Fraction]:
        shares = super()._shares(numbers)
        total = sum(shares, Fraction(0))
        # Many options that were given nothing, or next to nothing, cannot explain a wide gap.
        rounded = sum(min(share, ROUNDING) for share in shares)
        if abs(total - 1) > max(rounded, min(self.width, 3) * ROUNDING):
            raise BadValue(f"The options add up to {float(total * 100):.6g}%, not 100%.")
        # Thirds add up to 0.999999 on the grid. Rescaling those would change an export as it is read back.
        return (
            shares if abs(total - 1) <= Fraction(self.width, 2 * SCALE) else [each / total for each in shares]
        )
