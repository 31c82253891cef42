"""A Kaggle-style competition: a submission, the final boards, and a result."""

import csv
import io
from collections.abc import Iterator

import numpy as np

from tests.system.site import Site

from .client import Client
from .sites import embedded_site, production_site, step
from .timing import Row, best_times, format_bytes, format_time

ROWS, MOST_ROWS, ENTRANTS = 100_000, 200_000, 500


def submission(site: Site, credentials: dict[str, str], where: str) -> Row:
    rng, client = np.random.default_rng(0), Client(site.port, **credentials)
    lines = zip(rng.permutation(ROWS).tolist(), rng.random(ROWS).tolist(), strict=True)
    text = "id,target\n" + "".join(f"{row},{chance}\n" for row, chance in lines)

    def read_plainly() -> object:
        rows = csv.reader(io.StringIO(text))
        next(rows)
        return [float(row[1]) for row in rows]

    ours, plain = best_times(
        lambda: client.send_csv("/api/v1/tournaments/open/submissions/", text).expect(201),
        read_plainly,
        repeats=9,
    )
    client.close()
    work = f"A submission of {ROWS:,} rows (simulated), against `csv` and `float`, {where}"
    measured = f"{ours / plain:.1f} times ({format_time(ours)} against {format_time(plain)})"
    return Row(work, measured, "at most 10 times as long", ours <= 10 * plain)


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
    with embedded_site(device) as site:
        site.manage("migrate")
        credentials = step(site, "test_set_steps.seed", "open", ROWS, 1)
        site.serve()
        yield submission(site, credentials, "embedded")
    with production_site(device) as stack:
        yield submission(stack, step(stack, "test_set_steps.seed", "open", ROWS, 1), "production")
    with embedded_site(device) as site:  # never served, so that no worker takes the runs
        site.manage("migrate")
        yield from final_boards(site)
        yield result(site)
