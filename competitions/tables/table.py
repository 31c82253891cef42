"""A header, and the columns of text under it."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from .blocks import Block, Rows, ShortRow
from .columns import JOINED_BY, column_name
from .problems import FileError, Problem, Report, listed, quoted
from .texts import Codes, Mask, Places, Texts, among, blanks, has_value, joined, matching

SUMMARY_WORDS = {"total", "sum", "average", "mean", "median"}
RUN_TOGETHER = r".*[,;\t|]\.?\d.*"  # Such a row would otherwise pass for one with no forecast.
SPLIT_NUMBER = re.compile(r"[-+$€£]{0,2}\d+,(?:\d+%?|\d{3}\.\d+)")
CODE_FENCE = "```"  # around a table pasted from a chat
TYPICAL_ROWS = 100


class Melted(NamedTuple):
    """Cells that have a value, row after row."""

    rows: Codes
    columns: Codes
    texts: Texts


@dataclass
class Table:
    """Its rows are split when they are first asked for. Empty ones and repeats of the header are skipped."""

    report: Report
    delimiter: str  # empty for a workbook
    line: int  # the header's
    header: list[str]  # under the names that the user chose
    written: list[str]  # the header as the file has it
    written_width: int  # of the header, with any empty cells at its end
    body: Iterator[Block]
    stored_numbers: set[str]  # cells that a workbook holds as numbers
    guessed: bool  # whether its encoding is a guess, which can make two names look like one
    parts: dict[int, list[int]] = field(default_factory=dict)  # of a column that is several joined

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that is present."""
        for name in filter(self.names.__contains__, names):
            if self.names.count(name) > 1:
                raise self.report.fatal(self.line, f"There are two {quoted(name)} columns. Remove one.")
            return self.names.index(name)
        return None

    @cached_property
    def names(self) -> list[str]:
        return list(map(column_name, self.header))

    def rename(self, at: int, name: str) -> None:
        self.header[at] = self.names[at] = name

    def note_ignored(self, used: Collection[int | None]) -> None:
        used = {*used, *chain(*self.parts.values())}
        ignored = [heading for index, heading in enumerate(self.written) if heading and index not in used]
        if ignored:
            self.report.note(f"Ignored column{'s' * (len(ignored) > 1)}: {listed(ignored, 50)}.")

    def limit_rows(self, most: int, cause: str) -> None:
        """Refuse the file as soon as it is seen to have more rows."""

        def limited(blocks: Iterator[Block], left: int) -> Iterator[Block]:
            for block in blocks:
                block = block.only(block.has_text(0)[0])
                if len(block) > left:
                    raise FileError([Problem(self.report.file, int(block.lines[left]), "", cause)])
                left -= len(block)
                yield block

        self.body = limited(self.body, most)

    @cached_property
    def lines(self) -> Codes:
        return np.concatenate([block.lines for block in self._blocks])

    def __len__(self) -> int:
        return len(self.lines)

    def column(self, at: int | None, first: int | None = None) -> Texts:
        """A column's cells, or only its `first` few. A column that is absent has empty ones."""
        return blanks(len(self))[:first] if at is None else self.pieces(at, first).combine_chunks()

    def pieces(self, at: int, first: int | None = None) -> pa.ChunkedArray:
        """The same, a block at a time, which saves a copy of a large column."""
        blocks = [block.only(slice(first and first - top)) for top, block in self._from(first)]
        parts = [
            pa.chunked_array([each.column(part) for each in blocks]) for part in self.parts.get(at, [at])
        ]
        return joined(parts, JOINED_BY) if parts[1:] else parts[0]

    def melted(self, ats: Iterable[int]) -> Melted:
        wanted = np.zeros(len(self.header) + 1, bool)
        wanted[list(ats)] = True
        pieces = []
        for top, block in self._from(None):
            rows, columns = block.spread()
            chosen = wanted.take(columns, mode="clip")
            rows, columns = rows[chosen], columns[chosen]
            texts = block.cells.take(block.starts[rows] + columns)
            filled = has_value(texts)
            pieces.append((rows[filled] + top, columns[filled], texts.filter(filled)))
        all_rows, all_columns, all_texts = zip(*pieces, strict=True)
        return Melted(np.concatenate(all_rows), np.concatenate(all_columns), pa.concat_arrays(all_texts))

    def forget_cells(self) -> None:
        """Free their memory, once all that is wanted has been taken."""
        del self._blocks
        pa.default_memory_pool().release_unused()  # or NumPy could not use it

    def rows(self, chosen: Mask) -> Rows:
        """A few rows as the file has them."""
        for top, block in self._from(None):
            for line, cells in block.only(chosen[top : top + len(block)]).rows():
                yield line, ShortRow(cells)

    def refuse(self, rows: Places, column: str, causes: Iterable[str | ValueError]) -> None:
        for line, cause in zip(self.lines[rows].data, causes, strict=False):
            self.report.add(line, column, cause)

    def _from(self, first: int | None) -> Iterator[tuple[int, Block]]:
        """The blocks that hold the `first` rows, each with the number of rows above it."""
        top = 0
        for block in self._blocks:
            if first is None or top < first:
                yield top, block
            top += len(block)

    @cached_property
    def _blocks(self) -> list[Block]:
        blocks: list[Block] = []
        usual_width = 0
        for block in self.body:
            filled, too_wide = block.has_text(0, len(self.written))
            if not usual_width and filled.any():
                filled[np.flatnonzero(filled)[: self._qualtrics_rows(block.only(filled))]] = False
                usual_width = self._usual_width(block.only(filled))
            first = block.column(0)
            odd = too_wide | (block.widths > usual_width) | among(first, [CODE_FENCE, self.written[0]])
            if len(self.written) > 1 and (block.widths == 1).any():
                odd |= (block.widths == 1) & matching(first, RUN_TOGETHER)
            odd &= filled
            filled[odd] = [self._is_sound(*row, usual_width) for row in block.only(odd).rows()]
            blocks.append(block if filled.all() else block.only(filled))
        return blocks or [Block.of_rows([])]

    def _is_sound(self, line: int, cells: list[str], usual_width: int) -> bool:
        """Whether to keep a row that stands out. If it is at fault, that is reported."""
        width = len(self.written)
        if any(extra := cells[width:]):
            hint = " Put a value that contains a comma in double quotes." if self.delimiter == "," else ""
            cause = f"{quoted(next(filter(None, extra)))} lies beyond the header's last column.{hint}"
        elif len(cells) > usual_width and (number := self._split_number(cells)):
            cause = (
                f"This row has more cells than the header. If {quoted(number)} is one number, put it in "
                "double quotes. If not, remove the extra commas at the row's end."
            )
        elif len(cells) == 1 < width and re.fullmatch(RUN_TOGETHER, cells[0], re.DOTALL):
            cause = "This row's cells are not separated as the header's are."
        else:
            return cells[0] != CODE_FENCE and cells[:width] != self.written
        self.report.add(line, "", cause)
        return False

    def _qualtrics_rows(self, top: Block) -> int:
        """Qualtrics puts a row of labels under the header and, in newer exports, one of ids."""
        extra = (
            count
            for count, cell in enumerate(top.column(0)[:2].to_pylist(), 1)
            if cell.startswith('{"ImportId"') or (self.written[0], cell) == ("StartDate", "Start Date")
        )
        return max(extra, default=0)

    def _usual_width(self, top: Block) -> int:
        """How many cells a row may have. Some programs end every row but the header with a comma."""
        top = top.only(slice(TYPICAL_ROWS))
        all_wider = len(set(top.widths.tolist())) == 1 and top.widths[0] > self.written_width
        if all_wider and sum(not self._split_number(cells) for _, cells in top.rows()) > len(top) / 2:
            return int(top.widths[0])
        return self.written_width

    def _split_number(self, cells: list[str]) -> str | None:
        pairs = map(",".join, pairwise(cells)) if self.delimiter == "," else ()
        return next(filter(SPLIT_NUMBER.fullmatch, pairs), None)


def note_summaries(report: Report, names: Iterable[str], taken_for: str) -> None:
    if summaries := [name for name in names if name.casefold() in SUMMARY_WORDS]:
        report.note(f"Read as {taken_for}: {listed(summaries)}. If that is a summary, remove it.")
