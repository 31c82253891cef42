"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property

from competitions.shapes import BadValue, plain, read_decimal

from .problems import Unclear, quoted
from .table import Table

MARKS = {"point": ".", "comma": ","}
PLAIN_SIGNS = str.maketrans("０１２３４５６７８９．，％－−", "0123456789.,%--")
CURRENCY = "$€£¥ \u00a0\u202f"


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{other} '’\u00a0\u202f])\d{{3}}(?:(?P=gap)\d{{3}})*"
    return re.compile(rf"[+-]?(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?", re.ASCII)


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def readings(text: str) -> dict[str, Decimal]:
    """What the text means under each decimal mark that fits it."""
    found = {}
    for mark, pattern in PATTERNS.items():
        if match := pattern.fullmatch(text):
            digits = text.replace(match["gap"], "") if match["gap"] else text
            found[mark] = read_decimal(digits.replace(",", "."))
    if not found:
        raise BadValue(f"{quoted(text)} is not a number.")
    return found


def read_probability(text: str) -> tuple[Decimal, bool]:
    """The number, and whether a percent sign follows it."""
    text = text.translate(PLAIN_SIGNS)
    # No probability is in the thousands, so the mark in 1,234 or 1.234 is a decimal mark.
    number = min(readings(text.removesuffix("%").rstrip() or text).values(), key=abs)
    return number, text.endswith("%")


class Quantities:
    """Reads one file's values of numeric questions. Its other numbers show what 1,234 and 1.234 mean."""

    def __init__(self, texts: Iterable[str], table: Table, decimal: str | None) -> None:
        self._texts = texts
        self._table = table
        self._given = MARKS.get(decimal or "")

    def read(self, text: str) -> Decimal:
        if text.endswith("%"):
            raise BadValue(f"{quoted(text)} has a percent sign. Give a plain number in the question's units.")
        found = readings(_bare(text))
        if len(set(found.values())) == 1:
            return found.popitem()[1]
        if text in self._table.stored_numbers:
            return found["."]
        if mark := self._given or self._shown:
            return found[mark]
        if "." in text and self._table.delimiter == ",":
            return found["."]
        raise Unclear(
            f"{quoted(text)} is {plain(found['.'])} if the decimal mark is a point, and "
            f"{plain(found[','])} if it is a comma. Say which it is.",
            "decimal",
        )

    @cached_property
    def _shown(self) -> str | None:
        marks: set[str] = set()
        for text in set(self._texts) - self._table.stored_numbers:
            bare = _bare(text).removesuffix("%")
            fits = [mark for mark, pattern in PATTERNS.items() if pattern.fullmatch(bare)]
            marks.update(fits if len(fits) == 1 else ())
        return marks.pop() if len(marks) == 1 else None


def _bare(text: str) -> str:
    """A quantity without its currency sign, and with a minus for an accountant's brackets."""
    text = text.translate(PLAIN_SIGNS).strip(CURRENCY) or text
    if text.startswith("(") and text.endswith(")"):
        return "-" + text[1:-1].strip(CURRENCY)
    return "-" + text[1:].strip(CURRENCY) if text.startswith("-") else text
