"""The held-out experiment against its target: python -m benchmarks.experiments.

Needs BRIERPATCH_SHARED to name the folder of real data, and the WOMAC authors' package.
"""

from collections.abc import Iterator
from functools import partial

from scoring.lab import planner
from scoring.lab.evaluation import evaluate
from scoring.sheet import sheet_from_matrix

from .kernels import NO_DATA, NO_PACKAGE, acx_complete, authors_scores, has_authors_package
from .timing import Row, best_time, best_times, format_time, print_table

PLANNER_SECONDS = 2.5


def against_authors() -> Row:
    work = "The full ACX `evaluate` (8 sizes × 150 splits), against one call of the authors' package"
    acx, target = acx_complete(), "less time"
    if acx is None or not has_authors_package():
        return Row(work, NO_DATA if acx is None else NO_PACKAGE, target, None)
    ours, theirs = best_times(
        lambda: evaluate(sheet_from_matrix(*acx), train=range(5, 41, 5), test=10, splits=150),
        partial(authors_scores, acx, "continuous_outcome", 5, "cpu"),
        repeats=2,
    )
    measured = f"{ours / theirs:.2f} times as long ({format_time(ours)} against {format_time(theirs)})"
    return Row(work, measured, target, ours < theirs)


def slowest_plan() -> Row:
    sizes = [(entrants, questions) for entrants in planner.ENTRANTS for questions in planner.QUESTIONS]
    time, size = max((best_time(partial(planner.plan, *size), 2), size) for size in [*sizes, (100, 50)])
    measured = f"{format_time(time)}, with {size[0]:,} entrants and {size[1]:,} questions"
    work = "The slowest plan (simulated), of its default size and the four extremes"
    return Row(work, measured, f"under {PLANNER_SECONDS} s", time < PLANNER_SECONDS)


def rows() -> Iterator[Row]:
    yield against_authors()
    yield slowest_plan()


if __name__ == "__main__":
    print_table(rows())
