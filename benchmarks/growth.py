"""Ten times the entrants, on two production stacks that take turns."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from tests.system.stack import Stack

from .kernels import NO_PROC
from .simulated import ENTRANTS, NUMBERS, Plan
from .sites import Game, production_site, simulated_game, step
from .timing import Row, compared, format_bytes

SIZES = (ENTRANTS, 10 * ENTRANTS)
CLICKS, READS = 5, 200


def worker_bytes(stack: Stack, field: str) -> int | None:
    [worker] = stack.alive("scoring")
    status = Path(f"/proc/{worker.pid}/status")
    if not status.exists():
        return None
    return 1024 * int(status.read_text().partition(f"{field}:")[2].split()[0])


def first_scoring(game: Game) -> float:
    """From resolving all but the last few questions at once, to both boards."""
    started = time.perf_counter()
    game.resolve_batch(game.plan.numbers[:-CLICKS])
    game.await_boards()
    return time.perf_counter() - started


def more_questions(device: str) -> Row:
    times = []
    for plan in Plan(2_000, 500), Plan(2_000, 5_000):
        with production_site(device) as stack, simulated_game(stack, plan) as game:
            stack.stop("background")
            times.append(first_scoring(game))
    return compared("First scoring with ten times the questions, from 500 × 2,000", times[1], times[0], 12)


def clicks(games: list[Game], stack: Stack, device: str) -> Iterator[Row]:
    timings = [
        [game.click_to_boards(n, game.plan.outcome_of(n)) for game in games] for n in NUMBERS[-CLICKS:]
    ]
    small, large = map(median, zip(*timings, strict=True))
    yield compared("Resolve click to all boards, with ten times the entrants", large, small, 15)
    alone = step(stack, "site_steps.score_both_sheets", device)
    yield compared("The same at 200 × 100,000, against `score_all` on its two sheets", large, alone, 6)


def memory(stacks: list[Stack], idle: list[int | None]) -> Iterator[Row]:
    work, (small_idle, large_idle) = "The scoring worker's peak memory", idle
    small, large = (worker_bytes(stack, "VmHWM") for stack in stacks)
    if not (small and large and small_idle and large_idle):
        yield Row(work, NO_PROC, "at most 15 times", None)
        return
    yield compared(work, large, small, 15, format_bytes)
    yield compared(f"{work}, less its idle size", large - large_idle, small - small_idle, 15, format_bytes)


def pages(games: list[Game]) -> Iterator[Row]:
    def read(game: Game, kind: str, page: int) -> float:
        client, tail = game.clients[0], f"leaderboard/?page={page}"
        reply = client.call("GET", game.api + tail) if kind == "API" else client.open(game.pages + tail)
        return reply.expect(200).seconds

    for kind in ("API", "page"):
        for end, numbers in (("first", [1, 1]), ("last", [entrants // 50 for entrants in SIZES])):
            reads = [partial(read, game, kind, page) for game, page in zip(games, numbers, strict=True)]
            timings = [[each() for each in reads] for _ in range(READS)]
            small, large = map(median, zip(*timings, strict=True))
            yield compared(f"Leaderboard {kind}, the {end} 50 rows", large, small, 2)


def rows(device: str) -> Iterator[Row]:
    with ExitStack() as running:
        stacks = [running.enter_context(production_site(device)) for _ in SIZES]
        idle = [worker_bytes(stack, "VmRSS") for stack in stacks]
        games = [
            running.enter_context(simulated_game(*pair))
            for pair in zip(stacks, map(Plan, SIZES), strict=True)
        ]
        for stack in stacks:
            stack.stop("background")  # or one stack's rank intervals would take a core from the other's turn
        copying, (small, large) = step(stacks[1], "site_steps.copy_out"), map(first_scoring, games)
        yield compared("First scoring at 200 × 100,000, against `COPY` of those rows", large, copying, 4)
        yield compared("First scoring with ten times the entrants", large, small, 12)
        yield from clicks(games, stacks[1], device)
        yield from memory(stacks, idle)
        for stack, game in zip(stacks, games, strict=True):
            stack.start_service("background")
            game.await_idle()
        yield from pages(games)
    yield more_questions(device)
