"""Whether a file for entrants gives a test set's private targets away."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import chain, islice
from math import log2
from typing import Any

import numpy as np
from numpy.typing import NDArray

from competitions.tables.archives import Tables
from competitions.tables.blocks import Rows, ShortRow
from competitions.tables.header import HEADER_WITHIN
from competitions.tables.numerals import readings
from competitions.tables.problems import printable, quoted
from competitions.tables.texts import NO_VALUE, texts_of
from competitions.tables.writing import restore
from scoring.grid import MISSED, SCALE
from scoring.kinds import Binary
from scoring.kinds.text import BadValue, folded
from scoring.solution import ScoredSolution

from .classes import Classes
from .columns import hot_places, names_a_target, solution_lacks
from .on_the_grid import label_target
from .solution import PRIVATE, USAGE_WORDS, SolutionFile

Cells = list[tuple[int, str]]  # of one column, each with its id's place in the solution
Spans = list[tuple[float, float]]  # the least and the greatest stored target that a text could stand for

ID_COLUMNS = 8  # the most that are tried in one table
COMPARED = 1_000  # rows from a table's start, and about as many again from all over it
HELD_CELLS = 200_000  # so fewer rows of a very wide table are compared
ROUNDED = 0.05  # of the targets' standard deviation: a copy that is rounded more coarsely is not one
UNITS = re.compile(r"^[^\d.,+−-]{1,4}|(?<=\d)\D{1,12}$")  # around a number, as in $5 or 5 kg
SLIPS = 0.05  # the share of a constant guess's mistakes that a copy of the targets may have
BEYOND_CHANCE = 10  # bits: an innocent table agrees so well once in a thousand


def leak_in(tables: Tables, solution: SolutionFile | None) -> str:
    """A sentence that says where the solution's private targets are, or an empty string.

    With no solution yet, only a `Usage` column can give one away.
    """
    targets = _Targets(solution) if solution else None
    for name, rows in tables:
        first = [ShortRow(map(str.strip, cells)) for _, cells in islice(rows, HEADER_WITHIN) if any(cells)]
        if _has_usages(first, targets):
            return printable(f"“{name}” is a solution: it has a Usage column.")
        if targets and (column := targets.column_in(first, rows)):
            return printable(f"“{name}” has private ids with their targets, in {column}.")
    return ""


def _has_usages(first: Sequence[list[str]], targets: "_Targets | None") -> bool:
    for at, row in enumerate(first[:-1]):
        if not solution_lacks(row):
            usage_at, body = list(map(folded, row)).index("usage"), first[at + 1 :]
            ours = not targets or any(targets.place_of(cell) is not None for cell in body[0])
            return ours and all(cells[usage_at].casefold() in USAGE_WORDS for cells in body)
    return False


class _Targets:
    """Looks for the private targets in a table.

    Only agreement beyond chance counts, because training data may reuse the ids, and a sample has them all.
    """

    def __init__(self, solution: SolutionFile) -> None:
        self.solution = solution
        stored = solution.targets.reshape(len(solution.ids), -1)
        known = stored[:, 0] != MISSED if _is_on_grid(solution) else ~np.isnan(stored[:, 0])
        private = known & (solution.usage == PRIVATE)
        self.known, self.private = known.tobytes(), private.tobytes()
        self.private_places = np.flatnonzero(private)
        self.numbers = set(map(_as_float, solution.ids))
        self.columns = [_Target(solution, each, known, self.private) for each in stored.T]

    def place_of(self, cell: str) -> int | None:
        if (number := _as_float(cell)) not in self.numbers and number is not None:  # as most cells, quickly
            return None
        return self.solution.places.find(restore(cell.strip()))

    def column_in(self, first: Sequence[list[str]], rest: Rows) -> str:
        """The name of the column that holds private targets, in words, or an empty string."""
        headings = set(map(folded, self.solution.headings))
        header = next((row for row in first if len(row) > 1 and headings & set(map(folded, row))), [])
        compared = min(COMPARED, HELD_CELLS // max(map(len, first), default=1) + 30)
        ats, all_rows = self._id_columns(header, first), chain(first, (row for _, row in rest))
        matches = self._rows_by_id(ats, all_rows, compared) if ats else {}
        for id_at, rows in matches.items():
            if not any(self.private[place] for place in rows):
                continue
            tries = len(matches) * max(map(len, rows.values())) * len(self.columns)
            for name, named, cells in self._columns(header, id_at, rows):
                cells = [each for each in cells if each[1] not in NO_VALUE]
                private = [each for each in cells if self.private[each[0]]]
                if not private or len({text for _, text in cells}) < 2:
                    continue
                for target, is_named in zip(self.columns, named, strict=True):
                    if target.agrees(cells, private, is_named, tries):
                        return name
        return ""

    def _id_columns(self, header: list[str], first: Sequence[list[str]]) -> list[int]:
        """The likeliest id columns: those that are headed as the ids, or that seldom repeat a value."""
        ranked = []
        for at in range(max(map(len, first), default=0)):
            values = {row[at] for row in first}
            named = at < len(header) and folded(header[at]) in ("id", folded(self.solution.headings[0]))
            if named or len(values) > len(first) / 2:
                found = sum(self.place_of(each) is not None for each in values)
                ranked.append((not named, -found, at))
        return [at for _, _, at in sorted(ranked)[:ID_COLUMNS]]

    def _rows_by_id(
        self, ats: list[int], rows: Iterator[list[str]], compared: int
    ) -> dict[int, dict[int, list[str]]]:
        """For each column, rows by their id's place. An id's last row stands: test rows come last."""
        spread = set(self.private_places[:: len(self.private_places) // compared + 1].tolist())
        kept = Counter[tuple[int, int]]()
        matches: dict[int, dict[int, list[str]]] = defaultdict(dict)
        for row in rows:
            for at in ats:
                place = self.place_of(row[at]) if at < len(row) else None
                if place is not None and self.known[place]:
                    kept[at, self.private[place]] += 1
                    if kept[at, self.private[place]] <= compared or place in spread or place in matches[at]:
                        matches[at][place] = row
        return matches

    def _columns(
        self, header: list[str], id_at: int, rows: dict[int, list[str]]
    ) -> Iterator[tuple[str, list[bool], Cells]]:
        """Each column's name in words, whether it is headed as each of the targets, and its cells."""
        headings, classes = self.solution.headings, self.solution.shape.options
        several = list(map(folded, headings[1:])) if self.solution.has_several_targets else []
        for at in set(range(max(map(len, rows.values())))) - {id_at}:
            heading = header[at] if at < len(header) else ""
            cells = [(place, row[at].strip()) for place, row in rows.items() if at < len(row)]
            named = [folded(heading) == each for each in several] or [names_a_target(heading, headings)]
            yield f"the column {quoted(heading)}" if heading else f"column {at + 1}", named, cells
        present = {folded(heading): at for at, heading in reversed(list(enumerate(header)))}
        if classes and all(folded(each) in present for each in classes):
            ats, whole = [present[folded(each)] for each in classes], list(map(ShortRow, rows.values()))
            hot = hot_places([texts_of(row[at].strip() for row in whole) for at in ats])
            cells = [(place, classes[at]) for place, at in zip(rows, hot.tolist(), strict=True) if at >= 0]
            yield "the classes' columns", [True] * len(self.columns), cells


class _Target:
    """One of the solution's target columns."""

    def __init__(
        self, solution: SolutionFile, stored: NDArray[Any], known: NDArray[np.bool_], private: bytes
    ) -> None:
        self.shape, self.on_grid = solution.shape, _is_on_grid(solution)
        self.stored, self.known, self.private_count = stored, known, private.count(1)
        self.meanings = lru_cache(4 * COMPARED)(self._meanings)

    def agrees(self, cells: Cells, private: Cells, named: bool, tries: int) -> bool:
        renamed = self._renaming(private) if named else {}

        def span(place: int, text: str) -> tuple[float, float] | None:
            """The meaning under which the cell is right, if any."""
            target = self.stored.item(place)
            spans = renamed.get(text) or self.meanings(text)
            return next((each for each in spans if each[0] <= target <= each[1]), None)

        # Most columns are soon ruled out.
        wrong = (cell for cell in private if not span(*cell))
        mistakes = len(list(islice(wrong, most := int(SLIPS * len(private)) + 1)))
        if mistakes == most:
            return False
        commonest = max(Counter(self.stored.item(place) for place, _ in private).values())
        if mistakes > SLIPS * (len(private) - commonest):
            return False
        # A small test set has too few private rows to rule chance out, so its public ones count too.
        all_right = all(span(*cell) for cell in cells)
        if all_right and len(private) > self.private_count / 2:
            return True
        lows, highs = zip(
            *filter(None, (span(*cell) for cell in (cells if all_right else private))), strict=True
        )
        alike = self._ordered.searchsorted(highs, "right") - self._ordered.searchsorted(lows)
        bits = np.log2(len(self._ordered) / alike).sum()
        return bool(bits >= BEYOND_CHANCE + (len(renamed) if named else log2(tries)))

    @cached_property
    def _ordered(self) -> NDArray[np.float64]:
        return np.sort(self.stored[self.known].astype(np.float64))

    @cached_property
    def _coarsest(self) -> float:
        with np.errstate(all="ignore"):
            return ROUNDED * float(np.nan_to_num(self._ordered.std()))

    @cached_property
    def _classes(self) -> list[Classes]:
        """Where two classes have names, a file may still write them as 0 and 1."""
        return [Classes(self.shape), *[Classes(Binary())] * (self.shape.kind == "binary")]

    def _renaming(self, private: Cells) -> dict[str, Spans]:
        """The target that each label seems to stand for, as M and B may for 1 and 0.

        Empty unless there are enough rows to tell.
        """
        pairs = Counter((text, self.stored.item(place)) for place, text in private)
        texts, classes = {text for text, _ in pairs}, np.count_nonzero(np.diff(self._ordered)) + 1
        if self.shape.has_range or len(texts) > classes or len(private) < BEYOND_CHANCE * len(texts):
            return {}
        return {text: [(target, target)] for (text, target), _ in reversed(pairs.most_common())}

    def _meanings(self, text: str) -> Spans:
        with suppress(BadValue):
            if self.shape.has_range:
                return list(map(self._around, readings(UNITS.sub("", text)).values()))
            if self.on_grid:
                return [(target := label_target(restore(text), self.shape), target)]
            places = (each.find(restore(text)) for each in self._classes)
            return next(([(place, place)] for place in places if place is not None), [])
        return []

    def _around(self, number: Decimal) -> tuple[float, float]:
        """The targets that could have been written as this number, if rounded or kept as 32-bit floats."""
        if self.on_grid:
            unit = round((number - self.shape.lower) / (self.shape.upper - self.shape.lower) * SCALE)
            return unit - 1, unit + 1
        value, last_digit = float(number), float(Decimal(1).scaleb(int(number.as_tuple().exponent)))
        slack = min(max(0.51 * last_digit, 1e-6 * abs(value)), self._coarsest)
        return value - slack, value + slack


def _is_on_grid(solution: SolutionFile) -> bool:
    return isinstance(solution.scored, ScoredSolution)


def _as_float(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
