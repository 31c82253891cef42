"""The sums from which blend chooses its weight. They are whole numbers, and so the same on any device."""

from operator import mul
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..grid import SCALE
from .blocks import Block, sum_columns, sum_rows
from .loaded import LoadedSheet

PAIRS = ((0, 0), (0, 1), (1, 1))


class Products(NamedTuple):
    """Sums of products of centred losses, against outcomes (b) and references (d), times the field's size."""

    bb: int
    bd: int
    dd: int


class Moments:
    """Takes each block's losses against references, as WOMAC's own pass finds them."""

    def __init__(self, loaded: LoadedSheet, missed: str) -> None:
        self._loaded, self._missed = loaded, missed
        self._totals = loaded.zero_totals().repeat(2, 1)
        self._sums, self._products = loaded.question_ledger(), loaded.question_ledger()
        # CUDA divides by a tensor exactly, but by a plain number through its reciprocal.
        self._unit = torch.full_like(self._totals[0], loaded.loss_scale // SCALE, dtype=torch.float64)
        self._unit.masked_fill_(~loaded.field_mask, torch.inf)  # so that guests add nothing

    def add(self, block: Block, against_references: Tensor) -> None:
        pair = self._loaded.charge(block, self._missed)[0], against_references
        b, d = (block.by_question(each).div(self._unit).floor_() for each in pair)
        self._totals += torch.stack([sum_columns(b), sum_columns(d)])
        self._sums.add(torch.stack([b.sum(1), d.sum(1)], 1).long())
        self._products.add(torch.stack([sum_rows(b * d), sum_rows(b.square_()), sum_rows(d.square_())], 1))

    def over_cells(self) -> Products:
        sums, (bd, bb, dd) = self._sums.read().T.tolist(), map(sum, self._products.read().T.tolist())
        size, products = int(self._loaded.field.sum()), zip((bb, bd, dd), PAIRS, strict=True)
        return Products(*(size * each - sum(map(mul, sums[a], sums[b])) for each, (a, b) in products))

    def over_entrants(self) -> Products:
        totals = self._totals.cpu().numpy()[:, self._loaded.field]
        size, sums = totals.shape[1], totals.sum(1, np.uint64).tolist()
        return Products(*(size * _dot(totals[a], totals[b]) - sums[a] * sums[b] for a, b in PAIRS))


def _dot(first: NDArray[np.int64], second: NDArray[np.int64]) -> int:
    """Exactly, of numbers below 2**42. It would pass int64, so each is cut into three digits."""
    ones, others = ([each >> shift & 2**14 - 1 for shift in (0, 14, 28)] for each in (first, second))
    return sum(
        int(one @ other) << 14 * (a + b) for a, one in enumerate(ones) for b, other in enumerate(others)
    )


def losses_in_millionths(loaded: LoadedSheet, missed: str, columns: NDArray[np.intp]) -> NDArray[np.int64]:
    """(questions, columns): a few entrants' losses against the outcomes, rounded down as for the fit."""
    wanted, losses = loaded.to_device(columns), loaded.question_ledger()
    charges = loaded.outcome_losses(missed).charges
    misses = loaded.to_device(charges[loaded.order, None]) if missed == "field" else None
    for stretch in loaded.stretches(len(columns)):
        block = stretch.only(wanted)
        turns = block.losses(block.outcomes).long()
        if misses is not None:
            turns = torch.where(block.answered(), turns, misses[block.span])
        losses.add(block.by_question(turns))
    return losses.read() // (loaded.loss_scale // SCALE)
