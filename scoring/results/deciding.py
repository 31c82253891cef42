"""From inputs and randomness to places and prizes, always on the CPU."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import scoring

from ..analysis.chances import pool_of
from ..engine import score_or_stand_in
from ..errors import require
from ..grid import MISSED
from ..mechanism import Drawn
from ..scores import Scores, rank_lowest_first
from ..sheet import Sheet
from .inputs import Inputs
from .prizes import Place, share_prizes
from .seals import checked_options

PODIUM = 3  # places that a result has even without prizes
RESERVES = 20  # entrants listed in the drawn order beyond the places
BOARD = ("entrant", "rank", "answered", "total")


@dataclass(frozen=True)
class Point:
    question: int
    entrant: int


@dataclass(frozen=True)
class Result:
    mechanism: str  # the one that decided: `standard` where that of the rules refused the inputs
    places: tuple[Place, ...]
    drawn: tuple[int, ...] = ()  # the head of a lottery's order, with those passed over still in it
    points: tuple[Point, ...] = ()  # who won each question's lottery under ELF
    passed_over: tuple[int, ...] = ()  # those in the terms who were in the draw


@dataclass(frozen=True, eq=False)
class Decision:
    result: Result
    board: NDArray[np.int64]  # a row for each of BOARD, a column an entrant; rank 0 is unranked


def decide(
    inputs: Inputs,
    randomness: bytes | None = None,
    *,
    kept: Result | None = None,
    ineligible: Set[int] | None = None,
    counts_idle: bool = False,
) -> Decision:
    """A correction gives the result whose draw is `kept`, and nothing is drawn.

    To find that result, it decides the inputs that were drawn from with its own `ineligible`.
    """
    terms, options = inputs.terms, checked_options(inputs.terms)
    require(bool(terms.rules.source) == bool(randomness), "A lottery, and only a lottery, takes randomness.")
    sheet, scores = _score(inputs, options, counts_idle)
    count = max(PODIUM, len(terms.rules.prizes))
    board, mechanism = _board(inputs, scores), scores.mechanism if scores else terms.rules.mechanism
    ineligible = terms.ineligible if ineligible is None else ineligible
    passed = ineligible & set(board[0, board[1] > 0].tolist())
    drawn: tuple[int, ...] = ()
    points: tuple[Point, ...] = ()
    if kept:
        drawn, points = kept.drawn, kept.points
    elif randomness and sheet and scores and scores.ranks.any() and scoring.registry.get(mechanism).lottery:
        found = _draw(inputs, sheet, scores, options, randomness, count + len(passed) + RESERVES)
        drawn, points = tuple(found.order), tuple(Point(*point) for point in found.points.items())
    places = share_prizes(_places(drawn, board, ineligible, count), terms.rules.prizes)
    passed_over = tuple(sorted(passed | (ineligible & set(drawn))))
    return Decision(Result(mechanism, places, drawn, points, passed_over), board)


def score_inputs(inputs: Inputs) -> NDArray[np.int64]:
    """The board of a `Decision`, which needs no randomness."""
    return _board(inputs, _score(inputs, checked_options(inputs.terms))[1])


def _score(
    inputs: Inputs, options: dict[str, Any], counts_idle: bool = False
) -> tuple[Sheet | None, Scores | None]:
    """Standard scores finals one at a time, with no sheet."""
    mechanism = inputs.terms.rules.mechanism
    if inputs.finals and mechanism == "standard":
        return None, inputs.terms.rank_finals(inputs.finals, inputs.entrants).scores
    sheet = replace(inputs.sheet(), counts_idle=counts_idle)
    return sheet, None if (sheet.forecasts == MISSED).all() else score_or_stand_in(sheet, mechanism, options)


def _board(inputs: Inputs, scores: Scores | None) -> NDArray[np.int64]:
    board = np.zeros((len(BOARD), len(inputs.entrants)), np.int64)
    board[0] = inputs.entrants
    if scores:
        board[1:] = scores.ranks, scores.answered, scores.totals
    return board


def _places(drawn: Sequence[int], board: NDArray, ineligible: Set[int], count: int) -> dict[int, int]:
    """Those drawn come first, and anyone else who is ranked follows them in the board's order."""
    order = [entrant for entrant in drawn if entrant not in ineligible]
    entrants, ranks = board[:2, (board[1] > 0) & ~np.isin(board[0], [*drawn, *ineligible])]
    places = len(order) + rank_lowest_first(ranks)
    following = zip(entrants[places <= count].tolist(), places[places <= count].tolist(), strict=True)
    return {entrant: place for place, entrant in enumerate(order[:count], 1)} | dict(following)


def _draw(
    inputs: Inputs, sheet: Sheet, scores: Scores, options: dict[str, Any], randomness: bytes, places: int
) -> Drawn:
    mechanism = scoring.registry.get(scores.mechanism)
    pool = pool_of(sheet, scores, options, inputs.entrants, inputs.terms.subject.deciding_numbers)
    pool = replace(pool, randomness=randomness, places=places)
    drawn = mechanism.draw(pool) if mechanism.draw else Drawn(pool.by_weight(mechanism.weights(pool.scores)))
    order = [int(entrant) for entrant in drawn.order[:places]]
    require(
        np.isin(pool.entrants, order).sum() == len(order) == min(places, len(pool.entrants)),
        f"The draw of {mechanism.title} did not put the ranked entrants in an order.",
    )
    return Drawn(order, drawn.points)
