"""A presenter and 500 phones at one address play a question of each kind, on the embedded stack."""

import asyncio
import csv
import io
import math
import os
import random
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from .client import CSRF_TOKEN, Client
from .phones import EVERY_SECONDS, Connection, Phone, fields_of
from .simulated import SLUG
from .sites import embedded_site, step
from .timing import Row, cpu_seconds, format_time

PHONES = 500
JOINING_SECONDS, ANSWERING_SECONDS = 20, 5  # over which the room does each, at random moments
MOST_JOINING, MOST_DELAY, MOST_ANSWERING = 60, 2, 10
PRESENTER_SECONDS = 0.7  # as in live_presenter.js
LIVE, PRESENT = f"/t/{SLUG}/live/", f"/t/{SLUG}/present/"

# For each question: a phone's answer, given a number from 1 to 99, and the outcome.
QUESTIONS: list[tuple[Callable[[int], list[float]], str]] = [
    (lambda n: [n], "yes"),
    (lambda n: [n, 100 - n, 0], "Green"),
    (lambda n: [n], "42"),
    (lambda n: [n - random.randint(1, 20), n, n + random.randint(1, 20)], "42"),
]


def rows(device: str) -> Iterator[Row]:
    with embedded_site(device) as site:
        site.manage("migrate")
        host = Client(site.port, **(credentials := step(site, "live_steps.seed_round", SLUG)))
        server = site.serve()
        room = Room(site.port, credentials["session"], server.pid)
        yield from asyncio.run(room.play())
        export = host.call("GET", f"/api/v1/tournaments/{SLUG}/export/forecasts.csv").expect(200)
        host.close()
        yield room.lost(export.body.decode("utf-8-sig"))


class Room:
    def __init__(self, port: int, session: str, server: int) -> None:
        self.phones = [Phone(port, f"Phone {number}") for number in range(PHONES)]
        cookies = {"sessionid": session, "csrftoken": CSRF_TOKEN}
        self.screen, self.keys, self.server = Connection(port, cookies), Connection(port, cookies), server
        self.delays: dict[str, list[float]] = defaultdict(list)  # by step, to 95% of the phones
        self.saved: set[tuple[str, str]] = set()

    async def play(self) -> list[Row]:
        async with asyncio.TaskGroup() as group:
            self.group, self.following = group, [group.create_task(self._watch())]
            found = [await self._join(), await self._idle()]
            answering = [await self._question(number) for number in range(1, len(QUESTIONS) + 1)]
            found.append(await self._reload())
            await self._step("the end", lambda news: news["step"] == "end")
            await self._step("the podium", lambda news: news["step"] == "podium")
            for task in self.following:
                task.cancel()
        self.screen.close()
        self.keys.close()
        for phone in self.phones:
            phone.close()
        for name, delays in self.delays.items():
            measured, met = ", ".join(map(format_time, delays)), max(delays) <= MOST_DELAY
            work = f"From the presenter's key to 95% of the phones: {name}"
            found.append(Row(work, measured, f"at most {MOST_DELAY} s", met))
        work = f"From the presenter's key to the last answer, with up to {ANSWERING_SECONDS} s to think"
        measured, met = ", ".join(map(format_time, answering)), max(answering) <= MOST_ANSWERING
        return [*found, Row(work, measured, f"at most {MOST_ANSWERING} s", met)]

    def lost(self, export: str) -> Row:
        stored = {(row["forecaster"], row["question"]) for row in csv.DictReader(io.StringIO(export))}
        wanted = PHONES * len(QUESTIONS)
        missing = wanted - len(self.saved & stored)
        return Row("Answers refused or lost", f"{missing:,} of {wanted:,}", "0", missing == 0)

    async def _watch(self) -> None:
        while True:
            await self.screen.request(PRESENT)
            await asyncio.sleep(PRESENTER_SECONDS)

    async def _join(self) -> Row:
        async def join(phone: Phone) -> None:
            await asyncio.sleep(random.uniform(0, JOINING_SECONDS))
            await phone.join(f"/j/{code}", LIVE)
            self.following.append(self.group.create_task(phone.follow()))

        code, began = re.findall(r'class="code">(.*?)<', await self.keys.request(PRESENT))[0], time.time()
        await asyncio.gather(*map(join, self.phones))
        work, seconds = (
            f"{PHONES} phones scan the code within {JOINING_SECONDS} s, and are in",
            time.time() - began,
        )
        return Row(work, format_time(seconds), f"at most {MOST_JOINING} s", seconds <= MOST_JOINING)

    async def _idle(self) -> Row:
        before, seconds = cpu_seconds(self.server), 2 * EVERY_SECONDS
        await asyncio.sleep(seconds)
        share = (cpu_seconds(self.server) - before) / seconds
        measured = f"{share:.0%} of a core, with the machine's load at {os.getloadavg()[0]:.1f}"
        return Row("The server while they all wait", measured, "none", None)

    async def _question(self, number: int) -> float:
        """Play it. Returns the seconds from its opening until the last answer was saved."""
        numbers, outcome = QUESTIONS[number - 1]

        def at(name: str, placed: bool = False) -> Callable[[dict[str, Any]], bool]:
            def has(news: dict[str, Any]) -> bool:
                is_whole = not placed or sum(map(bool, news.get("places", ()))) == PHONES
                return (news["step"], news["question"]) == (name, number) and is_whole

            return has

        async def answer(phone: Phone) -> None:
            while not at("open")(phone.shown[-1][1]):
                await asyncio.sleep(0.1)
            await asyncio.sleep(random.uniform(0, ANSWERING_SECONDS))
            if await phone.save([str(each) for each in numbers(random.randint(1, 99))]):
                self.saved.add((phone.name, f"q{number}"))

        began = time.time()
        await asyncio.gather(self._step("a question", at("open")), *map(answer, self.phones))
        answering = time.time() - began
        await self._step("the close, with the room's answers", at("closed"))
        pressed_at = await self._step("the outcome", at("outcome"), outcome=outcome)
        await self._reach("the outcome, scored, with each person's place", at("outcome", True), pressed_at)
        await self._step("the board", at("board", True))
        return answering

    async def _reload(self) -> Row:
        began = time.time()
        await asyncio.gather(*(phone.other.request(LIVE) for phone in self.phones))
        return Row("They all reload the page at once", format_time(time.time() - began), "none", None)

    async def _step(self, name: str, wanted: Callable[[dict[str, Any]], bool], **pressed: str) -> float:
        """Press a button, and wait for the phones. Returns when it was pressed."""
        fields, pressed_at = fields_of(await self.keys.request(PRESENT)), time.time()
        await self.keys.request(PRESENT, form=fields | pressed)
        await self._reach(name, wanted, pressed_at)
        return pressed_at

    async def _reach(self, name: str, wanted: Callable[[dict[str, Any]], bool], since: float) -> None:
        async with asyncio.timeout(60):
            for phone in self.phones:
                while not phone.first_had(wanted):
                    await asyncio.sleep(0.1)
        times = sorted(phone.first_had(wanted) or math.inf for phone in self.phones)
        self.delays[name].append(times[math.ceil(0.95 * PHONES) - 1] - since)
