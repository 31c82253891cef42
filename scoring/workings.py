"""What a board stores so that one entrant's score can be explained later, without torch."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .grid import Units, loss_weight, neutral_units

Forecasts = Sequence[Units | None]


@dataclass(frozen=True)
class Line:
    """One question's part in one entrant's score."""

    reference: Units  # what the forecast was compared with
    loss: float
    contribution: float
    panel_size: int | None = None  # None where the reference is the outcome
    chance: float | None = None  # of this question's point, under ELF


@dataclass(frozen=True, eq=False)
class Workings:
    mechanism: str
    options: dict[str, Any]
    widths: NDArray[np.int64]  # (questions,)
    outcomes: NDArray[np.int32]  # (rows,)
    field: NDArray[np.bool_]  # (entrants,)
    details: dict[str, NDArray[Any]]  # the mechanism's own

    def explain(self, column: int, forecasts: Forecasts) -> list[Line]:
        """One line a question, given this column's standing forecasts (None where missed)."""
        from .registry import get  # the mechanisms import this module

        explain = get(self.mechanism).explain
        if explain is None:
            raise ValueError(f"The {self.mechanism} mechanism gives no explanations.")
        if not 0 <= column < len(self.field):
            raise ValueError(f"This board has no column {column}.")
        if len(forecasts) != len(self.widths) or any(
            forecast is not None and len(forecast) != width
            for forecast, width in zip(forecasts, self.widths, strict=True)
        ):
            raise ValueError("The forecasts do not match this board's questions.")
        return explain(
            self, column, [None if units is None else tuple(map(int, units)) for units in forecasts]
        )

    def by_question(self, rows: NDArray[Any]) -> list[Units]:
        values, ends = rows.tolist(), self.widths.cumsum().tolist()
        return [tuple(values[start:end]) for start, end in zip([0, *ends], ends, strict=False)]

    def charged(self, forecasts: Forecasts, references: Sequence[Units]) -> list[int]:
        """Each question's loss, in loss units, under the board's rule for missed questions."""
        charges = self.details["charges"] if self.options.get("missed") == "field" else None
        return [
            int(charges[index])
            if forecast is None and charges is not None
            else loss_units(forecast, reference)
            for index, (forecast, reference) in enumerate(zip(forecasts, references, strict=True))
        ]

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {f"details.{name}": array for name, array in self.details.items()}
        header = json.dumps([self.mechanism, self.options, len(self.field)])
        arrays.update(
            header=header, widths=self.widths, outcomes=self.outcomes, field=np.packbits(self.field)
        )
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes | memoryview) -> "Workings":
        with np.load(io.BytesIO(data), allow_pickle=False) as stored:
            arrays = dict(stored)
        mechanism, options, entrants = json.loads(str(arrays.pop("header")))
        widths, outcomes = arrays.pop("widths"), arrays.pop("outcomes")
        field = np.unpackbits(arrays.pop("field"), count=entrants).astype(bool)
        details = {name.removeprefix("details."): array for name, array in arrays.items()}
        return cls(mechanism, options, widths, outcomes, field, details)


def loss_units(forecast: Units | None, reference: Units) -> int:
    """The loss between a forecast, neutral if missed, and a reference."""
    width = len(reference)
    units = forecast or (neutral_units(width),) * width
    return loss_weight(width) * sum((a - b) ** 2 for a, b in zip(units, reference, strict=True))
