"""Whether a file for entrants gives a test set's private targets away."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from math import log2

import numpy as np

from competitions.tables.archives import Unpacker
from competitions.tables.blocks import Rows, ShortRow
from competitions.tables.header import HEADER_WITHIN
from competitions.tables.numerals import readings
from competitions.tables.problems import printable, quoted
from competitions.tables.source import Source
from competitions.tables.texts import NO_VALUE, texts_of
from competitions.tables.writing import restore
from scoring.grid import MISSED, SCALE
from scoring.kinds.text import BadValue, folded

from .columns import hot_places, names_a_target, solution_lacks
from .solution import PRIVATE, USAGE_WORDS, SolutionFile, label_target

Cells = list[tuple[int, str]]  # of one column, each with its id's place in the solution

ID_COLUMNS = 8  # the most that are tried in one table
COMPARED = 1_000  # rows from a table's start, and about as many again from all over it
SLIPS = 0.05  # the share of a constant guess's mistakes that a copy of the targets may have
BEYOND_CHANCE = 10  # bits: an innocent table agrees so well once in a thousand


@dataclass(frozen=True)
class Search:
    leak: str  # a sentence, or empty
    unread: list[str]


def search_for_targets(file: Source, solution: SolutionFile | None) -> Search:
    """Search a file for the solution's private targets, or raise `TooLarge`.

    With no solution yet, only a `Usage` column can give one away.
    """
    unpacker, targets = Unpacker(), _Targets(solution) if solution else None
    for name, rows in unpacker.tables(file):
        first = [ShortRow(map(str.strip, cells)) for _, cells in islice(rows, HEADER_WITHIN) if any(cells)]
        if _has_usages(first, solution):
            return Search(printable(f"“{name}” is a solution: it has a Usage column."), [])
        if targets and (column := targets.column_in(first, rows)):
            return Search(printable(f"“{name}” has private ids with their targets, in {column}."), [])
    return Search("", list(map(printable, unpacker.unread)))


def _has_usages(first: Sequence[list[str]], solution: SolutionFile | None) -> bool:
    for at, row in enumerate(first[:-1]):
        if not solution_lacks(row):
            usage_at, body = list(map(folded, row)).index("usage"), first[at + 1 :]
            ours = not solution or any(solution.places.find(cell) is not None for cell in body[0])
            return ours and all(cells[usage_at].casefold() in USAGE_WORDS for cells in body)
    return False


class _Targets:
    """Looks for the private targets in a table.

    Only agreement beyond chance counts, because training data may reuse the ids, and a sample has them all.
    """

    def __init__(self, solution: SolutionFile) -> None:
        self.solution, self.shape = solution, solution.scored.shape
        self.targets: list[int] = solution.targets.tolist()
        self.private = set(
            np.flatnonzero((solution.usage == PRIVATE) & (solution.targets != MISSED)).tolist()
        )
        self.counts = Counter(target for target in self.targets if target != MISSED)
        self.meanings = cache(self._meanings)

    def column_in(self, first: Sequence[list[str]], rest: Rows) -> str:
        """The name of the column that holds the private targets, in words, or an empty string."""
        headings = set(map(folded, self.solution.headings))
        header = next((row for row in first if len(row) > 1 and headings & set(map(folded, row))), [])
        matches = self._rows_by_id(self._id_columns(header, first), chain(first, (row for _, row in rest)))
        for id_at, rows in matches.items():
            if self.private.isdisjoint(rows):
                continue
            tries = len(matches) * max(map(len, rows.values()))
            for name, named, cells in self._columns(header, id_at, rows):
                if self._agrees([each for each in cells if each[1] not in NO_VALUE], named, tries):
                    return name
        return ""

    def _id_columns(self, header: list[str], first: Sequence[list[str]]) -> list[int]:
        """The likeliest id columns: those that are headed as the ids, or that seldom repeat a value."""
        ranked = []
        for at in range(max(map(len, first), default=0)):
            values = {row[at] for row in first}
            named = at < len(header) and folded(header[at]) in ("id", folded(self.solution.headings[0]))
            if named or len(values) > len(first) / 2:
                found = sum(self.solution.places.find(restore(each)) is not None for each in values)
                ranked.append((not named, -found, at))
        return [at for _, _, at in sorted(ranked)[:ID_COLUMNS]]

    def _rows_by_id(self, ats: list[int], rows: Iterator[list[str]]) -> dict[int, dict[int, list[str]]]:
        """For each column, rows by their id's place. An id's last row stands: test rows come last."""
        find, stride = self.solution.places.find, len(self.private) // COMPARED + 1
        spread, kept = set(sorted(self.private)[::stride]), Counter[tuple[int, bool]]()
        matches: dict[int, dict[int, list[str]]] = defaultdict(dict)
        for row in rows:
            for at in ats:
                place = find(restore(row[at].strip())) if at < len(row) else None
                if place is not None and self.targets[place] != MISSED:
                    kept[at, place in self.private] += 1
                    if kept[at, place in self.private] <= COMPARED or place in spread or place in matches[at]:
                        matches[at][place] = row
        return matches

    def _columns(
        self, header: list[str], id_at: int, rows: dict[int, list[str]]
    ) -> Iterator[tuple[str, bool, Cells]]:
        """Each column's name in words, whether it is headed as a target, and its cells."""
        present, classes = list(map(folded, header)), self.shape.options
        width = max(map(len, rows.values()))
        for at in set(range(width)) - {id_at}:
            heading = header[at] if at < len(header) else ""
            cells = [(place, row[at].strip()) for place, row in rows.items() if at < len(row)]
            named = names_a_target(heading, self.solution.headings)
            yield f"the column {quoted(heading)}" if heading else f"column {at + 1}", named, cells
        if classes and set(map(folded, classes)) <= set(present):
            ats = [present.index(folded(each)) for each in classes]
            hot = hot_places([texts_of(ShortRow(row)[at].strip() for row in rows.values()) for at in ats])
            cells = [(place, classes[at]) for place, at in zip(rows, hot.tolist(), strict=True) if at >= 0]
            yield "the classes' columns", True, cells

    def _agrees(self, cells: Cells, named: bool, tries: int) -> bool:
        private = [(place, text) for place, text in cells if place in self.private]
        if not private or len({text for _, text in cells}) < 2:
            return False
        renamed = self._renaming(private) if named else {}

        def is_right(place: int, text: str) -> bool:
            return self.targets[place] in (renamed.get(text) or self.meanings(text))

        commonest = max(Counter(self.targets[place] for place, _ in private).values())
        slips = int(SLIPS * (len(private) - commonest))
        if next(islice((cell for cell in private if not is_right(*cell)), slips, None), None):
            return False
        # A small test set has too few private rows to rule chance out, so its public ones count too.
        all_right = all(is_right(*cell) for cell in cells)
        total = self.counts.total()
        bits = sum(
            log2(total / self.counts[self.targets[place]])
            for place, text in (cells if all_right else private)
            if is_right(place, text)
        )
        if all_right and len(private) > len(self.private) / 2:
            return True
        return bits >= BEYOND_CHANCE + (len(renamed) if named else log2(tries))

    def _renaming(self, private: Cells) -> dict[str, set[int]]:
        """The target that each label seems to stand for, as M and B may for 1 and 0.

        Empty unless there are enough rows to tell.
        """
        pairs = Counter((text, self.targets[place]) for place, text in private)
        texts = {text for text, _ in pairs}
        if self.shape.has_range or len(texts) > len(self.counts) or len(private) < BEYOND_CHANCE * len(texts):
            return {}
        return {text: {target} for (text, target), _ in reversed(pairs.most_common())}

    def _meanings(self, text: str) -> set[int]:
        with suppress(BadValue):
            if not self.shape.has_range:
                return {label_target(restore(text), self.shape)}
            lower, span = self.shape.lower, self.shape.upper - self.shape.lower
            units = (round((number - lower) / span * SCALE) for number in readings(text).values())
            return {unit + step for unit in units for step in (-1, 0, 1)}
        return set()
