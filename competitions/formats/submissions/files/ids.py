"""Finding a test set's ids in a file that another program has rewritten."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

NUMBER = re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d{1,3})?", re.ASCII)


class Ids:
    """Finds ids by their text, or else by their value as a number if that fits only one.

    R writes 100000 as 1e+05, and pandas writes 007 as 7 or 7.0.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._places = {name: place for place, name in enumerate(names)}

    def find(self, text: str) -> int | None:
        """The id's index among the names, or None."""
        place = self._places.get(text)
        return self._by_value.get(Decimal(text)) if place is None and NUMBER.fullmatch(text) else place

    @cached_property
    def _by_value(self) -> dict[Decimal, int]:
        values = [(Decimal(name), place) for name, place in self._places.items() if NUMBER.fullmatch(name)]
        uses = Counter(value for value, _ in values)
        return {value: place for value, place in values if uses[value] == 1}
