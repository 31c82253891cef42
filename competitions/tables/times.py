"""Dates and times as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

from dateutil import parser

from scoring.kinds.text import BadValue, read_date

from .problems import Report, Unclear, listed, quoted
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
ORDER_WORDS = {"dmy": "day", "mdy": "month", "ymd": "year"}
# Seconds since 1970, or thousandths and smaller parts of one; but not 2025032110, a date with its hour.
UNIX = re.compile(r"(?!20[0-3]\d[01]\d[0-3]\d)([12]\d{9})(?:[.,](\d+)|((?:\d{3}){0,3})(?:\.0+)?)")
SERIAL = re.compile(r"[2-7]\d{4}(?:[.,]\d+)?")  # a spreadsheet's count of days
SERIAL_START = datetime(1899, 12, 30)  # noqa: DTZ001
END_OF_DAY = re.compile(r"(?:^|(?<=[\sT]))24(?=:00(?!:(?!00)))")
CLOCK = re.compile(r":|\dT\d|\d ?[ap]\.?m|\s0?0\.00|^\d{5}[.,]", re.IGNORECASE)
DAY = timedelta(days=1)


def dates_by_order(match: re.Match[str]) -> dict[str, date]:
    """What a date that does not start with a whole year means, in each order that fits it."""
    first, second, last = int(match[1]), int(match[3]), int(match[4])
    short_year = len(match[4]) == 2
    year = last + 2000 * short_year
    parts = {"dmy": (year, second, first), "mdy": (year, first, second)}
    if short_year and len(match[1]) == 2 and (len(match[3]) == 2 or match[2] == "-"):
        parts["ymd"] = (2000 + first, second, last)
    dates = {}
    for order, numbers in parts.items():
        with suppress(ValueError):
            dates[order] = date(*numbers)
    return dates


def which_end(text: str) -> Unclear:
    return Unclear(
        f"{quoted(text)} has no time, and which forecasts count depends on it. Add one, or say whether a "
        "date alone means the start or the end of that day.",
        "date_alone",
    )


class Times:
    """Reads one file's times, in UTC. Its other dates show what 8/9/2025 and 25-03-23 mean."""

    def __init__(self, texts: Iterable[str], options: ReadOptions) -> None:
        self._zone = ZoneInfo(options.timezone)
        self._given = options.date_order
        self._at_clock_change: dict[str, None] = {}
        self.orders = set(ORDER_WORDS)  # those that fit every date
        for match in filter(None, map(YEAR_LAST.fullmatch, texts)):
            self.orders.intersection_update(dates_by_order(match) or ORDER_WORDS)

    def read(self, text: str, *, day_end: bool = False) -> datetime:
        """A date with no time is the start of that day or, with `day_end`, the start of the next."""
        try:
            at_midnight, ends = END_OF_DAY.subn("00", text)
            moment = self._parse(at_midnight)
            if moment.year >= 9999:
                raise BadValue(f"{quoted(text)} is too far ahead. If it means never, leave the cell empty.")
            if moment.year < 1900:
                raise OverflowError
            if ends or (day_end and not moment.tzinfo and moment.time() == time() and not CLOCK.search(text)):
                moment += DAY
            if not moment.tzinfo:
                moment = moment.replace(tzinfo=self._zone)
                if moment.utcoffset() != moment.replace(fold=1).utcoffset() and CLOCK.search(text):
                    self._at_clock_change[text] = None
            return moment.astimezone(UTC)
        except (BadValue, Unclear):
            raise
        except (ValueError, ArithmeticError):
            raise BadValue(f"{quoted(text)} is not a date and time. Write it as 2025-08-31 17:30.") from None

    def note_clock_changes(self, report: Report) -> None:
        """Note any times read so far that a clock change skips or repeats."""
        if unsure := list(self._at_clock_change):
            report.note(
                f"A clock change skips or repeats {listed(unsure, 3)}. That was read by the clock before the "
                "change. If the other is meant, add its offset, such as +01:00."
            )

    def _date(self, match: re.Match[str]) -> date:
        dates = dates_by_order(match)
        if not dates:
            raise ValueError(match[0])
        if self._given in dates:
            return dates[self._given]
        if self._given and (self._given != "ymd" or len(match[4]) == 2):
            raise BadValue(f"{quoted(match[0])} is not a date with the {ORDER_WORDS[self._given]} first.")
        dates = {order: day for order, day in dates.items() if order in self.orders} or dates
        if match[2] == "." and "dmy" in dates:
            dates.pop("mdy", None)  # Nobody writes the month first with dots.
        if len(set(dates.values())) > 1:
            parts = " or the ".join(ORDER_WORDS[order] for order in dates)
            raise Unclear(f"{quoted(match[0])} could have the {parts} first. Say which.", "date_order")
        return dates.popitem()[1]

    def _parse(self, text: str) -> datetime:
        if len(text) > LONGEST:
            raise ValueError(text)
        if match := YEAR_FIRST.fullmatch(text):
            day, clock = date(*map(int, match.groups()[:3])), match[4]
        elif match := YEAR_LAST.fullmatch(text):
            day, clock = self._date(match), match[5]
        elif match := UNIX.fullmatch(text):
            part = float(f"0.{match[2] or match[3]}")
            return datetime.fromtimestamp(int(match[1]), UTC) + timedelta(seconds=part)
        elif SERIAL.fullmatch(text):
            return SERIAL_START + timedelta(
                seconds=round(float(text.replace(",", ".")) * DAY.total_seconds())
            )
        elif MONTH_WORD.search(text):
            return self._parse_freely(text)
        else:
            return datetime.fromisoformat(text)
        if dotted := DOTTED_CLOCK.match(clock):
            clock = dotted[0].replace(".", ":") + clock[dotted.end() :]
        try:
            return datetime.fromisoformat(f"{day} {clock}".strip())
        except ValueError:
            return self._parse_freely(f"{day} {clock}")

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
        raise BadValue(f"The time zone {quoted(name)} is unclear. Write an offset instead, such as +02:00.")


class Dates:
    """Reads one file's values on date axes. They are in no zone, so a date is the same for everyone."""

    def __init__(self, texts: Iterable[str], options: ReadOptions) -> None:
        self._times = Times(texts, replace(options, timezone="UTC"))

    def read(self, text: str) -> Decimal:
        return read_date(self._times.read(text).isoformat())


def looks_like_a_date(text: str) -> bool:
    return bool(YEAR_FIRST.fullmatch(text) or YEAR_LAST.fullmatch(text) or MONTH_WORD.search(text))
