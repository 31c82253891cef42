"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from bs4 import UnicodeDammit

from .blocks import Block, Rows, tidied
from .problems import Report, Unclear, listed
from .texts import Texts, as_numpy, lengths, matching

DELIMITERS = ",;\t|"
UNSPLIT = ["\0"]  # stands for a row that does not split into cells; no real cell holds a NUL
UNSPLIT_CAUSE = "A double quote is misplaced or never closed, or a cell is far too long."
BEYOND_ASCII = re.compile(r'[^,;\t|"\r\n]{0,40}[^\0-\x7f][^,;\t|"\r\n]{0,40}')
LINE_END = re.compile(rb"\r\n?|\n")
LONE_RETURN = re.compile(rb"\r(?!\n)")
BLOCK_BYTES, LONGEST_ROW, LONGEST_CELL = 2**20, 2**24, 2**17


@dataclass(frozen=True)
class Delimited:
    """A text, as one delimiter would split it."""

    data: bytes  # in UTF-8
    delimiter: str
    guessed: bool  # whether its encoding is a guess, which can make two names look like one

    def rows(self) -> Rows:
        return split_rows(
            io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8", newline=""), self.delimiter
        )

    def blocks(self, line: int, report: Report) -> Iterator[tuple[Block, float]]:
        """The rows from that line on, with the share of the text that has been read after each block."""
        start = max((each.end() for each in islice(LINE_END.finditer(self.data), line - 1)), default=0)
        while start < len(self.data):
            text = self._whole_rows(start, BLOCK_BYTES) or self._whole_rows(start, LONGEST_ROW)
            if not text:
                raise report.fatal(line, UNSPLIT_CAUSE)
            block, line = self._block(text, line)
            if len(text) > LONGEST_CELL and (sizes := lengths(block.cells)).max() > LONGEST_CELL:
                row = np.searchsorted(block.starts, np.argmax(sizes > LONGEST_CELL), "right") - 1
                raise report.fatal(int(block.lines[row]), UNSPLIT_CAUSE)
            start += len(text)
            yield block, min(start / len(self.data), 1)

    def _whole_rows(self, start: int, most: int) -> bytes:
        """As many rows as fit, up to any misplaced quote. pandas would read on, and swallow other rows."""
        text = self.data[start : start + most]
        if start + most >= len(self.data):
            text += b"\n" * (not text.endswith(b"\n"))
        text = text[: max(text.rfind(b"\n"), text.rfind(b"\r", 0, -1)) + 1]
        if b'"' not in text:
            return text
        between = re.escape(self.delimiter)
        cell = rf' *(?:"[^"]*(?:""[^"]*)*"|[^ "{between}\r\n][^{between}\r\n]*|)'
        row = rf"(?:{cell}{between})*{cell}[\r\n]"
        if matching(pa.array([text]), f"(?:{row})*")[0]:  # several times as quick, but it cannot say where
            return text
        return re.match(f"(?:{row})*+".encode(), text)[0]  # type: ignore[index]

    def _block(self, text: bytes, line: int) -> tuple[Block, int]:
        """Also returns the next line."""
        text = LONE_RETURN.sub(b"\n", text) if b"\r" in text else text
        cells = _cells(text, self.delimiter)
        lasts = np.flatnonzero(as_numpy(pc.ends_with(cells, "\n")))
        lines, count = np.arange(len(lasts)), text.count(b"\n")
        if count > len(lasts):  # some cells have line breaks of their own
            cells = pc.replace_substring(cells, "\n" + self.delimiter, "\n")
            lines[1:] = as_numpy(pc.count_substring(cells, "\n")).cumsum()[lasts[:-1]]
        cells = tidied(cells, guessed=self.guessed, apostrophes=b"'" in text)
        return Block.of_cells(cells, np.diff(lasts, prepend=-1), line + lines), line + count


def split_rows(lines: Iterable[str], delimiter: str) -> Rows:
    """One row at a time, going on past any that does not split. It suits a search, as for the header."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            yield line, next(reader)
        except csv.Error:
            yield line, UNSPLIT
        except StopIteration:
            return


def _cells(text: bytes, delimiter: str) -> Texts:
    """Every cell of these rows. The last of each row keeps its line break.

    Only quotes need pandas. It is told that the delimiter ends a line, and so gives one long column. Its
    usual table would hide how many cells a row has, and pad each to the widest.
    """
    end = delimiter.encode()
    text = text.replace(b"\n", b"\n" + end)
    if b'"' not in text:
        return pc.split_pattern(pa.array([text], pa.string()), delimiter).values[:-1]
    import pandas as pd  # slow to import

    frame = pd.read_csv(
        io.BytesIO(b"text" + end + text),  # the word keeps numbers as text
        header=None,
        sep="\0",
        lineterminator=delimiter,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
    )
    return pa.array(frame[0], pa.string())[1:]


def splittings(data: bytes, encoding: str | None, report: Report) -> list[Delimited]:
    """The text under each delimiter."""
    # One choice serves both of a tournament's files, of which only one may be in an old encoding.
    tried = [encoding] if encoding and encoding.startswith("utf") else ["utf-8", encoding or "cp1252"]
    decoded = UnicodeDammit(data, user_encodings=tried)
    text = (decoded.unicode_markup or "").replace("\n\ufeff", "\n")  # Joined files each bring their own mark.
    if "\0" in text:
        cause = "This is not a text file: it has NUL bytes. Save it as CSV (UTF-8) or XLSX."
        raise report.fatal(None, Unclear(cause, "encoding"))
    used = decoded.original_encoding or "utf-8"
    unicode = used.startswith("utf") and not decoded.contains_replacement_characters
    if not unicode:
        report.note(
            f"This file is not Unicode. It was read as {used}, which gives {listed(_samples(text))}. "
            "If that is garbled, say which encoding it has.",
            "encoding",
        )
    encoded = data if len(text) == len(data) and text.isascii() else text.encode(errors="replace")
    return [Delimited(encoded, delimiter, not unicode and used != encoding) for delimiter in DELIMITERS]


def _samples(text: str) -> list[str]:
    """A few cells that depend on the encoding. The header is searched last, since names show it better."""
    header, *body = re.split("[\r\n]", text)
    lines = islice((line for line in (*body, header) if not line.isascii()), 100)
    return list(dict.fromkeys(cell for line in lines for cell in BEYOND_ASCII.findall(line[:5000])))[:3]
