"""Rows of a questions or outcomes file, read by column name."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import TypeVar

import numpy as np

from competitions.core.options_and_ranges import ANNULLED
from competitions.tables.columns import QUESTION_COLUMNS, TIME_COLUMNS
from competitions.tables.number_columns import Quantities
from competitions.tables.numerals import readings
from competitions.tables.problems import Unclear, quoted
from competitions.tables.source import ReadOptions
from competitions.tables.table import Table
from competitions.tables.texts import NO_VALUE, factorized, texts_of
from competitions.tables.times import Dates, Times, which_end
from scoring.kinds import Binary, Shape
from scoring.kinds.text import NO_WORDS, YES_WORDS, BadValue, date_text, plain

from .cells import class_index
from .unread_times import refuse_unread_times

T = TypeVar("T")
NUMBER_COLUMNS = ("outcome", "hosts_only_outcome", "lower", "upper")


class NamedRow:
    """One row. A cell that cannot be read is reported and comes back empty, so that reading goes on."""

    def __init__(self, file: "NamedRows", line: int, cells: dict[str, str]) -> None:
        self.line = line
        self.cells = cells
        self.report, self._file = file.table.report, file

    def refuse(self, column: str, cause: str | ValueError) -> None:
        self.report.add(self.line, column, cause)

    def has(self, column: str) -> bool:
        return self.cells[column] not in NO_VALUE

    def text(self, column: str, longest: int) -> str:
        text = self.cells[column]
        if len(text) > longest:
            self.refuse(column, f"This has {len(text):,} characters, and the limit is {longest:,}.")
        return text

    def value(self, column: str, shape: Shape | None = None, *, dated: bool = False) -> str | None:
        """A number or a date, as it is stored."""
        if dated:
            return self._read(column, lambda text: date_text(self._file.dates.read(text)))
        number = self._read(column, lambda text: self._file.quantities.read(text, shape))
        return None if number is None else plain(number)

    def time(self, column: str) -> datetime | None:
        """A time that can be a cutoff. A date alone is refused, unless the options say which end it means."""
        start, end = self.span(column)
        if start != end:
            self.refuse(column, which_end(self.cells[column]))
        return start

    def span(self, column: str) -> tuple[datetime | None, datetime | None]:
        """The earliest and the latest moment that the cell can mean."""
        if (start := self.start(column)) is None:
            return None, None
        read, given = self._file.times.read, self._file.options.date_alone
        end = self._read(column, lambda text: read(text, day_end=True))
        return end if given == "end" else start, start if given == "start" else end

    def start(self, column: str) -> datetime | None:
        return self._read(column, self._file.times.read)

    def flag(self, column: str) -> bool:
        return bool(self._read(column, _read_flag))

    def outcome(self, shape: Shape, column: str = "outcome") -> tuple[str | None, bool]:
        """The outcome as it is stored, and whether the question is annulled."""
        text = self.cells[column]
        if text.casefold() == ANNULLED:
            return None, True
        if text in shape.options:  # An option may be called N/A.
            return text, False
        if shape.has_range:
            value = self.value(column, shape, dated=shape.axis == "dates")
            return value and self._read(column, lambda _: shape.read_outcome(value)), False
        if shape.has_options:
            return self._read(column, lambda text: shape.options[class_index(shape, text)]), False
        return self._read(column, self._yes_or_no), False

    def _yes_or_no(self, text: str) -> str:
        try:
            return Binary().read_outcome(_whole(text))
        except BadValue as error:
            if "options" not in self.cells:  # The question exists already.
                raise
            cause = f"{error} A number needs “lower” and “upper”, and a choice “options”."
            with suppress(BadValue):
                readings(text)
                raise Unclear(f"{cause} Or give one range for all numbers.", "range") from None
            raise BadValue(cause) from None

    def _read(self, column: str, read: Callable[[str], T]) -> T | None:
        try:
            return read(self.cells[column]) if self.has(column) else None
        except (BadValue, Unclear) as error:
            self.refuse(column, error)
            return None


class NamedRows:
    def __init__(
        self,
        table: Table,
        rows: Iterable[tuple[int, dict[str, str]]],
        columns: Sequence[str],
        options: ReadOptions,
    ) -> None:
        """Each row has its line and its cells. Those of `columns` that it lacks are empty."""
        self.table, self.options, empty = table, options, dict.fromkeys(columns, "")
        self.rows = [NamedRow(self, line, empty | cells) for line, cells in rows]

    @classmethod
    def read(cls, table: Table, columns: Sequence[str], options: ReadOptions, most: int) -> "NamedRows":
        places = {name: at for name in columns if (at := table.find(name)) is not None}
        table.note_ignored(places.values())
        table.limit_rows(most, f"A tournament can have at most {most:,} questions.")
        # A file of questions also serves as one of outcomes, which reads only some of its columns.
        ours = [at for at, name in enumerate(table.names) if name in QUESTION_COLUMNS]
        refuse_unread_times(
            table, {*places.values(), *ours}, "closes_at" if "closes_at" in columns else "known_at"
        )
        cells = zip(*(table.column(at).to_pylist() for at in places.values()), strict=True)
        rows = (dict(zip(places, row, strict=True)) for row in cells)
        return cls(table, zip(table.lines.tolist(), rows, strict=True), columns, options)

    @cached_property
    def quantities(self) -> Quantities:
        lines, texts = zip(*self._numbers, strict=True)
        codes, distinct = factorized(texts_of(texts))
        return Quantities(distinct, codes, np.array(lines, np.int32), self.table, self.options.decimal)

    @cached_property
    def dates(self) -> Dates:
        return Dates((text for _, text in self._numbers), self.options)

    @cached_property
    def times(self) -> Times:
        return Times(
            {row.cells.get(column, "") for row in self.rows for column in TIME_COLUMNS}, self.options
        )

    @cached_property
    def _numbers(self) -> list[tuple[int, str]]:
        no_choices = (row for row in self.rows if row.cells.get("options", "") in NO_VALUE)
        written = ((row.line, row.cells.get(column)) for row in no_choices for column in NUMBER_COLUMNS)
        return [(0, ""), *((line, text) for line, text in written if text)]


def _whole(text: str) -> str:
    """Turn 1.0 into 1, since a column of numbers with gaps often gets saved that way. Other text stays."""
    with suppress(BadValue):
        return plain(min(readings(text).values()))
    return text


def _read_flag(text: str) -> bool:
    word = _whole(text).casefold()
    if word not in YES_WORDS | NO_WORDS:
        raise BadValue(f"{quoted(text)} is neither yes nor no.")
    return word in YES_WORDS
