"""From cells to forecasts: the cells of one entrant, question and time make one."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from competitions.core import limits
from competitions.tables.problems import Unclear, listed, quoted
from scoring.grid import Kept
from scoring.kinds import Shape
from scoring.kinds.text import BadValue

from .cells import Cells
from .values import Values

Cell = tuple[int, int, int, int, int, int]  # entrant, question, rank of its time, line, target, number
LINE, TARGET, NUMBER = 3, 4, 5


class ForecastRow(NamedTuple):
    entrant_index: int
    question_index: int
    units: Kept
    made_at: datetime | None


class Assembler:
    """Joins cells into forecasts, and reports each cell that it cannot use.

    A row that only repeats another is counted under `allow_repeats`, and otherwise refused.
    """

    def __init__(self, cells: Cells, values: Values, *, allow_repeats: bool) -> None:
        self.kept_points: dict[int, list[Decimal]] = {}  # levels and values to add, by question
        self.repeats = 0
        self._cells = cells
        self._values = values
        self._allow_repeats = allow_repeats
        self._targets = list(cells.targets)
        shapes: dict[Shape, dict[int, Kept]] = {}
        # Most files use few distinct numbers, so questions of one shape share what has been worked out.
        self._known = [shapes.setdefault(question.shape, {}) for question in cells.questions]
        self._singles = [
            None if cells.questions[target.question].shape.width > 1 else self._known[target.question]
            for target in self._targets
        ]

    def forecasts(self, times: Sequence[datetime | None]) -> Iterator[tuple[ForecastRow, list[Cell]]]:
        """Each forecast with its cells, by entrant, question and time, untimed ones first.

        `times` has a moment for each text in `Cells.times`.
        """
        moments = [None, *sorted(set(filter(None, times)))]
        ranks = {moment: rank for rank, moment in enumerate(moments)}
        for (entrant, question, rank), grouped in groupby(
            self._sorted([ranks[time] for time in times]), itemgetter(0, 1, 2)
        ):
            group = list(grouped)
            known = self._singles[group[0][TARGET]] if len(group) == 1 else None
            units = (known and known.get(group[0][NUMBER])) or self._units(question, group)
            if units:
                if known is not None:
                    known[group[0][NUMBER]] = units
                yield ForecastRow(entrant, question, units, moments[rank]), group

    def refuse(self, cell: Cell, cause: str | ValueError) -> None:
        self._cells.table.report.add(cell[LINE], self._targets[cell[TARGET]].column, cause)

    def reasoning(self, group: list[Cell]) -> str:
        """A forecast's reasoning, which may be on one of its rows or repeated on each."""
        texts = dict.fromkeys(filter(None, (self._cells.reasoning.get(cell[LINE]) for cell in group)))
        if len(text := "\n\n".join(texts)) > limits.TEXT_LENGTH:
            cause = f"This has {len(text):,} characters, and the limit is {limits.TEXT_LENGTH:,}."
            self._cells.table.report.add(group[0][LINE], "reasoning", cause)
        return text

    def as_written(self, question: int, group: list[Cell]) -> str:
        if self._cells.questions[question].shape.has_points:
            return "; ".join(
                f"{self._targets[cell[TARGET]].level}: {self._values.texts[cell[NUMBER]]}" for cell in group
            )
        options = self._cells.questions[question].shape.options
        texts = {self._targets[cell[TARGET]].option: self._values.texts[cell[NUMBER]] for cell in group}
        return "; ".join(f"{options[at]}: {text}" if options else text for at, text in sorted(texts.items()))

    def _sorted(self, time_ranks: list[int]) -> Iterator[Cell]:
        line, entrant, target, number, time = self._cells.matrix().T
        question = np.array([target.question for target in self._targets], dtype=np.int32)[target]
        rank = np.array(time_ranks, dtype=np.int32)[time]
        order = np.lexsort((rank, question, entrant))
        return zip(
            *(part[order].data for part in (entrant, question, rank, line, target, number)), strict=True
        )

    def _units(self, question: int, group: list[Cell]) -> Kept | None:
        shape = self._cells.questions[question].shape
        if shape.has_points:
            return self._points(question, shape, group)
        numbers = self._numbers(question, group)
        if numbers is None:
            return None
        try:
            # Options left out are zero, which passes only if the others add up by themselves.
            return shape.forecast_units([numbers.get(at, Decimal(0)) for at in range(shape.width)])
        except BadValue as error:
            absent = [option for at, option in enumerate(shape.options) if at not in numbers]
            self.refuse(group[0], f"{error} Nothing is given for {listed(absent)}." if absent else error)
            return None

    def _points(self, question: int, shape: Shape, group: list[Cell]) -> Kept | None:
        numbers: list[Decimal] = []
        for cell in group:
            try:
                numbers += (
                    self._targets[cell[TARGET]].level or Decimal(0),
                    self._values.read(cell[TARGET], cell[NUMBER]),
                )
            except (BadValue, Unclear) as error:
                self.refuse(cell, error)
        try:
            kept = self.kept_points.get(question, [])
            return shape.forecast_units(numbers + kept) if len(numbers) == 2 * len(group) else None
        except BadValue as error:
            hint = " The rows of one forecast need the same time." * (len(group) == 1 and group[0][2] > 0)
            self.refuse(group[0], f"{error}{hint}")
            return None

    def _numbers(self, question: int, group: list[Cell]) -> dict[int, Decimal] | None:
        """A forecast's numbers, by option. None if any cell was refused."""
        numbers: dict[int, Decimal] = {}
        lines: dict[int, int] = {}
        sound = True
        for cell in group:
            option = self._targets[cell[TARGET]].option
            try:
                number = self._values.read(cell[TARGET], cell[NUMBER])
                if option in numbers:
                    self._count_repeat(question, cell, lines[option], same=number == numbers[option])
                else:
                    numbers[option], lines[option] = number, cell[LINE]
            except (BadValue, Unclear) as error:
                self.refuse(cell, error)
                sound = False
        return numbers if sound else None

    def _count_repeat(self, question: int, cell: Cell, first_line: int, *, same: bool) -> None:
        key = quoted(self._cells.questions[question].key)
        if not self._allow_repeats:
            raise BadValue(f"This is a duplicate: line {first_line} already has this forecast on {key}.")
        if not same:
            why = "both have the same time" if cell[2] else "there is no time to tell which is later"
            raise BadValue(f"This entrant has a different forecast on {key} on line {first_line}, and {why}.")
        self.repeats += 1
