"""A test set's hidden answers. Each of its rows is scored as a question is."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .grid import LOSS_SCALE, MISSED, SCALE
from .kinds import KINDS, Shape
from .sheet import Sheet, SheetQuestion

Indices = NDArray[np.intp]


@dataclass(frozen=True, kw_only=True)
class ScoredSolution:
    """The public and private rows. A submission is one array of their cells: one a row, or one a class."""

    kind: Literal["binary", "choice", "numeric"]
    options: tuple[str, ...]
    lower: Decimal
    upper: Decimal
    ids: tuple[str, ...]
    private: tuple[bool, ...]
    targets: tuple[int, ...]  # grid units, or a class's place from 0. A blank is MISSED, and is not scored.

    @cached_property
    def shape(self) -> Shape:
        return KINDS[self.kind](self.options, self.lower, self.upper)

    @property
    def cells(self) -> int:
        return len(self.ids) * self.shape.width

    @cached_property
    def target_array(self) -> NDArray[np.int32]:
        return np.array(self.targets, np.int32)

    @cached_property
    def rows(self) -> dict[str, Indices]:
        """Those that have a target: the `public` ones, the `private` ones, and `all`."""
        known, private = self.target_array != MISSED, np.array(self.private, bool)
        scopes = {"public": known & ~private, "private": known & private, "all": known}
        return {scope: np.flatnonzero(chosen) for scope, chosen in scopes.items()}

    def cells_of(self, scope: str) -> Indices:
        width = self.shape.width
        return (self.rows[scope][:, None] * width + np.arange(width)).ravel()

    def outcomes(self, scope: str) -> NDArray[np.int32]:
        """(rows, width)"""
        targets = self.target_array[self.rows[scope], None]
        is_class = self.shape.has_options
        return (SCALE * (targets == np.arange(self.shape.width))).astype(np.int32) if is_class else targets

    def losses(self, submission: NDArray[np.int32], scope: str) -> NDArray[np.int64]:
        """Of each row, under the standard rule."""
        given = submission.reshape(-1, self.shape.width)[self.rows[scope]]
        return self.shape.losses((given - self.outcomes(scope)).astype(np.int64)[:, :, None])[:, 0]

    def public_loss(self, submission: NDArray[np.int32]) -> int:
        """The mean, in whole loss units."""
        losses = self.losses(submission, "public")
        return int(losses.sum()) // len(losses)

    def sheet(self, scope: str, forecasts: NDArray[np.int32], barred: NDArray[np.bool_]) -> Sheet:
        """`forecasts` is (the scope's cells, entrants)."""
        questions = (SheetQuestion(self.kind, self.shape.width),) * len(self.rows[scope])
        return Sheet(questions, forecasts, self.outcomes(scope).ravel(), barred)


def public_score(loss: Any) -> Any:
    """Mean losses as they are shown: rounded half up to six decimals, since more would help probing."""
    unit = LOSS_SCALE // SCALE
    return (loss + unit // 2) // unit / SCALE
