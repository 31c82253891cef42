"""WOMAC's totals from the standard ones, without finding each loss again. For questions that take one row.

Moving the target from y to r adds 2(y − r)·f + r² − y² to a squared error. That is linear in the forecast f,
so one product of a matrix and a vector moves a whole block.
"""

import torch
from torch import Tensor

from ..grid import MISSED
from .blocks import Block, sum_columns
from .loaded import LoadedSheet


class Shifts:
    def __init__(self, loaded: LoadedSheet) -> None:
        self._loaded = loaded
        self._shifted = loaded.zero_totals() + loaded.to_device(loaded.outcome_losses("neutral").totals)
        # Candidates and guests have references of their own, so their totals are added up apart.
        self._apart, self._is_apart = loaded.zero_totals(), ~loaded.field_mask

    def add(
        self, stretch: Block, outsiders: Tensor, absent: Tensor, columns: Tensor, candidates: Tensor
    ) -> None:
        y, r, a = (each.flatten().double() for each in (stretch.outcomes, outsiders, absent))
        weight, neutral = stretch.kind.loss_weight, stretch.neutral.flatten()
        slopes, levels = 2 * weight * (y - r), weight * (r * r - y * y)
        # What a miss should add, less what the line gives for it.
        misses = weight * ((neutral - a).square() - (neutral - y).square()) - (slopes * MISSED + levels)
        by_forecast, by_miss = torch.zeros(2, len(self._shifted), dtype=y.dtype, device=y.device)
        for block, turns in self._loaded.blocks_in(stretch):
            forecasts = block.forecasts[:, 0]
            by_forecast.addmv_(forecasts.double().T, slopes[turns])
            if block.has_gaps:
                by_miss.addmv_((forecasts >> 31).double().T, -misses[turns])
            if len(guests := self._loaded.outside):
                self._apart.index_add_(0, guests, sum_columns(block.only(guests).losses(absent[turns])))
        self._shifted += by_forecast.long() + by_miss.long() + levels.sum().long()
        self._apart.index_add_(0, columns, sum_columns(candidates))
        self._is_apart.index_fill_(0, columns, True)

    def totals(self) -> Tensor:
        return torch.where(self._is_apart, self._apart, self._shifted)
