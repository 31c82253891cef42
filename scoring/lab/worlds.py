"""Simulated tournaments, in which everyone's skill is known. Columns run from the best entrant down."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .. import registry
from ..engine import score_sheet
from ..grid import Floats
from ..options import Options
from ..sheet import Sheet, sheet_from_matrix
from .running import check_between
from .winners import win_chances

ORACLE = "oracle"  # standard scoring against the true probabilities, which no real host has
PLAYED = tuple(each.name for each in registry.BUILT_IN if each.rests_on_losses)
MECHANISMS = (ORACLE, *PLAYED)
NEARLY = 0.01  # a nearly best entrant's expected loss is within this of the best one's

MOST_ENTRANTS = 100_000
MOST_QUESTIONS = 5_000
MOST_CELLS = 20_000_000


def title(mechanism: str) -> str:
    return "Oracle" if mechanism == ORACLE else registry.get(mechanism).title


@dataclass(frozen=True, eq=False)
class Simulated:
    truth: Floats  # (questions,): each one's real chance of Yes
    forecasts: Floats  # (questions, entrants)
    outcomes: Floats

    @classmethod
    def play(cls, truth: Floats, errors: Floats, rng: np.random.Generator) -> "Simulated":
        errors += truth[:, None]
        return cls(truth, errors.clip(0, 1, out=errors), (rng.random(len(truth)) < truth).astype(float))

    @cached_property
    def sheet(self) -> Sheet:
        return sheet_from_matrix(self.forecasts, self.outcomes)

    def win_chances(self, mechanism: str, options: Options, rng: np.random.Generator) -> Floats:
        sheet = self.sheet
        if mechanism == ORACLE:
            sheet = replace(sheet_from_matrix(self.truth[:, None], self.truth), forecasts=sheet.forecasts)
            mechanism, options = "standard", {**options, "rule": "brier"}  # a true chance is not an outcome
        return win_chances(sheet, score_sheet(sheet, mechanism, device="cpu", **options), rng)


@dataclass(frozen=True)
class World:
    """Yes/no questions whose real chances are uniform. Everyone believes the truth plus a normal error.

    The errors' sizes are spread evenly from `best_noise` to `worst_noise`. The share `herding` of their
    variance is one mistake that everyone makes, so no crowd can average it away.
    """

    entrants: int = 100
    questions: int = 50
    best_noise: float = 0.05
    worst_noise: float = 0.35
    herding: float = 0.3

    def __post_init__(self) -> None:
        check_between("The number of entrants", self.entrants, 3, MOST_ENTRANTS)
        check_between("The number of questions", self.questions, 2, MOST_QUESTIONS)
        check_between("Entrants × questions", self.entrants * self.questions, 1, MOST_CELLS)
        check_between("The best entrant's noise", self.best_noise, 0, 1)
        check_between("The worst entrant's noise", self.worst_noise, self.best_noise, 1)
        check_between("Herding", self.herding, 0, 1)

    @property
    def noise(self) -> Floats:
        return np.linspace(self.best_noise, self.worst_noise, self.entrants)

    def draw(self, rng: np.random.Generator) -> Simulated:
        errors = rng.normal(0, math.sqrt(1 - self.herding), (self.questions, self.entrants))
        errors += rng.normal(0, math.sqrt(self.herding), (self.questions, 1))
        errors *= self.noise
        return Simulated.play(rng.random(self.questions), errors, rng)

    def excess_losses(self) -> Floats:
        """Each entrant's expected loss, above that of someone who knows the real chances."""
        steps = np.linspace(-6, 6, 49)
        sizes = np.minimum(np.abs(steps * self.noise[:, None]), 1)
        # Cut off at 0 and 1 around a uniform truth, an error of size e has the mean square e² − ⅔e³.
        return np.average(sizes**2 * (1 - 2 / 3 * sizes), axis=1, weights=np.exp(-(steps**2) / 2))

    def nearly_best(self) -> int:
        """How many entrants are nearly best, counting the best."""
        excess = self.excess_losses()
        return int((excess <= excess[0] + NEARLY).sum())
