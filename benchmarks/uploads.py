"""Files sent to the site: submissions against a pandas script, and previews of imports. In CPU time."""

import io
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from timeit import repeat

import numpy as np
import pandas as pd

from competitions.core.limits import ENTRANTS

from .client import Client, Reply
from .kernels import NO_PROC
from .simulated import solution_text
from .sites import embedded_site, step
from .timing import Row, cpu_seconds, format_bytes, format_time, status_bytes

SENT = 8  # times, of which the mean is taken: a process's CPU time is counted in hundredths of a second
ALLOWANCE = 0.05
MANY = 300  # submissions to one server, whose memory is watched
TEST_SETS = {"binary": (100_000, 1), "classes": (70_000, 10)}  # rows and columns
PREVIEW_SECONDS, PREVIEW_BYTES, REFUSAL_SECONDS = 3, 300e6, 1


def submissions(rows: int, width: int) -> Iterator[tuple[str, str, int]]:
    """What is special about each, its text, and the status that it should get."""
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.ones(max(width, 2)), rows)[:, :width]
    headings = [f"c{at}" for at in range(width)] if width > 1 else ["target"]
    frame = pd.DataFrame(chances, pd.Index(rng.permutation(rows), name="id"), headings)
    for digits in 2, 4, 7:
        if width == 1 or digits > 2:  # ten shares of two decimals need not add up
            yield f"{digits} decimals", frame.round(digits).to_csv(), 201
    yield "full precision", frame.to_csv(), 201
    odd = frame.round(4).astype(object)
    for what, cell, status in ("a percentage", f"{frame.iat[-9, 0]:.2%}", 201), ("a blank", "", 400):
        odd.iat[-9, 0] = cell
        yield f"4 decimals and {what}", odd.to_csv(), status


def with_pandas(text: str, solution: str) -> float:
    given = pd.read_csv(io.StringIO(text), index_col=0, low_memory=False).apply(
        pd.to_numeric, errors="coerce"
    )
    both = pd.read_csv(io.StringIO(solution), index_col=0).join(given, lsuffix=" known")
    known = pd.get_dummies(both.iloc[:, 0]).to_numpy()[:, -given.shape[1] :]
    return float(((both[given.columns].to_numpy() - known) ** 2).mean())


def submitting(device: str) -> Iterator[Row]:
    with embedded_site(device) as site:
        site.manage("migrate")
        people = {
            slug: step(site, "test_set_steps.seed_open", slug, *size) for slug, size in TEST_SETS.items()
        }
        pid = site.serve().pid
        for slug, (rows, width) in TEST_SETS.items():
            client = Client(site.port, **people[slug])
            for what, text, status in submissions(rows, width):
                send = partial(client.send_csv, f"/api/v1/tournaments/{slug}/submissions/", text)
                ours = _mean_cost(pid, send, status)
                theirs = min(
                    repeat(
                        partial(with_pandas, text, solution_text(rows, width)),
                        timer=time.process_time,
                        number=1,
                    )
                )
                work = f"A submission of {rows:,} × {width} with {what} (simulated), against pandas"
                measured = f"{format_time(ours)} against {format_time(theirs)}"
                yield Row(work, measured, "3 times and 50 ms", ours <= 3 * theirs + ALLOWANCE)
            client.close()


def keeping(device: str) -> Iterator[Row]:
    """A server's memory must level off, however many files it has taken or refused."""
    _, text, _ = next(submissions(*TEST_SETS["classes"]))
    with embedded_site(device) as site:
        site.manage("migrate")
        person = step(site, "test_set_steps.seed_open", "classes", *TEST_SETS["classes"])
        pid, client, held = site.serve().pid, Client(site.port, **person), []
        for _ in range(MANY):
            reply = client.send_csv("/api/v1/tournaments/classes/submissions/", text)
            assert reply.status in (201, 409), reply  # the second is past the day's limit
            held.append(status_bytes("VmRSS", pid))
        client.close()
    grown, sent = max(held) - max(held[: MANY // 3]), len(text) * (MANY - MANY // 3)
    work = f"The server's growth over the last two thirds of {MANY} submissions (simulated)"
    measured = f"{format_bytes(grown)} for {format_bytes(sent)} sent, to {format_bytes(max(held))}"
    yield Row(work, measured, "a quarter of what was sent", grown <= sent / 4)


def _mean_cost(pid: int, send: Callable[[], Reply], status: int) -> float:
    send().expect(status)
    time.sleep(2)  # a worker may be loading torch
    before = cpu_seconds(pid)
    for _ in range(SENT):
        send().expect(status)
    return (cpu_seconds(pid) - before) / SENT


def imports() -> Iterator[tuple[str, str, bool]]:
    """What each is, its text, and whether it is within the limits."""
    rng = np.random.default_rng(0)
    for entrants, questions in (16_000, 200), (420_000, 4), (580_000, 2):
        names = pd.Index([f"user_{n}" for n in range(entrants)], name="Name")
        frame = pd.DataFrame(rng.integers(2, 99, (entrants, questions)), names).add_prefix("q")
        yield f"{entrants:,} entrants × {questions}, wide", frame.to_csv(), entrants <= ENTRANTS
    times = np.datetime64("2025-01-01T00:00:00") + np.arange(280_000) * 17
    lines = (f"f{n // 100},q{n % 100},0.{n * 7 % 1000:03},{at}\n" for n, at in enumerate(times.astype(str)))
    yield "280,000 long rows with times", "forecaster,question,probability,made_at\n" + "".join(lines), True


def previewing(device: str) -> Iterator[Row]:
    for what, text, fits in imports():
        with embedded_site(device) as site:  # a new process, which has no freed memory to use again
            site.manage("migrate")
            host, pid = Client(site.port, **step(site, "seeding.only_a_host")), site.serve().pid
            time.sleep(3)  # a worker loads torch
            preview = host.upload("/import/", "forecasts", text).expect(302).location
            before, held = cpu_seconds(pid), status_bytes("VmRSS", pid)
            page = host.open(preview).expect(200).body
            seconds, extra = cpu_seconds(pid) - before, status_bytes("VmHWM", pid) - held
            host.close()
        work = f"{'Previewing' if fits else 'Refusing'} {format_bytes(len(text))}: {what} (simulated)"
        if fits:
            met = b'data-says="read"' in page and seconds <= PREVIEW_SECONDS and extra <= PREVIEW_BYTES
            yield Row(work, f"{format_time(seconds)} and {format_bytes(extra)} more", "3 s and 300 MB", met)
        else:
            yield Row(
                work, format_time(seconds), "1 s", b"at most 500,000" in page and seconds <= REFUSAL_SECONDS
            )


def rows(device: str) -> Iterator[Row]:
    if not Path("/proc/self/stat").exists():
        yield Row("Uploads", NO_PROC, "", None)
        return
    yield from submitting(device)
    yield from keeping(device)
    yield from previewing(device)
