"""A million-row submission, against pandas and scikit-learn.

All is CPU time. The script's start-up is left out, except beside a whole command.
"""

import io
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from sklearn.metrics import roc_auc_score, root_mean_squared_error

from .client import Client
from .kernels import NO_PROC
from .processes import MANAGE, costs
from .sites import embedded_site, step
from .timing import Row, compared, cpu_seconds, format_bytes, format_time, status_bytes

ROWS, REPEATS, MOST = 1_000_000, 3, 3
IMPORTS = "-c", "import pandas, sklearn.metrics"
METRICS = {"auc": roc_auc_score, "rmse": root_mean_squared_error}


def simulated(metric: str, rows: int) -> tuple[str, str]:
    """A solution, and a submission at full precision, each in an order of its own."""
    rng = np.random.default_rng(0)
    given = rng.random(rows) if metric == "auc" else rng.normal(100, 30, rows)
    targets = (rng.random(rows) < given).astype(int) if metric == "auc" else rng.normal(given, 10).round(2)
    usages = np.where(rng.random(rows) < 0.3, "Public", "Private")

    def shuffled(**columns: Any) -> str:
        file, table = io.BytesIO(), pa.table({"id": np.arange(rows)} | columns).take(rng.permutation(rows))
        csv.write_csv(table, file, csv.WriteOptions(quoting_style="none", quoting_header="none"))
        return file.getvalue().decode()

    return shuffled(target=targets, Usage=usages), shuffled(target=given)


def with_pandas(metric: str, submission: Path, solution: Path) -> float:
    both = pd.read_csv(solution).merge(pd.read_csv(submission), on="id", suffixes=("", "_given"))
    public = both[both.Usage == "Public"]
    return METRICS[metric](public.target, public.target_given)


def least_cost(pid: int, work: Callable[[], object], repeats: int = REPEATS) -> float:
    return min(repeat(work, timer=partial(cpu_seconds, pid), number=1, repeat=repeats))


def by_command(metric: str, device: str, folder: Path, theirs: float) -> Row:
    """It also checks and sorts the solution, once for any number of submissions."""
    small = folder / "small_solution.csv", folder / "small.csv"
    for path, text in zip(small, simulated(metric, 100), strict=True):
        path.write_text(text)
    score = MANAGE, "score", "--metric", metric, "--only", "public", "--device", device
    files = folder / "submission.csv", folder / "solution.csv"
    whole, start, imports = costs((*score, *files), (*score, *small[::-1]), IMPORTS, repeats=2)
    work = f"The same by `score --metric {metric}`, with start-up on both sides"
    row = compared(work, whole.seconds, imports.seconds + theirs, MOST)
    net = f"{format_time(whole.seconds - start.seconds)} against {format_time(theirs)} without"
    return replace(row, measured=f"{row.measured}; {net}")


def rows(device: str) -> Iterator[Row]:
    if not Path("/proc/self/stat").exists():
        yield Row("A million rows", NO_PROC, "", None)
        return
    with TemporaryDirectory(prefix="brierpatch-bench-") as name, embedded_site(device) as site:
        site.manage("migrate")
        people = {metric: step(site, "test_set_steps.seed_empty", metric, metric) for metric in METRICS}
        folder, pid = Path(name), site.serve().pid
        for metric in METRICS:
            solution, submission = simulated(metric, ROWS)
            (folder / "solution.csv").write_text(solution)
            (folder / "submission.csv").write_text(submission)
            script = partial(with_pandas, metric, folder / "submission.csv", folder / "solution.csv")
            theirs = min(repeat(script, timer=time.process_time, number=1, repeat=REPEATS))

            host, entrant = (Client(site.port, **each) for each in people[metric])
            api = f"/api/v1/tournaments/{metric}/"
            put = least_cost(pid, partial(host.send_csv, f"{api}solution/", solution, "PUT"), 1)
            sample = least_cost(pid, partial(entrant.call, "GET", f"{api}sample-submission.csv"), 1)
            send = partial(entrant.send_csv, f"{api}submissions/", submission)
            assert np.isclose(json.loads(send().expect(201).body)["public_score"], script(), 1e-5)
            time.sleep(2)  # a worker may be loading torch
            work = f"A million shuffled rows under `{metric}` (simulated) by the API, against the script"
            yield compared(work, least_cost(pid, send), theirs, MOST)
            yield by_command(metric, device, folder, theirs)
            work = "Uploading that solution; then loading it to write the sample submission"
            yield Row(work, f"{format_time(put)}; {format_time(sample)}", "none", None)
            host.close()
            entrant.close()
        yield Row("The server's peak memory", format_bytes(status_bytes("VmHWM", pid)), "none", None)
