"""The one rule for which forecasts count, in files, on a site and in a receipt."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .grid import MISSED
from .kinds.text import EPOCH

T = TypeVar("T")
MICROSECOND = timedelta(microseconds=1)
NEVER = datetime.max.replace(tzinfo=UTC)
NO_TIME = np.iinfo(np.int64).min  # in an array of microseconds, where it is before every cutoff


def microseconds(moment: datetime | None) -> int:
    """Since 1970."""
    return NO_TIME if moment is None else (moment - EPOCH) // MICROSECOND


def moment_at(count: int) -> datetime | None:
    """The inverse of `microseconds`."""
    return None if count == NO_TIME else EPOCH + count * MICROSECOND


def counts(made_at: datetime | None, cutoff: datetime | None) -> bool:
    """If it was made strictly before the cutoff. One with no time counts under any cutoff."""
    return made_at is None or cutoff is None or made_at < cutoff


@dataclass(frozen=True)
class Schedule:
    """When a question's standing forecasts are scored. With one checkpoint, that is at its cutoff."""

    checkpoints: int = 1
    opens_at: datetime | None = None
    closes_at: datetime | None = None

    def times(self) -> list[datetime]:
        """Every checkpoint, live or not, if there are several."""
        return list(self._times())

    def first(self) -> datetime | None:
        return next(self._times(), None)

    def after(self, moment: datetime) -> datetime | None:
        return next((time for time in self._times() if time > moment), None)

    def _times(self) -> Iterator[datetime]:
        if self.checkpoints > 1 and self.opens_at and self.closes_at:
            opening = self.opens_at.astimezone(UTC)
            span = (self.closes_at - opening) // MICROSECOND
            for step in range(1, self.checkpoints + 1):
                yield opening + step * span // self.checkpoints * MICROSECOND

    def live(self, cutoff: datetime | None) -> list[datetime]:
        if self.checkpoints == 1:
            return [cutoff or NEVER]
        times = self.times()
        return times[: bisect_right(times, cutoff or NEVER)]


def places_from(
    columns: ArrayLike, first_moments: ArrayLike, moments: int, entrants: int
) -> NDArray[np.int64]:
    """(moments, entrants): the place of each standing forecast in a history, or MISSED.

    The history has each entrant's forecasts oldest first, as their column and the first moment after them.
    """
    places = np.full((moments + 1) * entrants, MISSED)
    cells = np.asarray(first_moments, np.intp) * entrants + np.asarray(columns, np.intp)
    np.maximum.at(places, cells, np.arange(len(cells)))
    standing = places.reshape(moments + 1, entrants)[:-1]
    for before, after in pairwise(standing):  # `accumulate` is slow on a few long rows
        np.maximum(before, after, out=after)
    return standing


def standing_at(history: Sequence[tuple[T, datetime | None]], moments: Sequence[datetime]) -> list[T | None]:
    """What stands at each moment, from one entrant's forecasts and their times, oldest first."""
    first_moments = [bisect_right(moments, at) if at else 0 for _, at in history]
    places = places_from([0] * len(history), first_moments, len(moments), 1)
    return [None if place == MISSED else history[place][0] for place in places[:, 0].tolist()]
