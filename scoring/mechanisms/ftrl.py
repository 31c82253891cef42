"""Follow the Regularised Leader: one draw from softmax(η · Σ S), or from max(0, η · Σ S − τ)."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import portable
from ..grid import LOSS_SCALE
from ..lines import Facts, Forecasts, Line
from ..lottery.draws import Pool, draw_ftrl, draw_quadratic, quadratic_weights
from ..mechanism import Drawn, Mechanism, Tally
from ..options import MIN_COVERAGE, MISSED_RULE, RULE, Option, Options, choice_option, parse_number
from .standard import check_kinds

if TYPE_CHECKING:
    from ..kernels.loaded import LoadedSheet


def parse_eta(raw: Any) -> float:
    return float(parse_number(raw, "a number above 0 and below 0.25", lambda eta: 0 < float(eta) < 0.25))


ETA = Option(
    "eta",
    "FTRL learning rate (η)",
    "Above 0 and below 0.25. A higher rate favours the leaders more. Under the brier rule and the entropy "
    "regulariser, it lets a report up to 4η from one's belief pay.",
    0.025,
    parse_eta,
)
REGULARISER = choice_option(
    "regulariser",
    "FTRL regulariser",
    "entropy multiplies the odds on each question, and leaves everyone some chance. quadratic adds to them, "
    "so it favours the leaders far more and gives no chance to anyone well behind. The proof that "
    "only a small departure from one's belief can pay does not cover it.",
    ("entropy", "quadratic"),
)


def compute(loaded: LoadedSheet, options: Options) -> Tally:
    losses = loaded.outcome_losses(options["missed"], options["rule"])
    chances = np.zeros(len(losses.totals))
    totals = losses.totals[loaded.field]
    if totals.size and options["regulariser"] == "quadratic":
        exact = quadratic_weights(totals, _exact_eta(options), loaded.loss_scale)
        chances[loaded.field] = exact / exact.sum()
    elif totals.size:
        weights = portable.exp(options["eta"] * ((totals.min() - totals) / loaded.loss_scale))
        chances[loaded.field] = weights / math.fsum(weights.tolist())  # fsum is the same in any order
    return Tally(losses.totals, chances, details={"charges": losses.charges})


def explain(workings: Facts, column: int, forecasts: Forecasts) -> list[Line]:
    """Contributions add up to η · Σ S, since a chance is not a sum."""
    outcomes = workings.by_question(workings.outcomes)
    eta = idle_line(workings, column).contribution
    return [
        Line(outcome, loss / LOSS_SCALE, eta * (1 - loss / LOSS_SCALE))
        for outcome, loss in zip(outcomes, workings.charged(forecasts, outcomes), strict=True)
    ]


def idle_line(workings: Facts, column: int) -> Line:
    return Line((), 0.0, workings.options["eta"] if workings.field[column] else 0.0)


def draw(pool: Pool) -> Drawn:
    order = draw_quadratic if pool.options["regulariser"] == "quadratic" else draw_ftrl
    eta = _exact_eta(pool.options)
    return Drawn(order(pool.randomness, pool.entrants, pool.totals, eta, pool.places, pool.scale))


def _exact_eta(options: Options) -> Fraction:
    return Fraction(str(options["eta"]))


def format_chance(chance: float) -> str:
    if chance < 1e-8:
        return "<0.000001%"
    return f"{100 * chance:.{max(2, 3 - math.floor(math.log10(100 * chance)))}f}%"


QUADRATIC_WORDING = {
    "summary": "One draw picks the winner, with odds that grow in step with total accuracy, and none for "
    "anyone well behind.",
    "total_note": "The figures under “Adds” sum to a stake. Every stake is moved by the same amount, "
    "so that those above 0 add up to 1. Those are the chances of winning, and the rest have none.",
    "format_score": lambda chance: format_chance(chance) if chance else "0%",
}

MECHANISM = Mechanism(
    name="ftrl",
    title="FTRL",
    summary="One draw picks the winner, with odds that grow exponentially with total accuracy.",
    meaning="One raffle picks the winner, with better odds for closer forecasts. "
    "The score is an entrant's chance in it.",
    strength="With one prize, independent questions and the default options, only a small departure from "
    "your belief can pay, and it needs far fewer questions than ELF to find the best entrant.",
    weakness="With tens of questions, the draw is still close to a blind one.",
    score_label="Chance of winning",
    options=(MISSED_RULE, MIN_COVERAGE, RULE, ETA, REGULARISER),
    higher_wins=True,
    lottery=True,
    format_score=format_chance,
    compute=compute,
    explain=explain,
    check_kinds=check_kinds,
    idle_line=idle_line,
    takes_checkpoints=True,
    total_note="The figures under “Adds” sum to an exponent. The chance of winning is e to that power, "
    "as a share of the same for the whole field.",
    score_is_chance=True,
    draw=draw,
    wording=lambda options: QUADRATIC_WORDING if options.get("regulariser") == "quadratic" else {},
)
