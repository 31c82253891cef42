"""A test set's solution under any metric but `brier`. Targets and predictions are float64."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from . import limits, metrics, portable
from .errors import require
from .grid import Floats
from .kinds.bulk import SLACK, allowed_gaps
from .metric import Metric, TargetKind, Targets
from .solution import BaseSolution, Cells, ScoredSolution

KIND_NAMES = {"binary": "yes or no", "choice": "classes", "numeric": "numbers"}


@dataclass(frozen=True, kw_only=True, eq=False)
class MetricSolution(BaseSolution):
    """A submission's row has a cell for each target column, or for each class if it gives their chances.

    A class or a grade, whether a target or a prediction, is its place in `options`, from 0.
    """

    metric_name: str
    kind: TargetKind
    # The classes, or every grade from the lowest. For yes or no: none, or the names of No and Yes.
    options: tuple[str, ...] = ()
    ids: tuple[str, ...]
    private: tuple[bool, ...]
    targets: Floats  # (rows, columns). A blank row has NaN.

    dtype = np.dtype("<f8")

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, MetricSolution)
            and self._layout == other._layout
            and np.array_equal(self.targets, other.targets, equal_nan=True)
        )

    def __hash__(self) -> int:
        return hash(self._layout)

    @property
    def _layout(self) -> tuple[object, ...]:
        return self.metric_name, self.kind, self.options, self.ids, self.private

    @property
    def metric(self) -> Metric:
        return metrics.get(self.metric_name)

    @property
    def columns(self) -> int:
        return self.targets.shape[1]

    @property
    def classes(self) -> int:
        return 2 if self.kind == "binary" else len(self.options)

    @property
    def has_chances_of_classes(self) -> bool:
        return self.kind == "choice" and self.metric.gives == "chances"

    @property
    def width(self) -> int:
        return self.classes if self.has_chances_of_classes else self.columns

    @cached_property
    def known(self) -> NDArray[np.bool_]:
        return ~np.any(np.isnan(self.targets), axis=1)

    def columns_of(self, submission: Cells, scope: str) -> Iterator[tuple[Targets, Floats]]:
        """Each target column on the scope's rows, with its predictions."""
        given = submission.reshape(-1, self.width).take(self.rows[scope], axis=0)
        return zip(self._targets[scope], [given] if self.has_chances_of_classes else given.T, strict=True)

    @cached_property
    def _targets(self) -> dict[str, list[Targets]]:
        return {
            scope: [Targets(self.kind, self.classes, column[rows]) for column in self.targets.T]
            for scope, rows in self.rows.items()
        }

    def loss_key(self, submission: Cells, scope: str) -> int:
        if not len(self.rows[scope]):
            return 0
        scores = [self.metric.score_or_nan(*column) for column in self.columns_of(submission, scope)]
        if any(map(math.isnan, scores)):
            return self.metric.key_of(math.nan)
        exact = (score if isinstance(score, Fraction) else Fraction(float(score)) for score in scores)
        return self.metric.key_of(float(sum(exact) / len(scores)))

    def row_losses(self, submission: Cells, scope: str) -> Floats | None:
        if (losses := self.metric.row_losses) is None:
            return None
        with np.errstate(over="ignore"):
            mean = np.mean([losses(*column) for column in self.columns_of(submission, scope)], axis=0)
        return mean.clip(max=1e300)  # so that they can be added up

    def possible(self, submission: Cells) -> NDArray[np.bool_]:
        given, gives = submission.reshape(-1, self.width), self.metric.gives
        if gives in ("labels", "grades"):
            return np.all(self._are_places(given), axis=1)
        if gives != "chances":
            return np.all(np.isfinite(given) & (given >= self.metric.least), axis=1)
        fit = np.all((given >= 0) & (given <= 1), axis=1)
        return fit & adds_up(given.clip(0, 1)) if self.has_chances_of_classes else fit

    def _are_places(self, values: Floats) -> NDArray[np.bool_]:
        return (values >= 0) & (values < self.classes) & (values == np.floor(values))

    def check(self) -> None:
        """Raise `Invalid`, in words for a host, unless the metric can score this solution."""
        self.check_form()
        if not self.metric.needs_both_classes:
            return
        for scope in ("public", "private"):
            targets = self.targets[np.array(self.private, bool) == (scope == "private")]
            for column, values in enumerate(targets.T, start=1):
                where = f" in target column {column}" if self.columns > 1 else ""
                require(
                    not len(values) or values.min() != values.max(),  # a blank could still be the other
                    f"{self.metric.title} needs both classes, but the {scope} rows have only one{where}.",
                )

    def check_form(self) -> None:
        """The part of `check` that must also hold in a bundle."""
        metric, options, known = self.metric, len(self.options), self.targets[self.known]
        require(self.metric_name != metrics.BRIER, "A solution under brier is on the integer grid.")
        suits = " or ".join(KIND_NAMES[kind] for kind in metric.kinds)
        require(self.kind in metric.kinds, f"{metric.title} needs targets that are {suits}.")
        require(len(set(self.options)) == options, "The solution names a class twice.")
        if self.kind == "choice":
            require(
                2 <= options <= metric.most_classes, f"There must be 2 to {metric.most_classes:,} classes."
            )
        else:
            require(options in (0, self.classes), "The solution's classes do not suit its kind of target.")
        require(
            len(set(self.ids)) == len(self.ids) == len(self.private) == len(self.targets) and self.columns,
            "The solution needs a different id, a usage and a target for each row.",
        )
        require(
            self.columns <= limits.TARGET_COLUMNS,
            f"There can be at most {limits.TARGET_COLUMNS:,} target columns.",
        )
        require(
            self.columns == 1 or not self.has_chances_of_classes,
            f"Under {metric.title}, several target columns must each be yes or no.",
        )
        require(np.isnan(self.targets[~self.known]).all(), "A row needs all of its targets, or none.")
        fit = self._are_places(known) if self.classes else np.isfinite(known) & (known >= metric.least)
        require(fit.all(), "The solution has an impossible target.")

    def target_text(self, row: int) -> str:
        if not self.known[row]:
            return ""
        return " · ".join(map(self._class_text if self.classes else _number_text, self.targets[row].tolist()))

    def prediction_text(self, submission: Cells, row: int) -> str:
        cells = submission.reshape(-1, self.width)[row].tolist()
        texts = map(self._class_text if self.metric.gives in ("labels", "grades") else _number_text, cells)
        if self.has_chances_of_classes:
            return " · ".join(f"{name} {text}" for name, text in zip(self.options, texts, strict=True))
        return " · ".join(texts)

    def _class_text(self, place: float) -> str:
        return (self.options or ("No", "Yes"))[int(place)]


AnySolution = ScoredSolution | MetricSolution


def adds_up(chances: Floats) -> NDArray[np.bool_]:
    """Whether each row is as near to 1 as a choice question's forecast must be."""
    return abs(_totals(chances) - 1) <= allowed_gaps(chances, chances.shape[1], _totals) + SLACK


def _totals(chances: Floats) -> Floats:
    return portable.row_sums(chances)[:, 0]


def _number_text(number: float) -> str:
    return repr(number).removesuffix(".0")
