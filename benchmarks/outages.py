"""How long requests take on the production stack while Redis is away: `python -m benchmarks.outages`."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator

import django

from competitions.core.outages import REMEMBERED_SECONDS

from .timing import Row, format_time, print_table

TARGET_SECONDS = 2


def rows() -> Iterator[Row]:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    from tests.system.playing import Game, make_people, sign_in
    from tests.system.stack import Stack

    with tempfile.TemporaryDirectory() as folder, Stack(folder, durable=True, WEB_CONCURRENCY="1") as stack:
        stack.up("web")
        game = Game.begin(stack, make_people(stack))
        requests = {
            "Forecast": lambda: game.forecast(game.entrants[0], "q8"),
            "Resolve": lambda: game.resolve(1, "yes"),
            "Load the form and sign in": lambda: sign_in(stack, game.host),
        }

        def first_to_notice(request: Callable[[], object]) -> float:
            # With no run waiting, a resolution has to send a message.
            stack.query("DELETE FROM competitions_run RETURNING id")
            time.sleep(REMEMBERED_SECONDS)
            started = time.perf_counter()
            request()
            return time.perf_counter() - started

        for request in requests.values():
            request()  # warm up
        usual = {name: first_to_notice(request) for name, request in requests.items()}
        for fault in ("frozen", "down"):
            with getattr(stack.redis, fault)():
                for name, request in requests.items():
                    seconds = first_to_notice(request)
                    measured = f"{format_time(seconds)}, against {format_time(usual[name])} with Redis up"
                    yield Row(
                        f"{name}, Redis {fault}", measured, f"{TARGET_SECONDS} s", seconds <= TARGET_SECONDS
                    )


if __name__ == "__main__":
    print_table(rows())
