"""From inputs and randomness to places and prizes, always on the CPU."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

import scoring

from ..grid import MISSED
from ..sheet import Sheet, SheetQuestion
from . import draws
from .errors import Invalid, require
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
    mechanism: str  # the one that decided: `standard` where the rules' WOMAC had too little to go on
    places: tuple[Place, ...]
    drawn: tuple[int, ...] = ()  # the head of a lottery's order, with those passed over still in it
    points: tuple[Point, ...] = ()  # who won each question's lottery under ELF
    passed_over: tuple[int, ...] = ()  # those in the terms who were in the draw


@dataclass(frozen=True, eq=False)
class Decision:
    result: Result
    board: NDArray[np.int64]  # a row for each of BOARD, a column an entrant; rank 0 is unranked


def deciding_sheet(inputs: Inputs) -> Sheet:
    """The sheet that the winners come from. Its columns are `inputs.entrants`; the excluded are blank."""
    terms, questions = inputs.terms, inputs.terms.deciding_questions
    numbers = {question.number for question in questions}
    rows = np.repeat([q.number in numbers for q in terms.questions], [q.width for q in terms.questions])
    forecasts = inputs.forecasts[rows]
    forecasts[:, np.isin(inputs.entrants, [exclusion.entrant for exclusion in terms.exclusions])] = MISSED
    return Sheet(
        tuple(SheetQuestion(question.kind, question.width, question.topic) for question in questions),
        forecasts,
        np.array([unit for question in questions for unit in question.outcome_units], np.int32),
        barred=np.isin(inputs.entrants, terms.barred),
    )


def decide(inputs: Inputs, randomness: bytes | None = None) -> Decision:
    rules, options, passed = inputs.terms.rules, checked_options(inputs.terms), set(inputs.terms.passed_over)
    require(bool(rules.source) == bool(randomness), "A lottery, and only a lottery, takes randomness.")
    sheet, count = deciding_sheet(inputs), max(PODIUM, len(rules.prizes))
    mechanism, board = _score(sheet, inputs.entrants, rules.mechanism, options)
    entrants, ranks = board[:2]
    if not randomness or not ranks.any():
        placed = (ranks > 0) & (ranks <= count)
        by_entrant = dict(zip(entrants[placed].tolist(), ranks[placed].tolist(), strict=True))
        return Decision(Result(mechanism, share_prizes(by_entrant, rules.prizes)), board)
    passed.intersection_update(entrants[ranks > 0].tolist())
    drawn, points = _draw(inputs, sheet, board, options, randomness, count + len(passed) + RESERVES)
    order = [entrant for entrant in drawn if entrant not in passed][:count]
    places = share_prizes({entrant: place for place, entrant in enumerate(order, 1)}, rules.prizes)
    return Decision(Result(mechanism, places, tuple(drawn), points, tuple(sorted(passed))), board)


def score_inputs(inputs: Inputs) -> NDArray[np.int64]:
    """The board of a `Decision`, which needs no randomness."""
    options = checked_options(inputs.terms)
    return _score(deciding_sheet(inputs), inputs.entrants, inputs.terms.rules.mechanism, options)[1]


def _score(
    sheet: Sheet, entrants: NDArray[np.int64], mechanism: str, options: dict[str, Any]
) -> tuple[str, NDArray[np.int64]]:
    board = np.zeros((len(BOARD), len(entrants)), np.int64)
    board[0] = entrants
    if (sheet.forecasts == MISSED).all():
        return mechanism, board
    try:
        scores = scoring.score_sheet(sheet, mechanism, device="cpu", **options)
    except scoring.Refused as refusal:
        if mechanism == "womac":
            return _score(sheet, entrants, "standard", options)
        raise Invalid(f"The inputs cannot be scored: {refusal}") from None
    board[1:] = scores.ranks, scores.answered, scores.totals
    return mechanism, board


def _draw(
    inputs: Inputs, sheet: Sheet, board: NDArray, options: dict[str, Any], randomness: bytes, places: int
) -> tuple[list[int], tuple[Point, ...]]:
    field = board[1] > 0
    entrants, totals = board[0, field], board[3, field]
    if inputs.terms.rules.mechanism == "ftrl":
        return draws.draw_ftrl(randomness, entrants, totals, Fraction(str(options["eta"])), places), ()
    if options["lotteries"] == "single":
        return draws.draw_single(randomness, entrants, totals, len(sheet.questions), places), ()
    numbers = [question.number for question in inputs.terms.deciding_questions]
    losses = scoring.question_losses(sheet, "standard", device="cpu", **options)
    winners = draws.award_points(randomness, entrants, numbers, (row[field] for row in losses))
    return draws.order_by_points(randomness, entrants, winners, places), tuple(map(Point, numbers, winners))
