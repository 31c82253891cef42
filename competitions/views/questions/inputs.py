"""The boxes in which each kind of question is answered."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from scoring.grid import Kept
from scoring.kinds import Distribution, Shape
from scoring.kinds.distribution import USUAL_LEVELS
from scoring.kinds.text import BadValue, plain

from ...tables.numerals import read_probability, read_typed


class Reading(NamedTuple):
    numbers: Sequence[Decimal]
    doubt: str = ""  # if set, it is shown, and they are asked to save again
    mended: Sequence[str] = ()  # the texts to show them then


class Percentages:
    """One box for the chance of yes, or one an option."""

    sign = "%"

    def __init__(self, shape: Shape) -> None:
        self.shape = shape

    @property
    def labels(self) -> Sequence[str]:
        return self.shape.options or ["Chance of yes"]

    def texts(self, saved: Kept) -> list[str]:
        return [plain(number * 100) for number in self.shape.numbers(saved)]

    def read(self, texts: Sequence[str]) -> Reading:
        """Read the boxes as percentages. An option that is left empty counts as 0."""
        percents, signs = zip(*(read_probability(text or "0") for text in texts), strict=True)
        first, meant = percents[0], plain(percents[0] * 100)
        unlikely = not self.shape.options and 0 < first < 1 and not signs[0]
        return Reading(
            [each / 100 for each in percents],
            f"That is {plain(first)}%. For {meant}%, type {meant}." * unlikely,
        )


class Value(Percentages):
    sign = ""

    @property
    def labels(self) -> Sequence[str]:
        return [f"Your estimate, from {self.shape.summary}"]

    def texts(self, saved: Kept) -> list[str]:
        return [plain(number) for number in self.shape.numbers(saved)]

    def read(self, texts: Sequence[str]) -> Reading:
        value, doubt = self._value(texts[0])
        return Reading([value], doubt)

    def _value(self, text: str) -> tuple[Decimal, str]:
        """Read one box. Returns its value, and what to ask if it may mean another."""
        shape = self.shape
        return (shape.read_value(text), "") if shape.axis == "dates" else read_typed(text, shape)


class LowMiddleHigh(Value):
    shape: Distribution

    @property
    def labels(self) -> Sequence[str]:
        below, above = ("before", "after") if self.shape.axis == "dates" else ("below", "above")
        return [
            f"Low: a 10% chance that it is {below}",
            f"Middle: as likely {above} as {below}",
            f"High: a 10% chance that it is {above}",
        ]

    def texts(self, saved: Kept) -> list[str]:
        length = 10 if self.shape.axis == "dates" else None  # a date box takes no time
        return [self.shape.value_text(value)[:length] for value in self.shape.usual_values(saved)]

    def read(self, texts: Sequence[str]) -> Reading:
        if not all(texts):
            raise BadValue("Give all three values: the low, the middle and the high.")
        values, doubts = zip(*map(self._value, texts), strict=True)
        numbers = [number for point in zip(USUAL_LEVELS, sorted(values), strict=True) for number in point]
        if list(values) == sorted(values):
            return Reading(numbers, " ".join(filter(None, doubts)))
        mended = [self.shape.value_text(value) for value in sorted(values)]
        return Reading(
            numbers,
            f"Low, middle and high must rise, so yours are now in order: {', '.join(mended)}.",
            mended,
        )


def inputs_for(shape: Shape) -> Percentages:
    return {"numeric": Value, "distribution": LowMiddleHigh}.get(shape.kind, Percentages)(shape)
