"""What benchmarks.waits does inside a scratch site. Each step prints its answer as JSON."""

import json
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from competitions.formats.questions.files.questions import QuestionSpec
from competitions.formats.questions.forecasts.taking import insert_forecasts
from competitions.formats.questions.writing import add_questions
from competitions.models import Submission, Tournament
from competitions.tournaments.settings import create_tournament
from scoring.kinds import Binary

from .seeding import account, credentials, enter

SORTS: dict[str, dict[str, Any]] = {
    "season": {"options": {"checkpoints": 10}},
    "open": {"crowd": "closed"},
    "test-set": {"format": "test_set"},
    "finished": {"crowd": "closed"},
}


def enter_teams(slug: str, count: int, seconds_left: int) -> None:
    """Prints the new deadline as Unix time, and each team's credentials."""
    tournament = Tournament.objects.get(slug=slug)
    users = [account(f"team{number}") for number in range(count)]
    enter(tournament, count, users)
    people, deadline = list(map(credentials, users)), timezone.now() + timedelta(seconds=seconds_left)
    Tournament.objects.filter(slug=slug).update(closes_at=deadline)
    print(json.dumps([deadline.timestamp(), people]))


def count_in_time(slug: str) -> None:
    tournament = Tournament.objects.get(slug=slug)
    print(Submission.objects.filter(entrant__tournament=tournament, made_at__lt=tournament.closes_at).count())


@transaction.atomic
def add_idle_tournaments(count: int) -> None:
    """As many of each sort. All but the test sets have 20 questions, which 10 entrants have answered."""
    host, now = account("host", is_superuser=True), timezone.now()
    specs = [QuestionSpec(f"q{n}", f"Question {n}", Binary()) for n in range(20)]
    for number, (sort, settings) in enumerate([*SORTS.items()] * (count // len(SORTS))):
        tournament = create_tournament(
            host=host,
            slug=f"{sort}-{number}",
            simulated=True,
            title="Simulated",
            closes_at=now + timedelta(days=90),
            **settings,
        )
        entrants = enter(tournament, 10, [])
        if sort != "test-set":
            add_questions(tournament, specs, host=host)
            asked = list(tournament.questions.values_list("pk", flat=True))
            insert_forecasts((each.pk, pk, "500000", now, "") for each in entrants for pk in asked)
        if sort == "finished":  # as far as the sweep can tell
            tournament.questions.update(closes_at=now, close_passed=True)
            Tournament.objects.filter(pk=tournament.pk).update(closes_at=now, sealed_at=now)
    print(Tournament.objects.count())
