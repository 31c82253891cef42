"""Who would have won under each mechanism, worked out once so that a result's page never changes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring import registry, results
from scoring.analysis import odds

from ..models import Seal
from ..selectors.boards import Standings, load_board

LEADERS = 3  # named for each mechanism


def find_contenders(seal: Seal, bundle: results.Bundle) -> list[dict[str, Any]]:
    """For each mechanism, those ranked first; for a lottery, its favourites and their chances."""
    board, result = load_board(seal.board_id), bundle.result
    if not result.places:
        return []
    contenders = []
    for name, mechanism in registry.mechanisms().items():
        if name not in board.standings:
            continue
        standings = board.standings[name]
        chances, simulated = _chances(name, standings, seal, bundle)
        listed = standings.order[: standings.ranked]
        listed = listed[~np.isin(listed, result.passed_over)]
        if chances is None:
            leaders = listed[standings.ranks[listed] == standings.ranks[listed[0]]]
        else:
            leaders = listed[np.argsort(-chances[listed], kind="stable")][:LEADERS]
        contenders.append(
            {
                "mechanism": name,
                "title": mechanism.title,
                "leaders": [
                    {"number": number, "chance": None if chances is None else float(chances[number])}
                    for number in leaders[:LEADERS].tolist()
                ],
                "more": len(leaders[LEADERS:]),
                "winner_rank": standings.rank_of(result.places[0].entrant),
                "winner_chance": None if chances is None else float(chances[result.places[0].entrant]),
                "simulated": simulated,
            }
        )
    return contenders


def _chances(
    name: str, standings: Standings, seal: Seal, bundle: results.Bundle
) -> tuple[NDArray[np.float64] | None, bool]:
    """By entrant number, and whether they come from a simulation."""
    inputs = bundle.seal.inputs
    chances = np.zeros(max(len(standings.ranks), inputs.entrants[-1] + 1))
    if name == "ftrl":
        chances[standings.order] = standings.scores
        return chances, False
    if name == "elf":
        options = registry.installed_options(seal.board.options)
        found = odds(results.deciding_sheet(inputs), device="cpu", **options)
        chances[inputs.entrants] = found.chances
        return chances, found.trials > 0
    return None, False
