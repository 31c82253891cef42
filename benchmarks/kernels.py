"""The scoring engine against its targets: python -m benchmarks.kernels [--device D].

Needs torch and numpy alone. Rows on the ACX contest need BRIERPATCH_SHARED to name the folder of real
data, and comparisons with the WOMAC authors' package need it installed; those rows say when they are skipped.
"""

import argparse
import csv
import importlib
import importlib.util
import logging
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import scoring  # before torch, as in the product, so that its threads wait in the same way

from .timing import compared

# isort: split
import numpy as np
import torch
from numpy.typing import NDArray

from scoring.kernels.devices import pick_device
from scoring.sheet import sheet_from_matrix

from .timing import Row, best_time, best_times, format_bytes, format_time, measure_memory, print_table

Contest = tuple[NDArray[np.float64], NDArray[np.float64]]  # forecasts (questions, entrants) and outcomes

NO_DATA = "BRIERPATCH_SHARED does not name the folder of real data"
NO_PACKAGE = "the authors' womac package is not installed"
NO_PROC = "memory is read from Linux's /proc"


def simulated(questions: int, entrants: int) -> Contest:
    """Forecasters who see each true chance through noise of their own size, from 0 to 0.3."""
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.05, 0.95, questions)
    forecasts = rng.standard_normal((questions, entrants))
    forecasts *= rng.uniform(0, 0.3, entrants)  # in place, so that making it needs no more memory than it
    forecasts += chances[:, None]
    return forecasts.clip(0.01, 0.99, out=forecasts), (rng.random(questions) < chances).astype(np.float64)


def acx_complete() -> Contest | None:
    """The 1,683 entrants of the ACX 2023 contest who answered all 50 questions."""
    if not (shared := os.environ.get("BRIERPATCH_SHARED")):
        return None
    folder = Path(shared, "data", "acx2023")
    questions, rows = (
        list(csv.DictReader((folder / name).read_text(encoding="utf-8").splitlines()))
        for name in ("questions.csv", "forecasts_complete.csv")
    )
    given = {(row["question"], row["forecaster"]): float(row["probability"]) for row in rows}
    entrants = sorted({entrant for _, entrant in given})
    forecasts = [[given[question["question"], entrant] for entrant in entrants] for question in questions]
    return np.array(forecasts), np.array([float(question["outcome"]) for question in questions])


def authors_scores(contest: Contest, preset: str, percent: int, device: str) -> NDArray[Any]:
    womac = importlib.import_module("womac")
    logging.getLogger("womac").setLevel(logging.WARNING)
    config = getattr(womac.WomacConfig, preset)()
    config.reference_pool_config.mfs_config.mfs_cutoff = percent
    return np.asarray(womac.Womac(device=device).score_competition(*contest, config).womac_scores.cpu())


def has_authors_package() -> bool:
    return importlib.util.find_spec("womac") is not None


def against_authors(acx: Contest | None, device: str) -> Row:
    work, target = "WOMAC on ACX complete, against the authors' package", "at least 2,000 times faster"
    if acx is None or not has_authors_package():
        return Row(work, NO_DATA if acx is None else NO_PACKAGE, target, None)
    ours = best_time(partial(scoring.score, *acx, "womac", device=device), 200)
    theirs = best_time(partial(authors_scores, acx, "continuous_outcome", 5, device), 2)
    measured = f"{theirs / ours:,.0f} times ({format_time(ours)} against {format_time(theirs)})"
    return Row(work, measured, target, theirs / ours >= 2000)


def against_plain_brier(device: str) -> Row:
    forecasts, outcomes = simulated(1000, 100_000)
    ours, plain = best_times(
        partial(scoring.score, forecasts, outcomes, "womac", device=device),
        lambda: ((forecasts - outcomes[:, None]) ** 2).mean(0),
        repeats=9,
    )
    work = "WOMAC at 1,000 × 100,000 (simulated), against NumPy's `((W - y) ** 2).mean(0)`"
    return compared(work, ours, plain, 5)


def prepare_large(device: str) -> Callable[[], object]:
    scoring.score(*simulated(5, 5), "womac", device=device)  # a GPU's start-up is no part of the work
    return partial(scoring.score, *simulated(1000, 100_000), "womac", device=device)


def large_memory(device: str) -> Row:
    matrix, memory = 8 * 1000 * 100_000, measure_memory(prepare_large, device)
    work, target = "Its extra memory on the host", f"at most the matrix's {format_bytes(matrix)}"
    if memory is None:
        return Row(work, NO_PROC, target, None)
    return Row(work, format_bytes(memory.extra), target, memory.extra <= matrix)


def growth(device: str) -> Iterator[Row]:
    sizes = (200, 10_000), (200, 100_000), (2000, 10_000)
    runs = [partial(scoring.score, *simulated(*size), "womac", device=device) for size in sizes]
    base, *larger = best_times(*runs, repeats=15)
    for what, time in zip(("entrants", "questions"), larger, strict=True):
        measured = f"{time / base:.1f} times ({format_time(time)} against {format_time(base)})"
        work = f"Ten times the {what}, from 200 × 10,000 (simulated)"
        yield Row(work, measured, "at most 15 times as long", time <= 15 * base)


def auto_k(name: str, contest: Contest | None, device: str) -> Row:
    work, target = f"`k=auto` on {name}", "at most 15 fixed-k runs"
    if contest is None:
        return Row(work, NO_DATA, target, None)
    run = partial(scoring.score, *contest, "womac", device=device)
    auto, fixed = best_times(partial(run, k="auto"), run, repeats=15)
    measured = f"{auto / fixed:.1f} runs ({format_time(auto)} against {format_time(fixed)})"
    return Row(work, measured, target, auto <= 15 * fixed)


def all_mechanisms(name: str, contest: Contest | None, device: str) -> Row:
    work, target = f"Every mechanism on {name}, against all but `blend`", "at most 1.5 times as long"
    if contest is None:
        return Row(work, NO_DATA, target, None)
    run = partial(scoring.score_all, sheet_from_matrix(*contest), {}, device=device)
    others = {name: each for name, each in scoring.registry.mechanisms().items() if name != "blend"}

    def without_blend() -> None:
        with patch.object(scoring.registry, "mechanisms", lambda: others):
            run()

    every, fewer = best_times(run, without_blend, repeats=15)
    measured = f"{every / fewer:.2f} times ({format_time(every)} against {format_time(fewer)})"
    return Row(work, measured, target, every <= 1.5 * fewer)


def prepare_regression(acx: Contest, learner: str) -> Callable[[], object]:
    return partial(scoring.score, *acx, "womac", learner=learner, device="cpu")


def regression(acx: Contest | None, learner: str) -> Row:
    work, target = f"`learner={learner}` on ACX complete (always on the CPU)", "under 2 s and 1 GB"
    memory = None if acx is None else measure_memory(prepare_regression, acx, learner)
    if acx is None or memory is None:
        return Row(work, NO_DATA if acx is None else NO_PROC, target, None)
    time = best_time(prepare_regression(acx, learner), 3)
    measured = f"{format_time(time)}, {format_bytes(memory.peak)} for the whole process"
    return Row(work, measured, target, time < 2 and memory.peak < 1e9)


def logit_agreement(device: str) -> Row:
    work = "`learner=logit, k=0.15, min_panel=1` against the authors' binary preset, 40 × 101 (simulated)"
    if not has_authors_package():
        return Row(work, NO_PACKAGE, "within 1e-5", None)
    contest = simulated(40, 101)
    ours = scoring.score(*contest, "womac", learner="logit", k=0.15, min_panel=1, device=device).scores
    gap = float(abs(ours - authors_scores(contest, "binary_outcome", 15, device)).max())
    return Row(work, f"largest difference {gap:.1e}", "within 1e-5", gap <= 1e-5)


def rows(device: str) -> Iterator[Row]:
    acx = acx_complete()
    yield against_authors(acx, device)
    yield against_plain_brier(device)
    yield large_memory(device)
    yield from growth(device)
    yield auto_k("ACX complete", acx, device)
    yield auto_k("200 × 10,000 (simulated)", simulated(200, 10_000), device)
    yield all_mechanisms("ACX complete", acx, device)
    yield all_mechanisms("200 × 10,000 (simulated)", simulated(200, 10_000), device)
    yield all_mechanisms("200 × 100,000 (simulated)", simulated(200, 100_000), device)
    yield regression(acx, "linear")
    yield regression(acx, "logistic")
    yield logit_agreement(device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    try:
        device = str(pick_device(parser.parse_args().device))
    except ValueError as problem:
        parser.error(str(problem))
    print(f"Device {device}, torch {torch.__version__}, {torch.get_num_threads()} threads.\n")
    print_table(rows(device))


if __name__ == "__main__":
    main()
