"""Who sits on WOMAC's panels, in time linear in the sheet.

With K seats, two sets serve a whole question: the *outer* panel (records up to the K-th best) and the
*inner* one (up to the K+1-th). An answerer off the outer panel gets that panel. One on it, an *insider*,
gets the inner panel without themselves. Whoever is *absent* from the question has one more peer, so K or
K+1 seats, and gets one of the two whole.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ..grid import SCALE
from ..options import SHARE_SCALE, Options, share_units
from .blocks import Block, sum_columns
from .loaded import LoadedSheet

NO_RECORD = 2**63 - 1  # behind everyone who answered
NO_PANEL = -1  # an edge that nobody is within


@dataclass(frozen=True)
class Panels:
    block: Block
    columns: Tensor  # (candidates,) ascending: everyone who could sit
    candidates: Block  # the block, cut down to those columns
    edges: Tensor  # (questions,): the worst record on the outer panel
    members: Tensor  # (questions, 2, candidates) bool: the outer and the inner panel
    absent_get_inner: Tensor  # (questions, 1) bool


def count_seats(
    peers: NDArray[np.int64], k_units: int | NDArray[np.int64], min_panel: int
) -> NDArray[np.int64]:
    """K, or 1 where there is no peer, so that it can always serve as an index."""
    peers = np.maximum(peers, 1)
    return np.maximum(-(-k_units * peers // SHARE_SCALE), np.minimum(min_panel, (peers + 1) // 2))


def seat_panels(loaded: LoadedSheet, options: Options) -> Iterator[Panels]:
    answerers, k_units = loaded.answerers[loaded.order], share_units(options["k"])
    seats = count_seats(answerers - 1, k_units, options["min_panel"])
    absent_get_inner = loaded.to_device(count_seats(answerers, k_units, options["min_panel"]) > seats)
    places = loaded.to_device(seats[:, None] + np.array([0, 1]))
    found = _find_candidates(loaded, seats, answerers)
    # Records differ little from totals, and the lowest of a nearly sorted row are found three times faster.
    columns, by_total = map(
        loaded.to_device, (found, loaded.outcome_losses("neutral").totals[found].argsort())
    )
    for block, candidates, records in find_records(loaded, columns):
        wanted = seats[block.span]
        nearly_sorted = records.gather(1, by_total.expand_as(records))
        edges = _nth_lowest(nearly_sorted, places[block.span], int(wanted.min()), int(wanted.max()) + 1)
        edges.masked_fill_(block.answerers < 2, NO_PANEL)
        members = records[:, None] <= edges[:, :, None]
        yield Panels(block, columns, candidates, edges[:, 0], members, absent_get_inner[block.span, None])


def find_records(loaded: LoadedSheet, columns: Tensor) -> Iterator[tuple[Block, Block, Tensor]]:
    """Each stretch of blocks, its cut to these columns, and their records (questions, columns)."""
    topics = loaded.topics[loaded.order]
    for _, run in groupby(loaded.stretches(len(columns)), lambda block: topics[block.span.start]):
        blocks = list(run)
        if loaded.topics.any():
            totals = loaded.zero_totals()
            for block, _ in chain.from_iterable(map(loaded.blocks_in, blocks)):
                totals += sum_columns(block.losses(block.outcomes))
        else:
            totals = loaded.to_device(loaded.outcome_losses("neutral").totals)
        totals = totals[columns]
        for block in blocks:
            cut = block.only(columns)
            # An outcome must not pick its own question's panel.
            records = cut.by_turn(totals - cut.by_question(cut.losses(cut.outcomes)).long())
            yield block, cut, records.masked_fill_(~cut.answered(), NO_RECORD) if cut.has_gaps else records


def _find_candidates(
    loaded: LoadedSheet, seats: NDArray[np.int64], answerers: NDArray[np.int64]
) -> NDArray[np.int64]:
    """A record is a total less one loss, so a total far behind the leaders' never earns a seat."""
    field = np.flatnonzero(loaded.field)
    # This many of the best totals hold K+1 answerers of any question, even if all its absentees are there.
    enough = int(np.where(answerers < 2, 2, seats + 1 + len(field) - answerers).max())
    if loaded.topics.any() or enough >= len(field):
        return field
    totals = loaded.outcome_losses("neutral").totals[field]
    largest_loss = max(2, min(int(loaded.widths.max()), 3)) * SCALE**2  # a choice's rounding can pass 1
    return field[totals <= np.partition(totals, enough - 1)[enough - 1] + largest_loss * loaded.live.max()]


def _nth_lowest(records: Tensor, places: Tensor, first: int, last: int) -> Tensor:
    """Each row's records at its places, counted from 1, all of which lie from `first` to `last`."""
    lowest = records.topk(last, largest=False, sorted=False).values
    return lowest.topk(last - first + 1).values.gather(1, last - places)  # sorts only that stretch
