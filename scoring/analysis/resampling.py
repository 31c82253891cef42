"""How much a ranking owes to the questions that happened to be asked."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import scoring

from ..scores import rank_lowest_first
from ..sheet import Sheet

MOST_RESAMPLES = 1_000
FEWEST_RESAMPLES = 200
RANKS_KEPT = 20_000_000  # resamples × entrants or questions, which sets the count between those two
BATCH = 50  # resamples scored by one matrix product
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
    ranks, usual = scores.ranks, None
    field = np.flatnonzero(ranks)
    losses = scoring.question_losses(sheet, mechanism, device=device, **options)
    resamples = int(np.clip(RANKS_KEPT // max(len(field), len(losses), 1), FEWEST_RESAMPLES, MOST_RESAMPLES))
    best, worst, leads = np.zeros(len(ranks), np.int32), np.zeros(len(ranks), np.int32), np.zeros(len(ranks))
    if field.size:
        resampled, leads[field] = _resample(losses, field, resamples, np.random.default_rng(seed))
        resampled.sort(axis=1)
        usual = losses.sum(1, where=ranks > 0).astype(float)
        usual *= scores.scores[field].mean() / (
            usual.mean() or 1
        )  # whatever its units, a score is their mean
        tail = resamples // 20
        best[field], worst[field] = resampled[:, tail], resampled[:, -1 - tail]
    too_close = bool(field.size and leads[ranks == 1].max() < CLEAR_LEAD)
    return Uncertainty(
        best, worst, leads, resamples, too_close, len(sheet.questions) < FEWEST_QUESTIONS, usual
    )


def _resample(
    losses: NDArray[np.int64], field: NDArray[np.intp], resamples: int, rng: np.random.Generator
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """Ranks as (entrants, resamples), and each entrant's share of the leads."""
    questions = len(losses)
    chances = np.full(questions, 1 / questions)
    exact = losses.astype(np.float64)  # whole numbers under 2⁵³ add exactly, so ties stay ties
    ranks, leads = np.empty((resamples, len(field)), np.int32), np.zeros(len(field))
    for start in range(0, resamples, BATCH):
        counts = rng.multinomial(questions, chances, min(BATCH, resamples - start)).astype(np.float64)
        for row, totals in enumerate(counts @ exact, start):
            ranks[row] = rank_lowest_first(totals[field])
            first = ranks[row] == 1
            leads[first] += 1 / first.sum()
    return ranks.T, leads / resamples
