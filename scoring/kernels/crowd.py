"""The crowd's pools, and how much of each to take.

The pools are the median, and then three averages for each half-life: the mean, the mean in log-odds,
and that made bolder.
"""

import math

import numpy as np
import torch
from torch import Tensor

from ..crowd import NO_WEIGHTS, Pooled, Rows, Weights
from ..grid import MISSED, SCALE
from .blocks import Block, sum_columns
from .loaded import LoadedSheet

HALF_LIVES = (math.inf, 0.3, 0.1, 0.03, 0.01)  # shares of the field, over which a weight halves
BOLDER = 2
ALLOWANCE = SCALE // 200  # added to every chance inside a logarithm, so that one certainty cannot rule
GROUPS = 10  # of the resolved questions. A group's weights come from the other groups
LEARNING_RATE = 0.3
CAUTION = 6  # with this many outcomes, the crowd is still half the median


def learn(loaded: LoadedSheet) -> tuple[Weights, Rows]:
    outcomes = int(np.count_nonzero(loaded.answerers))
    if not outcomes:
        return NO_WEIGHTS, np.full(len(loaded.sheet.outcomes), MISSED, np.int32)
    places, field = _places(loaded), int(loaded.field.sum())
    weights = _weights(places[:-1, :-1], field)
    pools = [_pools(block, weights) for block in loaded.blocks]
    losses = [
        block.kind.losses(each - block.outcomes).nan_to_num_()
        for block, each in zip(loaded.blocks, pools, strict=True)
    ]
    totals, looking_back = torch.cat(losses).sum(0), loaded.row_ledger()
    for each, own in zip(pools, losses, strict=True):
        looking_back.add(_on_grid((each * _mix(totals - own, outcomes - 1)[:, None]).sum(2)))
    found = Weights(outcomes, places[-1].cpu().numpy(), field, _mix(totals, outcomes).cpu().numpy())
    return found, looking_back.read()


def pool(loaded: LoadedSheet, weights: Weights) -> Pooled:
    columns = np.arange(len(loaded.field)).clip(max=len(weights.places) - 1)
    by_column = _weights(loaded.to_device(weights.places[None, columns]), weights.field)
    crowd, median, unweighted = (loaded.row_ledger() for _ in range(3))
    # The median alone, the whole mix, and the mix with every half-life's share given to equal weights.
    mixes = np.zeros((3, 1 + 3 * len(HALF_LIVES)))
    mixes[:, 0] = 1
    if weights.outcomes:
        mixes[1:] = weights.mix
        by_half_life = mixes[2, 1:].reshape(3, -1)
        by_half_life[:, 0], by_half_life[:, 1:] = by_half_life.sum(1), 0
    for block in loaded.blocks:
        mixed = _pools(block, by_column) @ loaded.to_device(mixes.T)
        for ledger, rows in zip((median, crowd, unweighted), mixed.unbind(2), strict=True):
            ledger.add(_on_grid(rows))
    return Pooled(crowd.read(), median.read(), unweighted.read())


def _places(loaded: LoadedSheet) -> Tensor:
    """(groups + 1, entrants + 1): by the records without each group, and then by the whole records.

    A record is a total loss in which a miss is charged the field's mean, so a newcomer's is the sum of those.
    """
    sums = torch.zeros(GROUPS + 1, len(loaded.field) + 1, dtype=torch.int64, device=loaded.device)
    for block in loaded.blocks:
        losses, charges = loaded.charge(block, "field")
        assert charges is not None
        for group, turns in _groups(block, GROUPS):
            sums[group, :-1] += sum_columns(losses[turns])
            sums[group, -1] += charges[turns].sum()
    records, order = (sums.sum(0) - sums).sort(1)
    counted = torch.cat([loaded.field_mask, loaded.field_mask.new_zeros(1)]).long()[order]
    # Equals share their mean place, which lies between those before the first of them and up to the last.
    up_to = counted.cumsum(1)
    is_first = torch.ones_like(records, dtype=torch.bool)
    is_first[:, 1:] = records[:, 1:] != records[:, :-1]
    before = ((up_to - counted) * is_first).cummax(1).values
    through = up_to.where(is_first.roll(-1, 1), up_to[:, -1:]).flip(1).cummin(1).values.flip(1)
    return torch.empty_like(records).scatter_(1, order, before + through - 1).double() / 2


def _groups(block: Block, count: int) -> list[tuple[int, slice]]:
    """Questions are dealt to the groups in turn."""
    firsts = range(min(count, len(block.forecasts)))
    return [((block.span.start + first) % count, slice(first, None, count)) for first in firsts]


def _weights(places: Tensor, field: int) -> Tensor:
    """(groups, half-lives, entrants). The least is 2⁻¹⁰⁰, so whoever answers has some."""
    half_lives = torch.tensor(HALF_LIVES, dtype=torch.float64).mul_(max(field, 1)).clamp_(min=1)
    return (places[:, None] / -half_lives[:, None].to(places.device)).exp2_()


def _pools(block: Block, weights: Tensor) -> Tensor:
    """(questions, width, pools), in grid units. They are NaN where nobody answered."""

    def weigh(terms: Tensor) -> Tensor:
        sums = terms.new_empty(*terms.shape[:2], len(HALF_LIVES))
        for group, turns in _groups(block, len(weights)):
            sums[turns] = terms[turns] @ weights[group].T
        return sums

    answered, given = block.answered()[:, None].double(), block.forecasts.double().clamp_(min=0)
    totals = weigh(answered)
    means = weigh(given) / totals
    # NumPy sorts several times faster than torch does on a CPU.
    medians = torch.from_numpy(block.kind.medians(block.forecasts.cpu().numpy())).to(means)
    medians = medians.where(medians != MISSED, math.nan)[:, :, None]
    if block.kind.least_chance is None:  # plain numbers have no odds
        return torch.cat([medians, means, means, means], 2)
    odds = given.add_(ALLOWANCE)
    odds = odds if block.kind.has_options else odds.div_(SCALE + 2 * ALLOWANCE - odds)
    logs = weigh(odds.log_().mul_(answered)) / totals
    return torch.cat([medians, means, _chances(block, torch.cat([logs, BOLDER * logs], 2))], 2)


def _chances(block: Block, logs: Tensor) -> Tensor:
    """Back from log-odds, and without the allowance."""
    if not block.kind.has_options:
        return (logs.sigmoid() * (SCALE + 2 * ALLOWANCE) - ALLOWANCE).clamp_(0, SCALE)
    chances = (logs.softmax(1) * (SCALE + logs.shape[1] * ALLOWANCE) - ALLOWANCE).clamp_(min=0)
    return chances * (SCALE / chances.sum(1, keepdim=True))


def _mix(losses: Tensor, outcomes: int) -> Tensor:
    """Each pool's share, from their total losses along the last axis."""
    best = losses.amin(-1, keepdim=True)
    trust = outcomes / (outcomes + CAUTION)
    shares = (-LEARNING_RATE * outcomes * (losses - best) / best.clamp(min=1)).softmax(-1) * trust
    shares[..., 0] += 1 - trust
    return shares


def _on_grid(values: Tensor) -> Tensor:
    return (values + 0.5).floor_().nan_to_num_(MISSED).int().flatten()
