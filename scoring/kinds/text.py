"""Words and numbers as people give them."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta
from decimal import Decimal, InvalidOperation

from ..grid import Kept

YES_WORDS = {"1", "yes", "y", "true"}
NO_WORDS = {"0", "no", "n", "false"}
LARGEST_EXPONENT = 400  # past any float; 1e999999999 would take minutes to turn into a fraction
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


class BadValue(ValueError):
    """A value that a question cannot take. The message is written for the person who gave it."""


def folded(text: str) -> str:
    """Text without the differences that nobody means: case, spacing, and the style of quotes and dashes."""
    text = unicodedata.normalize("NFC", INVISIBLE.sub("", text))
    return " ".join(text.translate(PLAIN_PUNCTUATION).casefold().split())


def read_decimal(text: str) -> Decimal:
    """A finite number in plain or scientific notation."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        raise BadValue(f"“{text[:40]}” is not a number.") from None
    if not number.is_finite() or len(text) > LARGEST_EXPONENT or abs(number.adjusted()) > LARGEST_EXPONENT:
        raise BadValue(f"“{text[:40]}” is not a finite number.")
    return number


def plain(number: Decimal) -> str:
    """A number with no exponent and no trailing zeros."""
    text = f"{number:f}"
    return (text.rstrip("0").rstrip(".") if "." in text else text) if number else "0"


def date_text(seconds: Decimal) -> str:
    """A number on a date axis: seconds since 1970, in UTC."""
    return (EPOCH + timedelta(seconds=int(seconds))).isoformat().replace("T00:00:00+00:00", "")


def read_date(text: str) -> Decimal:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise BadValue(f"“{text[:40]}” is not a date. Write it as 2030-01-31.") from None
    if not 1 < moment.year < 9999:
        raise BadValue(f"“{text[:40]}” is too far away.")
    return Decimal((moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) // timedelta(seconds=1))


def is_date(text: str) -> bool:
    return bool(re.match(r"\d{4}-\d\d-\d\d", text))


def pack(forecast: Kept) -> str:
    return ",".join(str(each) if isinstance(each, int) else plain(each) for each in forecast)


def unpack(packed: str) -> Kept:
    """A whole number is an int, which equals the Decimal that it may have been."""
    return tuple(Decimal(each) if "." in each else int(each) for each in packed.split(","))
