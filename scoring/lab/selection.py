"""How often each mechanism names the best entrant, and how many questions it would need."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import registry
from ..engine import score
from ..grid import Floats
from ..options import Options, rule_of
from ..threads import one_thread
from .running import Progress, check_trials, generator, no_progress
from .statistics import Estimate, estimate_chance
from .winners import first_wins_most_points
from .worlds import MECHANISMS, MOST_CELLS, Simulated, World, title

TARGET = 0.8  # the chance of a nearly best winner that counts as enough
LADDER = (5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
CALL_WORK = {"womac": 230_000, "blend": 330_000, "elf": 230_000}  # measured, where it is above the usual
CELL_WORK = {"womac": 3, "blend": 5}
LADDER_WORK = 2e7  # for each trial


@dataclass(frozen=True)
class Pick:
    mechanism: str
    title: str
    best: Estimate
    nearly_best: Estimate
    median_rank: int  # the winner's true rank


@dataclass(frozen=True)
class Selection:
    world: World
    trials: int
    nearly_best: int  # how many entrants count as that
    picks: list[Pick]


@dataclass(frozen=True)
class Need:
    mechanism: str
    title: str
    enough: bool  # False: `questions` is the most that were tried, and it needs more
    questions: int
    nearly_best: Estimate  # with that many


@dataclass(frozen=True, eq=False)
class Wins:
    by_rank: Floats  # (entrants,): the mean over trials
    best: Floats  # (trials,)
    nearly_best: Floats

    @property
    def median_rank(self) -> int:
        return int(np.searchsorted(self.by_rank.cumsum(), 0.5)) + 1


def count_wins(
    draw: Callable[[np.random.Generator], Simulated],
    mechanisms: Sequence[str],
    options: Options,
    nearly_best: int,
    trials: int,
    seed: int,
    progress: Progress = no_progress,
) -> list[Wins]:
    """Every mechanism scores the same tournaments."""
    check_trials(trials)
    tournaments, lots = generator(seed, 0), generator(seed, 1)
    by_rank: Floats = np.zeros((1, 1))
    top = np.empty((len(mechanisms), 2, trials))
    for trial in range(trials):
        simulated = draw(tournaments)
        chances = np.array([simulated.win_chances(name, options, lots) for name in mechanisms])
        by_rank = by_rank + chances / trials
        top[:, 0, trial], top[:, 1, trial] = chances[:, 0], chances[:, :nearly_best].sum(axis=1)
        progress(trial + 1, trials)
    return [Wins(by_rank[place], *top[place]) for place in range(len(mechanisms))]


@one_thread()
def select(
    world: World,
    *,
    mechanisms: Sequence[str] = MECHANISMS,
    options: Options | None = None,
    trials: int = 400,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Selection:
    """Play `trials` tournaments in which everyone reports what they believe."""
    options, nearly_best = options or {}, world.nearly_best()
    counted = count_wins(world.draw, mechanisms, options, nearly_best, trials, seed, progress)
    picks = []
    for name, wins in zip(mechanisms, counted, strict=True):
        best = _linear_best(world, name, options, seed) or estimate_chance(wins.best)
        nearly = best if nearly_best == 1 else estimate_chance(wins.nearly_best)
        picks.append(Pick(name, title(name), best, nearly, wins.median_rank))
    return Selection(world, trials, nearly_best, picks)


def chance_of_best(world: World, mechanism: str, options: Options, trials: int, seed: int) -> Estimate:
    return (
        _linear_best(world, mechanism, options, seed)
        or select(world, mechanisms=[mechanism], options=options, trials=trials, seed=seed).picks[0].best
    )


def _linear_best(world: World, name: str, options: Options, seed: int) -> Estimate | None:
    """In a large field, the best entrant wins a lottery too rarely for counting wins to measure.

    Where its odds are linear in squared errors, one question with everyone's expected error gives their mean.
    """
    mechanism = registry.mechanisms().get(name)
    if not (mechanism and mechanism.linear_odds) or rule_of(options) == "log":
        return None
    point = score(np.sqrt(world.excess_losses())[None], [0], name, device="cpu", **options)
    if not mechanism.draws_points(point.options):
        return Estimate(float(point.scores[0]), 0.0)
    return first_wins_most_points(point.scores, world.questions, generator(seed, 2))


def work_of_trial(world: World, mechanisms: Sequence[str]) -> int:
    """A stand-in for time, in steps of about one cell's simplest scoring, so that no clock is needed."""
    cells = (world.entrants + 20) * world.questions
    calls = sum(CALL_WORK.get(name, 100_000) for name in mechanisms)
    return calls + cells * (4 + sum(CELL_WORK.get(name, 1) for name in mechanisms))


@one_thread()
def questions_needed(
    world: World,
    *,
    mechanisms: Sequence[str] = MECHANISMS,
    options: Options | None = None,
    trials: int = 200,
    seed: int = 0,
    work: float = LADDER_WORK,
    progress: Progress = no_progress,
) -> list[Need]:
    """The first size on LADDER at which each mechanism reaches TARGET, climbing while `work` lasts."""
    needs: dict[str, Need] = {}
    climbing, nearly_best = list(mechanisms), world.nearly_best()
    for rung, questions in enumerate(LADDER):
        if not climbing or questions * world.entrants > MOST_CELLS:
            break
        larger = replace(world, questions=questions)
        work -= work_of_trial(larger, climbing)
        if work < 0 and needs:
            break
        progress(rung, len(LADDER))
        counted = count_wins(larger.draw, climbing, options or {}, nearly_best, trials, seed)
        for name, wins in zip(climbing, counted, strict=True):
            chance = estimate_chance(wins.nearly_best)
            needs[name] = Need(name, title(name), chance.value >= TARGET, questions, chance)
        climbing = [name for name in climbing if not needs[name].enough]
    progress(len(LADDER), len(LADDER))
    return list(needs.values())
