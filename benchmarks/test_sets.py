"""A Kaggle-style competition: the final boards, and a result."""

from collections.abc import Iterator

from tests.system.site import Site

from .sites import embedded_site, step
from .timing import Row, format_bytes, format_time

ROWS, MOST_ROWS, ENTRANTS = 100_000, 200_000, 500


def final_boards(site: Site) -> Iterator[Row]:
    step(site, "test_set_steps.seed", "final", ROWS, ENTRANTS)
    ours, alone, peak = step(site, "test_set_steps.final_boards", "final")
    work = f"The final boards of {ROWS:,} rows × {ENTRANTS} (simulated), against `score_all`, embedded"
    measured = f"{ours / alone:.2f} times ({format_time(ours)} against {format_time(alone)})"
    yield Row(work, measured, "at most twice as long", ours <= 2 * alone)
    if peak:
        yield Row("That process's peak memory", format_bytes(peak), "under 2 GB", peak < 2e9)


def result(site: Site) -> Row:
    step(site, "test_set_steps.seed", "largest", MOST_ROWS, ENTRANTS)
    times, verified, peak = step(site, "test_set_steps.publish", "largest")
    work = f"Score, review and seal {MOST_ROWS:,} rows × {ENTRANTS} (simulated) under Blend; publish; verify"
    memory = f", in {format_bytes(peak)}" if peak else ""
    return Row(work, "; ".join(map(format_time, times)) + memory, "verifies", verified)


def rows(device: str) -> Iterator[Row]:
    with embedded_site(device) as site:  # never served, so that no worker takes the runs
        site.manage("migrate")
        yield from final_boards(site)
        yield result(site)
