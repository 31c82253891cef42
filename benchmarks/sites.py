"""Scratch sites as real processes, and a tournament on one, played over HTTP."""

import json
import random
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scoring import registry
from tests.servers import wait_for
from tests.system.site import Site
from tests.system.stack import Stack

from .client import Client, Reply
from .simulated import SLUG, Plan

SCOPES = ("public", "private")
PATIENCE_SECONDS = 900


def _settings(device: str) -> dict[str, str]:
    # Every request is still counted, but these clients never pause, and none must be turned away.
    return {"BRIERPATCH_DEVICE": device, "BRIERPATCH_API_RATE": "1000000/min"}


@contextmanager
def embedded_site(device: str) -> Iterator[Site]:
    """Empty, and not yet serving."""
    with TemporaryDirectory(prefix="brierpatch-bench-") as folder, Site(folder, **_settings(device)) as site:
        yield site


@contextmanager
def production_site(device: str) -> Iterator[Stack]:
    settings = _settings(device) | {"DJANGO_SETTINGS_MODULE": "benchmarks.bare.settings"}
    with (
        TemporaryDirectory(prefix="brierpatch-bench-") as folder,
        Stack(Path(folder), durable=True, **settings) as stack,
    ):
        stack.up()
        yield stack


@dataclass(frozen=True)
class Game:
    slug: str
    plan: Plan
    host: Client
    clients: list[Client]  # entrants 1, 2, 3 and so on

    @property
    def api(self) -> str:
        return f"/api/v1/tournaments/{self.slug}/"

    @property
    def pages(self) -> str:
        return f"/t/{self.slug}/"

    def forecast(self, client: Client, number: int) -> Reply:
        return client.call("POST", f"{self.api}forecasts/", _new_forecast(number))

    def forecast_batch(self, client: Client, numbers: Iterable[int]) -> Reply:
        forecasts = [_new_forecast(number) for number in numbers]
        return client.call("POST", f"{self.api}forecasts/batch/", {"forecasts": forecasts})

    def resolve(self, number: int) -> Reply:
        return self.host.call(
            "PUT", f"{self.api}questions/{number}/resolution/", {"outcome": self.plan.outcome_of(number)}
        )

    def resolve_batch(self, numbers: Iterable[int]) -> None:
        endings = [
            {"question": f"q{number}", "outcome": self.plan.outcome_of(number), "known_at": "now"}
            for number in numbers
        ]
        self.host.call("POST", f"{self.api}resolutions/", {"resolutions": endings}).expect(200)

    def click_to_boards(self, number: int, outcome: str) -> float:
        """Seconds from sending the resolve form to having read both new boards under every mechanism."""
        before, started = self._revisions(), time.perf_counter()
        self.host.submit(f"{self.pages}host/questions/{number}/resolve/", outcome=outcome).expect(302)
        self.host.open(f"{self.pages}host/").expect(200)
        self.await_boards()
        for scope in SCOPES:
            for name in registry.mechanisms():
                board = self.host.read(f"{self.api}leaderboard/?board={scope}&mechanism={name}")
                assert board["revision"] > before[scope] and board["mechanism"] == name and board["results"]
        return time.perf_counter() - started

    def await_boards(self) -> None:
        self._await(lambda: not any(self._board(scope)["updating"] for scope in SCOPES), every=0.03)

    def await_idle(self) -> None:
        """Until the rank intervals, which follow each board, are done too."""
        self._await(lambda: not self._count_runs("pending") and not self._count_runs("running"), every=0.3)

    def _await(self, condition: Callable[[], bool], every: float) -> None:
        wait_for(lambda: condition() or self._count_runs("failed"), seconds=PATIENCE_SECONDS, every=every)
        assert not self._count_runs("failed"), self.host.read(f"{self.api}runs/?state=failed")

    def _count_runs(self, state: str) -> int:
        return self.host.read(f"{self.api}runs/?state={state}")["count"]

    def _revisions(self) -> dict[str, int]:
        return {scope: self._board(scope)["revision"] for scope in SCOPES}

    def _board(self, scope: str) -> dict[str, int]:
        return self.host.read(f"{self.api}leaderboard/?board={scope}&page_size=1")


def step(site: Site, name: str, *arguments: object) -> Any:
    """Call `module.function` of this package inside the site, and read what it prints."""
    module, function = name.split(".")
    script = f"from benchmarks.{module} import *; {function}(*{arguments!r})"
    return json.loads(site.manage("shell", "--no-imports", "-c", script).stdout)


@contextmanager
def simulated_game(site: Site, plan: Plan, prepare: Callable[[], object] = lambda: None) -> Iterator[Game]:
    """No question is resolved. An embedded site is started here, once its database is full."""
    embedded = not isinstance(site, Stack)
    if embedded:
        site.manage("migrate")
    people = step(site, "seeding.seed", plan)
    prepare()
    if embedded:
        site.serve()
    host, *clients = (Client(site.port, **credentials) for credentials in people)
    try:
        yield Game(SLUG, plan, host, clients)
    finally:
        for client in (host, *clients):
            client.close()


def _new_forecast(number: int) -> dict[str, object]:
    return {"question": f"q{number}", "probability": random.randint(1, 999_999) / 1e6}
