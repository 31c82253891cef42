"""Fifty clients forecast and a host resolves, on the production stack, while Redis is away."""

import random
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial

from .client import Client, Reply, repeat_until, together
from .deadline import OPEN
from .load import resolve_all_but_open
from .simulated import Plan
from .sites import Game, production_site, simulated_game
from .timing import Row, format_time

SECONDS = 10  # long enough for each process to try Redis again, and find it still away
TARGET_SECONDS = 2


def during(
    outage: AbstractContextManager[None], state: str, game: Game, numbers: Sequence[int]
) -> Iterator[Row]:
    def forecast(client: Client) -> Reply:
        return game.forecast(client, random.choice(OPEN[-10:])).expect(201)

    def resolve(numbers: Sequence[int]) -> list[Reply]:
        replies = []
        for number in numbers:
            replies.append(game.resolve(number).expect(200))
            time.sleep(SECONDS / len(numbers))
        return replies

    with outage:
        end = time.time() + SECONDS
        plays = [partial(repeat_until, end, partial(forecast, client)) for client in game.clients]
        resolutions, *forecasts = together([partial(resolve, numbers), *plays])
    returned = time.perf_counter()
    game.await_boards()
    caught_up = time.perf_counter() - returned
    game.await_idle()
    for what, replies in (
        ("forecasts", [each for own in forecasts for each in own]),
        ("resolutions", resolutions),
    ):
        slowest = max(reply.seconds for reply in replies)
        measured = f"{format_time(slowest)}, the slowest of {len(replies):,}"
        yield Row(f"Redis {state}: {what}", measured, f"{TARGET_SECONDS} s", slowest <= TARGET_SECONDS)
    yield Row(f"Redis {state}: from its return to the new boards", format_time(caught_up), "none", None)


def rows(device: str) -> Iterator[Row]:
    with production_site(device) as stack, simulated_game(stack, Plan()) as game:
        resolve_all_but_open(game)
        for _ in range(2):  # a web process loads the site's code on its first request
            together(partial(game.forecast, client, OPEN[-1]) for client in game.clients)
        yield from during(stack.redis.down(), "down", game, OPEN[:10])
        yield from during(stack.redis.frozen(), "frozen", game, OPEN[10:20])
