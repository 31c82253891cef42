"""Losses against WOMAC's references."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..learners import LEARNERS
from ..options import Options
from .blocks import Block
from .fitting import refit
from .loaded import LoadedSheet
from .panels import Panels, seat_panels
from .pooling import References, make_pool

ROW_DETAILS = ("outsiders", "absent", "sums")


def find_references(loaded: LoadedSheet, options: Options) -> Iterator[tuple[Panels, References]]:
    learner = LEARNERS[options["learner"]]
    pool = make_pool(loaded, learner.in_log_odds)
    for panels in seat_panels(loaded, options):
        references = pool.references(panels)
        yield panels, refit(loaded, panels, references, learner.in_log_odds) if learner.fitted else references


def charge_references(loaded: LoadedSheet, options: Options) -> Iterator[tuple[Tensor, dict[str, Tensor]]]:
    """Each block's losses (questions, entrants), and what explains them."""
    for panels, references in find_references(loaded, options):
        block, whole, sizes = panels.block, references.whole, references.sizes
        outsiders = whole[:, :, :1]
        absent = torch.where(panels.absent_get_inner[:, None], whole[:, :, 1:], outsiders)
        # Charge everyone as an outsider, then correct the few columns that may be something else.
        losses = block.losses(outsiders, if_missed=absent)
        own = torch.where(panels.members[:, :1], references.insiders, outsiders)
        _overwrite(losses, panels.columns, panels.candidates.losses(own, if_missed=absent))
        if len(loaded.outside):
            _overwrite(losses, loaded.outside, block.only(loaded.outside).losses(absent))
        absent_sizes = torch.where(panels.absent_get_inner, sizes[:, 1:], sizes[:, :1])
        details = {
            "outsiders": outsiders,
            "absent": absent,
            "sums": references.inner_sums,
            "sizes": torch.cat([sizes, absent_sizes], 1),
            "edges": panels.edges,
        }
        if options["missed"] == "field":
            losses, details["charges"] = block.charge_field_mean(losses, loaded.field_mask)
        if LEARNERS[options["learner"]].fitted:
            details["fitted"] = _list_insiders(loaded, panels, references)
        yield losses, details


def _overwrite(losses: Tensor, columns: Tensor, corrected: Tensor) -> None:
    losses.scatter_(1, columns.expand_as(corrected), corrected)


def tally_references(
    loaded: LoadedSheet, options: Options, watch: Callable[[Block, Tensor], None] | None = None
) -> tuple[NDArray[np.int64], dict[str, NDArray[Any]]]:
    """Each entrant's total loss, and the details that a board stores. `watch` gets each block's losses."""
    if not watch and "references" in loaded.shared:
        return loaded.shared["references"]
    totals, fitted = loaded.zero_totals(), []
    ledgers = defaultdict(loaded.turn_ledger, {name: loaded.row_ledger() for name in ROW_DETAILS})
    for block, (losses, details) in zip(loaded.blocks, charge_references(loaded, options), strict=True):
        totals += losses.sum(0)
        if watch:
            watch(block, losses)
        if "fitted" in details:
            fitted.append(details.pop("fitted").numpy())
        for name, part in details.items():
            ledgers[name].add(part.flatten() if name in ROW_DETAILS else part)
    stored = {name: ledger.read() for name, ledger in ledgers.items()} | {"topics": loaded.topics}
    if fitted:
        stored["fitted"] = np.concatenate(fitted, axis=1)
    return loaded.shared.setdefault("references", (totals.cpu().numpy(), stored))


def _list_insiders(loaded: LoadedSheet, panels: Panels, references: References) -> Tensor:
    """(3, insiders): question, column and reference. A fit cannot be redone from sums, so each is kept."""
    question, seat = panels.members[:, 0].nonzero().T
    in_sheet = loaded.to_device(loaded.order[panels.block.span])[question]
    return torch.stack([in_sheet, panels.columns[seat], references.insiders[question, 0, seat]]).int()
