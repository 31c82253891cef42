"""What each forecast cell's number means, given the rest of the file."""

from collections.abc import Iterator
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from competitions.tables.columns import column_name
from competitions.tables.numerals import Quantities, read_probability
from competitions.tables.problems import Unclear, quoted
from competitions.tables.source import ReadOptions
from competitions.tables.times import Dates
from scoring.kinds.text import BadValue

from .cells import Cells


class Values:
    """Reads the cells' numbers, giving probabilities as fractions of 1.

    `scale` is how those without a percent sign were read.
    """

    def __init__(self, cells: Cells, options: ReadOptions) -> None:
        self.texts = list(cells.numbers)
        self._quantities = Quantities(self._written(cells), cells.table, options.decimal)
        self._dates = Dates(self.texts, options)
        self._shapes = [cells.questions[target.question].shape for target in cells.targets]
        self._numeric = [shape.has_range for shape in self._shapes]
        self._kaggle = [column_name(target.column) == "pred" for target in cells.targets]
        self._probabilities = list(map(_probability, self.texts))
        self._mixed = self._only_signs_show_scale = False
        self.scale = "fraction" if all(self._kaggle) else options.scale or self._work_out_scale(cells)

    def read(self, target: int, number: int) -> Decimal:
        text = self.texts[number]
        if self._shapes[target].axis == "dates":
            return self._dates.read(text)
        if self._numeric[target]:
            return self._quantities.read(text, self._shapes[target])
        value, has_sign = self._probabilities[number] or read_probability(text)
        percent = has_sign or (self.scale == "percent" and not self._kaggle[target])
        if not has_sign and not self._kaggle[target]:
            self._check_scale(text, value)
        if not 0 <= value <= (100 if percent else 1):
            span = "0% to 100%" if percent else "0 to 1"
            raise BadValue(f"{quoted(text)} is out of range: a probability must be {span}.")
        return value.scaleb(-2) if percent else value

    def _written(self, cells: Cells) -> Iterator[tuple[int, str]]:
        line, entrant, _, number, _ = cells.matrix().T
        writer = entrant if entrant.any() else line
        yield from zip(writer.data, map(self.texts.__getitem__, number.data), strict=True)

    def _work_out_scale(self, cells: Cells) -> str:
        matrix = cells.matrix()
        scaled = ~(np.array(self._numeric) | np.array(self._kaggle))[matrix[:, Cells.TARGET]]
        uses = np.bincount(matrix[scaled, Cells.NUMBER], minlength=len(self.texts)).tolist()
        fractions = percentages = signed = 0
        for read, count in zip(self._probabilities, uses, strict=True):
            if read and read[1]:
                signed += count
            elif read:
                fractions += count * (0 < read[0] < 1)
                percentages += count * (read[0] > 1)
        self._mixed = bool(fractions and percentages)
        self._only_signs_show_scale = bool(signed) and not (fractions or percentages)
        if percentages <= fractions:
            return "fraction"
        self._ask_about_picks(cells, matrix[scaled])
        return "percent"

    def _ask_about_picks(self, cells: Cells, matrix: NDArray[np.int32]) -> None:
        """Report each entrant who gives only 1 and 0 in a file of percentages: they may mean yes and no."""
        line, entrant, target, number, _ = matrix.T
        ones = np.array([read == (1, False) for read in self._probabilities])[number]
        zeros = np.array([read == (0, False) for read in self._probabilities])[number]
        picks = np.flatnonzero(ones & ~np.isin(entrant, entrant[~(ones | zeros)]))
        targets = list(cells.targets)
        for at in picks[np.unique(entrant[picks], return_index=True)[1]]:
            cause = (
                "“1” could be 1% or 100%: the file has percentages, but this entrant gives only 1 and 0. "
                "Write 100 for a sure yes, or say that the scale is percent."
            )
            cells.table.report.add(int(line[at]), targets[target[at]].column, Unclear(cause, "scale"))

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


def _probability(text: str) -> tuple[Decimal, bool] | None:
    try:
        return read_probability(text)
    except BadValue:
        return None
