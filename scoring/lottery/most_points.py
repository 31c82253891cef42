"""The chance of winning the most of many lotteries, by simulation. docs/uncertainty.md gives the method.

Counting wins is too noisy in a large field, where each entrant wins only a few plays. So a play's win is
shared among all who could have stood in its winner's place, each by their chance of those same points.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..grid import Floats

MOST_TRIALS = 100_000
FEWEST_TRIALS = 200
CELLS = 20_000_000  # trials × questions, and trials × entrants
BATCH_CELLS = 500_000


def play_lotteries(
    lotteries: Iterable[Floats], questions: int, entrants: int, rng: np.random.Generator
) -> tuple[Floats, Floats, int]:
    """From each question's chances: everyone's chance of most points, its standard error, and the trials."""
    widest = max(questions, entrants)
    trials = int(np.clip(CELLS // widest, FEWEST_TRIALS, MOST_TRIALS))
    winners = np.empty((trials, questions), np.int32)
    # The last row pads the shorter lists of points. In a large field the plays' noise dwarfs float16's.
    logs = np.zeros((questions + 1, entrants), np.float16 if questions * entrants > CELLS else np.float32)
    for question, chances in enumerate(lotteries):
        # Counting wins and then shuffling them is much quicker than a search for each trial.
        winners[:, question] = rng.permutation(
            np.repeat(np.arange(entrants), rng.multinomial(trials, chances))
        )
        with np.errstate(divide="ignore"):
            logs[question] = np.log(chances * entrants)
    sums, squares = np.zeros((2, entrants))
    step = max(1, BATCH_CELLS // widest)
    for start in range(0, trials, step):
        shares = _share_wins(winners[start : start + step], logs, rng)
        sums += shares.sum(0)
        squares += (shares**2).sum(0)
    means = sums / trials
    # One imagined extra share keeps the error honest for an entrant who never had any.
    return means, np.sqrt(np.maximum((squares + entrants**-2) / trials - means**2, 0) / trials), trials


def _share_wins(winners: NDArray[np.int32], logs: NDArray[np.floating], rng: np.random.Generator) -> Floats:
    """(trials, entrants), from each point's winner as (trials, questions)."""
    (trials, questions), entrants = winners.shape, logs.shape[1]
    plays = np.arange(trials)
    points = np.bincount((plays[:, None] * entrants + winners).ravel(), minlength=trials * entrants)
    points = points.reshape(trials, entrants)
    leaders = (points + rng.random(points.shape)).argmax(1)  # with a fair tie-break
    could_lead = points == 0
    could_lead[plays, leaders] = True
    won = np.sort(np.where(winners == leaders[:, None], np.arange(questions), questions), axis=1)
    weights = np.where(could_lead, 0.0, -np.inf)
    for point in range(points.max()):
        weights += logs[won[:, point]]
    weights = np.exp(weights - weights.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)
