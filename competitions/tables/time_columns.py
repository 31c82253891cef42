"""A whole column of times. `Times` reads each distinct hour, and minutes and seconds are added in bulk."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scoring.cutoffs import NO_TIME, microseconds
from scoring.kinds.text import BadValue

from .problems import MOST_PROBLEMS, Unclear
from .source import ReadOptions
from .texts import (
    NO_VALUE,
    Codes,
    Mask,
    Texts,
    as_numpy,
    compacted,
    either,
    factorized,
    joined,
    matching,
    whole,
)
from .times import Times

UP_TO_THE_HOUR = r".*[\pL\d,][ T](?:[01]?\d|2[0-3])"
AFTER_THE_HOUR = r"\A(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d{1,9})?))?(?P<zone>[ Z+-].{0,30})?\z"
UNIX_SECONDS, UNIX_START = r"1\d{9}(?:\.\d{1,6}|\d{3})?", "1000000000"
INSTANT, HOURS = timedelta(microseconds=1), timedelta(hours=3)
STRETCH = 2**18  # texts split at a time, which bounds the scratch
Microseconds = NDArray[np.int64]


@dataclass(frozen=True)
class Moments:
    """One reading of the texts."""

    at: Microseconds  # since 1970. NO_TIME where there is none, or it is refused
    refused: Mask
    unclear: Mask  # those of the refused that have two readings
    times: Times


class TimeColumn:
    def __init__(self, texts: Texts) -> None:
        self.texts = texts
        pieces = [_split(whole(texts[top : top + STRETCH])) for top in range(0, max(len(texts), 1), STRETCH)]
        self._codes, starts = factorized(pa.concat_arrays([starts for starts, _, _ in pieces]))
        tops = np.cumsum([0, *(len(starts) for starts, _, _ in pieces)])
        self._codes = np.concatenate(
            [self._codes[top:][codes] for top, (_, codes, _) in zip(tops, pieces, strict=False)]
        )
        self._starts: list[str] = starts.to_pylist()
        self.has_days = any(
            ":" not in text and text not in NO_VALUE for text in self._starts
        )  # with no clock
        self._after = np.concatenate([after for _, _, after in pieces])

    def read(self, options: ReadOptions) -> Moments:
        times, zone = Times(self._starts, options), ZoneInfo(options.timezone)
        starts = np.full(len(self._starts), NO_TIME)
        refused, unclear, near_change = (np.zeros(len(starts), bool) for _ in range(3))
        faults = 0
        for code, text in enumerate(self._starts):
            try:
                if moment := _read(times, text, options):
                    starts[code], near_change[code] = microseconds(moment), _near_clock_change(moment, zone)
            except Unclear:
                refused[code] = unclear[code] = True
            except BadValue:
                refused[code] = True
                if (faults := faults + 1) == MOST_PROBLEMS:  # reading will stop at these
                    break
        at = starts[self._codes]
        np.add(at, self._after, out=at, where=at != NO_TIME)
        times = Times(self._starts, options)  # one that has seen no clock change yet
        for place in np.flatnonzero(near_change[self._codes]).tolist():
            at[place] = microseconds(_read(times, self.texts[place].as_py(), options))
        return Moments(at, refused[self._codes], unclear[self._codes], times)

    def cause(self, moments: Moments, place: int) -> ValueError:
        """Why a text was refused."""
        try:
            for text in self.texts[place].as_py(), self._starts[self._codes[place]]:
                moments.times.read(text)
        except (BadValue, Unclear) as error:
            return error
        raise AssertionError(text)


def _split(texts: Texts) -> tuple[Texts, Codes, Microseconds]:
    """Texts for `Times` to read, the code of each text's start among them, and how long after that it is."""
    halves = pc.split_pattern(joined([texts, ""], ":"), ":", max_splits=1)  # each has a colon, to split at
    head_codes, heads = compacted(pc.list_element(halves, 0))
    tail_codes, tails = compacted(pc.list_element(halves, 1))
    parts = pc.extract_regex(pc.utf8_slice_codeunits(tails, 0, -1), AFTER_THE_HOUR)
    minutes, seconds, zones = (pc.fill_null(each, "") for each in parts.flatten())
    after = (_microseconds(minutes) * 60 + _microseconds(seconds))[tail_codes]
    split = matching(heads, UP_TO_THE_HOUR)[head_codes] & as_numpy(parts.is_valid())[tail_codes]
    if split.all():
        zone_codes, zones = factorized(zones)
        codes, pairs = factorized(head_codes.astype(np.int64) * len(zones) + zone_codes[tail_codes])
        head_of, zone_of = np.divmod(as_numpy(pairs), max(len(zones), 1))
        return joined([heads.take(head_of), zones.take(zone_of)], ":00:00"), codes, after
    starts = either(split, joined([heads.take(head_codes), zones.take(tail_codes)], ":00:00"), texts)
    after[~split] = 0
    if (unix := matching(texts, UNIX_SECONDS)).any():
        digits = texts.filter(unix)
        fractions = pc.utf8_ltrim(pc.utf8_slice_codeunits(digits, 10), ".")
        after[unix] = _microseconds(joined([pc.utf8_slice_codeunits(digits, 1, 10), fractions], "."))
        starts = either(~unix, starts, UNIX_START)
    codes, starts = factorized(starts)
    return starts, codes, after


def _microseconds(seconds: Texts) -> Microseconds:
    """Further digits are cut off, as Python's own parser does."""
    numbers = as_numpy(joined(["0", seconds], "").cast(pa.float64()))
    return (numbers * 1e6 + np.where(numbers < 60, 5e-4, 0.5)).astype(np.int64)


def _read(times: Times, text: str, options: ReadOptions) -> datetime | None:
    if text in NO_VALUE:
        return None
    start = times.read(text)
    # A day's last instant, which is in time for a close at the end of that day.
    return max(start, times.read(text, day_end=True) - INSTANT) if options.date_alone == "end" else start


def _near_clock_change(moment: datetime, zone: ZoneInfo) -> bool:
    return (moment - HOURS).astimezone(zone).utcoffset() != (moment + HOURS).astimezone(zone).utcoffset()
