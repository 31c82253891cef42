"""What each forecast cell's number means, given the rest of the file."""

from decimal import Decimal
from functools import cache, cached_property

import numpy as np

from competitions.tables.number_columns import Quantities, as_chances, probabilities
from competitions.tables.numerals import read_probability
from competitions.tables.problems import Unclear, quoted
from competitions.tables.source import ReadOptions
from competitions.tables.texts import Mask
from competitions.tables.times import Dates
from scoring.grid import Floats
from scoring.kinds import Shape
from scoring.kinds.bulk import shares_of_range
from scoring.kinds.text import BadValue

from .cells import Cells

# What a target's numbers are: probabilities on the file's scale, or from 0 to 1; values; a distribution's.
SCALED, FRACTION, QUANTITY, POINT = range(4)


class Values:
    """Reads the cells' numbers, giving probabilities as fractions of 1.

    `scale` is how those without a percent sign were read.
    """

    def __init__(self, cells: Cells, options: ReadOptions) -> None:
        self._cells, self._options, self._texts = cells, options, cells.numbers
        writers = cells.entrant if cells.entrant.any() else cells.line
        self._quantities = Quantities(self._texts, cells.number, writers, cells.table, options.decimal)
        self._shapes = [cells.questions[target.question].shape for target in cells.targets]
        kinds = (
            QUANTITY + shape.has_points if shape.has_range else target.is_fraction
            for shape, target in zip(self._shapes, cells.targets, strict=True)
        )
        self._kinds = np.fromiter(kinds, np.int8)
        self._kind_of_cells = self._kinds[cells.target]
        self._numbers, self._signed = probabilities(self._texts, self._used(self._kind_of_cells < QUANTITY))
        self._mixed = self._only_signs_show_scale = False
        all_fractions = all(target.is_fraction for target in cells.targets)
        self.scale = "fraction" if all_fractions else options.scale or self._work_out_scale()
        self._exactly = cache(self._read)

    def text(self, number: int) -> str:
        return self._texts[number].as_py()

    def read(self, target: int, number: int) -> Decimal:
        return self._exactly(self._shapes[target], int(self._kinds[target]), number)

    def shares(self, span: slice) -> Floats:
        """Each of these cells' share of certainty or of its range, or NaN where only `read` can tell."""
        target, number = self._cells.target[span], self._cells.number[span]
        kinds, shares = self._kinds[target], np.full(len(target), np.nan)
        for kind in SCALED, FRACTION:
            if (own := kinds == kind).any():
                np.copyto(shares, (self._fractions if kind else self._scaled)[number], where=own)
        if (own := kinds == QUANTITY).any():
            lower, upper = self._bounds[target[own]].T
            shares[own] = shares_of_range(self._floats[number[own]], lower, upper)
        return shares

    @cached_property
    def _fractions(self) -> Floats:
        return as_chances(self._numbers, self._signed)

    @cached_property
    def _scaled(self) -> Floats:
        numbers, chances = self._numbers, as_chances(self._numbers, self._signed | (self.scale == "percent"))
        if self._only_signs_show_scale or (self._mixed and self.scale == "percent"):
            chances[~self._signed & (numbers > 0) & (numbers <= 1)] = np.nan  # `_check_scale` has its doubts
        return chances

    @cached_property
    def _floats(self) -> Floats:
        return self._quantities.floats(self._used(self._kinds[self._cells.target] == QUANTITY))

    @cached_property
    def _bounds(self) -> Floats:
        return np.array([(shape.lower, shape.upper) for shape in self._shapes], float)

    @cached_property
    def _dates(self) -> Dates:
        return Dates(self._texts.to_pylist(), self._options)

    def _used(self, cells: Mask) -> Mask:
        """Which texts these cells have."""
        used = np.zeros(len(self._texts), bool)
        used[self._cells.number if cells.all() else self._cells.number[cells]] = True
        return used

    def _read(self, shape: Shape, kind: int, number: int) -> Decimal:
        text = self.text(number)
        if shape.axis == "dates":
            return self._dates.read(text)
        if shape.has_range:
            return self._quantities.read(text, shape)
        value, has_sign = read_probability(text)
        percent = has_sign or (self.scale == "percent" and kind == SCALED)
        if not has_sign and kind == SCALED:
            self._check_scale(text, value)
        if not 0 <= value <= (100 if percent else 1):
            span = "0% to 100%" if percent else "0 to 1"
            raise BadValue(f"{quoted(text)} is out of range: a probability must be {span}.")
        return value.scaleb(-2) if percent else value

    def _work_out_scale(self) -> str:
        scaled = self._kind_of_cells == SCALED
        uses = np.bincount(self._cells.number[scaled], minlength=len(self._texts))
        bare = np.where(self._signed, np.nan, self._numbers)
        fractions, percentages = uses[(bare > 0) & (bare < 1)].sum(), uses[bare > 1].sum()
        self._mixed = bool(fractions and percentages)
        signed = uses[self._signed & ~np.isnan(self._numbers)].any()
        self._only_signs_show_scale = bool(signed and not (fractions or percentages))
        if percentages <= fractions:
            return "fraction"
        self._ask_about_picks(scaled, bare)
        return "percent"

    def _ask_about_picks(self, scaled: Mask, bare: Floats) -> None:
        """Report each entrant who gives only 1 and 0 in a file of percentages: they may mean yes and no."""
        entrant, number = self._cells.entrant, self._cells.number
        gives_others = np.zeros(entrant.max() + 1, bool)
        gives_others[entrant[scaled & ((bare != 0) & (bare != 1))[number]]] = True
        picks = np.flatnonzero(scaled & (bare == 1)[number] & ~gives_others[entrant])
        for place in picks[np.unique(entrant[picks], return_index=True)[1]]:
            cause = (
                "“1” could be 1% or 100%: the file has percentages, but this entrant gives only 1 and 0. "
                "Write 100 for a sure yes, or say that the scale is percent."
            )
            self._cells.refuse(place, Unclear(cause, "scale"))

    def _check_scale(self, text: str, value: Decimal) -> None:
        if self._only_signs_show_scale and value == 1:
            raise Unclear(
                f"{quoted(text)} could be 1% or 100%, as other probabilities have a percent sign. "
                "Give it one, or say which scale is meant.",
                "scale",
            )
        if not self._mixed:
            return
        if self.scale == "fraction" and 1 < value <= 100:
            others = "the other probabilities are fractions, from 0 to 1"
        elif self.scale == "percent" and 0 < value < 1:
            others = "the other probabilities are percentages, and this looks like a fraction"
        else:
            return
        raise Unclear(
            f"{quoted(text)} is out of range: {others}. Mend it, or say which scale is meant.", "scale"
        )
