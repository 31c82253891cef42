"""The crowd's forecast: for every question at once, and kept up to date on a site."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import scoring
from scoring.sheet import sheet_from_matrix

from .kernels import simulated
from .simulated import Plan
from .sites import embedded_site, production_site, step
from .timing import Row, best_times, compared, format_time

MOST_SECONDS = 0.5


def every_question(device: str) -> Iterator[Row]:
    forecasts, outcomes = simulated(200, 10_000)
    gaps = np.where(np.random.default_rng(0).random(forecasts.shape) < 0.5, np.nan, forecasts)
    for name, given, open_from in ("all resolved", forecasts, 200), ("half open, half missed", gaps, 100):
        known = np.where(np.arange(200) < open_from, outcomes, np.nan)
        ours, scoring_all = best_times(
            partial(scoring.crowd_forecast, given, known, device=device),
            partial(scoring.score_all, sheet_from_matrix(given, outcomes), {}, device=device),
            repeats=9,
        )
        yield compared(f"`crowd_forecast` at {Plan()}, {name}, against `score_all`", ours, scoring_all, 3)


def rows(device: str) -> Iterator[Row]:
    yield from every_question(device)
    for where, start in ("SQLite", embedded_site), ("PostgreSQL", production_site):
        with start(device) as site:
            site.manage("migrate")
            step(site, "seeding.seed", Plan())
            for asked, cpu, waited in step(site, "crowd_steps.updates"):
                work = (
                    f"The crowd after five entrants change every answer, {asked} open questions, on {where}"
                )
                measured = f"{format_time(cpu)} of the worker's CPU, in {format_time(waited)}"
                yield Row(work, measured, f"at most {MOST_SECONDS} s of CPU", cpu <= MOST_SECONDS)
