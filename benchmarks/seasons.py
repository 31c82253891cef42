"""Checkpoints and distributions: the time from a host's click to the new boards, and scoring's memory."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import scoring
from scoring.grid import SCALE
from scoring.kinds.curves import MARKS
from scoring.sheet import Sheet, SheetQuestion

from .boards import simulated_clicks
from .kernels import NO_PROC
from .simulated import Plan
from .sites import embedded_site, production_site, simulated_game
from .timing import Row, format_bytes, measure_memory

PLANS = Plan(2_000, checkpoints=20), Plan(1_000, questions=50, distributions=True)
GROWTH = 5


def simulated_sheet(plan: Plan) -> Sheet:
    width = MARKS if plan.distributions else 1
    question = SheetQuestion("distribution" if plan.distributions else "binary", width, live=plan.checkpoints)
    turns = plan.questions * plan.checkpoints
    forecasts = np.random.default_rng(0).integers(0, SCALE, (turns, width, plan.entrants), np.int32)
    forecasts.sort(1)  # a curve never falls
    outcomes = np.full(turns * width, SCALE, np.int32)
    barred = np.zeros(plan.entrants, bool)
    return Sheet(
        (question,) * plan.questions, forecasts.reshape(-1, plan.entrants), outcomes, barred, plan.checkpoints
    )


def prepare_scoring(plan: Plan, device: str) -> Callable[[], object]:
    scoring.score_all(simulated_sheet(plan._replace(entrants=5, questions=5)), {}, device=device)
    return partial(scoring.score_all, simulated_sheet(plan), {}, device=device)


def memory_growth(plan: Plan, device: str) -> Iterator[Row]:
    base = measure_memory(prepare_scoring, plan, device)
    for what in "entrants", "questions":
        larger = measure_memory(
            prepare_scoring, plan._replace(**{what: GROWTH * getattr(plan, what)}), device
        )
        work = f"Memory that scoring adds to the sheet, with {GROWTH} times the {what} of {plan}"
        target = f"at most {GROWTH} times"
        if base is None or larger is None:
            yield Row(work, NO_PROC, target, None)
        else:
            both = f"{format_bytes(larger.extra)} against {format_bytes(base.extra)}"
            ratio = larger.extra / base.extra
            yield Row(work, f"{ratio:.1f} times ({both})", target, ratio <= GROWTH)


def rows(device: str) -> Iterator[Row]:
    for plan in PLANS:
        yield from memory_growth(plan, device)
        for where, start in (("embedded", embedded_site), ("production", production_site)):
            with start(device) as site, simulated_game(site, plan) as game:
                yield from simulated_clicks(game, where)
