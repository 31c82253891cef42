"""Nobody holds up a forecast: one entrant forecasts, while others do whatever costs the most."""

import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from statistics import median
from urllib.parse import urlencode

import numpy as np
from bs4 import BeautifulSoup

from tests.pages import values_of
from tests.servers import wait_for
from tests.system.site import Site
from tests.system.stack import Stack

from .client import Client, Reply, repeat_until, together
from .simulated import BUSY_ENTRANT, FINISHED, SLUG, UPDATES, Plan
from .sites import Game, embedded_site, production_site, simulated_game, step
from .timing import Row, compared, format_time

CROWD, SECONDS_A_ROUTE, MOST_SECONDS = 20, 1, 2
RESOLVED = range(1, 101)
WIDE, TEST_SET = "wide", "rows"
COSTLY_QUERIES = ("page_size=1000&detail=1", "page_size=1000&q=s&search=s")
WHOLE_HISTORIES = ("own_data", "receipt", "api_receipt")  # downloads, which are as long as what they hold

Request = Callable[[Client], Reply]


def beside(game: Game, work: Callable[[], object]) -> tuple[float, int]:
    """The slowest of the forecasts that are sent while the work lasts, and how many of them are refused."""
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        replies: list[Reply] = []
        while not (replies and working.done()):
            replies.append(game.forecast(game.clients[-1], 150))
            time.sleep(0.02)
        working.result()
    return max(each.seconds for each in replies), sum(each.status != 201 for each in replies)


def verdict(work: str, slowest: float, refused: int, more: str = "") -> Row:
    measured = f"{format_time(slowest)}{more}, and {refused or 'none'} refused"
    return Row(work, measured, f"{MOST_SECONDS} s, and none refused", slowest <= MOST_SECONDS and not refused)


def flood(person: Client, request: Request) -> None:
    def repeat() -> None:
        with closing(person.twin()) as client:
            statuses = {reply.status for reply in repeat_until(end, partial(request, client))}
        assert max(statuses, default=0) < 500, statuses

    end = time.time() + SECONDS_A_ROUTE
    together([repeat] * CROWD)


def get(path: str, client: Client) -> Reply:
    return client.call("GET", path) if path.startswith(("/api/v1/", "/api/metaculus/")) else client.open(path)


def costliest_reads(site: Site, client: Client) -> dict[str, Request]:
    """For each route that an entrant can read, the tournament and query that take longest."""
    slowest: dict[str, tuple[float, str]] = {}
    for name, path in step(site, "site_steps.paths", [SLUG, FINISHED, WIDE, TEST_SET], BUSY_ENTRANT):
        for address in (f"{path}?{query}&tournaments={SLUG}" for query in COSTLY_QUERIES):
            if get(address, client).status == 200:
                slowest[name] = max(slowest.get(name, (0, "")), (get(address, client).seconds, address))
    return {name: partial(get, address) for name, (_, address) in slowest.items()}


def costly_writes(game: Game, client: Client) -> dict[str, Request]:
    def playground(client: Client) -> Reply:
        names = "Ada", "Ben", "Cy", "Di", "Eve", "truth"
        fields = {f"{name}{row}": str(random.randrange(101)) for name in names for row in range(1, 5)}
        return client.open(
            "/playground/?" + urlencode(fields | {f"outcome{row}": "yes" for row in range(1, 5)})
        )

    upload, file = f"{game.pages}forecast/upload/", "question,probability\n" + "q101,0.5\n" * 230_000
    preview = client.upload(upload, "file", file).expect(302).location
    page = BeautifulSoup(client.open(f"{game.pages}forecast/").expect(200).body, "html.parser")
    form = values_of(page.select_one("#forecasts")) | {"forecast-101-0": "170"}
    submission = "id,target\n" + "".join(
        f"{row},0.5\n" for row in range(1, 100_000)
    )  # a row short, so it is free
    return {
        "playground, with new numbers": playground,
        "a 2 MB preview, read afresh": lambda client: client.open(
            f"{preview}&columns=ignore%3D{random.random()}"
        ),
        "a 2 MB preview": lambda client: client.open(preview),
        "a 2 MB upload": lambda client: client.upload(upload, "file", file),
        "a refused form of 100": lambda client: client.submit(f"{game.pages}forecast/", **form),
        "a batch of 100": lambda client: game.forecast_batch(client, range(101, 201)),
        "a refused submission": lambda client: client.send_csv(
            f"/api/v1/tournaments/{TEST_SET}/submissions/", submission
        ),
        "a wrong password": lambda client: client.submit(
            "/accounts/login/", login=f"{random.random()}@example.org", password="wrong"
        ),
    }


def floods(site: Site, game: Game, where: str) -> Row:
    client = game.clients[BUSY_ENTRANT - 1]
    requests = costliest_reads(site, client) | costly_writes(game, client)
    found = {name: beside(game, partial(flood, client, request)) for name, request in requests.items()}
    worst = max(found, key=found.__getitem__)
    work = f"Others' slowest forecast while {CROWD} clients repeat each of {len(found)} requests, {where}"
    return verdict(work, found[worst][0], sum(refused for _, refused in found.values()), f" (beside {worst})")


def long_history(site: Site, game: Game, where: str) -> Row:
    def times(number: int) -> dict[str, Callable[[], Reply]]:
        listed = step(site, "site_steps.paths", [SLUG, FINISHED], number)
        client = game.clients[number - 1]
        return {
            f"{name} {path.count(FINISHED)}": partial(get, path, client)
            for name, path in listed
            if name not in WHOLE_HISTORIES and get(path, client).status == 200
        }

    ordinary, busy, pairs = times(1), times(BUSY_ENTRANT), {}
    for name in ordinary:
        timings = [(busy[name]().seconds, ordinary[name]().seconds) for _ in range(7)]
        pairs[name] = tuple(map(median, zip(*timings, strict=True)))
    ratios = {name: long / short for name, (long, short) in pairs.items()}
    worst = max(ratios, key=ratios.__getitem__)
    route = worst.split()[0]
    others = max(ratio for name, ratio in ratios.items() if name.split()[0] != route)
    work = (
        f"The worst of {len(pairs)} pages for an entrant with {UPDATES:,} updates, "
        f"against an ordinary one's, {where}"
    )
    row = compared(work, *pairs[worst], most=3)  # type: ignore[misc]
    return replace(row, measured=f"{row.measured}, on `{route}`. Other routes: {others:.1f} at most")


def responses(entrants: int) -> str:
    """A form's, on 20 questions."""
    percents = np.random.default_rng(0).integers(2, 100, (entrants, 20)).tolist()
    rows = (f"e{number},{','.join(map(str, row))}\n" for number, row in enumerate(percents))
    return f"forecaster,{','.join(f'q{number}' for number in range(20))}\n{''.join(rows)}"


def long_work(site: Site, game: Game, where: str) -> Iterator[Row]:
    files = site.home / "forecasts.csv", site.home / "questions.csv"
    files[0].write_text(responses(200_000))
    files[1].write_text("question,outcome\n" + "".join(f"q{number},{number % 2}\n" for number in range(20)))
    text = responses(50_000)

    def by_command() -> None:
        site.manage("import_tournament", WIDE, *files, "--visibility=listed")
        replace(game, slug=WIDE).await_idle()

    def in_a_browser() -> None:
        preview = game.host.upload("/import/", "forecasts", text).expect(302).location
        page = BeautifulSoup(game.host.open(preview).expect(200).body, "html.parser")
        progress = game.host.submit(preview, **values_of(page.select_one("#settings"))).expect(302).location
        wait_for(lambda: b"<progress" not in game.host.open(progress).body, seconds=900, every=0.5)

    def experiment() -> None:
        game.host.call("POST", f"{game.api}experiments/", {"splits": 50}).expect(201)
        game.await_idle()

    for name, work in {
        "`import_tournament` of 20 × 200,000, and its scoring": by_command,
        "an import of 20 × 50,000 in the browser": in_a_browser,
        "an experiment on 100 × 10,000": experiment,
    }.items():
        yield verdict(f"The same during {name}, {where}", *beside(game, work))


def prepare(site: Site) -> None:
    workers = ["scoring", "background"] if isinstance(site, Stack) else []
    for name in workers:
        site.stop(name)
    step(site, "site_steps.add_a_finished_tournament_and_a_busy_entrant")
    step(site, "test_set_steps.seed", TEST_SET, 100_000, 1, f"client{BUSY_ENTRANT - 1}")
    for name in workers:
        site.start_service(name)


def rows(device: str) -> Iterator[Row]:
    for where, start in (("embedded", embedded_site), ("production", production_site)):
        with start(device) as site, simulated_game(site, Plan(), partial(prepare, site)) as game:
            game.resolve_batch(RESOLVED)
            game.await_idle()
            yield long_history(site, game, where)
            beside_long_work = list(long_work(site, game, where))
            yield floods(site, game, where)
            yield from beside_long_work
