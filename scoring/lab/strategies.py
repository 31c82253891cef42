"""What one entrant gains by not simply reporting their belief, while everyone else does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..grid import Floats
from ..options import Options
from ..threads import one_thread
from .running import Progress, check_between, check_trials, generator, no_progress
from .statistics import Estimate, estimate, estimate_chance
from .worlds import MECHANISMS, Simulated, World, title

FRIENDS = 4
ACCOUNTS = 5
ACCOUNT_JITTER = 0.02


class Strategy(NamedTuple):
    title: str
    # From everyone's beliefs and one's own column, to (questions, accounts): what one's accounts report.
    reports: Callable[[Floats, int, np.random.Generator], Floats]


def _honest(beliefs: Floats, own: int, rng: np.random.Generator) -> Floats:
    return beliefs[:, [own]]


def _extremise(beliefs: Floats, own: int, rng: np.random.Generator) -> Floats:
    belief = beliefs[:, [own]]
    return belief**2 / (belief**2 + (1 - belief) ** 2)


def _hedge(beliefs: Floats, own: int, rng: np.random.Generator) -> Floats:
    return 0.5 + 0.75 * (beliefs[:, [own]] - 0.5)


def _copy_crowd(beliefs: Floats, own: int, rng: np.random.Generator) -> Floats:
    return np.median(np.delete(beliefs, own, axis=1), axis=1, keepdims=True)


def _pool(beliefs: Floats, own: int, rng: np.random.Generator) -> Floats:
    friends = rng.permutation(np.delete(np.arange(beliefs.shape[1]), own))[:FRIENDS]
    return beliefs[:, [own, *friends]].mean(axis=1, keepdims=True)


def _add_accounts(beliefs: Floats, own: int, rng: np.random.Generator) -> Floats:
    copies = beliefs[:, [own]] + rng.normal(0, ACCOUNT_JITTER, (len(beliefs), ACCOUNTS))
    return np.hstack([beliefs[:, [own]], copies.clip(0, 1)])


STRATEGIES = {
    "honest": Strategy("Report the belief", _honest),
    "extremise": Strategy("Extremise: double the log-odds", _extremise),
    "hedge": Strategy("Hedge: a quarter of the way to 50%", _hedge),
    "copy": Strategy("Copy the crowd's median", _copy_crowd),
    "pool": Strategy(f"Pool with up to {FRIENDS} random friends", _pool),
    "accounts": Strategy(f"Add {ACCOUNTS} near-copy accounts", _add_accounts),
}


@dataclass(frozen=True)
class Gain:
    strategy: str
    strategy_title: str
    mechanism: str
    title: str
    chance: Estimate  # that any of the entrant's accounts wins
    gain: Estimate  # that, less the honest chance in the same tournaments


@dataclass(frozen=True)
class Gains:
    world: World
    trials: int
    rank: int | None  # the entrant's true rank; None when drawn afresh for each tournament
    gains: list[Gain]  # by strategy, honest first, then by mechanism


@one_thread()
def strategy_gains(
    world: World,
    *,
    rank: int | None = None,
    mechanisms: Sequence[str] = MECHANISMS,
    options: Options | None = None,
    trials: int = 400,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Gains:
    """Try each strategy for the entrant of this true rank, or for one picked at random."""
    if rank is not None:
        check_between("The rank", rank, 1, world.entrants)
    check_trials(trials)
    tournaments, choices = generator(seed, 0), generator(seed, 3)
    chances = np.empty((len(STRATEGIES), len(mechanisms), trials))
    for trial in range(trials):
        simulated = world.draw(tournaments)
        column = int(choices.integers(world.entrants)) if rank is None else rank - 1
        for row, strategy in zip(chances, STRATEGIES.values(), strict=True):
            played, accounts = _play(simulated, column, strategy, choices)
            lots = generator(seed, 4, trial)  # the same luck for each strategy
            row[:, trial] = [
                played.win_chances(name, options or {}, lots)[accounts].sum() for name in mechanisms
            ]
        progress(trial + 1, trials)
    if rank is None:
        chances[0] = 1 / world.entrants  # exactly: someone wins, and the entrant could be anyone
    gains = [
        Gain(key, strategy.title, name, title(name), estimate_chance(own), estimate(own - honest))
        for (key, strategy), row in zip(STRATEGIES.items(), chances, strict=True)
        for name, own, honest in zip(mechanisms, row, chances[0], strict=True)
    ]
    return Gains(world, trials, rank, gains)


def _play(
    simulated: Simulated, own: int, strategy: Strategy, rng: np.random.Generator
) -> tuple[Simulated, slice]:
    """The tournament with the entrant's accounts in place of their belief, and those accounts' columns."""
    beliefs = simulated.forecasts
    reports = strategy.reports(beliefs, own, rng)
    forecasts = np.hstack([beliefs[:, :own], reports, beliefs[:, own + 1 :]])
    return replace(simulated, forecasts=forecasts), slice(own, own + reports.shape[1])
