"""Everything that a result is decided from. Entrants appear only as numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Literal, cast

import numpy as np
from numpy.typing import NDArray

from .. import limits, metrics
from ..as_json import optional
from ..errors import require
from ..finals import Finals, RankedFinals
from ..grid import Kept
from ..metric_solution import AnySolution
from ..options import MOST_CHECKPOINTS
from ..sheet import Sheet
from ..subjects.base import ForecastTable, Subject
from ..subjects.questions import Question, QuestionsSubject
from ..subjects.solution import SolutionSubject
from .beacon import Beacon, NamedSource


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
    finals: int = optional(1)  # the most that an entrant of a test set may have

    def __post_init__(self) -> None:
        require(len(self.prizes) <= limits.PRIZES, f"There can be at most {limits.PRIZES:,} prizes.")
        require(all(0 <= cents < 2**53 for cents in self.prizes), "A prize is negative or too large.")
        require(1 <= self.finals <= limits.FINALS, f"An entrant may have 1 to {limits.FINALS} finals.")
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
    solution: AnySolution | None = optional(None)  # a test set has this in place of questions

    def __post_init__(self) -> None:
        require(
            len(self.questions) <= limits.QUESTIONS, f"There must be 1 to {limits.QUESTIONS:,} questions."
        )
        require_numbers([question.number for question in self.questions], "questions")
        require_numbers([exclusion.entrant for exclusion in self.exclusions], "exclusions")
        require_numbers(self.barred, "barred bots")
        require_numbers(self.passed_over, "entrants passed over")
        require(not (self.solution and self.questions), "A test set has no questions.")

    @cached_property
    def subject(self) -> Subject:
        if self.solution:
            return SolutionSubject(self.solution, self.rules.scope, self.excluded, self.barred)
        return self._questions

    @cached_property
    def _questions(self) -> QuestionsSubject:
        excluded = [each.entrant for each in self.exclusions]
        return QuestionsSubject(
            self.questions, self.rules.checkpoints, self.rules.scope, excluded, self.barred
        )

    @property
    def metric(self) -> str:
        return self.solution.metric.name if self.solution else metrics.BRIER

    def moments(self, question: Question) -> list[datetime]:
        return self._questions.moments(question)

    @property
    def live(self) -> dict[int, int]:
        return self._questions.live

    @property
    def deciding_questions(self) -> list[Question]:
        return self._questions.deciding

    @property
    def rows(self) -> int:
        return self.subject.rows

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
    def excluded(self) -> list[int]:
        """Those who are left off the boards. One who is still waiting to be let in was never on them."""
        return [each.entrant for each in self.exclusions if each.category != "pending"]

    def sheet(self, rows_of: Callable[[Question], NDArray[np.int32]], entrants: NDArray[np.int64]) -> Sheet:
        return self._questions.sheet_from(rows_of, entrants)

    def sheet_of_best(self, finals: Finals, entrants: NDArray[np.int64]) -> Sheet:
        return cast(SolutionSubject, self.subject).sheet_of_best(finals, entrants)

    def rank_finals(self, finals: Finals, entrants: NDArray[np.int64]) -> RankedFinals:
        """A test set's deciding board under Standard."""
        return cast(SolutionSubject, self.subject).rank(finals, entrants)


@dataclass(frozen=True, eq=False)
class Inputs:
    terms: Terms
    entrants: NDArray[np.int64]  # these four are as in a `ForecastTable`
    forecasts: NDArray[np.int32]
    points: dict[int, dict[int, str]] = field(default_factory=dict)
    finals: Finals | None = None

    @classmethod
    def of_finals(cls, terms: Terms, entrants: NDArray[np.int64], finals: Finals) -> "Inputs":
        """A test set's inputs. The finals are not copied, here or by `seal`."""
        keys = {each: tuple(finals.keys[each]) for each in entrants.tolist() if each in finals.keys}
        counts = np.array([[len(keys.get(each, ())) for each in entrants.tolist()]], np.int32)
        return cls(terms, entrants, counts, finals=Finals(keys, finals.read))

    def __post_init__(self) -> None:
        require(
            (self.entrants.dtype, self.forecasts.dtype) == (np.int64, np.int32)
            and self.forecasts.shape == (1 if self.finals else self.terms.rows, len(self.entrants)),
            "Give int64 entrants, and int32 forecasts: a row a question or option, a column an entrant.",
        )
        require(
            self.terms.rows or self.terms.questions, f"There must be 1 to {limits.QUESTIONS:,} questions."
        )
        if self.finals:
            require_room_for_finals(self.terms, self.forecasts[0])
        else:
            require(self.terms.rules.finals == 1, "A table of forecasts has no room for several finals.")
            require_size(self.terms, len(self.entrants))
        require_numbers(self.entrants.tolist(), "entrants")
        self.terms.subject.check(self.table)
        with_points = {question.number for question in self.terms.questions if question.shape.has_points}
        require(self.points.keys() <= with_points, "There are points for a question that takes none.")

    @property
    def table(self) -> ForecastTable:
        return ForecastTable(self.entrants, self.forecasts, self.points, self.finals)

    def sheet(self) -> Sheet:
        return self.terms.subject.sheet(self.table)

    def leaves_out(self, entrant: int) -> bool:
        """Whether the entrant has no line because they are excluded and there was no room for everyone."""
        return self.table.column(entrant) is None and self.terms.exclusion_of(entrant) is not None

    def standing_of(self, entrant: int) -> dict[int, list[Kept | None]]:
        return self.terms.subject.standing_of(self.table, entrant)

    def forecasts_of(self, entrant: int) -> dict[int, Kept | None]:
        """An entrant's last standing forecast on each question that they answered."""
        return {number: standing[-1] for number, standing in self.standing_of(entrant).items()}


def require_size(terms: Terms, entrants: int) -> None:
    rows = terms.subject.sheet_rows
    require(
        0 <= entrants <= limits.ENTRANTS and entrants * rows <= limits.CELLS and rows <= limits.ROWS,
        f"A result holds at most {limits.ENTRANTS:,} entrants and {limits.CELLS:,} numbers in its forecasts.",
    )


def require_room_for_finals(terms: Terms, counts: NDArray[np.int32]) -> None:
    """`counts` has how many finals each entrant has."""
    require(terms.solution, "Only a test set has finals.")
    require(
        counts.max(initial=0) <= terms.rules.finals,
        f"An entrant has more finals than the {terms.rules.finals} that the rules allow.",
    )
    require(
        terms.solution and len(terms.solution.ids) <= limits.ROWS and terms.rows <= limits.SUBMISSION_CELLS,
        f"A submission has at most {limits.ROWS:,} rows and {limits.SUBMISSION_CELLS:,} numbers.",
    )
    require(
        len(counts) <= limits.ENTRANTS and int(counts.sum()) * terms.rows <= limits.CELLS,
        f"A result holds at most {limits.ENTRANTS:,} entrants and {limits.CELLS:,} numbers in its finals.",
    )


def require_numbers(numbers: Sequence[int], what: str) -> None:
    require(
        all(low < high for low, high in pairwise([0, *numbers, limits.NUMBER + 1])),
        f"The numbers of the {what} must rise, with no repeats, between 1 and {limits.NUMBER:,}.",
    )
