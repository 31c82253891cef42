"""A test set's hidden answers: what holds under any metric, and the solution under `brier`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from . import metrics
from .grid import LOSS_SCALE, MISSED, SCALE, Floats
from .kinds import KINDS, Shape
from .metric import Metric, TargetKind
from .sheet import Sheet, SheetQuestion

Indices = NDArray[np.intp]
Cells = NDArray[Any]  # a submission: `width` cells for each row in turn, of the solution's `dtype`


class BaseSolution(ABC):
    """The public and private rows. A scope is `public`, `private` or `all`."""

    kind: TargetKind
    options: tuple[str, ...]
    ids: tuple[str, ...]
    private: tuple[bool, ...]
    dtype: ClassVar[np.dtype[Any]]  # of a submission, also as it is stored

    @property
    @abstractmethod
    def metric(self) -> Metric: ...

    @property
    @abstractmethod
    def width(self) -> int:
        """A submission's cells in each row."""

    @property
    @abstractmethod
    def known(self) -> NDArray[np.bool_]:
        """Whether each row has its target. One that has none is not scored."""

    @abstractmethod
    def loss_key(self, submission: Cells, scope: str) -> int:
        """An int64 that is lower for a better score. It is never MISSED, and is 0 if there are no rows."""

    @abstractmethod
    def possible(self, submission: Cells) -> NDArray[np.bool_]:
        """Whether each row holds predictions that the metric takes."""

    @abstractmethod
    def row_losses(self, submission: Cells, scope: str) -> Floats | None:
        """What each of the scope's rows cost, from 0. None if the metric is not made up of such costs."""

    @abstractmethod
    def target_text(self, row: int) -> str:
        """Empty for a blank. Numbers have no separators, because programs read these too."""

    @abstractmethod
    def prediction_text(self, submission: Cells, row: int) -> str: ...

    @property
    def cells(self) -> int:
        return len(self.ids) * self.width

    @cached_property
    def rows(self) -> dict[str, Indices]:
        """Those that have a target, by scope."""
        known, private = self.known, np.array(self.private, bool)
        scopes = {"public": known & ~private, "private": known & private, "all": known}
        return {scope: np.flatnonzero(chosen) for scope, chosen in scopes.items()}

    def cells_of(self, scope: str) -> Indices:
        return (self.rows[scope][:, None] * self.width + np.arange(self.width)).ravel()

    def public_loss(self, submission: Cells) -> int:
        return self.loss_key(submission, "public")

    def score_of(self, keys: Any) -> Any:
        """In natural units: a float for one loss key, and an array for an array."""
        return self.metric.score_of(keys)

    def score(self, submission: Cells, scope: str) -> float:
        return self.score_of(self.loss_key(submission, scope))

    def total(self, submission: Cells, scope: str) -> int:
        """What ranks a final, lowest first, and stands on a bundle's board."""
        return self.loss_key(submission, scope)

    def score_of_totals(self, totals: NDArray[np.int64], scope: str) -> Floats:
        return self.score_of(totals)


@dataclass(frozen=True, kw_only=True)
class ScoredSolution(BaseSolution):
    """Under `brier`, each row is scored as a question is. It has one cell, or one a class, in grid units."""

    kind: TargetKind
    options: tuple[str, ...]
    lower: Decimal
    upper: Decimal
    ids: tuple[str, ...]
    private: tuple[bool, ...]
    targets: tuple[int, ...]  # grid units, or a class's place from 0. A blank is MISSED.

    dtype = np.dtype("<i4")

    @property
    def metric(self) -> Metric:
        return metrics.brier.METRIC

    @cached_property
    def shape(self) -> Shape:
        return KINDS[self.kind](self.options, self.lower, self.upper)

    @property
    def width(self) -> int:
        return self.shape.width

    @cached_property
    def target_array(self) -> NDArray[np.int32]:
        return np.array(self.targets, np.int32)

    @property
    def known(self) -> NDArray[np.bool_]:
        return self.target_array != MISSED

    def outcomes(self, scope: str) -> NDArray[np.int32]:
        """(rows, width)"""
        targets = self.target_array[self.rows[scope], None]
        is_class = self.shape.has_options
        return (SCALE * (targets == np.arange(self.shape.width))).astype(np.int32) if is_class else targets

    def losses(self, submission: NDArray[np.int32], scope: str) -> NDArray[np.int64]:
        """Of each row, under the standard rule."""
        given = submission.reshape(-1, self.width).take(self.rows[scope], axis=0)
        return self.shape.losses((given - self.outcomes(scope)).astype(np.int64)[:, :, None])[:, 0]

    def loss_key(self, submission: Cells, scope: str) -> int:
        """The mean, in whole loss units."""
        return self.total(submission, scope) // max(len(self.rows[scope]), 1)

    def total(self, submission: Cells, scope: str) -> int:
        return int(self.losses(submission, scope).sum())

    def score_of_totals(self, totals: NDArray[np.int64], scope: str) -> Floats:
        return totals / float(max(len(self.rows[scope]), 1) * LOSS_SCALE)

    def possible(self, submission: Cells) -> NDArray[np.bool_]:
        return self.shape.possible(submission.reshape(-1, self.width).T)

    def row_losses(self, submission: Cells, scope: str) -> Floats:
        return self.losses(submission, scope) / LOSS_SCALE

    def target_text(self, row: int) -> str:
        if (target := self.targets[row]) == MISSED:
            return ""
        if self.shape.has_range:
            return self._text([target])
        return self.options[target] if self.options else ("No", "Yes")[target // SCALE]

    def prediction_text(self, submission: Cells, row: int) -> str:
        return self._text(submission.reshape(-1, self.width)[row].tolist())

    def _text(self, units: list[int]) -> str:
        if self.shape.has_range:
            return self.shape.number_text(*self.shape.numbers(units), grouped=False)
        return self.shape.forecast_text(units)

    def sheet(self, scope: str, forecasts: NDArray[np.int32], barred: NDArray[np.bool_]) -> Sheet:
        """`forecasts` is (the scope's cells, entrants)."""
        questions = (SheetQuestion(self.kind, self.shape.width),) * len(self.rows[scope])
        return Sheet(questions, forecasts, self.outcomes(scope).ravel(), barred)
