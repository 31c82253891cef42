"""XLSX, read in a process of its own.

A workbook of a few kilobytes can make the parser ask for terabytes, with two far-apart cells or one long
string used a million times, and a failed allocation there aborts the process instead of raising.
"""

import json
import signal
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile, islice
from typing import ClassVar

from competitions.core import limits

from . import unpack
from .blocks import Block, Rows
from .problems import Report

BLOCK_ROWS = 2_000
TOO_LARGE = (
    f"This workbook is too large once unpacked: the limits are "
    f"{limits.UNPACKED_WORKBOOK_BYTES // limits.MEGABYTE} MB and {limits.WORKBOOK_CELLS:,} cells, counting "
    "the empty ones between those in use. Delete any stray cells, or save the table as CSV."
)


@dataclass(frozen=True)
class Worksheet:
    name: str
    uncalculated: str | None  # its first formula with no saved value
    lines: list[bytes]  # as `unpack.py` prints them
    stored_numbers: set[str]  # Reading the rows adds each cell that was stored as a number.

    delimiter: ClassVar[str] = ""
    guessed: ClassVar[bool] = False

    def rows(self) -> Rows:
        for line in self.lines:
            number, cells = json.loads(line)
            yield number, [cell if isinstance(cell, str) else self._spell(cell) for cell in cells]

    def blocks(self, line: int, report: Report) -> Iterator[tuple[Block, float]]:
        """The rows from that line on, with the share of them that has been read after each block."""
        rows, done = dropwhile(lambda row: row[0] < line, self.rows()), 0
        while some := list(islice(rows, BLOCK_ROWS)):
            done += len(some)
            yield Block.of_rows(some), done / len(self.lines)

    def _spell(self, number: float | list[float]) -> str:
        # A spreadsheet shows 15 digits.
        text = f"{number[0] * 100:.15g}%" if isinstance(number, list) else f"{number:.15g}"
        self.stored_numbers.add(text)
        return text


def read_sheets(
    data: bytes, report: Report, stored_numbers: set[str], *, hidden_too: bool = False
) -> list[Worksheet]:
    sheets: list[Worksheet] = []
    for line in _unpack(data, report, hidden_too).splitlines():
        if line.startswith(b"["):
            sheets[-1].lines.append(line)
        else:
            sheets.append(Worksheet(**json.loads(line), lines=[], stored_numbers=stored_numbers))
    return sheets


def _unpack(data: bytes, report: Report, hidden_too: bool) -> bytes:
    caps = limits.UNPACKED_WORKBOOK_BYTES, limits.WORKBOOK_CELLS, limits.WORKBOOK_MEMORY_BYTES
    command = [sys.executable, "-P", unpack.__file__, *map(str, caps), str(int(hidden_too))]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=limits.WORKBOOK_SECONDS)
    except subprocess.TimeoutExpired:
        raise report.fatal(None, "This workbook takes too long to read. Save the table as CSV.") from None
    if done.returncode in (unpack.TOO_LARGE, -signal.SIGABRT):
        raise report.fatal(None, TOO_LARGE)
    if done.returncode:
        raise report.fatal(None, "This file is damaged, or is not a workbook. Save it again as XLSX or CSV.")
    return done.stdout
