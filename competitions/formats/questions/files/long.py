"""The long form: one row a number."""

from collections.abc import Hashable
from contextlib import suppress
from decimal import Decimal
from functools import cache

import numpy as np

from competitions.tables.columns import SAVED_COLUMN
from competitions.tables.header import requiring
from competitions.tables.numerals import read_probability
from competitions.tables.problems import quoted
from competitions.tables.table import SPLIT_NUMBER, Table
from competitions.tables.texts import (
    NO_VALUE,
    Codes,
    Mask,
    Places,
    Texts,
    blanks,
    combined,
    either,
    factorized,
    has_value,
    joined,
    matching,
    read_distinct,
)
from scoring.kinds.text import BadValue

from .cells import PICK, Cells, Target, option_index
from .entrant_columns import EntrantColumns
from .lookup import Asked, QuestionLookup

QUESTION_NAMES = ("question", "id")
NUMBER_NAMES = ("probability", "value", "pred")
COMMENT_NAMES = ("comment", "comments", "notes", "rationale", "reason", "reasoning")
lacks_long = requiring(QUESTION_NAMES, NUMBER_NAMES)
lacks_picks = requiring(QUESTION_NAMES, ("option",))


class BadCell(BadValue):
    """A cell that cannot be read. The arguments are its column and the cause."""


class RowTargets:
    """Says what each row is a forecast of."""

    def __init__(self, table: Table, lookup: QuestionLookup) -> None:
        self.table, self.lookup = table, lookup
        self.numbers_at = [at for name in NUMBER_NAMES if (at := table.find(name)) is not None]
        # The columns whose cells `target` takes
        self.key_at = [table.find(*QUESTION_NAMES), *map(table.find, ("title", "option", "quantile"))]

    @property
    def columns(self) -> list[int | None]:
        return [*self.key_at, *self.numbers_at]

    @property
    def style(self) -> Hashable:
        """Equal for tables whose rows are read alike."""
        return *self.table.header, *self.table.written

    def read(self, rows: Places | slice, numbers_at: Codes) -> tuple[Codes, list[Target]]:
        """Each row's target as a code, or −1 if it has none. `numbers_at` has its number's column."""
        lines = self.table.lines[rows]
        columns = [None if at is None else factorized(self.table.pieces(at)) for at in self.key_at]
        codes, firsts = combined(*(each[0][rows] for each in columns if each), numbers_at)
        keys = [each[1].take(each[0][rows][firsts]) if each else blanks(len(firsts)) for each in columns]
        found = read_distinct(
            self.lookup.remembered.setdefault(self.style, cache(lambda key: self.target(*key))),
            zip(numbers_at[firsts].data, *(each.to_pylist() for each in keys), strict=True),
            codes,
            lambda place, error: self.table.report.add(int(lines[place]), *error.args),
        )
        sound = np.array([each is not None for each in found], bool)
        return np.where(sound, sound.cumsum(dtype=np.int32) - 1, -1)[codes], list(filter(None, found))

    def blank_point(self, row: list[str]) -> Target | None:
        """The point of a distribution that a row with no number stands for, if it does."""
        key = ["" if at is None else row[at] for at in self.key_at]
        with suppress(BadCell):
            for at in self.numbers_at if key[-1] else ():
                if self.table.names[at] != "probability":
                    return self.target(at, *key)
        return None

    def target(self, number_at: int, named: str, title: str, option: str, level: str) -> Target | None:
        """`number_at` is −1 where no heading says what the numbers are."""
        question = self.question(named, title)
        asked, name = self.lookup.questions[question], self.table.names[number_at] * (number_at >= 0)
        column, right = self.table.header[number_at], "value" if asked.shape.has_range else "probability"
        if name == "option" or (name in ("", "pred") and asked.shape.options and self.key_at[2] is None):
            return Target(question, PICK, column)
        if name not in (right, "pred", ""):
            raise BadCell(column, f"Question {quoted(asked.key)} takes its forecast in a “{right}” column.")
        try:
            place = option_index(asked, option)
        except BadValue as error:
            raise BadCell("option", error) from None
        try:
            return Target(question, place, column, _level(asked, level), name == "pred")
        except BadValue as error:
            raise BadCell("quantile", error) from None

    def question(self, named: str, title: str) -> int:
        try:
            return self.lookup.index_beside(named, title)
        except BadValue as error:
            raise BadCell(self.table.written[self.key_at[0] or 0], error) from None


def long_cells(cells: Cells, targets: RowTargets, entrants: EntrantColumns | None, *, timed: bool) -> None:
    """Read a long table's rows into `cells`. Without `entrants`, the rows are all one person's."""
    table = cells.table
    reasoning_at = table.find("reasoning")
    used = {*targets.columns, reasoning_at, *(entrants.columns if entrants else ())}
    if timed:
        cells.find_time(used)
    else:
        table.note_ignored({*used, table.find(SAVED_COLUMN)})
    # With no column of numbers, each row's option is its forecast.
    numbers, numbers_at, sound = _numbers(table, targets.numbers_at or [targets.key_at[2] or 0])
    cells.blank_rows = numbers_at < 0
    rows = slice(None) if sound.all() else np.flatnonzero(sound)
    target, cells.targets = targets.read(rows, numbers_at[rows])
    if (target < 0).any():
        rows, target = np.flatnonzero(sound)[target >= 0], target[target >= 0]
    cells.read_reasoning(reasoning_at)
    entrant = entrants.read(rows) if entrants else np.zeros(len(target), np.int32)
    cells.fill(rows, entrant, target, numbers if isinstance(rows, slice) else numbers.take(rows))


def _numbers(table: Table, ats: list[int]) -> tuple[Texts, Codes, Mask]:
    """Each row's number, its column or else −1, and whether it has one that can be read."""
    numbers, numbers_at = None, np.full(len(table), -1, np.int32)
    twice, split = np.zeros(len(table), bool), {}
    for at in ats:
        texts = table.column(at)
        filled = has_value(texts)
        both = np.flatnonzero(filled & (numbers_at >= 0) & ~twice)
        firsts = (quoted(table.header[first]) for first in numbers_at[both].data)
        second = table.header[at]
        table.refuse(
            both, second, (f"This row has both a {first} and a {quoted(second)}." for first in firsts)
        )
        twice[both], numbers_at[filled & (numbers_at < 0)] = True, at
        numbers = texts if numbers is None else either(filled, texts, numbers)
        if table.delimiter == "," and set(table.names[at + 1 : at + 2]) & set(COMMENT_NAMES):
            split[at] = joined([texts, table.column(at + 1)], ",")
    sound = (numbers_at >= 0) & ~twice
    for at, pairs in split.items():
        rows = np.flatnonzero(sound & (numbers_at == at) & matching(pairs, SPLIT_NUMBER.pattern))
        way_out = "is one number, put it in double quotes. If not, reword the comment."
        table.refuse(rows, table.header[at], (f"If {quoted(pairs[row].as_py())} {way_out}" for row in rows))
        sound[rows] = False
    return numbers, numbers_at, sound


def _level(asked: Asked, text: str) -> Decimal | None:
    if (text in NO_VALUE) == asked.shape.has_points:
        needs = (
            "is a distribution, so it needs a “quantile” beside each value"
            if asked.shape.has_points
            else "takes no quantile"
        )
        raise BadValue(f"Question {quoted(asked.key)} {needs}.")
    if not asked.shape.has_points:
        return None
    number, has_sign = read_probability(text)
    if not 0 <= number <= (100 if has_sign else 1):
        raise BadValue(f"{quoted(text)} is not a quantile. Write one as 0.9 or 90%.")
    return number.scaleb(-2) if has_sign else number
