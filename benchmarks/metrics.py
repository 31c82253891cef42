"""From the deadline to a verified result, under each metric."""

from collections.abc import Iterator

from scoring.metrics import BUILT_IN

from .sites import embedded_site, step
from .timing import Row, format_bytes, format_time

ROWS, FINALS = 200_000, 500
MOST_SECONDS, MOST_BYTES = 60, 2e9


def result_under(metric: str, device: str) -> Row:
    with embedded_site(device) as site:  # one for each, since it grows to gigabytes
        site.manage("migrate")
        step(site, "metric_steps.seed", metric, ROWS, FINALS)
        times, verified, peak = step(site, "metric_steps.finish", metric)
    work = f"`{metric}`, {ROWS:,} rows × {FINALS} finals (simulated): score and review; seal; publish; verify"
    memory = f", in {format_bytes(peak)}" if peak else ""
    measured = f"{format_time(sum(times))} ({'; '.join(map(format_time, times))}){memory}"
    met = verified and sum(times) <= MOST_SECONDS and (peak or 0) < MOST_BYTES
    return Row(work, measured, f"verifies in {MOST_SECONDS} s and 2 GB", met)


def rows(device: str) -> Iterator[Row]:
    return (result_under(metric.name, device) for metric in BUILT_IN)
