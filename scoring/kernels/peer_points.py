"""The peer log score's sums."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ..grid import SCALE
from ..logs import log_chance_table
from .loaded import LoadedSheet


def peer_points(
    loaded: LoadedSheet, others: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each entrant's points, and the field's sum of logs on each turn, in LOG_SCALE units."""
    totals, all_sums = loaded.zero_totals(), loaded.turn_ledger()
    for points, sums in block_points(loaded, others):
        totals += points.sum(0)
        all_sums.add(sums)
    return totals.cpu().numpy(), all_sums.read()


def block_points(loaded: LoadedSheet, others: NDArray[np.int64]) -> Iterator[tuple[Tensor, Tensor]]:
    """Each block's points, as (turns, entrants), and its sums of logs."""
    table, all_others = loaded.to_device(log_chance_table()), loaded.to_device(others[loaded.order, None])
    for block in loaded.blocks:
        peers = all_others[block.span]
        counted = block.answered() & loaded.field_mask & (peers > 0)
        given = block.kind.chances(block.forecasts, block.outcomes).clamp_(
            block.kind.least_chance or 1, SCALE
        )
        logs = table.index_select(0, given.flatten()).view(given.shape).mul_(counted)
        sums, peers = logs.sum(1, keepdim=True), peers.clamp(min=1)
        # own − (sum − own) / peers, rounded in two parts so that equal logs earn alike on any question.
        # The floor of this float quotient is exact, and far quicker than an integer division.
        logs += (logs / peers.double()).floor_().long()
        yield logs.sub_(sums // peers).mul_(counted), sums[:, 0]
