"""Timing, memory and table helpers that the benchmarks share."""

import math
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Row:
    work: str
    measured: str
    target: str
    met: bool | None  # None: skipped, and `measured` says why


def print_table(rows: Iterable[Row]) -> None:
    """A Markdown table, each row printed as soon as it is measured."""
    print("| Work | Measured | Target | Met |\n|---|---|---|---|")
    for row in rows:
        verdict = "skipped" if row.met is None else "yes" if row.met else "**no**"
        print(f"| {row.work} | {row.measured} | {row.target} | {verdict} |", flush=True)


def best_times(*works: Callable[[], object], repeats: int = 5) -> list[float]:
    """Each work's least time in seconds. They take turns, so that a busy spell falls on all of them."""
    best = [math.inf] * len(works)
    for _ in range(repeats):
        for index, work in enumerate(works):
            started = time.perf_counter()
            work()
            best[index] = min(best[index], time.perf_counter() - started)
    return best


def best_time(work: Callable[[], object], repeats: int = 5) -> float:
    return best_times(work, repeats=repeats)[0]


def format_time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def format_bytes(count: float) -> str:
    return f"{count / 1e6:,.0f} MB"


def compared(
    work: str, ours: float, base: float, most: float, written: Callable[..., str] = format_time
) -> Row:
    measured = f"{ours / base:.1f} times ({written(ours)} against {written(base)})"
    return Row(work, measured, f"at most {most} times", ours <= most * base)


@dataclass(frozen=True)
class Memory:
    peak: int  # resident bytes of the whole process
    extra: int  # of those, how many the work added


def measure_memory(prepare: Callable[..., Callable[[], object]], *arguments: Any) -> Memory | None:
    """Run `prepare(*arguments)()` in a new process, which has no freed memory to reuse. Linux only."""
    if not Path("/proc/self/status").exists():
        return None
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_watch_memory, prepare, arguments).result()


def peak_bytes() -> int | None:
    """Of this process. `getrusage` would give its parent's, if that was larger. Linux only."""
    return status_bytes("VmHWM") if Path("/proc/self/status").exists() else None


def _watch_memory(prepare: Callable[..., Callable[[], object]], arguments: tuple[Any, ...]) -> Memory:
    work = prepare(*arguments)
    before = status_bytes("VmRSS")
    work()
    peak = status_bytes("VmHWM")  # includes the preparation, so it can only overstate the work's
    return Memory(peak, peak - before)


def status_bytes(name: str, process: int | str = "self") -> int:
    fields = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
    return int(fields[name].split()[0]) * 1024


def cpu_seconds(process: int) -> float:
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
