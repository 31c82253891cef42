"""How much a ranking owes to the questions that happened to be asked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import scoring

from .. import limits
from ..engine import LossBlocks, with_losses
from ..grid import Floats
from ..scores import rank_lowest_first
from ..sheet import Sheet

MOST_RESAMPLES = 1_000
FEWEST_RESAMPLES = 200
RANKS_KEPT = 20_000_000  # resamples × entrants or questions, which sets the count between those two
BATCH_CELLS = 2**23  # losses in one matrix product
LOTS = 1_000  # a test set of more rows is dealt into so many lots, which are drawn in place of rows
CLEAR_LEAD = 0.95  # a 90% interval leaves out 5% at each end
FEWEST_QUESTIONS = 5


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Arrays are in the sheet's column order, with 0 for the unranked."""

    best: NDArray[np.int32]  # the 90% rank interval runs from here
    worst: NDArray[np.int32]  # to here
    leads: NDArray[np.float64]  # share of resamples led; those who tie for one split it
    resamples: int
    too_close_to_call: bool
    provisional: bool
    usual: NDArray[np.float64] | None = None  # by question: the mean loss of the ranked


def bootstrap(
    sheet: Sheet, mechanism: str, *, seed: int = 0, device: str = "auto", **options: Any
) -> Uncertainty:
    """Rank the field again on questions drawn with replacement, holding references fixed.

    For a mechanism that has `question_losses`. Raises `scoring.Refused` where scoring does.
    """
    scores = scoring.score_sheet(sheet, mechanism, device=device, **options)
    ranks, usual, questions = scores.ranks, None, len(sheet.questions)
    field = np.flatnonzero(ranks)
    resamples = int(np.clip(RANKS_KEPT // max(len(field), questions, 1), FEWEST_RESAMPLES, MOST_RESAMPLES))
    totals = np.empty((resamples, 0))
    if field.size:
        add_up = partial(_totals, counted=sheet.live() > 0, field=field, resamples=resamples, seed=seed)
        totals, usual = with_losses(sheet, mechanism, add_up, device, options)
        usual *= scores.scores[field].mean() / (usual.mean() or 1)  # in any units, a score is their mean
    return uncertainty_of(totals, ranks, sheet.informative() < FEWEST_QUESTIONS, usual)


def uncertainty_of(
    totals: Floats, ranks: NDArray[np.int32], provisional: bool, usual: Floats | None = None
) -> Uncertainty:
    """`totals` are the losses of the ranked, as (resamples, entrants). They are overwritten."""
    field, resamples = np.flatnonzero(ranks), len(totals)
    best, worst, leads = np.zeros(len(ranks), np.int32), np.zeros(len(ranks), np.int32), np.zeros(len(ranks))
    if field.size:
        for row in totals:
            row[:] = rank_lowest_first(row)
            first = field[row == 1]
            leads[first] += 1 / len(first)
        totals.sort(axis=0)
        tail = resamples // 20
        best[field], worst[field], leads = totals[tail], totals[-1 - tail], leads / resamples
    too_close = bool(field.size and leads[ranks == 1].max() < CLEAR_LEAD)
    return Uncertainty(best, worst, leads, resamples, too_close, provisional, usual)


def draw_lots(rows: int, resamples: int, rng: np.random.Generator) -> tuple[NDArray[np.intp], Floats]:
    """Each row's lot, and how often each lot is drawn, as (resamples, lots).

    Rows are dealt at random, so a total over drawn lots varies as one over drawn rows does.
    """
    lots = min(rows, LOTS)
    counts = rng.multinomial(lots, np.full(lots, 1 / lots), resamples)
    return rng.permutation(rows) % lots, counts.astype(np.float64)


def _totals(
    blocks: Callable[[], LossBlocks],
    counted: NDArray[np.bool_],
    field: NDArray[np.intp],
    resamples: int,
    seed: int,
) -> tuple[Floats, Floats]:
    """The field's total losses as (resamples, entrants), and their sum on each question."""
    import torch

    if len(counted) > limits.QUESTIONS:  # the rows of a test set
        return _totals_by_lot(blocks(), len(counted), field, resamples, seed)
    drawn, counts = int(counted.sum()), np.zeros((resamples, len(counted)), np.int64)
    counts[:, counted] = np.random.default_rng(seed).multinomial(drawn, np.full(drawn, 1 / drawn), resamples)
    totals, sums = np.zeros((resamples, len(field))), np.zeros(len(counted))
    for asked, losses in _batches(blocks(), field):
        sums[asked] = losses.sum(1)
        # Whole numbers under 2⁵³ add exactly, so ties stay ties. NumPy cannot add a product in place.
        torch.from_numpy(totals).addmm_(torch.from_numpy(counts[:, asked]).double(), torch.from_numpy(losses))
    return totals, sums


def _totals_by_lot(
    blocks: LossBlocks, rows: int, field: NDArray[np.intp], resamples: int, seed: int
) -> tuple[Floats, Floats]:
    import torch

    lots, counts = draw_lots(rows, resamples, np.random.default_rng(seed))
    by_lot, sums = np.zeros((counts.shape[1], len(field))), np.zeros(rows)
    for asked, losses in _batches(blocks, field):
        sums[asked] = losses.sum(1)
        torch.from_numpy(by_lot).index_add_(0, torch.from_numpy(lots[asked]), torch.from_numpy(losses))
    return (torch.from_numpy(counts) @ torch.from_numpy(by_lot)).numpy(), sums


def _batches(blocks: LossBlocks, field: NDArray[np.intp]) -> Iterator[tuple[list[int], Floats]]:
    """The field's losses, in pieces large enough to be worth a pass over the totals."""
    batch = np.empty((max(1, BATCH_CELLS // len(field)), len(field)))
    asked: list[int] = []
    for questions, losses in blocks:
        for question, row in zip(questions.tolist(), losses, strict=True):
            batch[len(asked)] = row if len(row) == len(field) else row[field]
            asked.append(question)
            if len(asked) == len(batch):
                yield asked, batch
                asked = []
    yield asked, batch[: len(asked)]
