"""A sheet on a device, with the work that all mechanisms share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..grid import MISSED, SCALE
from ..options import Options, answers_needed
from ..sheet import Sheet, rows_of
from .blocks import Block
from .devices import CPU
from .ledger import Ledger

BLOCK_CELLS = {"cpu": 2**19, "cuda": 2**25}
MOST_TERMS = 4_000_000  # losses that an int64 can add up, along a row or a column


@dataclass(frozen=True)
class OutcomeLosses:
    totals: NDArray[np.int64]  # (entrants,)
    field_sums: NDArray[np.int64]  # (questions,)
    charges: NDArray[np.int64]  # (questions,): the cost of a miss under missed=field, else empty


class LoadedSheet:
    """What a mechanism computes from. Its numpy arrays are in the sheet's own order.

    Blocks are in a working order that puts questions of one topic, kind and width side by side.
    """

    def __init__(self, sheet: Sheet, options: Options, device: torch.device) -> None:
        self.sheet, self.device, self._options = sheet, device, options
        self.questions = len(sheet.questions)
        self.widths = sheet.widths()
        _check_shapes(sheet, self.widths)
        self.topics = _number_topics(sheet) if options["by_topic"] else np.zeros(self.questions, np.int64)
        kinds = np.array([question.kind for question in sheet.questions], str)
        self.order = np.lexsort((self.widths, kinds, self.topics))
        self._rows = rows_of(self.order, self.widths)
        in_order = (self.order == np.arange(self.questions)).all()
        forecasts = self.to_device(sheet.forecasts if in_order else sheet.forecasts[self._rows], np.int32)
        self._answerers = torch.zeros(self.questions, 1, dtype=torch.int64, device=device)
        self.blocks = list(self._cut(forecasts, _has_gaps(forecasts)))
        self.answered = self._count_answered()
        self.field = self._find_field()
        self.field_mask = self.to_device(self.field)
        self._field_ones = self.field_mask.long()
        self.outside = self.to_device(np.flatnonzero(~self.field))  # guests and empty columns
        self.answerers = self._count_answerers()
        self._outcome_losses: dict[str, OutcomeLosses] = {}
        self.shared: dict[str, Any] = {}  # work that one mechanism has done and another needs

    def on_cpu(self) -> "LoadedSheet":
        return self if self.device == CPU else LoadedSheet(self.sheet, self._options, CPU)

    def to_device(self, array: NDArray[Any], dtype: Any = None) -> Tensor:
        return torch.from_numpy(np.require(array, dtype, ["C", "W"])).to(self.device)

    def zero_totals(self) -> Tensor:
        return torch.zeros(self.sheet.forecasts.shape[1], dtype=torch.int64, device=self.device)

    def question_ledger(self) -> Ledger:
        return Ledger(self.order)

    def row_ledger(self) -> Ledger:
        return Ledger(self._rows)

    def charge(self, block: Block, missed: str) -> tuple[Tensor, Tensor | None]:
        """A block's losses against its outcomes, and under missed=field its charges for a miss."""
        losses = block.losses(block.outcomes)
        return block.charge_field_mean(losses, self.field_mask) if missed == "field" else (losses, None)

    def charge_outcomes(self, missed: str) -> Iterator[tuple[Tensor, Tensor | None]]:
        return (self.charge(block, missed) for block in self.blocks)

    def outcome_losses(self, missed: str) -> OutcomeLosses:
        """Sums of the losses against outcomes, found once however many mechanisms ask."""
        if missed not in self._outcome_losses:
            totals, sums, charges = self.zero_totals(), self.question_ledger(), self.question_ledger()
            for losses, charge in self.charge_outcomes(missed):
                totals += losses.sum(0)
                sums.add((losses.mul_(self._field_ones) if len(self.outside) else losses).sum(1))
                if charge is not None:
                    charges.add(charge)
            self._outcome_losses[missed] = OutcomeLosses(totals.cpu().numpy(), sums.read(), charges.read())
        return self._outcome_losses[missed]

    def collect_losses(self, charged: Iterable[tuple[Tensor, object]]) -> NDArray[np.int64]:
        """The (questions, entrants) matrix of every block's losses."""
        ledger = self.question_ledger()
        for losses, _ in charged:
            ledger.add(losses)
        return ledger.read().reshape(self.questions, len(self.field))  # even with no questions

    def _cut(self, forecasts: Tensor, has_gaps: bool) -> Iterator[Block]:
        outcomes = self.to_device(self.sheet.outcomes[self._rows], np.int32)
        entrants, start, top = forecasts.shape[1], 0, 0
        shapes = [
            (self.topics[at], self.sheet.questions[at].maths, int(self.widths[at])) for at in self.order
        ]
        for (_, kind, width), run in groupby(shapes):
            stop = start + len(list(run))
            step = max(1, BLOCK_CELLS[self.device.type] // max(1, width * entrants))
            while start < stop:
                count = min(step, stop - start)
                span, rows = slice(start, start + count), slice(top, top + count * width)
                yield Block(
                    kind,
                    span,
                    forecasts[rows].view(count, width, entrants),
                    outcomes[rows].view(count, width, 1),
                    self._answerers[span],
                    has_gaps,
                )
                start, top = span.stop, rows.stop

    def _count_answered(self) -> NDArray[np.int32]:
        answered = torch.full_like(self.zero_totals(), self.questions, dtype=torch.int32)
        for block in self.blocks:
            if block.has_gaps:
                answered += (block.forecasts[:, 0] >> 31).sum(0, dtype=torch.int32)  # −1 a miss
        return answered.cpu().numpy()

    def _find_field(self) -> NDArray[np.bool_]:
        field = self.answered >= answers_needed(self._options["min_coverage"], self.questions)
        return field if self.sheet.barred is None else field & ~np.asarray(self.sheet.barred, bool)

    def _count_answerers(self) -> NDArray[np.int64]:
        self._answerers += int(self.field.sum())
        field = self.field_mask.int()
        for block in self.blocks:
            if block.has_gaps:
                misses = (block.forecasts[:, 0] >> 31).mul_(field)
                block.answerers.add_(misses.sum(1, keepdim=True, dtype=torch.int32))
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
