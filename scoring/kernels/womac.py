"""Losses against WOMAC's references."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..learners import LEARNERS
from ..options import Options
from .blocks import Block, sum_columns
from .fitting import refit
from .loaded import LoadedSheet
from .panels import Panels, seat_panels
from .pooling import References, make_pool
from .shifts import Shifts

ROW_DETAILS = ("outsiders", "absent", "sums")


def find_references(loaded: LoadedSheet, options: Options) -> Iterator[tuple[Panels, References]]:
    learner = LEARNERS[options["learner"]]
    pool = make_pool(loaded, learner.in_log_odds)
    for panels in seat_panels(loaded, options):
        references = pool.references(panels)
        yield panels, refit(loaded, panels, references, learner.in_log_odds) if learner.fitted else references


@dataclass(frozen=True)
class Stretch:
    """What everyone is charged against on some turns. Only the candidates' references can differ."""

    block: Block
    outsiders: Tensor  # (turns, width, 1): the reference of an answerer who is on no panel
    absent: Tensor  # the same, of one who missed it, or is a guest
    columns: Tensor
    candidates: Tensor  # (turns, columns): their losses
    details: dict[str, Tensor]  # what explains them


def find_stretches(loaded: LoadedSheet, options: Options) -> Iterator[Stretch]:
    for panels, references in find_references(loaded, options):
        whole, sizes = references.whole, references.sizes
        outsiders = whole[:, :, :1]
        absent = torch.where(panels.absent_get_inner[:, None], whole[:, :, 1:], outsiders)
        own = (references.insiders - outsiders).mul_(panels.members[:, :1].int()).add_(outsiders)
        absent_sizes = torch.where(panels.absent_get_inner, sizes[:, 1:], sizes[:, :1])
        details = {
            "outsiders": outsiders,
            "absent": absent,
            "sums": references.inner_sums,
            "sizes": torch.cat([sizes, absent_sizes], 1),
            "edges": panels.edges,
        }
        if LEARNERS[options["learner"]].fitted:
            details["fitted"] = _list_insiders(loaded, panels, references)
        losses = panels.candidates.losses(own, if_missed=absent)
        yield Stretch(panels.block, outsiders, absent, panels.columns, losses, details)


def charge_references(loaded: LoadedSheet, options: Options) -> Iterator[tuple[Tensor, object]]:
    """Each block's losses, as (turns, entrants)."""
    for stretch in find_stretches(loaded, options):
        for _, losses, charges in _charge(loaded, stretch, options["missed"]):
            yield losses, charges


def tally_references(
    loaded: LoadedSheet, options: Options, watch: Callable[[Block, Tensor], None] | None = None
) -> tuple[NDArray[np.int64], dict[str, NDArray[Any]]]:
    """Each entrant's total loss, and the details that a board stores. `watch` gets each block's losses."""
    if not watch and "references" in loaded.shared:
        return loaded.shared["references"]
    ledgers = defaultdict(loaded.turn_ledger, {name: loaded.row_ledger() for name in ROW_DETAILS})
    by_shifts = not watch and options["missed"] == "neutral" and (loaded.widths == 1).all()
    totals, shifts, fitted = loaded.zero_totals(), Shifts(loaded) if by_shifts else None, []
    for stretch in find_stretches(loaded, options):
        for name, part in stretch.details.items():
            if name == "fitted":
                fitted.append(part.numpy())
            else:
                ledgers[name].add(part.flatten() if name in ROW_DETAILS else part)
        if shifts:
            shifts.add(stretch.block, stretch.outsiders, stretch.absent, stretch.columns, stretch.candidates)
            continue
        for block, losses, charges in _charge(loaded, stretch, options["missed"]):
            totals += sum_columns(losses)
            if watch:
                watch(block, losses)
            if charges is not None:
                ledgers["charges"].add(charges)
    stored = {name: ledger.read() for name, ledger in ledgers.items()} | {"topics": loaded.topics}
    if fitted:
        stored["fitted"] = np.concatenate(fitted, axis=1)
    return loaded.shared.setdefault(
        "references", ((shifts.totals() if shifts else totals).cpu().numpy(), stored)
    )


def _charge(
    loaded: LoadedSheet, stretch: Stretch, missed: str
) -> Iterator[tuple[Block, Tensor, Tensor | None]]:
    """Charge everyone as an outsider, then correct the few columns that may be something else."""
    for block, turns in loaded.blocks_in(stretch.block):
        losses = block.losses(stretch.outsiders[turns], if_missed=stretch.absent[turns])
        _overwrite(losses, stretch.columns, stretch.candidates[turns])
        if len(loaded.outside):
            _overwrite(losses, loaded.outside, block.only(loaded.outside).losses(stretch.absent[turns]))
        yield (
            (block, *block.charge_field_mean(losses, loaded.field_mask))
            if missed == "field"
            else (block, losses, None)
        )


def _overwrite(losses: Tensor, columns: Tensor, corrected: Tensor) -> None:
    losses.scatter_(1, columns.expand_as(corrected), corrected)


def _list_insiders(loaded: LoadedSheet, panels: Panels, references: References) -> Tensor:
    """(3, insiders): question, column and reference. A fit cannot be redone from sums, so each is kept."""
    question, seat = panels.members[:, 0].nonzero().T
    in_sheet = loaded.to_device(loaded.order[panels.block.span])[question]
    return torch.stack([in_sheet, panels.columns[seat], references.insiders[question, 0, seat]]).int()
