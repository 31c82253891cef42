"""CSV that is safe to open in a spreadsheet, and reads back as it was written."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal

from competitions.shapes import plain

BYTE_ORDER_MARK = "\ufeff"  # Without it Excel does not take the file for UTF-8.

# Where the list separator is a semicolon, Excel also starts a cell after one, or after a line break.
CELL_START = r"(?:^|(?<=[;\t\r\n]))"
# Looking past apostrophes gives text that already starts with one a second, so the guard can be undone.
FORMULA = r"""(?=['" ]*[=+\-@＝＋－＠])|^(?='*[\t\r\n])"""
UNGUARDED = re.compile(f"{CELL_START}(?:{FORMULA})")
GUARD = re.compile(f"{CELL_START}(?:{FORMULA})'")


def neutralise(text: str) -> str:
    return UNGUARDED.sub("'", text)


def restore(text: str) -> str:
    """The inverse of `neutralise`."""
    return GUARD.sub("", text) if "'" in text else text


def write_csv(header: Iterable[object], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """One string a row, to be joined or streamed and encoded as UTF-8."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)

    def line(row: Iterable[object]) -> str:
        buffer.seek(0)
        buffer.truncate()
        writer.writerow(map(_cell, row))
        return buffer.getvalue()

    yield BYTE_ORDER_MARK + line(header)
    yield from map(line, rows)


def _cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return str(value)
        case float() | Decimal():
            number = Decimal(str(value))
            return plain(number) if number.is_finite() else ""
        case datetime():
            return value.isoformat(timespec="microseconds")
    return neutralise(str(value))
