"""Who would have won under each mechanism, worked out once so that a result's page never changes."""

from typing import Any

import numpy as np

from scoring import registry, results
from scoring.analysis import Odds, odds

from ..models import Seal
from ..selectors.boards import Standings, load_board

LEADERS = 3  # named for each mechanism


def find_contenders(seal: Seal, bundle: results.Bundle) -> list[dict[str, Any]]:
    board = load_board(seal.board_id)
    if not bundle.result.places:
        return []
    return [
        {"mechanism": name, "title": mechanism.title}
        | _contender(board.standings[name], bundle.result, _odds(name, board.standings[name], seal, bundle))
        for name, mechanism in registry.mechanisms().items()
        if name in board.standings
    ]


def _contender(standings: Standings, result: results.Result, lottery: Odds | None) -> dict[str, Any]:
    """Those ranked first, or a lottery's favourites: by its board, as simulated chances are too noisy."""
    listed, winner = standings.order[: standings.ranked], result.places[0].entrant
    listed = listed[~np.isin(listed, result.passed_over)]
    leaders = listed[:LEADERS] if lottery else listed[standings.ranks[listed] == standings.ranks[listed[0]]]
    rank = standings.rank_of(winner)
    named = leaders[:LEADERS].tolist()
    return {
        "leaders": [{"number": number, "chance": lottery and lottery.chances[number]} for number in named],
        "more": len(leaders) - len(named),
        "winner_rank": rank and 1 + int((standings.ranks[listed] < rank).sum()),  # among those who can win
        "winner_chance": lottery and lottery.chances[winner],
        "error": lottery.errors[[*named, winner]].max() if lottery else 0,
    }


def _odds(name: str, standings: Standings, seal: Seal, bundle: results.Bundle) -> Odds | None:
    """By entrant number."""
    inputs = bundle.seal.inputs
    chances, errors = np.zeros((2, inputs.entrants[-1] + 1))
    if name == "ftrl":
        chances[standings.order] = standings.scores
        return Odds(chances, errors, 0)
    if name == "elf":
        options = registry.installed_options(seal.board.options)
        found = odds(results.deciding_sheet(inputs), device="cpu", **options)
        chances[inputs.entrants], errors[inputs.entrants] = found.chances, found.errors
        return Odds(chances, errors, found.trials)
    return None
