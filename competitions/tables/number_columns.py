"""A whole column of numbers, as floats. Plain ones are cast in bulk, and `numerals.py` reads the rest.

NaN marks a text that the caller must read alone, to learn its exact value or why it is refused.
"""

from collections.abc import Callable
from decimal import Decimal
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoring.grid import Floats
from scoring.kinds import Shape
from scoring.kinds.text import BadValue, plain

from .numerals import PATTERNS, read_probability, readings, without_currency
from .problems import MOST_PROBLEMS, Unclear, quoted
from .table import Table
from .texts import Codes, Mask, Texts, among, as_numpy, compacted, containing, either, factorized, matching

MARKS = {"point": ".", "comma": ","}
EITHER = "".join(PATTERNS)
FITTING = ("", ".", ",", EITHER)  # the decimal marks that a number can fit
ENOUGH_WRITERS = 3  # who agree on a decimal mark, before it is assumed for everyone else
PLAIN = r"-?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d\d?)?"
TWO_WAYS = r"[-+]?[1-9]\d?\d?[.,]\d{3}(?:[eE][+-]?\d+)?"
WORDLESS = r"[^A-DF-Za-df-z:]+"  # Nothing else can be a number.
LONGEST_PLAIN = 40


def probabilities(texts: Texts, wanted: Mask | bool = True) -> tuple[Floats, Mask]:
    """`read_probability` of each text, or at least of those that are `wanted`."""
    signed = as_numpy(pc.or_(pc.ends_with(texts, "%"), pc.ends_with(texts, "％")))
    numbers = _cast(either(signed, pc.utf8_slice_codeunits(texts, 0, -1), texts) if signed.any() else texts)
    _read_leftovers(numbers, texts, wanted, lambda text: read_probability(text)[0])
    return numbers, signed


def mostly_chances(table: Table, ats: list[int]) -> list[int]:
    """Those of these columns that mostly hold probabilities.

    Most is enough, so that a slip in one cell is reported and does not make its column vanish.
    """
    _, columns, texts = table.melted(ats)
    codes, texts = compacted(texts)
    numbers = probabilities(texts)[0]
    others = columns[~((numbers >= 0) & (numbers <= 100))[codes]]
    filled, wrong = (np.bincount(each, minlength=len(table.header)) for each in (columns, others))
    return [at for at in ats if filled[at] and 2 * wrong[at] <= filled[at]]


def as_chances(numbers: Floats, percent: Mask) -> Floats:
    """As fractions of 1. One that is out of range is NaN."""
    chances = np.where(percent, numbers / 100, numbers)
    chances[(chances < 0) | (chances > 1)] = np.nan
    return chances


class Quantities:
    """Reads one file's values of numeric questions. Its other numbers show what 1,234 and 1.234 mean."""

    def __init__(self, texts: Texts, codes: Codes, writers: Codes, table: Table, decimal: str | None) -> None:
        """Each number is a code into `texts`. Its writer is the entrant if there are several, or its line."""
        self._texts, self._codes, self._written_by = texts, codes, writers
        self._table = table
        self._given = MARKS.get(decimal or "")

    def read(self, text: str, shape: Shape | None = None) -> Decimal:
        if text.endswith("%"):
            raise BadValue(f"{quoted(text)} has a percent sign. Give a plain number in the question's units.")
        found = readings(without_currency(text))
        if len(set(found.values())) == 1:
            return found.popitem()[1]
        return found["."] if text in self._table.stored_numbers else self._settle(text, found, shape)

    def floats(self, wanted: Mask | bool = True) -> Floats:
        """`read` of each text, or at least of those that are `wanted`."""
        texts = self._texts
        numbers = _cast(texts)
        if self._two_ways.any():
            commas, zeros = containing(texts, ","), as_numpy(pc.ends_with(texts, "0"))
            for example in "1.001", "1.010", "1,001", "1,010":  # all that are written alike are read alike
                alike = self._two_ways & (commas == ("," in example)) & (zeros == example.endswith("0"))
                try:
                    if alike.any() and self._settle(example, readings(example), None) > 1000:
                        numbers[alike] = _cast(pc.replace_substring(texts.filter(alike), example[1], ""))
                except Unclear:
                    numbers[alike] = np.nan
        _read_leftovers(numbers, texts, wanted & ~self._two_ways, self.read)
        return numbers

    def _settle(self, text: str, found: dict[str, Decimal], shape: Shape | None) -> Decimal:
        if mark := self._given or self._shown:
            return found[mark]
        if mark := self._likely(text):
            # Few people would write 1.25 as 1.250, so a hint is not enough where 1250 is possible.
            thousands = max(found.values(), key=abs)
            possible = shape is None or shape.has_points or shape.lower <= thousands <= shape.upper
            if found[mark] == thousands or not (possible and without_currency(text).endswith("0")):
                return found[mark]
        raise Unclear(
            f"{quoted(text)} is {plain(found['.'])} if the decimal mark is a point, and "
            f"{plain(found[','])} if it is a comma. Say which it is.",
            "decimal",
        )

    def _likely(self, text: str) -> str | None:
        """The probable decimal mark, or None.

        It is a point in a comma-separated file with no decimal commas. Otherwise it is the file's only mark,
        if everyone who wrote an ambiguous number also used that mark clearly.
        """
        if "." in text and self._table.delimiter == "," and "," not in self._sure:
            return "."
        return next(iter(self._sure)) if len(self._sure) == 1 and not self._unsure else None

    @cached_property
    def _shown(self) -> str | None:
        """The mark that the file shows beyond doubt. One person's habit or slip says nothing of the rest."""
        mark, sure = next(iter(self._sure.items())) if len(self._sure) == 1 else (None, 0)
        return mark if sure >= ENOUGH_WRITERS and sure > self._unsure else None

    @cached_property
    def _sure(self) -> dict[str, int]:
        """For each mark that someone used clearly, how many did."""
        return {mark: count for mark in PATTERNS if (count := int(self._writers[mark].sum()))}

    @cached_property
    def _unsure(self) -> int:
        return int((self._writers[EITHER] & ~self._writers["."] & ~self._writers[","]).sum())

    @cached_property
    def _writers(self) -> dict[str, Mask]:
        """Who wrote a number that takes only a point, only a comma, or either."""
        texts = self._texts
        fits = np.where(matching(texts, PLAIN), containing(texts, ".") + 2 * containing(texts, ","), np.nan)
        fits[self._two_ways], fits[self._stored] = FITTING.index(EITHER), 0
        _read_leftovers(fits, texts, True, lambda text: FITTING.index(_marks(text)))
        wrote = np.zeros((len(FITTING), self._written_by.max(initial=0) + 1), bool)
        wrote[np.nan_to_num(fits).astype(np.int8)[self._codes], self._written_by] = True
        return dict(zip(FITTING, wrote, strict=True))

    @cached_property
    def _two_ways(self) -> Mask:
        return matching(self._texts, TWO_WAYS) & ~self._stored

    @cached_property
    def _stored(self) -> Mask:
        return among(self._texts, self._table.stored_numbers)


def _marks(text: str) -> str:
    """The decimal marks that fit a number, if it has a point or a comma."""
    bare = without_currency(text).removesuffix("%")
    fitting = "".join(mark for mark, pattern in PATTERNS.items() if pattern.fullmatch(bare))
    return fitting if "." in bare or "," in bare else ""


def _cast(texts: Texts) -> Floats:
    """The plain numbers, whichever their decimal mark."""
    try:
        numbers = np.array(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        sound = either(matching(texts, PLAIN), texts, "nan")
        numbers = np.array(pc.replace_substring(sound, ",", ".").cast(pa.float64()))
    numbers[np.isinf(numbers) | (as_numpy(pc.binary_length(texts)) > LONGEST_PLAIN)] = np.nan
    return numbers


def _read_leftovers(
    numbers: Floats, texts: Texts, wanted: Mask | bool, read: Callable[[str], Decimal | int]
) -> None:
    places = np.flatnonzero(np.isnan(numbers) & wanted)
    places = places[matching(texts.take(places), WORDLESS)]
    codes, distinct = factorized(texts.take(places))
    found, faults = np.full(len(distinct), np.nan), 0
    for code, text in enumerate(distinct.to_pylist()):
        try:
            found[code] = read(text)
        except (BadValue, Unclear):
            if (faults := faults + 1) == MOST_PROBLEMS:
                break
    numbers[places] = found[codes]
