"""Dates and times as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from dateutil import parser

from competitions.shapes import BadValue

from .problems import Unclear, quoted
from .source import ReadOptions

LONGEST = 80
WEEKDAY = r"(?:[A-Za-z]+,? )?"
YEAR_LAST = re.compile(WEEKDAY + r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])[,T\s]*(.*)")
YEAR_FIRST = re.compile(WEEKDAY + r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)(?![\d:])[,T\s]*(.*)")
DOTTED_CLOCK = re.compile(r"\d\d?\.\d\d(\.\d\d)?\b")
MONTH_WORD = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
GMT_OFFSET = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)", re.IGNORECASE)
# Abbreviations with one usual meaning. Any other must be that of the tournament's zone.
ZONE_HOURS = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
ZONE_HOURS |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}
ORDER_WORDS = {"dmy": "day", "mdy": "month"}


def order_shown(text: str) -> str | None:
    """`dmy` or `mdy`, if the date can be read in only that order."""
    if not (match := YEAR_LAST.fullmatch(text)):
        return None
    first, second = int(match[1]), int(match[3])
    return "dmy" if second <= 12 < first else "mdy" if first <= 12 < second else None


class Times:
    """Reads one file's times, in UTC. Its other dates show what 8/9/2025 means."""

    def __init__(self, texts: Iterable[str], options: ReadOptions) -> None:
        self._zone = ZoneInfo(options.timezone)
        self._given = options.date_order
        self._shown = set(map(order_shown, texts)) - {None}

    def read(self, text: str) -> datetime:
        try:
            moment = self._parse(text)
            if not 1900 <= moment.year < 9999:
                raise OverflowError
            return (moment if moment.tzinfo else moment.replace(tzinfo=self._zone)).astimezone(UTC)
        except (BadValue, Unclear):
            raise
        except (ValueError, ArithmeticError):
            raise BadValue(f"{quoted(text)} is not a date and time. Write it as 2025-08-31 17:30.") from None

    def _order(self, match: re.Match[str]) -> str | None:
        own = order_shown(match[0])
        if self._given and own not in (None, self._given):
            raise BadValue(f"{quoted(match[0])} is not a date with the {ORDER_WORDS[self._given]} first.")
        if order := self._given or own:
            return order
        if len(self._shown) == 1:
            return next(iter(self._shown))
        first, second = int(match[1]), int(match[3])
        if match[2] == "." or first == second or not 0 < min(first, second) <= 12:
            return "dmy"  # Dots are written day first; in the other cases the order changes nothing.
        raise Unclear(f"{quoted(match[0])} could have the day or the month first. Say which.", "date_order")

    def _parse(self, text: str) -> datetime:
        if len(text) > LONGEST:
            raise ValueError(text)
        if match := YEAR_FIRST.fullmatch(text):
            year, month, day, clock = match.groups()
        elif match := YEAR_LAST.fullmatch(text):
            first, _, second, year, clock = match.groups()
            month, day = (second, first) if self._order(match) == "dmy" else (first, second)
        elif MONTH_WORD.search(text):
            return self._parse_freely(text)
        else:
            return datetime.fromisoformat(text)
        if dotted := DOTTED_CLOCK.match(clock):
            clock = dotted[0].replace(".", ":") + clock[dotted.end() :]
        date_text = date(int(year) + 2000 * (len(year) == 2), int(month), int(day)).isoformat()
        try:
            return datetime.fromisoformat(f"{date_text} {clock}".strip())
        except ValueError:
            return self._parse_freely(f"{date_text} {clock}")

    def _parse_freely(self, text: str) -> datetime:
        text = GMT_OFFSET.sub("", " ".join(text.split()))  # dateutil takes GMT+2 for two hours behind.
        # dateutil fills gaps from its default, so a date is whole only if two defaults give the same.
        moment, again = (
            parser.parse(text, default=datetime(year, month, month), tzinfos=self._named_zone)  # noqa: DTZ001
            for year, month in ((2000, 1), (2004, 3))
        )
        if moment != again:
            raise ValueError(text)
        return moment

    def _named_zone(self, name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        if name is None:
            return None
        for month in (1, 7):
            local = datetime(2025, month, 1, tzinfo=self._zone)
            if local.tzname() == name:
                return timezone(local.utcoffset() or timedelta())
        if name in ZONE_HOURS:
            return timezone(timedelta(hours=ZONE_HOURS[name]))
        raise BadValue(
            f"The time zone {quoted(name)} is unclear. Set the zone, or write an offset as +02:00."
        )
