"""Who would have won under each mechanism, worked out once so that a result's page never changes."""

import logging
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring import registry, results
from scoring.analysis import Odds, odds
from scoring.mechanism import Mechanism

from ..boards.reading import LoadedRanking, load_board
from ..models import Seal

LEADERS = 3  # named for each mechanism

logger = logging.getLogger(__name__)


def find_contenders(seal: Seal, bundle: results.Bundle) -> list[dict[str, Any]]:
    board = load_board(seal.board_id)
    found = []
    for name, mechanism in registry.mechanisms().items():
        ranking = board.rankings.get(name)
        if not ranking or not np.setdiff1d(_ranked(ranking), bundle.result.passed_over).size:
            continue
        try:
            lottery = _odds(mechanism, ranking, seal, bundle) if mechanism.lottery else None
        except Exception:
            if mechanism in registry.BUILT_IN:
                raise
            logger.exception("The odds of the %s mechanism failed", name)
            continue
        found.append(
            {"mechanism": name, "title": mechanism.title} | _contender(ranking, bundle.result, lottery)
        )
    return found


def _ranked(ranking: LoadedRanking) -> NDArray[np.int32]:
    return ranking.order[: ranking.ranked]


def _contender(ranking: LoadedRanking, result: results.Result, lottery: Odds | None) -> dict[str, Any]:
    """Who leads under one mechanism, and how the real winner did under it.

    The leaders are those ranked first, or a lottery's favourites.
    """
    listed, winner = _ranked(ranking), result.places[0].entrant
    listed = listed[~np.isin(listed, result.passed_over)]
    leaders = listed[:LEADERS] if lottery else listed[ranking.ranks[listed] == ranking.ranks[listed[0]]]
    rank = ranking.rank_of(winner)
    named = leaders[:LEADERS].tolist()
    return {
        "leaders": [{"number": number, "chance": lottery and lottery.chances[number]} for number in named],
        "more": len(leaders) - len(named),
        "winner_rank": rank and 1 + int((ranking.ranks[listed] < rank).sum()),  # among those who can win
        "winner_chance": lottery and lottery.chances[winner],
        "error": lottery.errors[[*named, winner]].max() if lottery else 0,
    }


def _odds(mechanism: Mechanism, ranking: LoadedRanking, seal: Seal, bundle: results.Bundle) -> Odds:
    """Each entrant's chance of winning a lottery, by entrant number."""
    inputs = bundle.seal.inputs
    chances, errors = np.zeros((2, seal.tournament.last_entrant_number + 1))
    if mechanism.odds is None:
        chances[_ranked(ranking)] = mechanism.chances(ranking.scores[: ranking.ranked])
        return Odds(chances, errors, 0)
    options = registry.installed_options(seal.board.options)
    found = odds(inputs.sheet(), mechanism.name, device="cpu", **options)
    chances[inputs.entrants], errors[inputs.entrants] = found.chances, found.errors
    return Odds(chances, errors, found.trials)
