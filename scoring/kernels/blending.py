"""The sums from which blend chooses its weight. They are whole numbers, and so the same on any device."""

from operator import mul
from typing import NamedTuple

import torch
from torch import Tensor

from ..grid import SCALE
from .blocks import Block
from .loaded import LoadedSheet

EXACT_TERMS = 8_192  # products of millionths that a float64 adds with no rounding, in any order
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
        self._totals = loaded.zero_totals().double().repeat(2, 1)
        self._sums, self._products = loaded.question_ledger(), loaded.question_ledger()
        # CUDA divides by a tensor exactly, but by a plain number through its reciprocal.
        self._unit = torch.full_like(self._totals[0], loaded.loss_scale // SCALE)
        self._unit.masked_fill_(~loaded.field_mask, torch.inf)  # so that guests add nothing

    def add(self, block: Block, against_references: Tensor) -> None:
        cells = self._unit.new_empty(len(against_references) // block.live, 2, len(self._unit))
        cells[:, 0] = block.by_question(self._loaded.charge(block, self._missed)[0])
        cells[:, 1] = block.by_question(against_references)
        cells.div_(self._unit).floor_()
        self._totals += cells.sum(0)
        self._sums.add(cells.sum(2).long())
        self._products.add(
            torch.stack([(part @ part.mT).long() for part in cells.split(EXACT_TERMS, 2)]).sum(0)
        )

    def over_cells(self) -> Products:
        sums, products = self._sums.read().T.tolist(), self._products.read()
        size = int(self._loaded.field.sum())
        return Products(
            *(size * sum(products[:, a, b].tolist()) - sum(map(mul, sums[a], sums[b])) for a, b in PAIRS)
        )

    def over_entrants(self) -> Products:
        totals = self._totals.long().cpu().numpy()[:, self._loaded.field].tolist()
        size = len(totals[0])
        return Products(
            *(size * sum(map(mul, totals[a], totals[b])) - sum(totals[a]) * sum(totals[b]) for a, b in PAIRS)
        )
