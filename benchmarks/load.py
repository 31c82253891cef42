"""Fifty clients at once: throughput beside a bare view, and then a deadline."""

import random
from collections.abc import Callable, Iterator
from statistics import median

from .client import Client, throughput
from .deadline import OPEN, deadline_night
from .simulated import ENTRANTS, NUMBERS, QUESTIONS, Plan
from .sites import Game, embedded_site, production_site, simulated_game
from .timing import Row, format_time

ROUNDS, ROUND_SECONDS = 5, 1.5
PAGES = ENTRANTS // 50


def batch_against_singles(game: Game) -> Row:
    client, batches, singles = game.clients[0], [], []
    for _ in range(25):
        batches.append(game.forecast_batch(client, NUMBERS).expect(201).seconds)
        singles.append(sum(game.forecast(client, number).expect(201).seconds for number in NUMBERS[:10]))
    batch, ten = median(batches), median(singles)
    measured = f"{10 * batch / ten:.1f} singles ({format_time(batch)} against {format_time(ten / 10)})"
    return Row(f"A batch of {QUESTIONS} forecasts, one client", measured, "at most 10 singles", batch <= ten)


def against_bare_view(game: Game) -> Iterator[Row]:
    api, page = f"{game.api}leaderboard/", f"{game.pages}leaderboard/"

    def any_page() -> str:
        board = random.choice(["standard", "womac", "elf", "ftrl"])
        return f"{page}?mechanism={board}&page={random.randint(1, PAGES)}"

    # (work, request, the share of the bare view's throughput that it must reach: one in so many)
    kinds: list[tuple[str, Callable[[Client], object], int | None]] = [
        ("A bare authenticated DRF view", lambda client: client.call("GET", "/bare/").expect(200), None),
        ("A single forecast", lambda client: game.forecast(client, random.choice(OPEN)).expect(201), 4),
        ("Leaderboard API, an entrant's token", lambda client: client.call("GET", api).expect(200), None),
        ("Leaderboard page, a signed-in entrant", lambda client: client.open(page).expect(200), None),
        ("Leaderboard page, a visitor", lambda client: client.open(page, signed_in=False).expect(200), None),
        ("Leaderboard pages at random, signed in", lambda client: client.open(any_page()).expect(200), 8),
    ]
    _warm_up, *rounds = (
        [throughput(game.clients, request, ROUND_SECONDS) for _, request, _ in kinds]
        for _ in range(1 + ROUNDS)
    )
    for index, (work, _, one_in) in enumerate(kinds):
        rate = median(rates[index] for rates in rounds)
        share = median(rates[index] / rates[0] for rates in rounds)
        measured = f"{rate:,.0f} a second" + (f", {share:.3f} of the bare view" if index else "")
        if one_in:
            yield Row(work, measured, f"at least 1/{one_in}", share >= 1 / one_in)
        else:
            yield Row(work, measured, "none", None)


def resolve_all_but_open(game: Game) -> None:
    game.resolve_batch(number for number in NUMBERS if number not in OPEN)
    game.await_idle()


def rows(device: str) -> Iterator[Row]:
    with embedded_site(device) as site, simulated_game(site, Plan()) as game:
        resolve_all_but_open(game)
        yield from deadline_night(game, "embedded")
        locked = sum(process.log.read_text().count("database is locked") for process in site.processes)
        yield Row("Deadline, embedded: “database is locked” in the log", str(locked), "0", locked == 0)
    with production_site(device) as stack, simulated_game(stack, Plan()) as game:
        batch = batch_against_singles(game)
        resolve_all_but_open(game)
        against_bare = list(against_bare_view(game))
        yield from deadline_night(game, "production")
        yield from (*against_bare, batch)
