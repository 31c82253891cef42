"""Simulations for a host who is choosing a mechanism. They are seeded, so each size is worked out once."""

from dataclasses import dataclass
from functools import lru_cache

from scoring import Refused, registry
from scoring.lab import planner

from ..core.costly_work import COMPUTING
from ..models import Host, User
from ..people.access import may_create_tournaments

plan = lru_cache(maxsize=64)(COMPUTING.admit()(planner.plan))
plan_strategies = lru_cache(maxsize=64)(COMPUTING.admit()(planner.plan_strategies))


@dataclass(frozen=True)
class BestEntrantsOdds:
    entrants: int  # the size simulated, which is the nearest that a page can wait for
    questions: int
    chance: float
    blind: float


def may_plan(user: User) -> bool:
    return may_create_tournaments(user) or Host.objects.filter(user=user, active=True).exists()


def best_entrants_odds(
    mechanism: str, options: dict, entrants: int, questions: int
) -> BestEntrantsOdds | None:
    """The best entrant's simulated chance of winning.

    None for a plugin's lottery, which may be too slow for a page, and for one that refuses this size.
    """
    if registry.get(mechanism) not in registry.BUILT_IN:
        return None
    entrants = min(max(entrants, planner.ENTRANTS[0]), planner.ENTRANTS[1])
    questions = min(max(questions, planner.QUESTIONS[0]), planner.QUESTIONS[1])
    try:
        chance = planner.best_entrants_chance(entrants, questions, mechanism, options)
    except Refused:
        return None
    return BestEntrantsOdds(entrants, questions, chance.value, 1 / entrants)
