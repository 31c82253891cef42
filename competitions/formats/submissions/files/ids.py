"""Finding a test set's ids in a file that another program has rewritten."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from competitions.tables.problems import MOST_PROBLEMS, quoted
from competitions.tables.table import Table
from competitions.tables.texts import (
    SAMPLE,
    Codes,
    Mask,
    Places,
    Texts,
    as_numpy,
    factorized,
    first_places,
    matching,
    one_by_one,
    texts_of,
)

NUMBER = re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d{1,3})?", re.ASCII)
SHORT_NUMBER = r"[-+]?(?:\d{1,15}(?:\.0*)?|\d(?:\.\d{1,14}0*)?[eE][-+]?\d\d?)"  # no two have the same float
SPREAD = 10  # numbers for each id, up to which an array of them all finds ids sooner than a hash table


class Ids:
    """Finds ids by their text, or else by their value as a number if that fits only one.

    R writes 100000 as 1e+05, and pandas writes 007 as 7 or 7.0.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def find_all(self, texts: Texts) -> Codes:
        """Each text's index among the names, or −1. Once too many are unknown to go on, more may be −1."""
        if texts.equals(self.texts):
            return np.arange(len(texts), dtype=np.int32)
        if self._by_row_number is not None and (integers := _as_integers(texts)) is not None:
            first, places = self._by_row_number
            return places.take(integers - first + 1, mode="clip")
        places, unknown = _places_in(texts, self.texts), 0
        if not (others := np.flatnonzero(places < 0)).size:
            return places
        places[others], doubtful = self._find_by_float(texts.take(others))
        others = others[doubtful]
        for row, text in zip(others.data, one_by_one(texts.take(others)), strict=True):
            if (place := self._find_number(text)) is not None:
                places[row] = place
            elif (unknown := unknown + 1) == MOST_PROBLEMS:
                break
        return places

    def find(self, text: str) -> int | None:
        """The id's index among the names, or None."""
        place = self._places.get(text)
        return self._find_number(text) if place is None else place

    def _find_number(self, text: str) -> int | None:
        return self._by_value.get(Decimal(text)) if NUMBER.fullmatch(text) else None

    def _find_by_float(self, texts: Texts) -> tuple[Codes, Mask]:
        """Each text's place or −1, and which ones floats cannot settle."""
        values, settled = self._floats
        places = _places_in(_as_floats(texts), values)
        sure = settled[places] & matching(texts, SHORT_NUMBER)
        return np.where(sure, places, -1), (places >= 0) & ~sure

    @cached_property
    def texts(self) -> Texts:
        return texts_of(self._names)

    @cached_property
    def text_bytes(self) -> int:
        return pc.sum(pc.binary_length(self.texts)).as_py()

    @cached_property
    def _by_row_number(self) -> tuple[int, Codes] | None:
        """For names that rise as row numbers do: the first, and the place of each number around them."""
        values = _as_integers(self.texts)
        if values is None or (np.diff(values) <= 0).any() or values[-1] - values[0] > SPREAD * len(values):
            return None
        places = np.full(values[-1] - values[0] + 3, -1, np.int32)
        places[values - values[0] + 1] = np.arange(len(values))
        return values[0], places

    @cached_property
    def _floats(self) -> tuple[pa.Array, Mask]:
        """The names as floats, and which of those stand for one name, exactly."""
        values = _as_floats(self.texts)
        codes = factorized(values.fill_null(np.nan))[0]
        return values, (np.bincount(codes) == 1)[codes] & matching(self.texts, SHORT_NUMBER)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._names)}

    @cached_property
    def _by_value(self) -> dict[Decimal, int]:
        values = [(Decimal(name), place) for place, name in enumerate(self._names) if NUMBER.fullmatch(name)]
        uses = Counter(value for value, _ in values)
        return {value: place for value, place in values if uses[value] == 1}


def _places_in(values: pa.Array, known: pa.Array) -> Codes:
    return np.array(pc.index_in(values, value_set=known, skip_nulls=True).fill_null(-1))


def _as_integers(texts: Texts) -> Places | None:
    """None unless each is a few digits."""
    are_short = pc.all(pc.ascii_is_decimal(texts)).as_py() and pc.max(pc.binary_length(texts)).as_py() <= 18
    return as_numpy(texts.cast(pa.int64())) if are_short else None


def _as_floats(texts: Texts) -> pa.Array:
    """Null for a text that is not a number. Adding 0 turns −0 into 0."""
    return pc.add(pc.if_else(matching(texts, NUMBER.pattern), texts, None).cast(pa.float64()), 0.0)


def natural_order(ids: Texts) -> Places:
    """The order in which row_9 comes before row_10."""
    if (integers := _as_integers(ids)) is not None:
        order = integers.argsort()
        if np.diff(integers[order]).all():  # no ties, such as 7 and 007
            return order
    keys = pa.table({"value": _natural_keys(ids), "text": ids})
    return as_numpy(pc.sort_indices(keys, [("value", "ascending"), ("text", "ascending")]))


def _natural_keys(ids: Texts) -> pa.ChunkedArray:
    return pa.chunked_array(
        [_keys_of(ids[top : top + SAMPLE]) for top in range(0, len(ids), SAMPLE)], pa.binary()
    )


def _keys_of(ids: Texts) -> pa.Array:
    """Each id's bytes, with a NUL and its length before each number, so that they sort as is wanted."""
    bare = pc.replace_substring_regex(ids, r"(^|\D)0+(\d)", r"\1\2")
    bare = pc.binary_join_element_wise(bare, "\0", "")  # or a number could run on into the next id's
    offsets = np.frombuffer(bare.buffers()[1], np.int32, len(bare) + 1)
    data = np.frombuffer(bare.buffers()[2], np.uint8, offsets[-1])
    edges = np.flatnonzero(np.diff((data >= ord("0")) & (data <= ord("9")), prepend=False))
    starts, sizes = edges[::2], edges[1::2] - edges[::2]
    data = np.insert(data, starts.repeat(2), np.column_stack([0 * sizes, sizes]).ravel())
    offsets = (offsets + 2 * starts.searchsorted(offsets)).astype(np.int32)
    return pa.Array.from_buffers(pa.binary(), len(ids), [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def refuse_repeats(table: Table, ids: Texts, codes: Codes, heading: str, *, among: Mask) -> Mask:
    """Report each of these rows whose id's code is an earlier row's, and return which they are."""
    firsts = first_places(codes)[codes]
    again = among & (firsts != np.arange(len(codes)))
    rows = np.flatnonzero(again)
    causes = (f"{quoted(ids[row].as_py())} is also on line {table.lines[firsts[row]]}." for row in rows)
    table.refuse(rows, heading, causes)
    return again
