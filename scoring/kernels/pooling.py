"""References that weight a panel equally: the mean and logit learners."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..logs import log_odds_steps, log_odds_table
from .blocks import divide_half_up
from .loaded import LoadedSheet
from .panels import Panels


@dataclass(frozen=True)
class References:
    """In grid units. On a question with no panel, `whole` is the outcome and nobody is an insider."""

    whole: Tensor  # (questions, width, 2) int32: of the outer and of the inner panel
    insiders: Tensor  # (questions, width, candidates) int32; meaningless off the outer panel
    sizes: Tensor  # (questions, 2)
    inner_sums: Tensor  # (questions, width): an insider's reference follows from these and their forecast


class Pool:
    """Averages forecasts as they are."""

    exact = torch.float64  # the quickest type in which a whole field's terms add up exactly

    def terms(self, forecasts: Tensor) -> Tensor:
        return forecasts

    def to_grid(self, means: Tensor) -> Tensor:
        return means.int()

    def references(self, panels: Panels) -> References:
        terms, members = self.terms(panels.candidates.forecasts).to(self.exact), panels.members.to(self.exact)
        sizes = members.sum(2)
        sums = (terms[:, :, None] * members[:, None]).sum(3)  # (questions, width, 2)
        counts = sizes[:, None]
        whole = self.to_grid(divide_half_up(sums, counts.clamp(min=1)))
        insiders = self.to_grid(divide_half_up(sums[:, :, 1:] - terms, (counts[:, :, 1:] - 1).clamp_(min=1)))
        return References(
            torch.where(counts > 0, whole, panels.block.outcomes),
            insiders,
            sizes.long(),
            sums[:, :, 1].long(),
        )


class LogOddsPool(Pool):
    """Averages log-odds, through integer tables that were made on the CPU."""

    exact = torch.int64

    def __init__(self, loaded: LoadedSheet) -> None:
        self._table, self._steps = loaded.to_device(log_odds_table()), loaded.to_device(log_odds_steps())

    def terms(self, forecasts: Tensor) -> Tensor:
        return self._table.index_select(0, forecasts.clamp(min=0).flatten()).view(forecasts.shape)

    def to_grid(self, means: Tensor) -> Tensor:
        return torch.searchsorted(self._steps, means.contiguous(), right=True, out_int32=True)


def make_pool(loaded: LoadedSheet, in_log_odds: bool) -> Pool:
    return LogOddsPool(loaded) if in_log_odds else Pool()
