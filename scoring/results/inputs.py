"""Everything that a result is decided from. Entrants appear only as numbers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from typing import Literal, cast

import numpy as np
from numpy.typing import NDArray

from ..cutoffs import Schedule
from ..grid import MISSED, SCALE, Kept, Kind
from ..kinds import KINDS, Distribution, Shape
from ..kinds.shape import Axis
from ..kinds.text import BadValue
from ..options import MOST_CHECKPOINTS
from ..sheet import Sheet, build_sheet, rows_at_places
from ..solution import Solution
from . import limits
from .as_json import optional, read_number
from .beacon import Beacon, NamedSource
from .errors import Invalid, require, some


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
        _check_shape(shape, name)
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


@dataclass(frozen=True)
class Exclusion:
    entrant: int
    category: Literal["disqualified", "removed", "pending", "host"]


@dataclass(frozen=True, kw_only=True)
class Rules:
    mechanism: str
    options: dict[str, str | bool | int | float | None]
    scope: Literal["all", "private"] = "all"  # the questions that decide the winners
    prizes: tuple[int, ...] = ()  # cents, first place first
    currency: str = ""
    source: Beacon | NamedSource | None = None  # for lotteries only

    def __post_init__(self) -> None:
        require(len(self.prizes) <= limits.PRIZES, f"There can be at most {limits.PRIZES:,} prizes.")
        require(all(0 <= cents < 2**53 for cents in self.prizes), "A prize is negative or too large.")
        require(
            type(self.checkpoints) is int and 1 <= self.checkpoints <= MOST_CHECKPOINTS,
            f"There must be 1 to {MOST_CHECKPOINTS} checkpoints.",
        )

    @property
    def checkpoints(self) -> int:
        return cast(int, self.options.get("checkpoints", 1))


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What a board or a result is computed from, apart from the forecasts. Lists rise by number."""

    slug: str
    title: str
    rules: Rules
    questions: tuple[Question, ...]  # annulled ones too
    exclusions: tuple[Exclusion, ...] = ()
    barred: tuple[int, ...] = ()  # bots that may not win
    passed_over: tuple[int, ...] = ()  # disqualified since a lottery was drawn: their places pass down
    solution: Solution | None = optional(None)  # a test set has this in place of questions

    def __post_init__(self) -> None:
        require(
            len(self.questions) <= limits.QUESTIONS, f"There must be 1 to {limits.QUESTIONS:,} questions."
        )
        require_numbers([question.number for question in self.questions], "questions")
        require_numbers([exclusion.entrant for exclusion in self.exclusions], "exclusions")
        require_numbers(self.barred, "barred bots")
        require_numbers(self.passed_over, "entrants passed over")
        require(not (self.solution and self.questions), "A test set has no questions.")

    def moments(self, question: Question) -> list[datetime]:
        """When its standing forecasts are scored: at its cutoff, or at each live checkpoint."""
        return Schedule(self.rules.checkpoints, question.opens_at, question.closes_at).live(question.cutoff)

    @cached_property
    def live(self) -> dict[int, int]:
        return {question.number: len(self.moments(question)) for question in self.questions}

    @property
    def rows(self) -> int:
        if self.solution:
            return self.solution.cells
        return sum(question.width * self.live[question.number] for question in self.questions)

    def at_cutoffs(self) -> "Terms":
        """The same, if only the last forecast counted."""
        return replace(self, rules=replace(self.rules, options=self.rules.options | {"checkpoints": 1}))

    @property
    def ineligible(self) -> set[int]:
        """Those who can take no place, wherever a draw put them."""
        return {*(exclusion.entrant for exclusion in self.exclusions), *self.barred, *self.passed_over}

    def exclusion_of(self, entrant: int) -> Exclusion | None:
        return next((exclusion for exclusion in self.exclusions if exclusion.entrant == entrant), None)

    @property
    def deciding_questions(self) -> list[Question]:
        return [
            q for q in self.questions if q.outcome is not None and (q.private or self.rules.scope == "all")
        ]

    @property
    def deciding_numbers(self) -> list[int]:
        """Of the questions, or of a test set's rows, counted from 1."""
        if self.solution:
            return (self.solution.rows[self.rules.scope] + 1).tolist()
        return [question.number for question in self.deciding_questions]

    @property
    def deciding_kinds(self) -> set[str]:
        return {self.solution.kind} if self.solution else {each.kind for each in self.deciding_questions}

    @property
    def excluded(self) -> list[int]:
        """Those who are left off the boards. One who is still waiting to be let in was never on them."""
        return [each.entrant for each in self.exclusions if each.category != "pending"]

    def sheet(self, rows_of: Callable[[Question], NDArray[np.int32]], entrants: NDArray[np.int64]) -> Sheet:
        """Of the deciding questions, given each one's standing forecasts in the order of `entrants`."""
        questions = self.deciding_questions
        return build_sheet(
            [(each.shape, each.topic, each.outcome or "", self.live[each.number]) for each in questions],
            map(rows_of, questions),
            entrants,
            checkpoints=self.rules.checkpoints,
            excluded=[each.entrant for each in self.exclusions],
            barred=self.barred,
        )

    def sheet_of_finals(self, finals: NDArray[np.int32], entrants: NDArray[np.int64]) -> Sheet:
        """Of a test set, from (the deciding cells, entrants), which it keeps."""
        assert self.solution
        finals[:, np.isin(entrants, self.excluded)] = MISSED
        return self.solution.sheet(self.rules.scope, finals, np.isin(entrants, self.barred))


@dataclass(frozen=True, eq=False)
class Inputs:
    terms: Terms
    entrants: NDArray[np.int64]  # numbers, rising
    forecasts: NDArray[np.int32]  # (rows, entrants) of standing forecasts, laid out as in a `Sheet`
    # But a distribution has one row a checkpoint, of numbers into its question's packed points here.
    points: dict[int, dict[int, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require(
            (self.entrants.dtype, self.forecasts.dtype) == (np.int64, np.int32)
            and self.forecasts.shape == (self.terms.rows, len(self.entrants)),
            "Give int64 entrants, and int32 forecasts: a row a question or option, a column an entrant.",
        )
        require(
            self.terms.rows or self.terms.questions, f"There must be 1 to {limits.QUESTIONS:,} questions."
        )
        require_size(self.terms, len(self.entrants))
        require_numbers(self.entrants.tolist(), "entrants")
        if solution := self.terms.solution:
            _check_solution(solution)
            cells = self.forecasts.reshape(len(solution.ids), solution.shape.width, -1).swapaxes(0, 1)
            wrong = self.entrants[~solution.shape.possible(cells).all(0) & (self.forecasts != MISSED).any(0)]
            require(not wrong.size, f"The submission of entrant {some(wrong.tolist())} is impossible.")
        for question, rows in self.by_question():
            shape, live = question.shape, self.terms.live[question.number]
            turns = rows.reshape(live, question.width, len(self.entrants)).swapaxes(0, 1)
            known = list(self.points.get(question.number, ()))
            possible = np.isin(turns[0], known) if shape.has_points else shape.possible(turns)
            wrong = self.entrants[(~possible & (turns != MISSED).any(0)).any(0)]
            if wrong.size:
                raise Invalid(f"Entrant {wrong[0]}'s forecast on question {question.number} is impossible.")
        with_points = {question.number for question in self.terms.questions if question.shape.has_points}
        require(self.points.keys() <= with_points, "There are points for a question that takes none.")

    def by_question(self) -> Iterator[tuple[Question, NDArray[np.int32]]]:
        start = 0
        for question in self.terms.questions:
            stop = start + question.width * self.terms.live[question.number]
            yield question, self.forecasts[start:stop]
            start = stop

    def sheet(self) -> Sheet:
        """The one that the winners come from. Its columns are `entrants`; the excluded are blank."""
        if solution := self.terms.solution:
            finals = self.forecasts[solution.cells_of(self.terms.rules.scope)]
            return self.terms.sheet_of_finals(finals, self.entrants)
        stored = {question.number: rows for question, rows in self.by_question()}

        def rows_of(question: Question) -> NDArray[np.int32]:
            rows = stored[question.number]
            if not question.shape.has_points:
                return rows
            return rows_at_places(question.shape, lambda number: self._points(question, number), rows)

        return self.terms.sheet(rows_of, self.entrants)

    def column(self, entrant: int) -> int | None:
        found = int(np.searchsorted(self.entrants, min(max(entrant, 0), limits.NUMBER)))
        return found if entrant in self.entrants[found : found + 1].tolist() else None

    def leaves_out(self, entrant: int) -> bool:
        """Where there is no room for everyone, the excluded have no line."""
        return self.column(entrant) is None and self.terms.exclusion_of(entrant) is not None

    def standing_of(self, entrant: int) -> dict[int, list[Kept | None]]:
        """An entrant's standing forecast at each moment, for each question that they answered."""
        if (column := self.column(entrant)) is None:
            return {}
        found = {}
        for question, rows in self.by_question():
            turns = rows[:, column].reshape(-1, question.width).tolist()
            if any(turn[0] != MISSED for turn in turns):
                found[question.number] = [self._kept(question, turn) for turn in turns]
        return found

    def final_of(self, entrant: int) -> NDArray[np.int32] | None:
        """In a test set, their final submission."""
        column = self.column(entrant)
        return None if column is None or self.forecasts[0, column] == MISSED else self.forecasts[:, column]

    def forecasts_of(self, entrant: int) -> dict[int, Kept | None]:
        """The last of each."""
        return {number: standing[-1] for number, standing in self.standing_of(entrant).items()}

    def _kept(self, question: Question, numbers: list[int]) -> Kept | None:
        if numbers[0] == MISSED:
            return None
        return self._points(question, numbers[0]) if question.shape.has_points else tuple(numbers)

    def _points(self, question: Question, number: int) -> Kept:
        with _as_invalid(f"question {question.number}"):
            given = [read_number(text) for text in self.points[question.number][number].split(",")]
            return question.shape.forecast_units(given)


def _check_solution(solution: Solution) -> None:
    _check_shape(solution.shape, "the solution")
    rows, most = len(set(solution.ids)), len(solution.options) - 1 if solution.options else SCALE
    require(
        rows == len(solution.ids) == len(solution.private) == len(solution.targets),
        "The solution needs a different id, a usage and a target for each row.",
    )
    allowed = (MISSED, 0, SCALE) if solution.kind == "binary" else range(MISSED, most + 1)
    require(all(target in allowed for target in solution.targets), "The solution has an impossible target.")


def _check_shape(shape: Shape, name: str) -> None:
    options = len(shape.options)
    require(
        2 <= len(set(shape.options)) == options <= limits.OPTIONS if shape.has_options else not options,
        f"The options of {name} do not suit its kind.",
    )
    require(
        shape.lower < shape.upper if shape.has_range else (shape.lower, shape.upper) == (0, 1),
        f"The range of {name} does not suit its kind.",
    )


@contextmanager
def _as_invalid(name: str) -> Iterator[None]:
    try:
        yield
    except BadValue as error:
        raise Invalid(f"In {name}: {str(error)[:200]!r}") from None


def require_size(terms: Terms, entrants: int) -> None:
    rows = sum(question.shape.width * terms.live[question.number] for question in terms.questions)
    rows += terms.solution.cells if terms.solution else 0
    require(
        0 <= entrants <= limits.ENTRANTS and entrants * rows <= limits.CELLS and rows <= limits.ROWS,
        f"A result holds at most {limits.ENTRANTS:,} entrants and {limits.CELLS:,} numbers in its forecasts.",
    )


def require_numbers(numbers: Sequence[int], what: str) -> None:
    require(
        all(low < high for low, high in pairwise([0, *numbers, limits.NUMBER + 1])),
        f"The numbers of the {what} must rise, with no repeats, between 1 and {limits.NUMBER:,}.",
    )
