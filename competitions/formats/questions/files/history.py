"""All of a file's forecasts, as columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from competitions.tables.texts import Codes, Mask, Places, Texts, either, lengths, texts_of
from scoring.cutoffs import NO_TIME, microseconds, moment_at
from scoring.grid import Kept
from scoring.kinds.text import pack, unpack

UNITS = pa.list_(pa.int32())


class ForecastRow(NamedTuple):
    entrant_index: int
    question_index: int
    units: Kept
    made_at: datetime | None
    reasoning: str = ""


@dataclass(frozen=True, eq=False)
class History:
    """By entrant, question and time, with those that have no time first. Late ones are here too."""

    entrant: Codes
    question: Codes
    made_at: NDArray[np.int64]  # microseconds, or NO_TIME
    units: pa.ListArray  # empty for a distribution
    points: Texts  # a distribution's, packed
    reasoning: Texts

    @classmethod
    def of(cls, rows: Sequence[ForecastRow]) -> "History":
        on_grid = [all(isinstance(unit, int) for unit in row.units) for row in rows]
        return cls(
            np.array([row.entrant_index for row in rows], np.int32),
            np.array([row.question_index for row in rows], np.int32),
            np.array([microseconds(row.made_at) for row in rows], np.int64),
            pa.array([row.units * plain for row, plain in zip(rows, on_grid, strict=True)], UNITS),
            texts_of("" if plain else pack(row.units) for row, plain in zip(rows, on_grid, strict=True)),
            texts_of(row.reasoning for row in rows),
        )

    @classmethod
    def joined(cls, parts: Sequence["History"]) -> "History":
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(
            *(
                np.concatenate(each) if isinstance(each[0], np.ndarray) else pa.concat_arrays(each)
                for each in columns
            )
        )

    def take(self, places: Places) -> "History":
        return History(*(getattr(self, field.name).take(places) for field in fields(self)))

    def __len__(self) -> int:
        return len(self.entrant)

    def __getitem__(self, place: int) -> ForecastRow:
        return ForecastRow(
            int(self.entrant[place]),
            int(self.question[place]),
            self.kept(place),
            moment_at(int(self.made_at[place])),
            self.reasoning[place].as_py(),
        )

    def __iter__(self) -> Iterator[ForecastRow]:
        return map(self.__getitem__, range(len(self)))

    def kept(self, place: int) -> Kept:
        return tuple(self.units[place].as_py()) or unpack(self.points[place].as_py())

    def packed(self) -> Texts:
        """As a site stores them."""
        on_grid = pc.binary_join(self.units.cast(pa.list_(pa.string())), ",")
        return either(lengths(self.points) > 0, self.points, on_grid)

    def unordered(self) -> Iterator[tuple[int, int]]:
        """Pairs of an entrant's forecasts on a question that differ, with neither known to be later."""
        later = np.flatnonzero(~starts_of(self.entrant, self.question))
        # An entrant's updates follow their first forecast, which is the one with no time if any is.
        firsts = np.maximum.accumulate(np.where(np.diff(later, prepend=-1) > 1, later - 1, 0))
        untimed, at_once = self.made_at[firsts] == NO_TIME, self.made_at[later] == self.made_at[later - 1]
        pairs = np.stack([np.where(untimed, firsts, later - 1), later], 1)[untimed | at_once]
        return ((one, other) for one, other in pairs.tolist() if self.kept(one) != self.kept(other))


def starts_of(*columns: Places) -> Mask:
    """Which rows differ from the one before, in any of these columns."""
    starts = np.zeros(len(columns[0]), bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def in_order(entrant: Codes, question: Codes, made_at: NDArray[np.int64]) -> Places | None:
    """The order of a `History`, which keeps equals as they are. None if that needs no change."""
    pairs, order = entrant.astype(np.int64), None
    pairs *= int(question.max(initial=0)) + 1
    pairs += question
    if (pairs[1:] < pairs[:-1]).any():
        # Sorting each with its place in its low bits is several times as quick as `argsort`.
        bits = len(pairs).bit_length()
        if int(pairs.max()) >> (63 - bits):
            return np.lexsort((made_at, pairs))
        pairs <<= bits
        pairs |= np.arange(len(pairs), dtype=np.int32)
        pairs.sort()
        order = (pairs & (2**bits - 1)).astype(np.int32)
        pairs >>= bits
    if (updates := pairs[1:] == pairs[:-1]).any():
        order = np.arange(len(pairs), dtype=np.int32) if order is None else order
        shared = np.flatnonzero(np.append(updates, False) | np.append(False, updates))
        order[shared] = order[shared][np.lexsort((made_at[order[shared]], pairs[shared]))]
    return order
