"""Seeded sheets with everything awkward in them: ties, gaps, certainty, guests and empty columns."""

import numpy as np

from scoring.grid import MISSED, SCALE
from scoring.learners import LEARNERS
from scoring.sheet import Sheet, SheetQuestion, sheet_from_matrix

KINDS = ("binary", "choice", "numeric", "distribution")


def random_sheet(seed, questions=6, entrants=12, kinds=KINDS[:3], gaps=None, steps=None):
    """The first three entrants answer the first half of the questions at least, so WOMAC has a field."""
    rng = np.random.default_rng(seed)
    gaps = rng.choice([0, 0.15, 0.6]) if gaps is None else gaps
    steps = steps or rng.choice([1, 2, 10, SCALE])  # few steps make ties
    shapes, forecasts, outcomes = [], [], []
    for index in range(questions):
        kind = str(rng.choice(kinds)) if index else kinds[0]
        width = int(rng.integers(2, 5)) if kind == "choice" else 1
        if kind == "choice":
            rows = rng.multinomial(steps, rng.dirichlet(np.ones(width), entrants)).T * (SCALE // steps)
            outcome = np.eye(width)[rng.integers(width)] * SCALE
        elif kind == "distribution":
            width, rows = 200, np.sort(rng.integers(0, steps + 1, (200, entrants)), 0) * (SCALE // steps)
            outcome = (np.arange(200) >= rng.choice([0, 200, *rng.integers(200, size=4)])) * SCALE
        else:
            rows = rng.integers(0, steps + 1, (1, entrants)) * (SCALE // steps)
            outcome = [rng.integers(2) * SCALE if kind == "binary" else rng.integers(SCALE + 1)]
        missed = rng.random(entrants) < (0.95 if gaps and rng.random() < 0.2 else gaps)
        missed[:3] &= 2 * index >= questions
        shapes.append(SheetQuestion(kind, width, str(rng.choice(["", "a", "b"]))))
        forecasts.append(np.where(missed, MISSED, rows))
        outcomes.append(outcome)
    barred = (rng.random(entrants) < 0.15) & (np.arange(entrants) >= 3) if rng.random() < 0.5 else None
    return Sheet(
        tuple(shapes),
        np.concatenate(forecasts).astype(np.int32),
        np.concatenate(outcomes).astype(np.int32),
        barred,
    )


def random_options(seed, **fixed):
    rng = np.random.default_rng([seed, 1])
    choices = {
        "missed": ["neutral", "field"],
        "min_coverage": [0, 0.3, 0.5],
        "k": [0.05, 0.2, 0.5, 1],
        "min_panel": [1, 3, 10],
        "by_topic": [False, False, True],
        "eta": [0.025, 0.2],
        "lotteries": ["each", "single"],
        "least_weight": ["auto", 0.25, 0.4],
    }
    return {name: values[rng.integers(len(values))] for name, values in choices.items()} | fixed


def random_case(seed, learner="mean", **sizes):
    kinds = LEARNERS[learner].kinds[: 4 if seed % 5 == 4 else 3]  # the oracle is slow on distributions
    return random_sheet(seed, kinds=kinds, **sizes), random_options(seed, learner=learner)


def assert_same(first, second, columns=slice(None)):
    """Bit for bit, where `second` scored these columns of the sheet that `first` scored."""
    for name in ("scores", "ranks", "totals", "answered", "guests"):
        np.testing.assert_array_equal(getattr(first, name)[columns], getattr(second, name), err_msg=name)
    assert first.options == second.options


def star(entrants, questions=12, seed=0):
    """The first entrant gives 95% to every right answer. The rest share a hunch that leans wrong."""
    rng = np.random.default_rng(seed)
    outcomes = rng.integers(2, size=questions)
    hunch = 0.5 + (0.5 - outcomes) * rng.uniform(0, 0.6, questions)
    forecasts = (hunch[:, None] + rng.normal(0, 0.05, (questions, entrants))).clip(0, 1)
    forecasts[:, 0] = 0.05 + 0.9 * outcomes
    return sheet_from_matrix(forecasts, outcomes)
