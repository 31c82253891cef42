"""What a board stores so that one entrant's score can be explained later, without torch."""

import io
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from . import frames, registry
from .grid import MISSED
from .kinds import KINDS
from .lines import Facts, Forecasts
from .lines import Line as Line
from .sheet import as_floats, to_units

FIGURES = ("loss", "contribution", "chance", "outcome_loss", "reference_loss")


@dataclass(frozen=True, eq=False)
class Workings(Facts):
    labels: Sequence[str] = ()  # of the questions, where a data frame gave them

    def account(self) -> str:
        """What the mechanism settled from this board's data, if anything, and why."""
        account = registry.get(self.mechanism).account
        return account(self) if account else ""

    def explain(
        self, column: int, forecasts: Forecasts | None = None, *, probabilities: Any = None
    ) -> list[Line]:
        """One line a question, given this column's standing forecasts in grid units (None where missed).

        Or give `probabilities`: for each question a number from 0 to 1, or one an option, or NaN.
        Under checkpoints, give a forecast for each live one.
        """
        if (forecasts is None) == (probabilities is None):
            raise ValueError("Give either forecasts, in millionths, or probabilities.")
        forecasts = self._on_grid(probabilities) if forecasts is None else forecasts
        explain = registry.get(self.mechanism).explain
        if explain is None:
            raise ValueError(f"The {self.mechanism} mechanism gives no explanations.")
        if not 0 <= column < len(self.field):
            raise ValueError(f"This board has no column {column}.")
        if len(forecasts) != len(self.widths) or any(
            forecast is not None and len(forecast) != width
            for forecast, width in zip(forecasts, self.widths, strict=True)
        ):
            raise ValueError("The forecasts do not match this board's questions.")
        lines = explain(
            self, column, [None if units is None else tuple(map(int, units)) for units in forecasts]
        )
        if (checkpoints := self.options.get("checkpoints", 1)) == 1:
            return lines
        idle, turns = registry.get(self.mechanism).idle_line(self, column), iter(lines)
        return [
            _over_checkpoints(list(islice(turns, live)), idle, checkpoints) for live in self.live.tolist()
        ]

    def _on_grid(self, probabilities: Any) -> Forecasts:
        if self.labels and frames.has_labels(probabilities):
            probabilities = frames.in_order(self.labels, probabilities)
        given = (as_floats(np.nan if frames.is_missing(p) else p, "probabilities") for p in probabilities)
        rows = (to_units(each.reshape(1, -1)) for each in given)
        return [None if (row == MISSED).all() else tuple(row[0].tolist()) for row in rows]

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {f"details.{name}": array for name, array in self.details.items()}
        header = json.dumps([self.mechanism, self.options, len(self.field)])
        arrays.update(
            header=header, widths=self.widths, outcomes=self.outcomes, field=np.packbits(self.field)
        )
        arrays["live"] = self.live
        arrays["kinds"] = np.array([each.kind for each in self.kinds], str)
        arrays |= {"labels": np.array(self.labels, str)} if self.labels else {}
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
        kinds, live = arrays.pop("kinds"), arrays.pop("live")
        labels = arrays.pop("labels", np.array([])).tolist()
        details = {name.removeprefix("details."): array for name, array in arrays.items()}
        maths = [KINDS[kind] for kind in kinds]
        return cls(mechanism, options, maths, widths, outcomes, field, details, live, labels)


def _over_checkpoints(turns: list[Line], idle: Line, checkpoints: int) -> Line:
    """A question's figures are the means over all of its checkpoints, live or not."""
    last, every = (turns or [idle])[-1], [*turns, *[idle] * (checkpoints - len(turns))]
    means: dict[str, Any] = {
        name: math.fsum(getattr(line, name) or 0 for line in every) / checkpoints
        for name in FIGURES
        if getattr(last, name) is not None
    }
    parts = tuple(replace(line, contribution=line.contribution / checkpoints) for line in turns)
    return replace(last, **means, checkpoints=parts)
