"""How far apart entrants' forecasts are, a block of pairs at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..grid import LOSS_SCALE, MISSED
from ..sheet import Sheet

Columns = NDArray[np.intp]

# Blocks are large because each matrix product waits for all its threads, which on a busy machine is slow.
BLOCK = 2_000  # entrants on each side of a block of pairs
EVERY_PAIR = 12_000  # in a larger field, entrants are compared within neighbourhoods
NEIGHBOURHOOD = 1_000  # entrants, at most
SPLITS = 8  # different ways of splitting such a field
CELLS = 2**21  # of the sheet, worked on at a time


class _Part(NamedTuple):
    rows: slice
    starts: NDArray[np.int64] | None  # of each question within them, if any has several

    def all(self, cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """For each question, of its rows."""
        return cells if self.starts is None else np.logical_and.reduceat(cells, self.starts)


class _Features(NamedTuple):
    """A column an entrant. `points` has the sheet's rows, and the others a row a question."""

    points: NDArray[np.float32]
    squares: NDArray[np.float32]
    answered: NDArray[np.float32]
    neutral: NDArray[np.float32]


class Likeness:
    """Two entrants share a question if both forecast it, unless both left it at the neutral forecast.

    Their distance is the root of the mean loss between their forecasts on the questions that they share.
    """

    def __init__(self, sheet: Sheet) -> None:
        self.forecasts, self.questions = sheet.forecasts, len(sheet.questions)
        self._widths = sheet.widths()
        self._starts = self._widths.cumsum() - self._widths
        self._weights = np.repeat([each.maths.loss_weight for each in sheet.questions], self._widths)
        neutrals = {each: each.maths.neutral(each.width) for each in set(sheet.questions)}
        self._neutral = np.concatenate([neutrals[each] for each in sheet.questions])
        self._means = np.zeros((len(self.forecasts), 1))
        self.answers, self.neutral_answers = np.zeros((2, self.forecasts.shape[1]), np.int64)
        for part in self._parts(self.forecasts.shape[1]):
            rows = self.forecasts[part.rows]
            present = rows != MISSED
            self._means[part.rows, 0] = rows.sum(1, np.int64, where=present) / present.sum(1).clip(1)
            self.answers += part.all(present).sum(0)
            self.neutral_answers += part.all(rows == self._neutral[part.rows]).sum(0)

    def between(self, left: Columns, right: Columns) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """The total loss between each pair, to float32's accuracy, and the questions that they share."""
        losses, shared = np.zeros((2, len(left), len(right)), np.float32)
        for part in self._parts(max(len(left), len(right))):
            points, squares, answered, neutral = ours = self._features(part, left)
            theirs = ours if right is left else self._features(part, right)
            losses += np.vstack([-2 * points, squares, answered]).T @ np.vstack(
                [theirs.points, theirs.answered, theirs.squares]
            )
            shared += np.vstack([answered, -neutral]).T @ np.vstack([theirs.answered, theirs.neutral])
        return losses, shared.astype(np.int32)

    def exactly(self, one: int, other: int) -> tuple[float, int]:
        """One pair's distance and shared questions."""
        ours, theirs = pair = self.forecasts[:, [one, other]].T.astype(np.int64)
        both = (pair != MISSED).all(0)
        loss = float((self._weights * (ours - theirs) ** 2)[both].sum())
        neutral = np.logical_and.reduceat((pair == self._neutral.T).all(0), self._starts)
        shared = int((both[self._starts] & ~neutral).sum())
        return (loss / LOSS_SCALE / shared) ** 0.5, shared

    def blocks(self, columns: Columns, rng: np.random.Generator) -> Iterator[tuple[Columns, Columns]]:
        """The blocks of pairs that are worth comparing."""
        if len(columns) <= EVERY_PAIR:
            parts = [columns[start : start + BLOCK] for start in range(0, len(columns), BLOCK)]
            yield from ((left, right) for index, left in enumerate(parts) for right in parts[index:])
            return
        cuts = int(np.ceil(np.log2(len(columns) / NEIGHBOURHOOD)))
        directions = rng.standard_normal((SPLITS * cuts, len(self.forecasts)), np.float32)
        along = np.zeros((len(directions), self.forecasts.shape[1]), np.float32)
        for start in range(0, len(columns), BLOCK):
            some = columns[start : start + BLOCK]
            for part in self._parts(len(some)):
                along[:, some] += directions[:, part.rows] @ self._features(part, some).points
        for places in np.split(along, SPLITS):
            yield from ((each, each) for each in _neighbourhoods(columns, places))

    def _parts(self, entrants: int) -> Iterator[_Part]:
        """The questions, a few at a time, so that nothing as large as the sheet is ever made."""
        step = max(1, CELLS // max(entrants * int(self._widths.max()), 1))
        for first in range(0, self.questions, step):
            starts, widths = self._starts[first : first + step], self._widths[first : first + step]
            yield _Part(
                slice(starts[0], starts[-1] + widths[-1]), starts - starts[0] if widths.max() > 1 else None
            )

    def _features(self, part: _Part, columns: Columns) -> _Features:
        rows = self.forecasts[part.rows].take(columns, axis=1)
        present = rows != MISSED
        # Centred, so that float32 keeps small differences and a gap sits at the field's mean.
        points = (
            (rows - self._means[part.rows]) * present * np.sqrt(self._weights[part.rows, None] / LOSS_SCALE)
        )
        squares = points**2 if part.starts is None else np.add.reduceat(points**2, part.starts)
        found = points, squares, part.all(present), part.all(rows == self._neutral[part.rows])
        return _Features(*(each.astype(np.float32) for each in found))


def _neighbourhoods(columns: Columns, places: NDArray[np.float32]) -> list[Columns]:
    """Halve the field along each of some random directions. Near copies seldom fall on two sides of a cut."""
    parts = [columns]
    for along in places:
        ordered = (part[np.argsort(along[part], kind="stable")] for part in parts)
        parts = [half for part in ordered for half in np.array_split(part, 2)]
    return [np.sort(part) for part in parts]
