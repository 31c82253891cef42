"""From cells to forecasts: the cells of one entrant, question and time make one.

Sound ones are put on the grid in bulk. The rest, and distributions, are read one at a time.
"""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from competitions.core import limits
from competitions.tables.problems import Unclear, listed, quoted
from competitions.tables.texts import Codes, Mask, Places, Texts, blanks, texts_of
from scoring.cutoffs import NO_TIME
from scoring.grid import Kept
from scoring.kinds import Shape
from scoring.kinds.bulk import added_up
from scoring.kinds.text import BadValue, pack
from scoring.sheet import to_units

from .cells import Cells
from .history import History, in_order, starts_of
from .values import Values

STRETCH = 2**16  # forecasts made at a time, which keeps the scratch small


class Assembler:
    """Joins cells into forecasts, and reports each cell that it cannot use.

    A row that only repeats another is counted under `allow_repeats`, and otherwise refused. A *group* is the
    range of one forecast's cells.
    """

    def __init__(self, cells: Cells, values: Values, *, allow_repeats: bool) -> None:
        self.kept_points: dict[int, list[Decimal]] = {}  # levels and values to add, by question
        self.repeats = 0
        self._cells, self._values, self._allow_repeats = cells, values, allow_repeats
        self._questions, self._options = cells.of_targets("question"), cells.of_targets("option")
        shapes = [cells.questions[at].shape for at in self._questions.tolist()]
        self._widths = np.array([0 if shape.has_points else shape.width for shape in shapes], np.int32)

    def history(self, moments: NDArray[np.int64], most_numbers: int) -> History:
        """`moments` has one for each text in `Cells.times`. The cells are left in the history's order."""
        cells, self._moments = self._cells, moments
        questions, made_at = self._questions[cells.target], self._made_at()
        if (order := in_order(cells.entrant, questions, made_at)) is not None:
            cells.keep(order)
            questions, made_at = self._questions[cells.target], self._made_at()
        starts = starts_of(cells.entrant, questions, made_at)
        firsts = slice(None) if starts.all() else starts  # which copies nothing
        widths = self._widths[cells.target[firsts]]
        if widths.sum() > most_numbers:
            cause = "With every option of each forecast, there are more numbers here than the limit."
            raise cells.table.report.fatal(None, cause)
        self._edges = np.flatnonzero(np.append(starts, True)).astype(np.int32)
        self._sound = np.ones(len(widths), bool)
        offsets = np.append(np.int32(0), widths.cumsum(dtype=np.int32))
        units, points = self._put_on_grid(offsets)
        empty = blanks(len(widths))
        history = History(
            cells.entrant[firsts],
            questions[firsts],
            made_at[firsts],
            pa.ListArray.from_arrays(offsets, units),
            texts_of(points.get(at, "") for at in range(len(widths))) if points else empty,
            self._all_reasoning() if cells.reasoning else empty,
        )
        return history if self._sound.all() else history.take(np.flatnonzero(self._sound))

    def groups(self, places: Places) -> Iterator[range]:
        """Of these forecasts of the history."""
        made = np.flatnonzero(self._sound)[places] if len(places) else places
        return map(range, self._edges[made].tolist(), self._edges[made + 1].tolist())

    def as_written(self, group: range) -> str:
        cells = self._cells
        targets = [cells.targets[at] for at in cells.target[group].tolist()]
        pairs = list(zip(targets, map(self._values.text, cells.number[group].tolist()), strict=True))
        shape = cells.questions[targets[0].question].shape
        if shape.has_points:
            return "; ".join(f"{target.level}: {text}" for target, text in pairs)
        texts = sorted({target.option: text for target, text in pairs}.items())
        return "; ".join(f"{shape.options[at]}: {text}" if shape.options else text for at, text in texts)

    def _made_at(self) -> NDArray[np.int64]:
        codes, moments = self._cells.time, self._moments
        return moments[codes] if len(moments) > 1 else np.broadcast_to(moments, len(codes))

    def _put_on_grid(self, offsets: Codes) -> tuple[Codes, dict[int, str]]:
        """Every forecast's grid units, one after another, and each distribution's points by its place."""
        units, points = np.empty(offsets[-1], np.int32), {}
        for top in range(0, len(self._sound), STRETCH):
            own = offsets[top : top + STRETCH + 1]
            units[own[0] : own[-1]], odd = self._in_bulk(self._edges[top : top + STRETCH + 1], own - own[0])
            for at in (top + np.flatnonzero(odd)).tolist():
                if not (kept := self._units(range(self._edges[at], self._edges[at + 1]))):
                    self._sound[at] = False
                elif offsets[at] < offsets[at + 1]:
                    units[offsets[at] : offsets[at + 1]] = kept
                else:
                    points[at] = pack(kept)
        return units, points

    def _all_reasoning(self) -> Texts:
        lines, groups = self._cells.line.tolist(), pairwise(self._edges.data)
        pairs = zip(groups, self._sound.data, strict=True)
        return texts_of(self._reasoning(lines[start:stop]) if sound else "" for (start, stop), sound in pairs)

    def _in_bulk(self, edges: Codes, offsets: Codes) -> tuple[Codes, Mask]:
        """These forecasts' grid units, one after another, and which forecasts must be read alone."""
        span, sizes, widths = slice(edges[0], edges[-1]), np.diff(edges), np.diff(offsets)
        shares, odd = self._values.shares(span), widths == 0
        if not (widths == 1).all() or len(shares) > len(widths):
            on_grid = ~odd.repeat(sizes)
            slots = (offsets[:-1].repeat(sizes) + self._options[self._cells.target[span]])[on_grid]
            given, shares = shares[on_grid], np.zeros(offsets[-1])  # an option that is left out is zero
            shares[slots] = given
            shares[np.bincount(slots, minlength=len(shares)) > 1] = np.nan
            shares = added_up(shares, widths[~odd])
        odd[np.searchsorted(offsets, np.flatnonzero(np.isnan(shares)), "right") - 1] = True
        return to_units(shares[None])[0], odd

    def _reasoning(self, lines: list[int]) -> str:
        """A forecast's reasoning, which may be on one of its rows or repeated on each."""
        texts = dict.fromkeys(filter(None, map(self._cells.reasoning.get, lines)))
        if len(text := "\n\n".join(texts)) > limits.TEXT_LENGTH:
            cause = f"This has {len(text):,} characters, and the limit is {limits.TEXT_LENGTH:,}."
            self._cells.table.report.add(lines[0], "reasoning", cause)
        return text

    def _units(self, group: range) -> Kept | None:
        question = int(self._questions[self._cells.target[group[0]]])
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
            self._cells.refuse(
                group[0], f"{error} Nothing is given for {listed(absent)}." if absent else error
            )
            return None

    def _points(self, question: int, shape: Shape, group: range) -> Kept | None:
        numbers: list[Decimal] = []
        for place, target, number in self._each(group):
            try:
                numbers += self._cells.targets[target].level or Decimal(0), self._values.read(target, number)
            except (BadValue, Unclear) as error:
                self._cells.refuse(place, error)
        try:
            kept = self.kept_points.get(question, [])
            return shape.forecast_units(numbers + kept) if len(numbers) == 2 * len(group) else None
        except BadValue as error:
            hint = " The rows of one forecast need the same time." * (
                len(group) == 1 and self._timed(group[0])
            )
            self._cells.refuse(group[0], f"{error}{hint}")
            return None

    def _numbers(self, question: int, group: range) -> dict[int, Decimal] | None:
        """A forecast's numbers, by option. None if any cell was refused."""
        numbers: dict[int, Decimal] = {}
        firsts: dict[int, int] = {}
        sound = True
        for place, target, code in self._each(group):
            option = self._cells.targets[target].option
            try:
                number = self._values.read(target, code)
                if option in numbers:
                    self._count_repeat(question, firsts[option], same=number == numbers[option])
                else:
                    numbers[option], firsts[option] = number, place
            except (BadValue, Unclear) as error:
                self._cells.refuse(place, error)
                sound = False
        return numbers if sound else None

    def _count_repeat(self, question: int, first: int, *, same: bool) -> None:
        key, line = quoted(self._cells.questions[question].key), self._cells.line[first]
        if not self._allow_repeats:
            raise BadValue(f"This is a duplicate: line {line} already has this forecast on {key}.")
        if not same:
            why = (
                "both have the same time" if self._timed(first) else "there is no time to tell which is later"
            )
            raise BadValue(f"This entrant has a different forecast on {key} on line {line}, and {why}.")
        self.repeats += 1

    def _each(self, group: range) -> Iterator[tuple[int, int, int]]:
        """Each cell's place, target and number."""
        span = slice(group.start, group.stop)
        return zip(group, self._cells.target[span].tolist(), self._cells.number[span].tolist(), strict=True)

    def _timed(self, place: int) -> bool:
        return bool(self._moments[self._cells.time[place]] != NO_TIME)
