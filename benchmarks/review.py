"""The look-alike review, the bootstrap, ELF's odds and a bundle, on simulated tournaments."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

import scoring
from scoring import results
from scoring.analysis import bootstrap, lookalikes, odds
from scoring.grid import MISSED, SCALE
from scoring.sheet import Sheet, SheetQuestion

from .timing import compared, format_bytes, measure_memory

T = TypeVar("T")
Row = tuple[str, str, str, bool | None]

QUESTIONS = 200
COPIES = 5
POINT = SCALE // 100
REVIEW_SECONDS = 5
SPARSE = 5_000, 50_000


def simulate(entrants: int) -> Sheet:
    """Whole percentages of varied skill. The last entrants are the first one, moved by up to two points."""
    rng = np.random.default_rng(0)
    truth = rng.uniform(0.1, 0.9, QUESTIONS)
    noise = rng.uniform(0.1, 0.3, entrants)
    points = np.array([np.rint(100 * rng.normal(chance, noise)) for chance in truth], np.int32).clip(1, 99)
    points[:, -COPIES:] = (points[:, :1] + rng.integers(-2, 3, (QUESTIONS, COPIES))).clip(0, 100)
    outcomes = (SCALE * (rng.random(QUESTIONS) < truth)).astype(np.int32)
    return Sheet((SheetQuestion(),) * QUESTIONS, points * POINT, outcomes)


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def review(sheet: Sheet, target: float | None) -> Iterator[Row]:
    entrants = sheet.forecasts.shape[1]
    size = f"{QUESTIONS} × {entrants:,}"
    groups, seconds = timed(lambda: lookalikes(sheet))
    met = seconds <= target if target else None
    yield f"Look-alike review, {size}", f"{seconds:.1f} s", f"{target} s" if target else "none", met
    planted = (0, *range(entrants - COPIES, entrants))
    found = f"{len(groups)} group(s), {sum(len(group.members) for group in groups)} entrants"
    yield f"Flagged, {size}", found, "the planted group alone", [g.members for g in groups] == [planted]


def elf_inputs(sheet: Sheet) -> results.Inputs:
    questions = tuple(
        results.Question(
            number=number,
            key=f"q{number}",
            title=f"Simulated question {number}",
            private=False,
            cutoff=None,
            outcome="yes" if outcome else "no",
            outcome_units=(outcome,),
        )
        for number, outcome in enumerate(sheet.outcomes.tolist(), 1)
    )
    rules = results.Rules(mechanism="elf", options={}, source=results.NamedSource("Simulated dice"))
    terms = results.Terms(slug="simulated", title="Simulated", rules=rules, questions=questions)
    return results.Inputs(terms, np.arange(1, sheet.forecasts.shape[1] + 1), sheet.forecasts)


def other_work(sheet: Sheet) -> Iterator[Row]:
    size = f"{QUESTIONS} × {sheet.forecasts.shape[1]:,}"
    scoring.score_sheet(sheet, "standard")  # loads torch, which is not what is being timed
    yield f"WOMAC bootstrap, {size}", f"{timed(lambda: bootstrap(sheet, 'womac'))[1]:.1f} s", "none", None
    yield f"ELF odds, {size}", f"{timed(lambda: odds(sheet))[1]:.1f} s", "none", None
    stored, seconds = timed(lambda: results.seal(elf_inputs(sheet), bytes(32)).to_bytes())
    yield f"Seal, {size}", f"{seconds:.1f} s", "none", None
    data, seconds = timed(lambda: results.publish(results.Seal.from_bytes(stored), "3 1 4").to_bytes())
    yield f"Draw ELF and publish, {size}", f"{seconds:.1f} s, {len(data) / 2**20:.0f} MB", "none", None
    verdict, seconds = timed(lambda: results.verify(results.Bundle.from_bytes(data)))
    yield f"Verify that bundle, {size}", f"{seconds:.1f} s", "verifies", verdict.ok


def prepare_sparse(work: str) -> Callable[[], object]:
    """Each entrant has answered one question. The sheet is made within the work, so that it counts."""
    scoring.score(np.full((2, 3), 0.5), [0, 1])

    def run() -> object:
        questions, entrants = SPARSE
        forecasts, rng = np.full(SPARSE, MISSED, np.int32), np.random.default_rng(0)
        forecasts[np.arange(entrants) % questions, np.arange(entrants)] = rng.integers(SCALE, size=entrants)
        sheet = Sheet(
            (SheetQuestion(),) * questions, forecasts, SCALE * rng.integers(2, size=questions, dtype=np.int32)
        )
        if work == "the review":
            return lookalikes(sheet)
        intervals = [
            bootstrap(sheet, name, device="cpu", outcome_weight=0.5) for name in ("standard", "blend")
        ]
        return intervals, odds(sheet, device="cpu")

    return run


def memory() -> Iterator[Row]:
    sheet = 4 * SPARSE[0] * SPARSE[1]
    for work in "rank intervals and odds", "the review":
        if used := measure_memory(prepare_sparse, work):
            size = f"{SPARSE[0]:,} × {SPARSE[1]:,}"
            row = compared(
                f"Peak memory of {work} at {size}, against the sheet", used.extra, sheet, 2, format_bytes
            )
            yield row.work, row.measured, row.target, row.met


def rows() -> Iterator[Row]:
    yield from review(simulate(10_000), REVIEW_SECONDS)
    large = simulate(100_000)
    yield from review(large, None)
    yield from other_work(large)
    yield from memory()
