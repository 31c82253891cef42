"""From a scored board to each entrant's chance of being named its winner."""

import math

import numpy as np

from .. import registry
from ..analysis.chances import odds_of
from ..grid import Floats
from ..scores import Scores
from ..sheet import Sheet
from .statistics import Estimate, estimate

PLAYED_CELLS = 16_384  # plays × entrants, for one board
FEWEST_PLAYS = 8
SEQUENCE_CELLS = 200_000  # plays × questions, for one entrant's chance
FEWEST_SEQUENCES = 40


def win_chances(sheet: Sheet, scores: Scores, rng: np.random.Generator) -> Floats:
    """Tied leaders share the win. ELF's are noisy, being meant for averaging over many boards."""
    mechanism, questions = registry.get(scores.mechanism), len(sheet.questions)
    if not mechanism.lottery:
        return _shares(scores.ranks == 1)
    draws_points = mechanism.draws_points(scores.options)
    if mechanism.odds and not draws_points:
        return odds_of(sheet, scores, scores.options, rng).chances
    shares = _shares(mechanism.weights(scores.scores))
    if not draws_points:
        return shares
    # Every point is drawn at the board's average odds. Over random questions, that is how points fall.
    points = rng.multinomial(questions, shares, max(PLAYED_CELLS // len(shares), FEWEST_PLAYS))
    return _shares(points == points.max(axis=1, keepdims=True)).mean(axis=0)


def _shares(weights: np.ndarray) -> Floats:
    return weights / weights.sum(axis=-1, keepdims=True)


def first_wins_most_points(shares: Floats, questions: int, rng: np.random.Generator) -> Estimate:
    """The first entrant's chance of most points, when each point is drawn with the chances `shares`.

    Only the rivals' points are simulated, and every total that the first could have is weighed against
    them. So a chance of one in 100,000 is measured as closely as a large one.
    """
    plays = max(SEQUENCE_CELLS // questions, FEWEST_SEQUENCES)
    winners = rng.choice(len(shares) - 1, (plays, questions), p=_shares(shares[1:]))
    most, level = _leaders(winners)  # (plays, questions): after the rivals have won 1, 2, … points
    own = np.arange(questions - 1, -1, -1)
    wins = (own > most) + (own == most) / (level + 1)
    chance_of = _binomial(questions, float(shares[0]))
    return estimate((wins * chance_of[own]).sum(axis=1) + chance_of[questions])


def _leaders(winners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """After each point: the highest total, and how many have it."""
    steps, order = np.arange(winners.shape[1]), np.argsort(winners, axis=1, kind="stable")
    starts = np.diff(np.take_along_axis(winners, order, axis=1), prepend=-1) != 0
    totals = np.empty_like(order)  # the total of whoever has just won
    np.put_along_axis(totals, order, steps - np.maximum.accumulate(starts * steps, axis=1) + 1, axis=1)
    most = np.maximum.accumulate(totals, axis=1)
    arrivals = (totals == most).cumsum(axis=1)
    new_lead = np.diff(most, prepend=0) != 0
    return most, arrivals - np.maximum.accumulate(new_lead * arrivals, axis=1) + 1


def _binomial(tries: int, chance: float) -> Floats:
    """The chance of 0, 1, … `tries` successes."""
    counts = np.arange(tries + 1)
    log_factorials = np.log(np.maximum(counts, 1)).cumsum()
    ways = log_factorials[-1] - log_factorials - log_factorials[::-1]
    return np.exp(ways + counts * math.log(chance) + counts[::-1] * math.log1p(-chance))
