"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cache, cached_property

from scoring.kinds import Shape
from scoring.kinds.text import BadValue, plain, read_decimal

from .problems import Unclear, quoted
from .table import Table

MARKS = {"point": ".", "comma": ","}
PLAIN_SIGNS = str.maketrans("０１２３４５６７８９．，％－−", "0123456789.,%--")
ENOUGH_WRITERS = 3  # who agree on a decimal mark, before it is assumed for everyone else
CURRENCY = "$€£¥ \u00a0\u202f"


def _pattern(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{other} '’\u00a0\u202f])\d{{3}}(?:(?P=gap)\d{{3}})*"
    return re.compile(rf"[+-]?(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?", re.ASCII)


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
EITHER = "".join(PATTERNS)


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


def read_typed(text: str, shape: Shape | None = None) -> tuple[Decimal, str]:
    """A number from a form, and what to ask if it may mean another. forecast.js reads it the same way.

    Where both marks fit, the decimal mark is the point. The range decides only whether to ask.
    """
    bare = _bare(text.strip())
    number, *others = dict.fromkeys(readings(bare).values())
    if not others:
        return number, ""
    fits, other_fits = (
        shape is not None and shape.lower <= each <= shape.upper for each in (number, others[0])
    )
    # Few people pad a decimal with zeros, so 45,000 is plain enough and 45.000 is not.
    if "," in bare:
        unsure = not bare.endswith("00") and (other_fits or not shape)
    else:
        unsure = bare.endswith("0") or other_fits
    doubt = f"{quoted(text)} was read as {plain(number)}, not {plain(others[0])}."
    return number, doubt if unsure or (shape and not fits) else ""


class Quantities:
    """Reads one file's values of numeric questions. Its other numbers show what 1,234 and 1.234 mean."""

    def __init__(self, written: Iterable[tuple[int, str]], table: Table, decimal: str | None) -> None:
        """`written` has each number with its writer: the entrant where there are several, else the line."""
        self._written = written
        self._table = table
        self._given = MARKS.get(decimal or "")

    def read(self, text: str, shape: Shape | None = None) -> Decimal:
        if text.endswith("%"):
            raise BadValue(f"{quoted(text)} has a percent sign. Give a plain number in the question's units.")
        found = readings(_bare(text))
        if len(set(found.values())) == 1:
            return found.popitem()[1]
        if text in self._table.stored_numbers:
            return found["."]
        if mark := self._given or self._shown:
            return found[mark]
        if mark := self._likely(text):
            # Few people would write 1.25 as 1.250, so a hint is not enough where 1250 is possible.
            thousands = max(found.values(), key=abs)
            possible = shape is None or shape.has_points or shape.lower <= thousands <= shape.upper
            if found[mark] == thousands or not (possible and _bare(text).endswith("0")):
                return found[mark]
        raise Unclear(
            f"{quoted(text)} is {plain(found['.'])} if the decimal mark is a point, and "
            f"{plain(found[','])} if it is a comma. Say which it is.",
            "decimal",
        )

    def _likely(self, text: str) -> str | None:
        """The probable decimal mark, or None.

        It is a point in a comma-separated file with no decimal commas. Otherwise it is the file's only mark,
        if everyone who wrote an ambiguous number also used that mark clearly.
        """
        if "." in text and self._table.delimiter == "," and not self._writers[","]:
            return "."
        return self._only_mark if not self._unsure else None

    @cached_property
    def _shown(self) -> str | None:
        """The mark that the file shows beyond doubt. One person's habit or slip says nothing of the rest."""
        sure = len(self._writers[self._only_mark]) if self._only_mark else 0
        return self._only_mark if sure >= ENOUGH_WRITERS and sure > len(self._unsure) else None

    @cached_property
    def _only_mark(self) -> str | None:
        marks = [mark for mark in PATTERNS if self._writers[mark]]
        return marks[0] if len(marks) == 1 else None

    @cached_property
    def _unsure(self) -> set[int]:
        return self._writers[EITHER] - self._writers["."] - self._writers[","]

    @cached_property
    def _writers(self) -> dict[str, set[int]]:
        """Who wrote a number that takes only a point, only a comma, or either."""
        writers: dict[str, set[int]] = {".": set(), ",": set(), EITHER: set()}
        marks_of = cache(_marks)
        for writer, text in self._written:
            if text not in self._table.stored_numbers and (marks := marks_of(text)):
                writers[marks].add(writer)
        return writers


def _marks(text: str) -> str:
    """The decimal marks that fit a number, if it has a point or a comma."""
    bare = _bare(text).removesuffix("%")
    fitting = "".join(mark for mark, pattern in PATTERNS.items() if pattern.fullmatch(bare))
    return fitting if "." in bare or "," in bare else ""


def _bare(text: str) -> str:
    """A quantity without its currency sign, and with a minus for an accountant's brackets."""
    text = text.translate(PLAIN_SIGNS).strip(CURRENCY) or text
    if text.startswith("(") and text.endswith(")"):
        return "-" + text[1:-1].strip(CURRENCY)
    return "-" + text[1:].strip(CURRENCY) if text.startswith("-") else text
