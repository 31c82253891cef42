"""A file of questions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from competitions.core import limits
from competitions.core.options_and_ranges import check_shape, read_shape
from competitions.tables.columns import QUESTION_COLUMNS, check_column_choices, column_name
from competitions.tables.header import read_table, requiring
from competitions.tables.problems import Report, quoted
from competitions.tables.source import DEFAULTS, Readable, ReadOptions
from competitions.tables.table import note_summaries
from competitions.tables.times import looks_like_a_date, which_end
from scoring.cutoffs import NEVER, Schedule, microseconds
from scoring.kinds import Binary, Shape
from scoring.kinds.text import NO_WORDS, YES_WORDS, BadValue

from .entrant_columns import names_entrant
from .long import lacks_long
from .lookup import QuestionLookup
from .named_rows import NamedRow, NamedRows

CUTOFF_COLUMNS = ("closes_at", "known_at", "resolved_at")
OWN_TEXTS = {"question": limits.KEY_LENGTH, "title": limits.TITLE_LENGTH, "description": limits.TEXT_LENGTH}
WORDS = (YES_WORDS | NO_WORDS) - {"0", "1"}
_others = itemgetter(*(name for name in QUESTION_COLUMNS if name not in OWN_TEXTS))


@dataclass(frozen=True)
class QuestionSpec:
    key: str
    title: str
    shape: Shape
    outcome: str | None = None
    annulled: bool = False
    opens_at: datetime | None = None
    closes_at: datetime | None = None
    known_at: datetime | None = None
    resolved_at: datetime | None = None
    private: bool = False
    topic: str = ""
    description: str = ""
    line: int = 0
    hosts_only_outcome: str = ""  # it takes effect at the close, so it is not scored yet

    @property
    def cutoff(self) -> datetime | None:
        """Forecasts count if made strictly before this. An outcome is known by the time it is entered."""
        return min(filter(None, (self.closes_at, self.known_at, self.resolved_at)), default=None)

    def moments(self, checkpoints: int) -> list[datetime]:
        return Schedule(checkpoints, self.opens_at, self.closes_at).live(self.cutoff)


@dataclass(frozen=True)
class OpenDay:
    """A cutoff that is a date alone. It was read as the day's start, and may be as late as `end`."""

    row: NamedRow
    column: str
    start: datetime
    end: datetime

    def refuse(self) -> None:
        self.row.refuse(self.column, which_end(self.row.cells[self.column]))


@dataclass(frozen=True)
class QuestionsFile:
    questions: list[QuestionSpec]
    headings: list[str]
    open_days: dict[int, OpenDay]  # by the question's place
    report: Report

    @cached_property
    def lookup(self) -> QuestionLookup:
        return QuestionLookup([(spec.key, spec.title, spec.shape) for spec in self.questions])

    @cached_property
    def cutoffs(self) -> NDArray[np.int64]:
        """In microseconds."""
        return np.array([microseconds(spec.cutoff or NEVER) for spec in self.questions])

    @property
    def notes(self) -> list[str]:
        return list(self.report.notes)


def read_questions(source: Readable, options: ReadOptions = DEFAULTS) -> QuestionsFile:
    """Read questions that have yet to take forecasts, so that every cutoff needs an exact time."""
    file = read_past_questions(source, options, 1, limits.QUESTIONS)
    check_column_choices(file.report, options.columns, file.headings)
    for day in file.open_days.values():
        day.refuse()
    file.report.raise_problems()
    return file


def read_past_questions(source: Readable, options: ReadOptions, checkpoints: int, most: int) -> QuestionsFile:
    """Read questions that already have forecasts.

    A cutoff that is a date alone goes in `open_days`, for the caller to refuse if a forecast's fate depends
    on it.
    """
    table = read_table(source, _lacks, options, QUESTION_COLUMNS)
    return questions_in([NamedRows.read(table, QUESTION_COLUMNS, options, most)], checkpoints)


def questions_in(files: Sequence[NamedRows], checkpoints: int) -> QuestionsFile:
    questions: list[QuestionSpec] = []
    days: dict[int, OpenDay] = {}
    firsts: dict[str, NamedRow] = {}
    for file in files:
        report, known = file.table.report, dict[tuple[str, ...], tuple[dict[str, Any], OpenDay | None]]()
        for row in file.rows:
            key, title, description = (row.text(*each) for each in OWN_TEXTS.items())
            if not key:
                row.refuse("question", "The question's key is missing.")
            # Of very many questions, most differ only in their own texts.
            if not (details := known.get(alike := _others(row.cells))):
                problems, details = report.total, _details(row, file.options, checkpoints)
                if report.total == problems:
                    known[alike] = details
            if details[1]:
                days[len(questions)] = replace(details[1], row=row)
            questions.append(
                QuestionSpec(key, title or key, description=description, line=row.line, **details[0])
            )
            if (first := firsts.setdefault(key.casefold(), row)) is not row and key:
                row.refuse("question", f"{quoted(key)} is already on line {first.line}.")
        file.times.note_clock_changes(report)
        report.raise_problems()
    table = files[0].table
    if not questions:
        raise table.report.fatal(table.line, "There are no questions under this header.")
    note_summaries(table.report, (question.key for question in questions), "a question")
    return QuestionsFile(questions, table.written, days, table.report)


def _lacks(row: list[str]) -> list[str]:
    names = set(map(column_name, row))
    of_forecasts = "forecaster" in names or (any(map(names_entrant, row)) and not lacks_long(row))
    if of_forecasts and "question" in names and "outcome" not in names:
        return ["an “outcome” column, or it looks like a file of forecasts, where questions were expected"]
    return requiring(("question",))(row)


def _details(row: NamedRow, options: ReadOptions, checkpoints: int) -> tuple[dict[str, Any], OpenDay | None]:
    """The fields of a `QuestionSpec` but its own texts and its line."""
    shape = _shape(row, options.range)
    outcome, annulled = row.outcome(shape) if shape else (None, False)
    spans = {column: row.span(column) for column in CUTOFF_COLUMNS}
    opens_at, (closes_at, latest_close) = row.start("opens_at"), spans["closes_at"]
    if opens_at and closes_at and closes_at <= opens_at:
        same_day = latest_close and opens_at < latest_close
        cause = which_end(row.cells["closes_at"]) if same_day else "The question must close after it opens."
        row.refuse("closes_at", cause)
    spec = {
        "shape": shape or Binary(),
        "outcome": outcome,
        "annulled": annulled,
        "opens_at": opens_at,
        "closes_at": closes_at,
        "known_at": spans["known_at"][0],
        "resolved_at": spans["resolved_at"][0],
        "private": row.flag("private"),
        "topic": row.text("topic", limits.TOPIC_LENGTH),
        "hosts_only_outcome": _hosts_only_outcome(row, shape) if shape else "",
    }
    days = [OpenDay(row, column, start, end) for column, (start, end) in spans.items() if start and end]
    if checkpoints > 1 and not annulled:
        for column in "opens_at", "closes_at":
            if not row.has(column):
                row.refuse(column, "Checkpoints run from a question's opening to its close, so give both.")
        for day in days:
            if day.start < day.end:
                day.refuse()
        return spec, None
    if not days:
        return spec, None
    first = replace(min(days, key=lambda day: day.start), end=min(day.end for day in days))
    return spec, first if first.start < first.end else None


def _hosts_only_outcome(row: NamedRow, shape: Shape) -> str:
    """The outcome that only hosts know. It is empty if the row has an ordinary outcome, which replaces it."""
    column = "hosts_only_outcome"
    if row.has("outcome") or not row.cells[column]:
        return ""
    outcome, annulled = row.outcome(shape, column)
    if annulled or (outcome and not row.flag("private")):
        row.refuse(
            column, "Only a private question's outcome can wait for its close. Put this under “outcome”."
        )
    return outcome or ""


def _shape(row: NamedRow, usual_range: tuple[str, ...]) -> Shape | None:
    """The question's shape, or None if the row's options or range were refused."""
    bounds = [column for column in ("lower", "upper") if row.has(column)]
    kind, axis, unit = (row.cells[column] if row.has(column) else "" for column in ("kind", "axis", "unit"))
    try:
        if row.has("options") and bounds:
            raise BadValue("A question has options or a range, not both.")
        if row.has("options") and "|" not in row.cells["options"]:
            raise BadValue("Give at least two options, with | between them, as in Red|Blue.")
        if len(bounds) == 1:
            raise BadValue("A numeric question needs both “lower” and “upper”.")
        options = [option.strip() for option in row.cells["options"].split("|")] if row.has("options") else []
        dated = any(looks_like_a_date(row.cells[column]) for column in bounds)
        lower, upper = (row.value(column, dated=dated) if bounds else "" for column in ("lower", "upper"))
        is_binary = kind.casefold() == "binary" or row.cells["outcome"].casefold() in WORDS
        if usual_range and not (bounds or options or is_binary):
            lower, upper = usual_range
        if lower is None or upper is None:
            return None
        shape = read_shape(kind.casefold(), options, lower, upper, axis.casefold(), unit)
        check_shape(shape)
    except BadValue as error:
        row.refuse(getattr(error, "field", bounds[0] if bounds else "options"), error)
        return None
    return shape
