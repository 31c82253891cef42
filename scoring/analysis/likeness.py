"""How far apart entrants' forecasts are, a block of pairs at a time."""

from collections.abc import Iterator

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


class Likeness:
    """Two entrants share a question if both forecast it, unless both left it at the neutral forecast.

    Their distance is the root of the mean loss between their forecasts on the questions that they share.
    """

    def __init__(self, sheet: Sheet) -> None:
        self.forecasts = sheet.forecasts
        widths = [question.width for question in sheet.questions]
        starts = np.cumsum([0, *widths[:-1]])
        size = sheet.forecasts.shape[1]
        self.weights = np.repeat([q.maths.loss_weight for q in sheet.questions], widths)
        # An entrant is a row of these, so that a block of entrants is quick to gather.
        self.answered = np.ascontiguousarray((sheet.forecasts[starts] != MISSED).T)
        self.neutral = np.empty_like(self.answered)
        self.points = np.empty((size, sum(widths)), np.float32)
        self.squares = np.empty((size, len(widths)), np.float32)
        for question, (start, width) in enumerate(zip(starts, widths, strict=True)):
            rows = sheet.forecasts[start : start + width]
            present = rows[0] != MISSED
            # Centred, so that float32 keeps small differences and a gap sits at the field's mean.
            means = (rows * present).sum(1, keepdims=True) / max(present.sum(), 1)
            points = (rows - means) * present * np.sqrt(self.weights[start] / LOSS_SCALE)
            self.points[:, start : start + width] = points.T
            self.squares[:, question] = (points**2).sum(0)
            self.neutral[:, question] = (rows == sheet.questions[question].maths.neutral(width)).all(0)

    def between(self, left: Columns, right: Columns) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """The total loss between each pair, to float32's accuracy, and the questions that they share."""
        ours, theirs = self.answered[left].astype(np.float32), self.answered[right].astype(np.float32)
        losses = (
            np.hstack([-2 * self.points[left], self.squares[left], ours])
            @ np.hstack([self.points[right], theirs, self.squares[right]]).T
        )
        defaults = self.neutral[left].astype(np.float32)
        shared = np.hstack([ours, -defaults]) @ np.hstack([theirs, self.neutral[right]]).T
        return losses, shared.astype(np.int32)

    def exactly(self, one: int, other: int) -> tuple[float, int]:
        """One pair's distance and shared questions."""
        ours, theirs = self.forecasts[:, one].astype(np.int64), self.forecasts[:, other]
        loss = float((self.weights * (ours - theirs) ** 2)[(ours != MISSED) & (theirs != MISSED)].sum())
        both = self.answered[one] & self.answered[other] & ~(self.neutral[one] & self.neutral[other])
        shared = int(both.sum())
        return (loss / LOSS_SCALE / shared) ** 0.5, shared

    def blocks(self, columns: Columns, rng: np.random.Generator) -> Iterator[tuple[Columns, Columns]]:
        """The blocks of pairs that are worth comparing."""
        if len(columns) <= EVERY_PAIR:
            parts = [columns[start : start + BLOCK] for start in range(0, len(columns), BLOCK)]
            yield from ((left, right) for index, left in enumerate(parts) for right in parts[index:])
            return
        for _ in range(SPLITS):
            yield from ((part, part) for part in self._neighbourhoods(columns, rng))

    def _neighbourhoods(self, columns: Columns, rng: np.random.Generator) -> list[Columns]:
        """Halve the field along random directions. Near copies seldom fall on two sides of a cut."""
        cuts = int(np.ceil(np.log2(len(columns) / NEIGHBOURHOOD)))
        parts = [columns]
        for along in rng.standard_normal((cuts, self.points.shape[1]), np.float32) @ self.points.T:
            ordered = (part[np.argsort(along[part], kind="stable")] for part in parts)
            parts = [half for part in ordered for half in np.array_split(part, 2)]
        return [np.sort(part) for part in parts]
