"""Simulations small enough for a page to wait on: larger tournaments get fewer trials, not more time."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..options import Options
from ..threads import one_thread
from .running import check_between
from .selection import TARGET, Need, Selection, chance_of_best, questions_needed, select, work_of_trial
from .statistics import Estimate
from .strategies import STRATEGIES, Gains, strategy_gains
from .verdicts import FEWEST_SAMPLES, Verdict, of_selection
from .worlds import MECHANISMS, World

ENTRANTS = (3, 2_000)
QUESTIONS = (2, 500)

# In the steps of `work_of_trial`, of which one core takes about 150 million a second.
SELECTION_WORK = 2e8
LADDER_WORK = 8e6  # for each trial
STRATEGY_WORK = 4e8
LOTTERY_WORK = 3e7
LADDER_TRIALS = 30


@dataclass(frozen=True)
class Plan:
    selection: Selection
    target: float  # the chance of a nearly best winner that `needs` aims for
    needs: list[Need]
    verdict: Verdict


@dataclass(frozen=True)
class LotteryOdds:
    """The chance that the truly best entrant wins."""

    blind: float  # if the winner were drawn from a hat
    elf: Estimate
    elf_single: Estimate
    ftrl: Estimate


def plan(
    entrants: int, questions: int, *, herding: float = World.herding, eta: float | None = None, seed: int = 0
) -> Plan:
    """Who wins under each mechanism, and the questions that each would need."""
    world, options = _world(entrants, questions, herding), {"eta": eta}
    trials = max(_trials(SELECTION_WORK, world, MECHANISMS), FEWEST_SAMPLES)
    selection = select(world, options=options, trials=trials, seed=seed)
    needs = questions_needed(world, options=options, trials=LADDER_TRIALS, seed=seed, work=LADDER_WORK)
    return Plan(selection, TARGET, needs, of_selection(selection))


def plan_strategies(
    entrants: int, questions: int, *, herding: float = World.herding, eta: float | None = None, seed: int = 0
) -> Gains:
    """What each strategy gains under each mechanism."""
    world = _world(entrants, questions, herding)
    trials = _trials(STRATEGY_WORK / len(STRATEGIES), world, MECHANISMS)
    return strategy_gains(world, options={"eta": eta}, trials=max(trials, 2), seed=seed)


@one_thread()
def best_entrants_chance(
    entrants: int, questions: int, lottery: str, options: Options, seed: int = 0
) -> Estimate:
    """A tenth of the work of a plan."""
    world = _world(entrants, questions, World.herding)
    return chance_of_best(world, lottery, options, _trials(LOTTERY_WORK, world, [lottery]), seed)


def lottery_odds(entrants: int, questions: int, *, eta: float | None = None, seed: int = 0) -> LotteryOdds:
    lotteries: list[tuple[str, Options]] = [
        ("elf", {}),
        ("elf", {"lotteries": "single"}),
        ("ftrl", {"eta": eta}),
    ]
    chances = [best_entrants_chance(entrants, questions, *lottery, seed) for lottery in lotteries]
    return LotteryOdds(1 / entrants, *chances)


def _world(entrants: int, questions: int, herding: float) -> World:
    check_between("The number of entrants", entrants, *ENTRANTS)
    check_between("The number of questions", questions, *QUESTIONS)
    return World(entrants, questions, herding=herding)


def _trials(work: float, world: World, mechanisms: Sequence[str]) -> int:
    return int(work / work_of_trial(world, mechanisms))
