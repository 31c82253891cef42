"""Numbers as people and spreadsheets write them."""

import re
from decimal import Decimal

from scoring.kinds import Shape
from scoring.kinds.text import BadValue, plain, read_decimal

from .problems import quoted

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


def read_typed(text: str, shape: Shape | None = None) -> tuple[Decimal, str]:
    """A number from a form, and what to ask if it may mean another. forecast.js reads it the same way.

    Where both marks fit, the decimal mark is the point. The range decides only whether to ask.
    """
    bare = without_currency(text.strip())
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


def without_currency(text: str) -> str:
    """A quantity without its currency sign, and with a minus for an accountant's brackets."""
    text = text.translate(PLAIN_SIGNS).strip(CURRENCY) or text
    if text.startswith("(") and text.endswith(")"):
        return "-" + text[1:-1].strip(CURRENCY)
    return "-" + text[1:].strip(CURRENCY) if text.startswith("-") else text
