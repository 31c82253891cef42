"""Measure Brierpatch against its targets, and exit with 1 if one is missed. See docs/performance.md."""

import argparse
import importlib
import os
import platform
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
import torch

from scoring.kernels.devices import pick_device

from .timing import Row

# Each is a module here with a `rows`, imported only if it is run: `kernels` needs no Django.
PARTS = {
    "kernels": "The scoring engine",
    "review": "Reviews, rank intervals and bundles",
    "experiments": "Experiments",
    "files": "Reading files",
    "uploads": "Submissions and previews",
    "million_rows": "A test set of a million rows",
    "boards": "Imports and boards",
    "seasons": "Checkpoints and distributions",
    "crowd": "The crowd's forecast",
    "community": "Series, track records and threads",
    "test_sets": "Test sets",
    "metrics": "A result under each metric",
    "data_files": "A large data file",
    "load": "Fifty clients",
    "live": "A live round of 500 phones",
    "neighbours": "Beside costly work",
    "waits": "A rush of submissions, and an idle site",
    "growth": "At 100,000 entrants",
    "outages": "Without Redis, one request at a time",
    "busy_outages": "Without Redis, under fifty clients",
}
WITHOUT_DEVICE = ("data_files", "review", "experiments", "outages")


def hardware(device: str) -> str:
    about = Path("/proc/cpuinfo")
    model = about.read_text().partition("model name")[2].partition("\n")[0] if about.exists() else ""
    processor = model.strip("\t :") or platform.machine()
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    name = f" ({torch.cuda.get_device_name(device)})" if device.startswith("cuda") else ""
    return (
        f"{processor}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()}, "
        f"Python {platform.python_version()}, torch {torch.__version__}. Device: {device}{name}."
    )


def rows_of(part: str, device: str) -> Iterator[Row]:
    module = importlib.import_module(f"{__package__}.{part}")
    try:
        for row in module.rows() if part in WITHOUT_DEVICE else module.rows(device):
            yield row if isinstance(row, Row) else Row(*row)
    except pytest.skip.Exception as missing:  # how tests.servers says that a server is not installed
        yield Row("The production stack", str(missing), "", None)


def verdict(row: Row) -> str:
    if row.met is None:
        return "" if row.target == "none" else "skipped"
    return "yes" if row.met else "**no**"


def run(part: str, device: str) -> bool:
    """Print its table, each row as soon as it is measured. Returns whether no target was missed."""
    print(f"\n### {PARTS[part]}\n\n| Work | Measured | Target | Met |\n|---|---|---|---|", flush=True)
    met = True
    for row in rows_of(part, device):
        print(f"| {row.work} | {row.measured} | {row.target} | {verdict(row)} |", flush=True)
        met &= row.met is None or bool(row.met)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all by default")
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    arguments = parser.parse_args()
    if unknown := [part for part in arguments.parts if part not in PARTS]:
        parser.error(f"There is no part “{unknown[0]}”. Choose from {', '.join(PARTS)}.")
    try:
        device = str(pick_device(arguments.device))
    except ValueError as problem:
        parser.error(str(problem))
    signal.signal(
        signal.SIGTERM, signal.default_int_handler
    )  # so that the servers are stopped on the way out
    print(hardware(device))
    results = [run(part, device) for part in arguments.parts or PARTS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
