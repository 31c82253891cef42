"""Some rows of a table, with all their cells in one array. A short row costs only the cells that it has."""

import string
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .texts import Codes, Mask, Places, Texts, as_numpy, blanks, either, matching, rewritten, texts_of
from .writing import restore

Rows = Iterator[tuple[int, list[str]]]  # each with its line number

MAY_BE_GUARDED = r"(?:.*[;\t\r\n]|\PL*)'.*"


class ShortRow(list[str]):
    """A row whose cells past its end read as empty. Padding every row to a wide header would be slow."""

    def __getitem__(self, index: Any) -> Any:
        return super().__getitem__(index) if index < len(self) else ""


@dataclass(frozen=True)
class Block:
    cells: Texts  # row after row, and then an empty one
    starts: Codes
    widths: Codes
    lines: Codes

    @classmethod
    def of_cells(cls, cells: Texts, widths: Places, lines: Places) -> "Block":
        starts = np.cumsum(widths) - widths
        numbers = (np.asarray(each, np.int32) for each in (starts, widths, lines))
        return cls(pa.concat_arrays([cells, blanks(1)]), *numbers)

    @classmethod
    def of_rows(cls, rows: list[tuple[int, list[str]]]) -> "Block":
        cells = tidied(texts_of([cell for _, row in rows for cell in row]), guessed=False, apostrophes=True)
        return cls.of_cells(cells, *np.array([(len(row), line) for line, row in rows], int).reshape(-1, 2).T)

    def __len__(self) -> int:
        return len(self.lines)

    def only(self, rows: Mask | slice) -> "Block":
        return Block(self.cells, self.starts[rows], self.widths[rows], self.lines[rows])

    def column(self, at: int) -> Texts:
        return self.cells.take(np.where(at < self.widths, self.starts + at, len(self.cells) - 1))

    def has_text(self, *from_columns: int) -> list[Mask]:
        """For each of these columns, which rows have any text in it or beyond it."""
        offsets = np.frombuffer(self.cells.buffers()[1], np.int32)
        ends = offsets[self.starts + self.widths]
        return [offsets[self.starts + np.minimum(self.widths, at)] < ends for at in from_columns]

    def spread(self) -> tuple[Places, Places]:
        """The row and the column of each cell."""
        rows = np.repeat(np.arange(len(self), dtype=np.int32), self.widths)
        before = np.cumsum(self.widths, dtype=np.int32) - self.widths
        return rows, np.arange(len(rows), dtype=np.int32) - before[rows]

    def rows(self) -> Rows:
        for line, start, width in zip(self.lines.data, self.starts.data, self.widths.data, strict=True):
            yield line, self.cells[start : start + width].to_pylist()


def tidy(cell: str, guessed: bool) -> str:
    """The cell without spaces around it, or the apostrophes that our own files put before some text.

    If the encoding is a guess, a no-break space stays beside other letters: it may be one, read wrongly.
    """
    bare = cell.strip()
    return restore(cell.strip(string.whitespace) if guessed and not bare.isascii() else bare)


def tidied(cells: Texts, *, guessed: bool, apostrophes: bool) -> Texts:
    """`tidy` for each cell. Without `apostrophes`, the caller knows that there are none."""
    bare = pc.utf8_trim_whitespace(cells)
    if not (guessed or apostrophes):
        return bare
    odd = matching(bare, MAY_BE_GUARDED) | (guessed & ~as_numpy(pc.string_is_ascii(bare)))
    return rewritten(either(odd, cells, bare), odd, lambda cell: tidy(cell, guessed))
