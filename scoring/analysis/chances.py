"""Each entrant's chance of winning under ELF."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import scoring

from ..grid import LOSS_SCALE
from ..sheet import Sheet

MOST_TRIALS = 100_000
DRAWS = 20_000_000  # trials × questions, in a long tournament
BATCH_DRAWS = 1_000_000


@dataclass(frozen=True, eq=False)
class Odds:
    """Arrays are in the sheet's column order, with 0 for those outside the field."""

    chances: NDArray[np.float64]
    errors: NDArray[np.float64]  # one standard error
    trials: int  # 0 where the chances are exact


def odds(sheet: Sheet, *, seed: int = 0, device: str = "auto", **options: Any) -> Odds:
    """Exact where there is one lottery; otherwise from playing the lotteries many times."""
    scores = scoring.score_sheet(sheet, "elf", device=device, **options)
    field, questions = np.flatnonzero(scores.ranks), len(sheet.questions)
    chances, errors = np.zeros(len(scores.ranks)), np.zeros(len(scores.ranks))
    if len(field) < 2:
        chances[field] = 1
        return Odds(chances, errors, 0)
    if questions == 1 or scores.options["lotteries"] == "single":
        chances[field] = _lottery(scores.totals[field] / questions)
        return Odds(chances, errors, 0)
    rng, trials = np.random.default_rng(seed), min(MOST_TRIALS, DRAWS // questions)
    winners = np.empty((questions, trials), np.int32)
    by_question = scoring.question_losses(sheet, "standard", device=device, **options)
    for row, losses in zip(winners, by_question, strict=True):
        # Counting wins and then shuffling them is much quicker than a search for each trial.
        row[:] = np.repeat(np.arange(len(field)), rng.multinomial(trials, _lottery(losses[field])))
        rng.shuffle(row)
    chances[field], errors[field] = _tally(winners, len(field))
    return Odds(chances, errors, trials)


def _lottery(losses: NDArray) -> NDArray[np.float64]:
    own = losses / LOSS_SCALE
    weights = np.maximum(1 - own + (own.sum() - own) / (len(own) - 1), 0)
    return weights / weights.sum()


def _tally(winners: NDArray[np.int32], entrants: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Those level on most points split a trial, which is the tie-break's average and less noisy."""
    questions, trials = winners.shape
    sums, squares = np.zeros(entrants), np.zeros(entrants)
    step, turns = BATCH_DRAWS // questions, np.arange(questions, dtype=np.int32)
    for start in range(0, trials, step):
        ordered = winners[:, start : start + step].T.copy()
        ordered.sort(axis=1)
        run_starts = np.maximum.accumulate((np.diff(ordered, prepend=np.int32(-1)) != 0) * turns, axis=1)
        points = turns - run_starts
        top = points == points.max(1, keepdims=True)
        level = top.sum(1)
        leaders, shares = ordered[top], np.repeat(1 / level, level)
        sums += np.bincount(leaders, shares, entrants)
        squares += np.bincount(leaders, shares**2, entrants)
    chances = sums / trials
    # One imagined extra win keeps the error honest for an entrant who never won a trial.
    return chances, np.sqrt(((squares + 1) / trials - chances**2) / trials)
