"""Event Lotteries Forecasting: entrant j wins a point with chance (1 + S_j − the others' mean S) / n."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ..grid import LOSS_SCALE, Floats
from ..lines import Facts, Forecasts, Line
from ..lottery.draws import Pool, award_points, draw_single, order_by_points
from ..lottery.most_points import play_lotteries
from ..mechanism import Drawn, Mechanism, Odds, Tally
from ..options import MIN_COVERAGE, MISSED_RULE, RULE, Options, choice_option
from .standard import check_kinds

if TYPE_CHECKING:
    from ..kernels.loaded import LoadedSheet

LOTTERIES = choice_option(
    "lotteries",
    "ELF lotteries",
    "each draws one point a question. single draws once, from the chances averaged over the questions, "
    "and, with one prize, stays truthful when questions depend on each other.",
    ("each", "single"),
)


def compute(loaded: LoadedSheet, options: Options) -> Tally:
    losses = loaded.outcome_losses(options["missed"], options["rule"])
    entrants = max(int(loaded.field.sum()), 1)
    # A whole board's loss overflows int64. Its mean does not, and stays exact as a whole and a rest.
    mean, rest = divmod(sum(losses.field_sums.tolist()), entrants)
    lead = (mean - losses.totals + rest / entrants) / loaded.loss_scale
    points = np.maximum(loaded.questions / entrants + lead / max(entrants - 1, 1), 0)
    details = {"charges": losses.charges, "field_sums": losses.field_sums}
    return Tally(losses.totals, points / _questions_a_point(options, loaded.questions), details=details)


def _questions_a_point(options: Options, questions: int) -> int:
    return max(questions, 1) if options["lotteries"] == "single" else 1


def explain(workings: Facts, column: int, forecasts: Forecasts) -> list[Line]:
    outcomes = workings.by_question(workings.outcomes)
    losses, sums = workings.charged(forecasts, outcomes), workings.details["field_sums"].tolist()
    entrants, share = int(workings.field.sum()), _questions_a_point(workings.options, workings.questions)
    lines = []
    for outcome, loss, field_sum in zip(outcomes, losses, sums, strict=True):
        lead = (field_sum - entrants * loss) / (max(entrants - 1, 1) * LOSS_SCALE)
        chance = max(1 + lead, 0.0) / entrants if workings.field[column] else 0.0
        lines.append(Line(outcome, loss / LOSS_SCALE, chance / share, chance=chance))
    return lines


def idle_line(workings: Facts, column: int) -> Line:
    chance = 1 / int(workings.field.sum()) if workings.field[column] else 0.0
    return Line((), 0.0, chance / _questions_a_point(workings.options, workings.questions), chance=chance)


def draw(pool: Pool) -> Drawn:
    randomness, entrants = pool.randomness, pool.entrants
    if pool.options["lotteries"] == "single":
        return Drawn(
            draw_single(randomness, entrants, pool.totals, len(pool.questions), pool.places, pool.scale)
        )
    winners = award_points(randomness, entrants, pool.questions, pool.losses(), pool.scale)
    points = dict(zip(pool.questions, winners, strict=True))
    return Drawn(order_by_points(randomness, entrants, winners, pool.places), points)


def odds(pool: Pool, rng: np.random.Generator) -> Odds | None:
    """With more than one lottery, from playing them many times."""
    questions, entrants = len(pool.questions), len(pool.entrants)
    if entrants < 2 or questions == 1 or not draws_points(pool.options):
        return None
    lotteries = (_point_chances(np.asarray(row) / pool.scale) for row in pool.losses())
    return Odds(*play_lotteries(lotteries, questions, entrants, rng))


def draws_points(options: Options) -> bool:
    return options["lotteries"] == "each"


def _point_chances(losses: Floats) -> Floats:
    weights = np.maximum(1 - losses + (losses.sum() - losses) / (len(losses) - 1), 0)
    return weights / weights.sum()


def format_points(points: float) -> str:
    """Five significant digits: in a large field everyone expects a small part of one point."""
    decimals = 4 - math.floor(math.log10(points)) if points > 1e-9 else 4
    return f"{points:.{max(decimals, 0)}f}"


MECHANISM = Mechanism(
    name="elf",
    title="ELF",
    summary="Each question's point is drawn by lot, with better odds for better forecasts, "
    "and the most points win.",
    meaning="Each question's point is raffled, with better odds for closer forecasts. "
    "The score is the points that an entrant can expect.",
    strength="With one prize and independent questions, reporting your belief gives your best chance "
    "of winning.",
    weakness="Unless questions far outnumber entrants, the draw is close to a blind one.",
    score_label="Expected points",
    options=(MISSED_RULE, MIN_COVERAGE, RULE, LOTTERIES),
    higher_wins=True,
    lottery=True,
    format_score=format_points,
    compute=compute,
    explain=explain,
    check_kinds=check_kinds,
    idle_line=idle_line,
    takes_checkpoints=True,
    draw=draw,
    odds=odds,
    draws_points=draws_points,
    linear_odds=True,
)
