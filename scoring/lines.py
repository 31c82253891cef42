"""What a mechanism explains a score from, and the lines that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .grid import Units
from .kinds import Shape
from .logs import log_loss_table
from .options import rule_of

Forecasts = Sequence[Units | None]


@dataclass(frozen=True)
class Line:
    """One question's part in one entrant's score."""

    reference: Units  # what the forecast was compared with
    loss: float
    contribution: float
    panel_size: int | None = None  # None where the reference is the outcome
    chance: float | None = None  # of this question's point, under ELF
    outcome_loss: float | None = None  # these two are what a blended loss mixes
    reference_loss: float | None = None
    checkpoints: tuple[
        "Line", ...
    ] = ()  # the live ones, if there are several; the reference is the last one's


@dataclass(frozen=True, eq=False)
class Facts:
    """A mechanism explains each *turn*, or live checkpoint, as if it were the whole of its question."""

    mechanism: str
    options: dict[str, Any]
    kinds: Sequence[type[Shape]]  # (turns,)
    widths: NDArray[np.int64]  # (turns,)
    outcomes: NDArray[np.int32]  # (rows,)
    field: NDArray[np.bool_]  # (entrants,)
    details: dict[str, NDArray[Any]]  # the mechanism's own
    live: NDArray[np.int64]  # (questions,): the turns of each

    @property
    def questions(self) -> int:
        return len(self.live)

    def by_question(self, rows: NDArray[Any]) -> list[Units]:
        values, ends = rows.tolist(), self.widths.cumsum().tolist()
        return [tuple(values[start:end]) for start, end in zip([0, *ends], ends, strict=False)]

    def losses(self, forecasts: Forecasts, references: Sequence[Units]) -> list[int]:
        """Each question's, in loss units, with a miss as the neutral forecast."""
        turns = zip(self.kinds, forecasts, references, strict=True)
        if rule_of(self.options) == "brier":
            return [kind.loss(given, against) for kind, given, against in turns]
        chances = [kind.chance(given or tuple(kind.neutral(len(y))[:, 0]), y) for kind, given, y in turns]
        return log_loss_table()[chances].tolist()

    def charged(self, forecasts: Forecasts, references: Sequence[Units]) -> list[int]:
        """The same under the board's rule for missed questions."""
        losses = self.losses(forecasts, references)
        if self.options.get("missed") != "field":
            return losses
        charges = self.details["charges"].tolist()
        return [
            loss if given else charge for given, loss, charge in zip(forecasts, losses, charges, strict=True)
        ]
