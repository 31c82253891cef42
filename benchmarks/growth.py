"""Ten times the entrants, on two production stacks that take turns."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from tests.system.stack import Stack

from .kernels import NO_PROC
from .simulated import ENTRANTS, NUMBERS, Plan
from .sites import Game, production_site, simulated_game
from .timing import Row, format_bytes, format_time

SIZES = (ENTRANTS, 10 * ENTRANTS)
CLICKS, READS = 5, 200


def compared(work: str, small: float, large: float, most: int, written: Callable[..., str]) -> Row:
    measured = f"{large / small:.1f} times ({written(large)} against {written(small)})"
    return Row(work, measured, f"at most {most} times", large <= most * small)


def worker_bytes(stack: Stack, field: str) -> int | None:
    [worker] = stack.alive("scoring")
    status = Path(f"/proc/{worker.pid}/status")
    if not status.exists():
        return None
    return 1024 * int(status.read_text().partition(f"{field}:")[2].split()[0])


def clicks(games: list[Game]) -> Row:
    turns = [[game.click_to_boards(n, game.plan.outcome_of(n)) for game in games] for n in NUMBERS[-CLICKS:]]
    small, large = map(median, zip(*turns, strict=True))
    return compared("Resolve click to all boards", small, large, 15, format_time)


def memory(stacks: list[Stack], idle: list[int | None]) -> Iterator[Row]:
    work, (small_idle, large_idle) = "The scoring worker's peak memory", idle
    small, large = (worker_bytes(stack, "VmHWM") for stack in stacks)
    if not (small and large and small_idle and large_idle):
        yield Row(work, NO_PROC, "at most 15 times", None)
        return
    yield compared(work, small, large, 15, format_bytes)
    yield compared(f"{work}, less its idle size", small - small_idle, large - large_idle, 15, format_bytes)


def pages(games: list[Game]) -> Iterator[Row]:
    def read(game: Game, kind: str, page: int) -> float:
        client, tail = game.clients[0], f"leaderboard/?page={page}"
        reply = client.call("GET", game.api + tail) if kind == "API" else client.open(game.pages + tail)
        return reply.expect(200).seconds

    for kind in ("API", "page"):
        for end, numbers in (("first", [1, 1]), ("last", [entrants // 50 for entrants in SIZES])):
            reads = [partial(read, game, kind, page) for game, page in zip(games, numbers, strict=True)]
            turns = [[each() for each in reads] for _ in range(READS)]
            small, large = map(median, zip(*turns, strict=True))
            yield compared(f"Leaderboard {kind}, the {end} 50 rows", small, large, 2, format_time)


def rows(device: str) -> Iterator[Row]:
    with ExitStack() as running:
        stacks = [running.enter_context(production_site(device)) for _ in SIZES]
        idle = [worker_bytes(stack, "VmRSS") for stack in stacks]
        games = [
            running.enter_context(simulated_game(*pair))
            for pair in zip(stacks, map(Plan, SIZES), strict=True)
        ]
        for stack, game in zip(stacks, games, strict=True):
            stack.stop("background")  # or one stack's rank intervals would take a core from the other's turn
            game.resolve_batch(NUMBERS[:-CLICKS])
            game.await_boards()
        yield clicks(games)
        yield from memory(stacks, idle)
        for stack, game in zip(stacks, games, strict=True):
            stack.start_service("background")
            game.await_idle()
        yield from pages(games)
