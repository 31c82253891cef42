"""Finding a test set's classes or grades, however a program has written them."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from competitions.tables.numerals import readings
from competitions.tables.problems import listed, quoted
from scoring.kinds import Binary, Shape
from scoring.kinds.text import BadValue, folded, plain

TRUTH = {"true": "1", "false": "0"}


class Classes:
    """Finds a class by its name, or else by its `class_key` if that fits only one."""

    def __init__(self, shape: Shape) -> None:
        self.names = shape.options
        self._places = {name: place for place, name in enumerate(self.names)}
        keys = list(map(class_key, self.names))
        uses = Counter(keys)
        self._by_key = {key: place for place, key in enumerate(keys) if uses[key] == 1}

    def find(self, text: str) -> int | None:
        """The class's place from 0, or None. Yes is 1."""
        with suppress(BadValue):
            return self.read(text)
        return None

    def read(self, text: str) -> int:
        if not self.names:
            word = class_key(text) if class_key(text) in ("0", "1") else text
            return int(Binary().read_outcome(word) == "yes")
        if (place := self._places.get(text, self._by_key.get(class_key(text)))) is None:
            raise BadValue(f"{quoted(text)} is not one of {listed(self.names)}.")
        return place


def class_key(text: str) -> str:
    """What all the ways of writing one class share: 1, 1.0, 1e+00 and True, or Cat and cat."""
    number = as_number(text)
    return TRUTH.get(folded(text), folded(text)) if number is None else plain(number)


def as_number(text: str) -> Decimal | None:
    """Where both marks fit, the decimal mark is the point."""
    with suppress(BadValue):
        return next(iter(readings(text).values()))
    return None


def whole_numbers(names: Sequence[str]) -> list[int] | None:
    """The names' values, if all are whole numbers."""
    numbers = [as_number(class_key(name)) for name in names]
    whole = [int(each) for each in numbers if each is not None and each == each.to_integral_value()]
    return whole if len(whole) == len(names) else None
