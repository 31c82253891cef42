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
from competitions.tables.texts import Codes, Mask, Places, Texts, as_numpy, first_places, matching, texts_of

NUMBER = re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d{1,3})?", re.ASCII)


class Ids:
    """Finds ids by their text, or else by their value as a number if that fits only one.

    R writes 100000 as 1e+05, and pandas writes 007 as 7 or 7.0.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def find_all(self, texts: Texts) -> Codes:
        """Each text's index among the names, or −1. Once too many are unknown to go on, more may be −1."""
        if texts.equals(self._texts):
            return np.arange(len(texts), dtype=np.int32)
        places, unknown = np.array(pc.index_in(texts, value_set=self._texts).fill_null(-1)), 0
        others = np.flatnonzero(places < 0)
        for row, text in zip(others.data, texts.take(others).to_pylist(), strict=True):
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

    @cached_property
    def _texts(self) -> Texts:
        return texts_of(self._names)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self._names)}

    @cached_property
    def _by_value(self) -> dict[Decimal, int]:
        values = [(Decimal(name), place) for place, name in enumerate(self._names) if NUMBER.fullmatch(name)]
        uses = Counter(value for value, _ in values)
        return {value: place for value, place in values if uses[value] == 1}


def natural_order(ids: Texts) -> Places:
    """The order in which row_9 comes before row_10."""
    if matching(ids, r"\d{1,18}").all():
        keys = pa.table({"value": ids.cast(pa.int64()), "text": ids})
        return as_numpy(pc.sort_indices(keys, [("value", "ascending"), ("text", "ascending")]))
    names = ids.to_pylist()

    def key(place: int) -> tuple[list[int | str], str]:
        parts = re.split(r"([0-9]+)", names[place])
        return [int(part) if at % 2 else part for at, part in enumerate(parts)], names[place]

    return np.array(sorted(range(len(names)), key=key))


def refuse_repeats(table: Table, ids: Texts, codes: Codes, heading: str, *, among: Mask) -> Mask:
    """Report each of these rows whose id's code is an earlier row's, and return which they are."""
    firsts = first_places(codes)[codes]
    again = among & (firsts != np.arange(len(codes)))
    rows = np.flatnonzero(again)
    causes = (f"{quoted(ids[row].as_py())} is also on line {table.lines[firsts[row]]}." for row in rows)
    table.refuse(rows, heading, causes)
    return again
