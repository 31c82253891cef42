"""XLSX, read in a process of its own.

A workbook of a few kilobytes can make the parser ask for terabytes, with two far-apart cells or one long
string used a million times, and a failed allocation there aborts the process instead of raising.
"""

import json
import signal
import subprocess
import sys
from collections.abc import Iterator

from competitions.core import limits

from . import unpack
from .problems import Report

Rows = Iterator[tuple[int, list[str]]]  # each with its line number

TOO_LARGE = (
    f"This workbook is too large once unpacked: the limits are "
    f"{limits.UNPACKED_WORKBOOK_BYTES // limits.MEGABYTE} MB and {limits.WORKBOOK_CELLS:,} cells, counting "
    "the empty ones between those in use. Delete any stray cells, or save the table as CSV."
)


def read_sheets(
    data: bytes, report: Report, stored_numbers: set[str], *, hidden_too: bool = False
) -> tuple[dict[str, Rows], dict[str, str]]:
    """Each visible sheet's rows, and its first formula with no saved value, both by the sheet's name.

    Reading the rows adds each cell that was stored as a number to `stored_numbers`.
    """

    def spell(number: float | list[float]) -> str:
        # A spreadsheet shows 15 digits.
        text = f"{number[0] * 100:.15g}%" if isinstance(number, list) else f"{number:.15g}"
        stored_numbers.add(text)
        return text

    def read_row(line: bytes) -> tuple[int, list[str]]:
        number, cells = json.loads(line)
        return number, [cell if isinstance(cell, str) else spell(cell) for cell in cells]

    lines: list[bytes] = []
    sheets: dict[str, Rows] = {}
    uncalculated: dict[str, str] = {}
    for line in _unpack(data, report, hidden_too).splitlines():
        if line.startswith(b"["):
            lines.append(line)
        else:
            lines, about = [], json.loads(line)
            sheets[about["name"]] = map(read_row, lines)
            if about["uncalculated"]:
                uncalculated[about["name"]] = about["uncalculated"]
    return sheets, uncalculated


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
