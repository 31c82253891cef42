"""The forecast cells of a long or wide table, before their numbers and times are read.

How to read those depends on the whole file, so they wait here. Each distinct text is kept, and later read,
once; a cell is five small integers.
"""

from array import array
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from competitions.shapes import BadValue

from .entrants import Entrants, names_entrant
from .lookup import QuestionLookup
from .problems import quoted
from .table import NO_VALUE, Table, column_name, requiring

T = TypeVar("T")
TIME_NAMES = ("made_at", "timestamp")
NUMBER_NAMES = ("probability", "value", "pred")
lacks_long = requiring(("question", "id"), NUMBER_NAMES)


class Slot(NamedTuple):
    """What a cell is a forecast of, and the heading that it stands under."""

    question: int
    option: int
    column: str


class Codes(dict[T, int], Generic[T]):
    """Numbers each distinct value in order of first sight."""

    def __missing__(self, value: T) -> int:
        self[value] = len(self)
        return len(self) - 1


class Cells:
    LINE, ENTRANT, SLOT, NUMBER, TIME = range(5)

    def __init__(self, table: Table, lookup: QuestionLookup) -> None:
        self.table = table
        self.questions = lookup.questions
        self.slots: Codes[Slot] = Codes()
        self.numbers: Codes[str] = Codes()
        self.times: Codes[str] = Codes()
        self.time_column = ""
        self.skipped = 0  # rows with no forecast
        self.flat = array("i")

    def matrix(self) -> NDArray[np.int32]:
        """(cells, 5), in the file's order."""
        return np.frombuffer(self.flat, dtype=np.int32).reshape(-1, 5)

    def drop(self, unwanted: NDArray[np.bool_]) -> None:
        if unwanted.any():
            self.flat = array("i", self.matrix()[~unwanted].tobytes())


def lacks_long_or_wide(lookup: QuestionLookup) -> Callable[[list[str]], list[str]]:
    def lacks(row: list[str]) -> list[str]:
        entrant = [] if any(map(names_entrant, row)) else ["a “forecaster” column"]
        if not lacks_long(row) or any(_question_and_option(heading, lookup) for heading in row):
            return entrant
        if "question" in map(column_name, row):
            return entrant + lacks_long(row)
        return [*entrant, "either “question” and “probability” columns, or a column for each question"]

    return lacks


def long_cells(table: Table, lookup: QuestionLookup, entrants: Entrants | None, *, timed: bool) -> Cells:
    """One row a number. Without `entrants` the rows are all one person's."""
    cells, report = Cells(table, lookup), table.report
    question_at, option_at = table.find("question", "id") or 0, table.find("option")
    time_at = table.find(*TIME_NAMES) if timed else None
    numbers_at = [at for name in NUMBER_NAMES if (at := table.find(name)) is not None]
    people_at = entrants.columns if entrants else []
    table.note_ignored({question_at, option_at, time_at, table.find("title"), *numbers_at, *people_at})
    cells.time_column = "" if time_at is None else table.header[time_at]
    slots: dict[tuple[str, str, int], int] = {}
    for line, row in table.rows():
        filled = [at for at in numbers_at if row[at] not in NO_VALUE]
        if not filled:
            cells.skipped += 1
            continue
        at, option = filled[-1], "" if option_at is None else row[option_at]
        key = row[question_at], option, at
        column = ""
        try:
            if len(filled) > 1:
                column = table.header[at]
                raise BadValue(
                    f"This row has both a {quoted(table.header[filled[0]])} and a {quoted(column)}."
                )
            if (slot := slots.get(key)) is None:
                column = table.header[question_at]
                question = lookup.index(row[question_at])
                column = table.header[at]
                _check_column(lookup, question, column_name(column))
                column = "option"
                slot = slots[key] = cells.slots[
                    Slot(question, _option(lookup, question, option), table.header[at])
                ]
            column = entrants.heading if entrants else ""
            entrant = entrants.index(line, row) if entrants else 0
        except BadValue as error:
            report.add(line, column, error)
            continue
        time = cells.times["" if time_at is None else row[time_at]]
        cells.flat.extend((line, entrant, slot, cells.numbers[row[at]], time))
    return cells


def wide_cells(table: Table, lookup: QuestionLookup) -> tuple[Cells, Entrants]:
    """One row an entrant, and one column a question or an option."""
    cells = Cells(table, lookup)
    slots = {at: cells.slots[slot] for at, slot in _wide_slots(table, lookup).items()}
    entrants = Entrants(table, taken=slots)
    time_at = table.find(*TIME_NAMES)
    cells.time_column = "" if time_at is None else table.header[time_at]
    table.note_ignored({time_at, *slots, *entrants.columns})
    for line, row in table.rows():
        filled = [at for at in slots if row[at] not in NO_VALUE]
        if not filled:
            cells.skipped += 1
            continue
        try:
            entrant = entrants.index(line, row)
        except BadValue as error:
            table.report.add(line, entrants.heading, error)
            continue
        time = cells.times["" if time_at is None else row[time_at]]
        for at in filled:
            cells.flat.extend((line, entrant, slots[at], cells.numbers[row[at]], time))
    return cells, entrants


def _wide_slots(table: Table, lookup: QuestionLookup) -> dict[int, Slot]:
    slots: dict[int, Slot] = {}
    headings: dict[tuple[int, int], str] = {}
    for at, heading in enumerate(table.header):
        if not (named := _question_and_option(heading, lookup)):
            continue
        try:
            question = lookup.index(named[0])
            if lookup.questions[question].shape.options and not named[1]:
                example = f"{heading[:30]} [{lookup.questions[question].shape.options[0]}]"
                raise BadValue(f"This question needs a column for each option, headed like “{example}”.")
            option = _option(lookup, question, named[1])
            if (question, option) in headings:
                raise BadValue(
                    f"This is the same question as the column {quoted(headings[question, option])}."
                )
        except BadValue as error:
            table.report.add(table.line, heading, error)
            continue
        headings[question, option] = heading
        slots[at] = Slot(question, option, heading)
    table.report.raise_problems()
    return slots


def _question_and_option(heading: str, lookup: QuestionLookup) -> tuple[str, str] | None:
    if heading in lookup:
        return heading, ""
    if heading.endswith("]"):
        for bracket in (heading.rfind("["), heading.find("[")):  # The title or the option may have its own.
            if bracket > 0 and heading[:bracket].strip() in lookup:
                return heading[:bracket].strip(), heading[bracket + 1 : -1]
    return None


def _check_column(lookup: QuestionLookup, question: int, column: str) -> None:
    key, _, shape = lookup.questions[question]
    right = "value" if shape.kind == "numeric" else "probability"
    if column not in (right, "pred"):
        raise BadValue(f"Question {quoted(key)} takes a {right}, which belongs in a {quoted(right)} column.")


def _option(lookup: QuestionLookup, question: int, label: str) -> int:
    key, _, shape = lookup.questions[question]
    if shape.options and label:
        return shape.option_index(label)
    if shape.options:
        raise BadValue(f"Question {quoted(key)} needs an option: {', '.join(shape.options)}.")
    if label in NO_VALUE or (shape.kind == "binary" and label.casefold() == "yes"):
        return 0
    takes = "the probability of yes" if shape.kind == "binary" else "one number"
    raise BadValue(f"{quoted(label)} is not an option: question {quoted(key)} takes just {takes}.")
