"""Simulated solutions under every metric, and submissions of a chosen skill."""

from decimal import Decimal

import numpy as np

from scoring import metrics
from scoring.grid import SCALE
from scoring.metric_solution import MetricSolution
from scoring.solution import ScoredSolution

CASES = [(metric.name, kind) for metric in metrics.BUILT_IN for kind in metric.kinds]


def solution_of(metric, kind, targets, classes=4, private=None):
    """`targets` are places or numbers, as (rows,) or (rows, columns). Every third row is public."""
    targets = np.array(targets, float).reshape(len(targets), -1)
    shared = {
        "kind": kind,
        "options": tuple(map(str, range(classes))) if kind == "choice" else (),
        "ids": tuple(f"row {row}" for row in range(len(targets))),
        "private": tuple(private or (row % 3 > 0 for row in range(len(targets)))),
    }
    if metric != "brier":
        return MetricSolution(metric_name=metric, targets=targets, **shared)
    units = np.nan_to_num(targets[:, 0] * {"binary": SCALE, "choice": 1, "numeric": SCALE / 10}[kind], nan=-1)
    return ScoredSolution(
        lower=Decimal(0),
        upper=Decimal(10 if kind == "numeric" else 1),
        targets=tuple(map(round, units)),
        **shared,
    )


class World:
    def __init__(self, metric, kind, rows=90, columns=1, classes=4, seed=0):
        self.rng, self.classes = np.random.default_rng(seed), 2 if kind == "binary" else classes
        size = rows, columns
        self.truth = (
            self.rng.uniform(0, 10, size) if kind == "numeric" else self.rng.integers(self.classes, size=size)
        )
        self.solution = solution_of(metric, kind, self.truth, classes)

    def submission(self, noise=1.0):
        solution, truth, rng = self.solution, self.truth, self.rng
        if solution.kind == "numeric":
            given, unit = (truth + noise * rng.normal(size=truth.shape)).clip(0, 10), SCALE / 10
        elif solution.metric.gives in ("labels", "grades"):
            guesses = rng.integers(self.classes, size=truth.shape)
            given, unit = np.where(rng.random(truth.shape) < noise / 2, guesses, truth), 1
        else:
            hot = truth[..., None] == np.arange(self.classes)
            weights = np.exp(hot + noise * rng.normal(size=hot.shape))
            given, unit = weights / weights.sum(-1, keepdims=True), SCALE
            given = given[..., 1] if solution.kind == "binary" else given
        return (
            (np.rint(given * unit) if solution.metric.name == "brier" else given)
            .astype(solution.dtype)
            .ravel()
        )
