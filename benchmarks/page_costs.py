"""What a page costs beside a board's page. Both are timed in one process, inside a scratch site."""

import json
import time
from collections.abc import Sequence
from statistics import median

from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from competitions.formats.questions.resolutions import resolve_question
from tests.factories import client_for, work

from .seeding import account, fill
from .simulated import Plan

REPEATS = 30


def print_beside_a_board(reader: User | None, paths: Sequence[str]) -> None:
    """As JSON: the seconds for the first of these pages, then their median and that of a board."""
    host, plan = account("board-host", is_superuser=True), Plan(questions=10)
    for question in fill("board", plan, host, []).questions.all():
        outcome = plan.outcome_of(question.number)
        resolve_question(question, host=host, outcome=outcome, known_at=timezone.now(), confirmed=True)
    work()
    client = client_for(reader, headers={"Host": "localhost"})
    _seconds(client, "/t/board/leaderboard/")
    first = _seconds(client, paths[0])
    turns = [
        (
            _seconds(client, paths[turn % len(paths)]),
            _seconds(client, f"/t/board/leaderboard/?page={turn + 1}"),
        )
        for turn in range(REPEATS)
    ]
    print(json.dumps([first, *map(median, zip(*turns, strict=True))]))


def _seconds(client: Client, path: str) -> float:
    started = time.perf_counter()
    assert client.get(path).status_code == 200, path
    return time.perf_counter() - started
