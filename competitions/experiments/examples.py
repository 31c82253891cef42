"""Tournaments small enough to follow by hand, scored by the real engine. Scoring one imports torch."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

import numpy as np

import scoring
from scoring import registry
from scoring.grid import SCALE, Floats
from scoring.lab.enumeration import chances_after
from scoring.mechanism import Mechanism
from scoring.workings import Line

NAMES = ("Ada", "Ben", "Cy", "Di", "Eve")
MOST_QUESTIONS = 4  # every way that the outcomes and ELF's points could fall is worked out


@dataclass(frozen=True)
class ExampleQuestion:
    """A yes/no question, in whole percentages."""

    forecasts: tuple[int, ...]
    happened: bool
    truth: int = 50


@dataclass(frozen=True)
class Example:
    questions: tuple[ExampleQuestion, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return NAMES[: len(self.questions[0].forecasts)]

    def arrays(self) -> tuple[Floats, list[bool]]:
        forecasts = np.array([question.forecasts for question in self.questions]) / 100
        return forecasts, [question.happened for question in self.questions]

    def ending(self, outcomes: tuple[bool, ...]) -> "Example":
        pairs = zip(self.questions, outcomes, strict=True)
        return Example(tuple(replace(question, happened=outcome) for question, outcome in pairs))


@dataclass(frozen=True)
class Placing:
    mechanism: Mechanism
    name: str
    rank: int
    value: float
    score: str
    chance: float  # of being named the winner; those who tie for first share it
    lines: list[Line]


@dataclass(frozen=True)
class Worked:
    mechanism: Mechanism
    placings: list[Placing]
    refusal: str = ""
    account: str = ""


ONE_COIN = Example((ExampleQuestion((50, 10, 90), True),))
THREE_QUESTIONS = Example(
    (
        ExampleQuestion((70, 60, 75, 100), True),
        ExampleQuestion((30, 40, 20, 0), False),
        ExampleQuestion((60, 50, 65, 90), True),
    )
)


@lru_cache(maxsize=256)
def work_out(example: Example, name: str) -> Worked:
    """Score an example under the named mechanism, with its default options."""
    mechanism = registry.get(name)
    try:
        scores = scoring.score(*example.arrays(), name, device="cpu")
    except scoring.Refused as refusal:
        return Worked(mechanism, [], str(refusal))
    lines = [_lines(example, scores, column) for column in range(len(example.names))]
    shown = map(mechanism.format_score, scores.scores.tolist())
    chances = chances_after(*example.arrays(), name).tolist()
    columns = (example.names, scores.ranks.tolist(), scores.scores.tolist(), shown, chances, lines)
    placings = [Placing(mechanism, *fields) for fields in zip(*columns, strict=True)]
    return Worked(mechanism, placings, account=scores.workings.account() if scores.workings else "")


def chances_beforehand(example: Example, name: str) -> list[float]:
    """Each forecaster's chance of winning, over every way that the questions could end. Empty if refused."""
    total = np.zeros(len(example.names))
    for outcomes in product((False, True), repeat=len(example.questions)):
        ending = example.ending(outcomes)
        placings = work_out(ending, name).placings
        if not placings:
            return []
        likelihood = math.prod(
            (toss.truth if toss.happened else 100 - toss.truth) / 100 for toss in ending.questions
        )
        total += [likelihood * placing.chance for placing in placings]
    return total.tolist()


def _lines(example: Example, scores: scoring.Scores, column: int) -> list[Line]:
    forecasts = [(question.forecasts[column] * SCALE // 100,) for question in example.questions]
    return scores.workings.explain(column, forecasts) if scores.workings else []
