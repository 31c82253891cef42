"""Every client forecasts through a burst of resolutions and a deadline. Then the books are checked."""

import math
import random
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any

from .client import Client, Reply, repeat_until, together
from .simulated import HAPPENED, NUMBERS, QUESTIONS, name_of
from .sites import Game
from .timing import Row, format_time

OPEN = NUMBERS[-40:]
BURST, LEFT_TO_CLOSE = OPEN[:20], OPEN[20:]
BURST_AT, DEADLINE_AT, END_AT = 3, 20, 24  # seconds in

Forecast = dict[str, Any]  # as the API shows it


@dataclass(frozen=True)
class Attempt:
    numbers: list[int]  # of the questions forecast; none for a look at the leaderboard
    reply: Reply

    @property
    def acknowledged(self) -> list[Forecast]:
        if self.reply.status != 201:
            return []
        stored = self.reply.json()
        return stored.get("forecasts", [stored])


def deadline_night(game: Game, where: str) -> Iterator[Row]:
    """Takes a game in which all but the OPEN questions are resolved."""
    before = [_history(game, client) for client in game.clients]
    started = time.time()
    deadline = started + DEADLINE_AT
    closes_at = datetime.fromtimestamp(deadline, UTC).isoformat()
    game.host.call("PATCH", game.api, {"closes_at": closes_at}).expect(200)
    plays = [partial(repeat_until, started + END_AT, partial(_act, game, client)) for client in game.clients]
    burst, *by_client = together([partial(_resolve_burst, game), *plays])
    game.resolve_batch(LEFT_TO_CLOSE)
    game.await_boards()

    attempts = [attempt for own in by_client for attempt in own]
    yield _errors(attempts, burst, deadline, where)
    acknowledged = [[forecast for attempt in own for forecast in attempt.acknowledged] for own in by_client]
    histories = [earlier + new for earlier, new in zip(before, acknowledged, strict=True)]
    yield _lost(game, histories, sum(map(len, acknowledged)), where)
    yield _late(game, attempts, burst, deadline, where)
    yield _uncounted(game, histories, where)


def _act(game: Game, client: Client) -> Attempt:
    chance = random.random()
    if chance < 0.1:
        return Attempt([], client.open(f"{game.pages}leaderboard/"))
    if chance < 0.2:
        numbers = random.sample(OPEN, 3)
        return Attempt(numbers, game.forecast_batch(client, numbers))
    number = random.choice(OPEN)
    return Attempt([number], game.forecast(client, number))


def _resolve_burst(game: Game) -> list[Attempt]:
    time.sleep(BURST_AT)
    return [Attempt([number], game.resolve(number)) for number in BURST]


def _errors(attempts: list[Attempt], burst: list[Attempt], deadline: float, where: str) -> Row:
    """A refusal is an error too, unless one of its questions may have closed by then."""
    closing = {each.numbers[0]: each.reply.sent_at for each in burst}

    def is_right(attempt: Attempt) -> bool:
        if attempt.reply.status != 409:
            return attempt.reply.status == (201 if attempt.numbers else 200)
        return attempt.reply.received_at >= min(
            deadline, *(closing.get(n, deadline) for n in attempt.numbers)
        )

    wrong = sum(not is_right(each) for each in attempts) + sum(each.reply.status != 200 for each in burst)
    times = sorted(each.reply.seconds for each in attempts + burst)
    measured = (
        f"{wrong:,} of {len(times):,}. The median answer took {format_time(times[len(times) // 2])}, "
        f"and the slowest {format_time(times[-1])}"
    )
    return Row(f"Deadline, {where}: a 5xx or a wrong refusal", measured, "0", wrong == 0)


def _lost(game: Game, histories: list[list[Forecast]], acknowledged: int, where: str) -> Row:
    lost = extra = 0
    for client, history in zip(game.clients, histories, strict=True):
        expected, stored = (Counter(map(repr, each)) for each in (history, _history(game, client)))
        lost, extra = lost + (expected - stored).total(), extra + (stored - expected).total()
    work = f"Deadline, {where}: forecasts acknowledged but lost, or refused but stored"
    return Row(work, f"{lost + extra:,} of {acknowledged:,}", "0", acknowledged > 0 and lost + extra == 0)


def _late(game: Game, attempts: list[Attempt], burst: list[Attempt], deadline: float, where: str) -> Row:
    """Late by the server's own record, or because it was sent when the host already had an answer."""
    questions = game.host.read_all(f"{game.api}questions/")
    cutoffs = {each["key"]: datetime.fromisoformat(each["resolution"]["cutoff"]) for each in questions}
    closed = {f"q{each.numbers[0]}": each.reply.received_at for each in burst}
    late = sum(
        datetime.fromisoformat(forecast["made_at"]) >= cutoffs[forecast["question"]]
        or attempt.reply.sent_at >= min(deadline, closed.get(forecast["question"], deadline))
        for attempt in attempts
        for forecast in attempt.acknowledged
    )
    refused = Counter(each.reply.sent_at >= deadline for each in attempts if each.reply.status == 409)
    measured = f"{late:,}, with {refused[False]:,} refusals before the deadline and {refused[True]:,} after"
    return Row(f"Deadline, {where}: forecasts accepted late", measured, "0", late == 0 and len(refused) == 2)


def _uncounted(game: Game, histories: list[list[Forecast]], where: str) -> Row:
    wrong = 0
    for number, history in enumerate(histories, 1):
        last = {int(forecast["question"][1:]): forecast["probability"] for forecast in history}
        brier = sum((probability - HAPPENED[each]) ** 2 for each, probability in last.items()) / QUESTIONS
        found = game.host.read(
            f"{game.api}leaderboard/?board=private&mechanism=standard&search={name_of(number)}"
        )
        [entry] = found["results"]
        wrong += not math.isclose(entry["score"], brier, abs_tol=1e-12, rel_tol=0)
    work = f"Deadline, {where}: clients whose score is not that of their last acknowledged forecasts"
    return Row(work, f"{wrong} of {len(histories)}", "0", wrong == 0)


def _history(game: Game, client: Client) -> list[Forecast]:
    return list(client.read_all(f"{game.api}forecasts/"))
