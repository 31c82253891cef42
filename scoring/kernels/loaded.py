"""A sheet on a device, with the work that all mechanisms share."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..grid import LOSS_SCALE, MISSED, SCALE
from ..logs import log_loss_table
from ..options import Options, answers_needed
from ..sheet import Sheet, rows_of
from .blocks import EXACT_TERMS, Block, sum_columns, sum_rows
from .devices import CPU
from .ledger import Ledger

BLOCK_CELLS = {"cpu": 2**20, "cuda": 2**25}
THIN = 5  # a checkpoint with fewer forecasts, and fewer than half of the field's, is thin
MOST_TERMS = 4_000_000  # losses that an int64 can add up, along a row or a column


@dataclass(frozen=True)
class OutcomeLosses:
    totals: NDArray[np.int64]  # (entrants,)
    field_sums: NDArray[np.int64]  # (turns,)
    charges: NDArray[np.int64]  # (turns,): the cost of a miss under missed=field, else empty


class LoadedSheet:
    """What a mechanism computes from. Its numpy arrays are in the sheet's own order.

    A *turn* is one live checkpoint of a question, or the question itself if the last forecast counts.
    Blocks are in a working order that puts questions of one topic, kind and size side by side.
    """

    def __init__(self, sheet: Sheet, options: Options, device: torch.device) -> None:
        self.sheet, self.device, self._options = sheet, device, options
        self.questions, self.loss_scale = len(sheet.questions), LOSS_SCALE * sheet.checkpoints
        widths, self.live = sheet.widths(), sheet.live()
        self.widths = widths.repeat(self.live)  # these and the next two have an entry a turn
        _check_shapes(sheet, self.widths)
        topics = _number_topics(sheet) if options["by_topic"] else np.zeros(self.questions, np.int64)
        kinds = np.array([question.kind for question in sheet.questions], str)
        self._questions = np.lexsort((self.live, widths, kinds, topics, self.live == 0))
        self.topics, self.order = topics.repeat(self.live), rows_of(self._questions, self.live)
        self._rows = rows_of(self.order, self.widths)
        in_order = (self.order == np.arange(len(self.order))).all()
        forecasts = self.to_device(sheet.forecasts if in_order else sheet.forecasts[self._rows], np.int32)
        self._answerers = torch.zeros(len(self.order), 1, dtype=torch.int64, device=device)
        self._forecasts, self._topics, self._has_gaps = forecasts, topics, _has_gaps(forecasts)
        self.blocks = list(self._cut(1))
        self.answered = self._count_answered()
        self.field = self._find_field()
        self.field_mask = self.to_device(self.field)
        self._field_ones = self.field_mask.double()
        self.outside = self.to_device(np.flatnonzero(~self.field))  # guests and empty columns
        self.answerers = self._count_answerers()
        self._outcome_losses: dict[tuple[str, str], OutcomeLosses] = {}
        self.shared: dict[str, Any] = {}  # work that one mechanism has done and another needs

    def on_cpu(self) -> "LoadedSheet":
        return self if self.device == CPU else LoadedSheet(self.sheet, self._options, CPU)

    def to_device(self, array: NDArray[Any], dtype: Any = None) -> Tensor:
        return torch.from_numpy(np.require(array, dtype, ["C", "W"])).to(self.device)

    def zero_totals(self) -> Tensor:
        return torch.zeros(self.sheet.forecasts.shape[1], dtype=torch.int64, device=self.device)

    def question_ledger(self) -> Ledger:
        return Ledger(self._questions)

    def turn_ledger(self) -> Ledger:
        return Ledger(self.order)

    def row_ledger(self) -> Ledger:
        return Ledger(self._rows)

    def charge(self, block: Block, missed: str, rule: str = "brier") -> tuple[Tensor, Tensor | None]:
        """A block's losses against its outcomes, and under missed=field its charges for a miss."""
        if rule == "log":
            losses, neutral = (
                block.log_losses(each, self._log_table) for each in (block.forecasts, block.neutral)
            )
        else:
            losses, neutral = block.losses(block.outcomes), None
        return (
            block.charge_field_mean(losses, self.field_mask, neutral) if missed == "field" else (losses, None)
        )

    @cached_property
    def _log_table(self) -> Tensor:
        return self.to_device(log_loss_table(), np.float64)

    def charge_outcomes(self, missed: str, rule: str = "brier") -> Iterator[tuple[Tensor, Tensor | None]]:
        """`charge` for each block, in int64, which a mechanism can add up without a thought."""
        return (
            (losses.long(), charges)
            for losses, charges in (self.charge(each, missed, rule) for each in self.blocks)
        )

    def outcome_losses(self, missed: str, rule: str = "brier") -> OutcomeLosses:
        """Sums of the losses against outcomes, found once however many mechanisms ask."""
        if (missed, rule) not in self._outcome_losses:
            totals, sums, charges = self.zero_totals(), self.turn_ledger(), self.turn_ledger()
            for block in self.blocks:
                losses, charge = self.charge(block, missed, rule)
                totals += sum_columns(losses)
                sums.add(sum_rows(losses.mul_(self._field_ones) if len(self.outside) else losses))
                if charge is not None:
                    charges.add(charge)
            self._outcome_losses[missed, rule] = OutcomeLosses(
                totals.cpu().numpy(), sums.read(), charges.read()
            )
        return self._outcome_losses[missed, rule]

    def by_question(self, charged: Iterable[tuple[Tensor, object]]) -> Iterator[Tensor]:
        """Each block's losses, summed over each question's turns."""
        return (
            block.by_question(losses).long() for block, (losses, _) in zip(self.blocks, charged, strict=True)
        )

    def labelled(self, blocks: Iterable[Tensor]) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
        """Those, on the host, with their questions' places in the sheet. One with no turn has no loss."""
        done = 0
        for losses in blocks:
            yield self._questions[done : done + len(losses)], losses.cpu().numpy()
            done += len(losses)
        for idle in self._questions[done:, None]:
            yield idle, np.zeros((1, len(self.field)), np.int64)

    def stretches(self, columns: int) -> list[Block]:
        """Runs of whole blocks, each as one, for work on only so many columns. Many small steps are slow."""
        joined = len(self.field) // (2 * max(columns, 1))
        return list(self._cut(joined)) if joined > 1 else self.blocks

    def blocks_in(self, stretch: Block) -> Iterator[tuple[Block, slice]]:
        """With each one's turns within it."""
        first, last = (
            bisect_left(self.blocks, turn, key=lambda block: block.span.start)
            for turn in (stretch.span.start, stretch.span.stop)
        )
        for block in self.blocks[first:last]:
            yield block, slice(block.span.start - stretch.span.start, block.span.stop - stretch.span.start)

    def _cut(self, joined: int) -> Iterator[Block]:
        forecasts, topics = self._forecasts, self._topics
        outcomes = self.to_device(self.sheet.outcomes[self._rows], np.int32)
        entrants, start, top = forecasts.shape[1], 0, 0
        asked = [(topics[at], self.sheet.questions[at]) for at in self._questions]
        shapes = [(topic, each.maths, each.width, each.live) for topic, each in asked if each.live]
        neutrals = {(kind, width): kind.neutral(width) for _, kind, width, _ in set(shapes)}
        neutral = {shape: self.to_device(rows) for shape, rows in neutrals.items()}
        for (_, kind, width, live), run in groupby(shapes):
            stop = start + live * len(list(run))
            turns = min(EXACT_TERMS, BLOCK_CELLS[self.device.type] // max(1, width * entrants))
            step = live * max(1, turns // live)
            step *= max(1, min(joined, EXACT_TERMS // step))
            while start < stop:
                count = min(step, stop - start)
                span, rows = slice(start, start + count), slice(top, top + count * width)
                yield Block(
                    kind,
                    span,
                    forecasts[rows].view(count, width, entrants),
                    outcomes[rows].view(count, width, 1),
                    neutral[kind, width],
                    self._answerers[span],
                    self._has_gaps,
                    live,
                )
                start, top = span.stop, rows.stop

    def _count_answered(self) -> NDArray[np.int32]:
        answered = torch.full_like(self.zero_totals(), int(np.count_nonzero(self.live)), dtype=torch.int32)
        for block in self.blocks:
            if block.has_gaps:
                misses = block.forecasts[:, 0] >> 31  # −1 a miss
                misses = misses if block.live == 1 else misses.unflatten(0, (-1, block.live)).amax(1)
                answered += misses.sum(0, dtype=torch.int32)
        return answered.cpu().numpy()

    def _find_field(self) -> NDArray[np.bool_]:
        field = self.answered >= answers_needed(
            self._options["min_coverage"], int(np.count_nonzero(self.live))
        )
        return field if self.sheet.barred is None else field & ~np.asarray(self.sheet.barred, bool)

    def _count_answerers(self) -> NDArray[np.int64]:
        self._answerers += int(self.field.sum())
        field = self.field_mask.int()
        for block in self.blocks:
            if block.has_gaps:
                misses = (block.forecasts[:, 0] >> 31).mul_(field)
                block.answerers.add_(misses.sum(1, keepdim=True, dtype=torch.int32))
        if self.sheet.checkpoints > 1:
            self._answerers.masked_fill_(self._answerers < min(THIN, (int(self.field.sum()) + 1) // 2), 0)
        return self._answerers.cpu().numpy()[np.argsort(self.order), 0]


def _number_topics(sheet: Sheet) -> NDArray[np.int64]:
    numbers: dict[str, int] = {}
    return np.array(
        [numbers.setdefault(question.topic, len(numbers)) for question in sheet.questions], np.int64
    )


def _check_shapes(sheet: Sheet, widths: NDArray[np.int64]) -> None:
    rows, shape = int(widths.sum()), sheet.forecasts.shape
    if len(shape) != 2 or shape[0] != rows or sheet.outcomes.shape != (rows,):
        raise ValueError(f"These questions take {rows} rows of forecasts and of outcomes.")
    if any(not (sheet.checkpoints == 1) <= each.live <= sheet.checkpoints for each in sheet.questions):
        raise ValueError("A question has more live checkpoints than the sheet has, or lacks its only one.")
    if sheet.barred is not None and len(sheet.barred) != shape[1]:
        raise ValueError("A sheet's barred flags must be one an entrant.")
    if max(shape) > MOST_TERMS:
        raise ValueError(f"A sheet can have at most {MOST_TERMS:,} rows, and as many entrants.")
    if sheet.forecasts.dtype.kind != "i" or ((sheet.outcomes < 0) | (sheet.outcomes > SCALE)).any():
        raise ValueError(f"A sheet holds whole grid units, from 0 to {SCALE:,}.")


def _has_gaps(forecasts: Tensor) -> bool:
    if not forecasts.numel():
        return False
    lowest, highest = (int(extreme) for extreme in torch.aminmax(forecasts))
    if lowest < MISSED or highest > SCALE:
        raise ValueError(f"A sheet holds whole grid units, from 0 to {SCALE:,}.")
    return lowest == MISSED
