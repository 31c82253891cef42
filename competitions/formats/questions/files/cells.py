"""The forecast cells of a long or wide table, before their numbers and times are read.

How to read those depends on the whole file, so they wait here. Each distinct text is kept, and later read,
once; a cell is five small integers.
"""

from array import array
from collections.abc import Collection
from decimal import Decimal
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from competitions.tables.columns import TIME_COLUMNS, column_name
from competitions.tables.problems import quoted
from competitions.tables.table import NO_VALUE, Table
from scoring.kinds.text import BadValue

from .lookup import QuestionLookup
from .unread_times import refuse_unread_times

T = TypeVar("T")
# Headings of a time column: ours, Google Forms', Microsoft Forms', and those in Qualtrics' two headers.
TIME_NAMES = ("made_at", "timestamp", "completion_time", "recordeddate", "recorded_date")
BESIDE_A_TIME = ("start_time", "startdate", "start_date", "enddate", "end_date")  # in those forms' exports


class Target(NamedTuple):
    """What a cell is a forecast of, and the heading that it stands under."""

    question: int
    option: int
    column: str
    level: Decimal | None = None  # of a distribution's point


class Codes(dict[T, int], Generic[T]):
    """Numbers each distinct value in order of first sight."""

    def __missing__(self, value: T) -> int:
        self[value] = len(self)
        return len(self) - 1


class Cells:
    LINE, ENTRANT, TARGET, NUMBER, TIME = range(5)

    def __init__(self, table: Table, lookup: QuestionLookup, *, cutoffs: bool = False) -> None:
        self.table = table
        self._cutoffs = cutoffs
        self.questions = lookup.questions
        self.targets: Codes[Target] = Codes()
        self.numbers: Codes[str] = Codes()
        self.times: Codes[str] = Codes()
        self.time_column = ""
        self.skipped = 0  # rows with no forecast
        self.blanks: list[tuple[int, list[str]]] = []  # those rows and their lines, in one entrant's file
        self.flat = array("i")
        self.reasoning: dict[int, str] = {}  # by line

    def find_time(self, used: Collection[int | None]) -> int | None:
        """Find the time column, and note each other column that is not `used` as ignored."""
        time_at = self.table.find(*TIME_NAMES)
        if time_at is not None:
            self.time_column = self.table.header[time_at]
        harmless = [*(TIME_COLUMNS if self._cutoffs else ()), *(BESIDE_A_TIME if self.time_column else ())]
        left = [at for at, heading in enumerate(self.table.header) if column_name(heading) in harmless]
        refuse_unread_times(self.table, {time_at, *used, *left}, "made_at")
        self.table.note_ignored({time_at, *used})
        return time_at

    def matrix(self) -> NDArray[np.int32]:
        """The cells as an array of shape (cells, 5), in the file's order."""
        return np.frombuffer(self.flat, dtype=np.int32).reshape(-1, 5)

    def drop(self, unwanted: NDArray[np.bool_]) -> None:
        if unwanted.any():
            self.flat = array("i", self.matrix()[~unwanted].tobytes())


def option_index(lookup: QuestionLookup, question: int, label: str) -> int:
    key, _, shape = lookup.questions[question]
    if shape.options and label:
        return shape.option_index(label)
    if shape.options:
        raise BadValue(f"Question {quoted(key)} needs an option: {', '.join(shape.options)}.")
    if label in NO_VALUE or label.casefold() in shape.outcomes[:1]:
        return 0
    takes = "one number" if shape.has_range else "the probability of yes"
    raise BadValue(f"{quoted(label)} is not an option: question {quoted(key)} takes just {takes}.")
