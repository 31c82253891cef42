"""The forecast cells of a table of any shape, before their numbers and times are read.

How to read those depends on the whole file, so they wait here. A cell is five small integers.
"""

from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from competitions.tables.columns import TIME_COLUMNS
from competitions.tables.problems import quoted
from competitions.tables.table import Table
from competitions.tables.texts import (
    NO_VALUE,
    Codes,
    Mask,
    Places,
    Texts,
    blanks,
    combined,
    compacted,
    either,
    has_value,
    read_distinct,
    texts_of,
)
from scoring.kinds import Binary, Shape
from scoring.kinds.text import BadValue

from .lookup import Asked, QuestionLookup
from .unread_times import refuse_unread_times

# Headings of a time column: ours, Google Forms', Microsoft Forms', and those in Qualtrics' two headers.
TIME_NAMES = ("made_at", "timestamp", "completion_time", "recordeddate", "recorded_date")
BESIDE_A_TIME = ("start_time", "startdate", "start_date", "enddate", "end_date")  # in those forms' exports
PICK = -1  # in place of an option, where the cell itself names the one that is picked


class Target(NamedTuple):
    """What a cell is a forecast of, and the heading that it stands under."""

    question: int
    option: int
    column: str
    level: Decimal | None = None  # of a distribution's point
    is_fraction: bool = False  # whatever scale the rest of the file has


class Cells:
    line: Codes
    entrant: Codes
    target: Codes  # into `targets`
    number: Codes  # into `numbers`
    time: Codes  # into `times`

    def __init__(self, table: Table, lookup: QuestionLookup, *, has_cutoffs: bool = False) -> None:
        self.table, self.questions, self.has_cutoffs = table, lookup.questions, has_cutoffs
        self.targets: list[Target] = []
        self.numbers = self.times = blanks(1)
        self.time_at: int | None = None
        self.blank_rows = np.zeros(0, bool)  # which of the table's rows have no forecast
        self.reasoning: dict[int, str] = {}  # by line
        self.entrant_columns: list[str] = []  # their headings, where each entrant has a column
        self.read_elsewhere: Collection[int | None] = ()  # columns about the questions, or of groups
        self.harmless: list[int] = []  # unread columns whose times can make nothing late

    def __len__(self) -> int:
        return len(self.line)

    def find_time(self, used: Collection[int | None]) -> None:
        """Find the time column, and note each other column that is not `used` as ignored."""
        self.time_at = self.table.find(*TIME_NAMES)
        timed, used = self.time_at is not None, {self.time_at, *used, *self.read_elsewhere}
        harmless = [*(TIME_COLUMNS if self.has_cutoffs else ()), *(BESIDE_A_TIME if timed else ())]
        left = [at for at, name in enumerate(self.table.names) if name in harmless]
        refuse_unread_times(self.table, {*used, *left, *self.harmless}, "made_at")
        self.table.note_ignored(used)

    def fill(self, rows: Places | slice, entrant: Codes, target: Codes, numbers: Texts) -> None:
        """Each argument has an item for each cell. One whose entrant or target is −1 is left out."""
        self.line, self.entrant, self.target = self.table.lines[rows], entrant, target
        self.number, self.numbers = compacted(numbers)
        self.time = np.broadcast_to(np.int32(0), len(self))
        if self.time_at is not None:
            times = self.table.pieces(self.time_at)
            if self.blank_rows.any():  # nothing there may hint at the order of day and month
                times = either(~self.blank_rows, times, "")
            codes, self.times = compacted(times)
            self.time = codes[rows]
        self.drop((entrant < 0) | (target < 0))
        self._read_picks()

    def read_reasoning(self, at: int | None) -> None:
        if at is not None:
            texts = self.table.column(at)
            given = has_value(texts) & ~self.blank_rows
            self.reasoning = dict(
                zip(self.table.lines[given].data, texts.filter(given).to_pylist(), strict=True)
            )

    def of_targets(self, field: str) -> Codes:
        """Each target's `question` or `option`."""
        return np.array([getattr(target, field) for target in self.targets], np.int32)

    def refuse(self, place: int, cause: str | ValueError) -> None:
        target, headings = self.targets[self.target[place]], self.entrant_columns
        column = headings[self.entrant[place]] if headings else target.column
        self.table.report.add(int(self.line[place]), column, cause)

    def drop(self, unwanted: Mask) -> None:
        if unwanted.any():
            self.keep(~unwanted)

    def keep(self, chosen: Mask | Places) -> None:
        self.line, self.entrant, self.target = self.line[chosen], self.entrant[chosen], self.target[chosen]
        self.number = self.number[chosen]
        self.time = self.time[: len(self)] if self.time_at is None else self.time[chosen]

    def _read_picks(self) -> None:
        """Turn each cell that names an option into a certain forecast of it."""
        may_pick = self.of_targets("option") == PICK
        if not may_pick.any():
            return
        places = np.flatnonzero(may_pick[self.target])
        codes, firsts = combined(self.target[places], self.number[places])
        targets, numbers = self.target[places[firsts]], self.number[places[firsts]]
        picks = read_distinct(
            lambda key: _picked(self.questions[self.targets[key[0]].question], key[1]),
            zip(targets.tolist(), self.numbers.take(numbers).to_pylist(), strict=True),
            codes,
            lambda place, error: self.refuse(places[place], error),
        )
        for code, pick in enumerate(picks):
            if pick:
                self.targets.append(self.targets[targets[code]]._replace(option=pick[0], is_fraction=True))
                targets[code], numbers[code] = len(self.targets) - 1, len(self.numbers) + pick[1]
        self.numbers = pa.concat_arrays([self.numbers, texts_of(["0", "1"])])
        self.target, self.number = self.target.copy(), self.number.copy()
        self.target[places], self.number[places] = targets[codes], numbers[codes]
        self.drop(self.of_targets("option")[self.target] == PICK)


def _picked(asked: Asked, label: str) -> tuple[int, bool]:
    """The option that a label names, and whether it says that the option will happen."""
    if asked.shape.has_range:
        raise BadValue(f"Question {quoted(asked.key)} takes its forecast in a “value” column.")
    if not asked.shape.options:
        return 0, Binary().read_outcome(label) == "yes"
    return class_index(asked.shape, label), True


def class_index(shape: Shape, label: str) -> int:
    """A column of classes such as 1, 2 and 3 is often saved as 1.0."""
    whole = label.removesuffix(".0")
    return shape.option_index(whole if whole in shape.options and label not in shape.options else label)


def option_index(asked: Asked, label: str) -> int:
    key, _, shape = asked
    if shape.options and label:
        return shape.option_index(label)
    if shape.options:
        raise BadValue(f"Question {quoted(key)} needs an option: {', '.join(shape.options)}.")
    if label in NO_VALUE or label.casefold() in shape.outcomes[:1]:
        return 0
    takes = "one number" if shape.has_range else "the probability of yes"
    raise BadValue(f"{quoted(label)} is not an option: question {quoted(key)} takes just {takes}.")
