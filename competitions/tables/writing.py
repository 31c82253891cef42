"""CSV that is safe to open in a spreadsheet, and reads back as it was written."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any

from scoring.grid import Kept
from scoring.kinds import Shape
from scoring.kinds.text import plain

BYTE_ORDER_MARK = "\ufeff"  # Without it Excel does not take the file for UTF-8.

# Where the list separator is a semicolon, Excel also starts a cell after one, or after a line break.
CELL_START = r"(?:^|(?<=[;\t\r\n]))"
# Looking past apostrophes gives text that already starts with one a second, so the guard can be undone.
FORMULA = r"""(?=['" ]*[=+\-@＝＋－＠])|^(?='*[\t\r\n])"""
UNGUARDED = re.compile(f"{CELL_START}(?:{FORMULA})")
GUARD = re.compile(f"{CELL_START}(?:{FORMULA})'")
# What a spreadsheet takes for a number, date or truth value and saves another way: 007, 1.10, 3-1, Mar 25.
MONTH = (
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
)
FRAGILE = (
    r"(?i:true|false|(?![-+]|(?:0|[1-9]\d{0,10})\Z)(?=.*\d)"
    rf"(?:[-+\d .,:/%$€£¥()]|(?<=\d)[et](?=[-+\d])|[ap]m|{MONTH})+)\Z"
)
NEEDS_TEXT_MARK = re.compile(f"^(?='*(?:{FRAGILE}))")
TEXT_MARK = re.compile(f"^'(?='*(?:{FRAGILE}))")


def as_text(text: str) -> str:
    """Put an apostrophe before a key or name, such as 007, that a spreadsheet would turn into a value."""
    return NEEDS_TEXT_MARK.sub("'", text)


def neutralise(text: str) -> str:
    return UNGUARDED.sub("'", text)


def restore(text: str) -> str:
    """The inverse of `neutralise` and `as_text`."""
    return TEXT_MARK.sub("", GUARD.sub("", text)) if "'" in text else text


def forecast_cells(shape: Shape, forecast: Kept) -> list[dict[str, Any]]:
    """A forecast's rows in the long form, by column."""
    numbers = shape.numbers(forecast)
    if shape.has_points:
        pairs = zip(numbers[::2], numbers[1::2], strict=True)
        return [{"quantile": level, "value": shape.as_data(value)} for level, value in pairs]
    column = "value" if shape.has_range else "probability"
    options = map(as_text, shape.options or [""])
    return [{"option": option, column: number} for option, number in zip(options, numbers, strict=True)]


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
        case str():
            return neutralise(value)
        case float() if 1e-4 <= abs(value) < 1e16:  # which Python writes with no exponent
            return str(value).removesuffix(".0")
        case float() if 0 < abs(value) < 1e-20 or 1e20 < abs(value) < math.inf:  # too long to read in full
            return str(value)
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
