"""Rows of a questions or outcomes file, read by column name."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

from competitions.core import limits
from competitions.core.options_and_ranges import ANNULLED
from competitions.tables.columns import QUESTION_COLUMNS, TIME_COLUMNS, column_name
from competitions.tables.numerals import Quantities, readings
from competitions.tables.problems import Unclear, quoted
from competitions.tables.source import ReadOptions
from competitions.tables.table import NO_VALUE, Table
from competitions.tables.times import Dates, Times, which_end
from scoring.kinds import Binary, Shape
from scoring.kinds.text import NO_WORDS, YES_WORDS, BadValue, date_text, plain

from .unread_times import refuse_unread_times

T = TypeVar("T")
NUMBER_COLUMNS = ("outcome", "hosts_only_outcome", "lower", "upper")


class NamedRow:
    """One row. A cell that cannot be read is reported and comes back empty, so that reading goes on."""

    def __init__(self, file: "NamedRows", line: int, cells: dict[str, str]) -> None:
        self.line = line
        self.cells = cells
        self._file = file

    def refuse(self, column: str, cause: str | ValueError) -> None:
        self._file.report.add(self.line, column, cause)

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
        read, given = self._file.times.read, self._file.date_alone
        if (start := self.start(column)) is None:
            return None, None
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
            return self._read(column, shape.read_outcome), False
        return self._read(column, self._yes_or_no), False

    def _yes_or_no(self, text: str) -> str:
        try:
            return Binary().read_outcome(_whole(text))
        except BadValue as error:
            if "options" not in self.cells:  # The question exists already.
                raise
            raise BadValue(f"{error} A number needs “lower” and “upper”, and a choice “options”.") from None

    def _read(self, column: str, read: Callable[[str], T]) -> T | None:
        try:
            return read(self.cells[column]) if self.has(column) else None
        except (BadValue, Unclear) as error:
            self.refuse(column, error)
            return None


class NamedRows:
    def __init__(self, table: Table, columns: Sequence[str], options: ReadOptions) -> None:
        self.report, self.date_alone = table.report, options.date_alone
        places = {name: table.find(name) for name in columns}
        table.note_ignored(places.values())
        table.limit_rows(limits.QUESTIONS, f"A tournament can have at most {limits.QUESTIONS:,} questions.")
        # A file of questions also serves as one of outcomes, which reads only some of its columns.
        ours = [at for at, heading in enumerate(table.header) if column_name(heading) in QUESTION_COLUMNS]
        refuse_unread_times(
            table, {*places.values(), *ours}, "closes_at" if "closes_at" in places else "known_at"
        )
        self.rows = [
            NamedRow(self, line, {name: "" if at is None else cells[at] for name, at in places.items()})
            for line, cells in table.rows()
        ]
        no_choices = [row for row in self.rows if row.cells.get("options", "") in NO_VALUE]
        self.quantities = Quantities(_written(no_choices, NUMBER_COLUMNS), table, options.decimal)
        self.dates = Dates((text for _, text in _written(no_choices, NUMBER_COLUMNS)), options)
        self.times = Times((text for _, text in _written(self.rows, TIME_COLUMNS)), options)


def _written(rows: list[NamedRow], columns: Sequence[str]) -> list[tuple[int, str]]:
    return [(row.line, row.cells.get(column, "")) for row in rows for column in columns]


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
