"""A rush of submissions at a deadline, and a site with nothing to do."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from tests.system.site import Site

from .client import Client, Reply, together
from .kernels import NO_PROC
from .sites import embedded_site, production_site, step
from .timing import Row, cpu_seconds, format_time

TEAMS, ROWS, PAGE_SECONDS = 30, 100_000, 2
LEAD_SECONDS = 1  # from the start of the rush to the deadline
PAGES = ("/", "/readyz", "/t/rush/", "/t/rush/leaderboard/", "/api/v1/tournaments/")
IDLE_TOURNAMENTS, IDLE_SECONDS = 500, 120


def rush(site: Site, where: str) -> Iterator[Row]:
    """Half of the teams use the page and half the API, while someone else reads page after page."""
    step(site, "test_set_steps.seed", "rush", ROWS, 0)
    files = [
        "id,target\n" + "".join(f"{row},{chance}\n" for row, chance in enumerate(chances.tolist()))
        for chances in np.random.default_rng(0).random((TEAMS, ROWS))
    ]
    deadline, people = step(site, "wait_steps.enter_teams", "rush", TEAMS + 1, 5)
    reader, *teams = (Client(site.port, **credentials) for credentials in people)
    over = threading.Event()

    def send(team: int) -> Reply:
        if team % 2:
            return teams[team].upload("/t/rush/submit/", "file", files[team])
        return teams[team].send_csv("/api/v1/tournaments/rush/submissions/", files[team])

    def slowest_page() -> float:
        return max(reader.open(page).expect(200).seconds for page in PAGES)

    def keep_reading() -> list[float]:
        return [slowest_page() for _ in iter(partial(over.wait, 0.05), True)]

    slowest_page()  # a process loads its templates once
    time.sleep(max(0, deadline - LEAD_SECONDS - time.time()))
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(keep_reading)
        try:
            replies = together(partial(send, team) for team in range(TEAMS))
        finally:
            over.set()
    for client in (reader, *teams):
        client.close()
    slowest, stored = max(reading.result()), step(site, "wait_steps.count_in_time", "rush")
    work = f"The slowest page while {TEAMS} teams submit {ROWS:,} rows (simulated), {where}"
    yield Row(work, format_time(slowest), f"{PAGE_SECONDS} s", slowest <= PAGE_SECONDS)
    accepted = sum(reply.status in (201, 302) for reply in replies)
    last = format_time(max(reply.seconds for reply in replies))
    work = f"Those submissions, sent {LEAD_SECONDS} s before the deadline, {where}"
    measured = f"{accepted} accepted and {stored} stored, the last after {last}"
    yield Row(work, measured, f"all {TEAMS}", accepted == stored == TEAMS)


def idle(device: str) -> Row:
    work, target = f"An idle `serve` with {IDLE_TOURNAMENTS} tournaments (simulated)", "2% of a core"
    if not Path("/proc/self/stat").exists():
        return Row(work, NO_PROC, target, None)
    with embedded_site(device) as site:
        site.environment["EMAIL_URL"] = "consolemail://"  # so that it also looks for reminders to send
        site.environment["SITE_URL"] = site.url
        site.manage("migrate")
        step(site, "wait_steps.add_idle_tournaments", IDLE_TOURNAMENTS)
        server = site.serve()
        time.sleep(15)  # it loads torch, and catches up
        before = cpu_seconds(server.pid)
        time.sleep(IDLE_SECONDS)
        share = (cpu_seconds(server.pid) - before) / IDLE_SECONDS
    return Row(work, f"{share:.1%} of a core", target, share <= 0.02)


def rows(device: str) -> Iterator[Row]:
    with embedded_site(device) as site:
        site.serve()
        yield from rush(site, "embedded")
    yield idle(device)
    with production_site(device) as stack:
        yield from rush(stack, "production")
