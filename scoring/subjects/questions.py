"""Questions as the subject of a result."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ..as_json import optional, plain, read_number
from ..cutoffs import Schedule
from ..errors import Invalid, require
from ..grid import MISSED, Kept, Kind
from ..kinds import KINDS, Distribution, Shape
from ..kinds.shape import Axis
from ..kinds.text import BadValue
from ..sheet import Sheet, build_sheet, rows_at_places
from .base import ForecastTable, Subject, check_shape, netstrings

FORECASTS = "forecasts on question"


@dataclass(frozen=True, kw_only=True)
class Question:
    number: int
    key: str
    title: str
    kind: Kind = "binary"
    options: tuple[str, ...] = ()
    lower: Decimal = Decimal(0)
    upper: Decimal = Decimal(1)
    topic: str = ""
    private: bool
    cutoff: datetime | None  # None if every forecast was in time
    outcome: str | None  # `yes`, `no`, an option or a plain number; None if annulled
    outcome_units: tuple[int, ...]  # empty if annulled
    axis: Axis = optional("linear")  # on dates, bounds and values are seconds since 1970
    unit: str = optional("")
    opens_at: datetime | None = optional(None)  # these two only under checkpoints
    closes_at: datetime | None = optional(None)

    def __post_init__(self) -> None:
        name, shape = f"question {self.number}", self.shape
        check_shape(shape, name)
        require(self.axis == "linear" or shape.has_points, f"The axis of {name} does not suit its kind.")
        if self.opens_at and self.closes_at:
            require(self.opens_at < self.closes_at, f"The opening of {name} is not before its close.")
        if isinstance(shape, Distribution):
            with _as_invalid(name):
                shape.check_range()
                if self.outcome is not None:
                    shape.read_outcome(self.outcome)
        elif self.outcome is not None and shape.has_range:
            read_number(self.outcome)
        elif self.outcome is not None:
            require(self.outcome in shape.outcomes, f"The outcome of {name} is not one that it can have.")
        # People read the outcome's text and scores use its units, so the two must say the same.
        require(
            tuple(self.outcome_units) == (() if self.outcome is None else shape.outcome_units(self.outcome)),
            f"The outcome of {name} and its grid units do not agree.",
        )

    @property
    def shape(self) -> Shape:
        return KINDS[self.kind](self.options, self.lower, self.upper, self.axis, self.unit)

    @property
    def width(self) -> int:
        """The numbers that a bundle's table has for one forecast. A distribution's points are elsewhere."""
        return 1 if self.shape.has_points else self.shape.width


@dataclass(frozen=True, eq=False)
class QuestionsSubject(Subject):
    questions: Sequence[Question]
    checkpoints: int
    scope: str
    excluded: Sequence[int]
    barred: Sequence[int]

    def __str__(self) -> str:
        return f"{len(self.questions):,} questions"

    def moments(self, question: Question) -> list[datetime]:
        """When its standing forecasts are scored: at its cutoff, or at each live checkpoint."""
        return Schedule(self.checkpoints, question.opens_at, question.closes_at).live(question.cutoff)

    @cached_property
    def live(self) -> dict[int, int]:
        """How many times each question is scored, by its number."""
        return {question.number: len(self.moments(question)) for question in self.questions}

    @property
    def rows(self) -> int:
        return sum(question.width * self.live[question.number] for question in self.questions)

    @property
    def sheet_rows(self) -> int:
        return sum(question.shape.width * self.live[question.number] for question in self.questions)

    @property
    def deciding(self) -> list[Question]:
        return [q for q in self.questions if q.outcome is not None and (q.private or self.scope == "all")]

    @property
    def deciding_numbers(self) -> list[int]:
        return [question.number for question in self.deciding]

    @property
    def deciding_kinds(self) -> set[str]:
        return {question.kind for question in self.deciding}

    @property
    def fits_early_bundles(self) -> bool:
        newer = any(each.shape.has_points or each.unit or each.opens_at for each in self.questions)
        return self.checkpoints == 1 and not newer

    def headings(self) -> Iterator[str]:
        for question in self.questions:
            options = [f".{option}" for option in range(1, len(question.options) + 1)] or [""]
            turns = [f"@{turn}" for turn in range(1, self.live[question.number] + 1)]
            turns = turns if self.checkpoints > 1 else [""]
            yield from (f"q{question.number}{option}{turn}" for turn in turns for option in options)

    def check(self, table: ForecastTable) -> None:
        for question, rows in self._by_question(table):
            shape, live = question.shape, self.live[question.number]
            turns = rows.reshape(live, question.width, len(table.entrants)).swapaxes(0, 1)
            known = list(table.points.get(question.number, ()))
            possible = np.isin(turns[0], known) if shape.has_points else shape.possible(turns)
            wrong = table.entrants[(~possible & (turns != MISSED).any(0)).any(0)]
            if wrong.size:
                raise Invalid(f"Entrant {wrong[0]}'s forecast on question {question.number} is impossible.")

    def sheet(self, table: ForecastTable) -> Sheet:
        stored = {question.number: rows for question, rows in self._by_question(table)}

        def rows_of(question: Question) -> NDArray[np.int32]:
            rows = stored[question.number]
            if not question.shape.has_points:
                return rows
            return rows_at_places(question.shape, lambda number: _points(table, question, number), rows)

        return self.sheet_from(rows_of, table.entrants)

    def sheet_from(
        self, rows_of: Callable[[Question], NDArray[np.int32]], entrants: NDArray[np.int64]
    ) -> Sheet:
        """`rows_of` gives a deciding question's standing forecasts, in the order of `entrants`."""
        questions = self.deciding
        return build_sheet(
            [(each.shape, each.topic, each.outcome or "", self.live[each.number]) for each in questions],
            map(rows_of, questions),
            entrants,
            checkpoints=self.checkpoints,
            excluded=self.excluded,
            barred=self.barred,
        )

    def digest_parts(self, table: ForecastTable) -> Iterator[tuple[str, bytes]]:
        for question, rows in self._by_question(table):
            yield f"wording of question {question.number}", _wording(question)
            yield (
                f"cutoff of question {question.number}",
                netstrings(plain(question.cutoff)) if question.cutoff else b"",
            )
            outcome = (
                b"" if question.outcome is None else netstrings(question.outcome, *question.outcome_units)
            )
            yield f"outcome of question {question.number}", outcome
            yield f"{FORECASTS} {question.number}", rows.astype(">i4").tobytes()
            if question.axis != "linear" or question.unit:
                yield f"axis of question {question.number}", netstrings(question.axis, question.unit)
            if question.opens_at or question.closes_at:
                times = (plain(each) if each else "" for each in (question.opens_at, question.closes_at))
                yield f"schedule of question {question.number}", netstrings(*times)
            if points := table.points.get(question.number):
                lines = (f"{number},{packed}" for number, packed in sorted(points.items()))
                yield f"points on question {question.number}", netstrings(*lines)

    def standing_of(self, table: ForecastTable, entrant: int) -> dict[int, list[Kept | None]]:
        if (column := table.column(entrant)) is None:
            return {}
        found = {}
        for question, rows in self._by_question(table):
            turns = rows[:, column].reshape(-1, question.width).tolist()
            if any(turn[0] != MISSED for turn in turns):
                found[question.number] = [_kept(table, question, turn) for turn in turns]
        return found

    def receipt_finding(self, table: ForecastTable, entrant: int) -> str:
        count = len(self.standing_of(table, entrant))
        return f"Entrant {entrant}'s {count:,} standing forecasts match the receipt."

    def entrant_lines(self, table: ForecastTable, entrant: int) -> Iterator[str]:
        forecasts = self.standing_of(table, entrant)
        for question in self.questions:
            shape, standing = question.shape, groupby(forecasts.get(question.number, [None]))
            texts = (shape.forecast_text(each) if each else "missed" for each, _ in standing)
            outcome = "annulled" if question.outcome is None else f"outcome {question.outcome!r}"
            yield f"{question.number}. {question.title!r} ({outcome}): {', then '.join(texts)}"

    def _by_question(self, table: ForecastTable) -> Iterator[tuple[Question, NDArray[np.int32]]]:
        start = 0
        for question in self.questions:
            stop = start + question.width * self.live[question.number]
            yield question, table.forecasts[start:stop]
            start = stop


def _kept(table: ForecastTable, question: Question, numbers: list[int]) -> Kept | None:
    if numbers[0] == MISSED:
        return None
    return _points(table, question, numbers[0]) if question.shape.has_points else tuple(numbers)


def _points(table: ForecastTable, question: Question, number: int) -> Kept:
    with _as_invalid(f"question {question.number}"):
        given = [read_number(text) for text in table.points[question.number][number].split(",")]
        return question.shape.forecast_units(given)


def _wording(question: Question) -> bytes:
    visibility = "private" if question.private else "public"
    text = netstrings(question.key, question.title, question.kind, question.topic, visibility)
    return text + netstrings(plain(question.lower), plain(question.upper), *question.options)


@contextmanager
def _as_invalid(name: str) -> Iterator[None]:
    try:
        yield
    except BadValue as error:
        raise Invalid(f"In {name}: {str(error)[:200]!r}") from None
