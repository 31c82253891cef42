"""Put a simulated tournament in a scratch site's database. benchmarks.sites runs this inside the site."""

import json
from collections.abc import Iterator, Sequence
from datetime import timedelta
from decimal import Decimal

import numpy as np
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client
from django.utils import timezone

from competitions.formats.questions.files.questions import QuestionSpec
from competitions.formats.questions.forecasts.taking import PackedForecast, insert_forecasts
from competitions.formats.questions.writing import add_questions
from competitions.models import Entrant, Profile, Question, Tournament
from competitions.people.tokens import create_token
from competitions.tournaments.settings import create_tournament
from scoring.grid import SCALE
from scoring.kinds import Binary, Distribution

from .simulated import CHANCES, CLIENTS, SLUG, Plan, name_of

PACKED_PERCENTS = [str(percent * SCALE // 100) for percent in range(101)]
SPREAD = Distribution(lower=Decimal(0), upper=Decimal(100))
OFFSETS = {"0.05": -21.5, "0.25": -8.25, "0.5": 0, "0.75": 8.25, "0.95": 21.5}  # of points from the middle
BEGAN = timezone.now() - timedelta(days=30)


def seed(plan: Plan) -> None:
    """Prints the credentials of the host, and then of the first entrants, who alone have accounts."""
    with transaction.atomic():
        host = account("host", is_superuser=True)
        users = [account(f"client{number}") for number in range(CLIENTS)]
        fill(SLUG, plan, host, users)
    settle()
    print(json.dumps([credentials(user) for user in (host, *users)]))


def fill(slug: str, plan: Plan, host: User, users: Sequence[User]) -> Tournament:
    tournament = create_tournament(host=host, slug=slug, simulated=True, title="Simulated", mechanism="womac")
    shape = SPREAD if plan.distributions else Binary()
    specs = [QuestionSpec(f"q{n}", f"Question {n}", shape, private=plan.is_private(n)) for n in plan.numbers]
    add_questions(tournament, specs, host=host)
    if plan.checkpoints > 1:
        tournament.options["checkpoints"] = plan.checkpoints
        tournament.save(update_fields=["options"])
        tournament.questions.update(opens_at=BEGAN, shown_at=BEGAN, closes_at=BEGAN + timedelta(days=29))
    field = enter(tournament, plan.entrants, users)
    if connection.vendor == "postgresql":
        _execute("SET LOCAL session_replication_role = replica")  # checks no foreign key
    insert_forecasts(_forecasts(field, list(tournament.questions.order_by("number")), plan))
    return tournament


def settle() -> None:
    """A tournament takes weeks to fill, by when the server has long since done both."""
    if connection.vendor == "postgresql":
        _execute("VACUUM ANALYZE")
        _execute("CHECKPOINT")


def account(name: str, is_superuser: bool = False) -> User:
    user = User.objects.create(username=name, email=f"{name}@example.org", is_superuser=is_superuser)
    Profile.objects.create(user=user, name=name)
    return user


def enter(tournament: Tournament, count: int, users: Sequence[User]) -> list[Entrant]:
    entrants = [
        Entrant(tournament=tournament, number=number, name=name_of(number), folded_name=name_of(number))
        for number in range(1, count + 1)
    ]
    for entrant, user in zip(entrants, users, strict=False):
        entrant.user = user
    Tournament.objects.filter(pk=tournament.pk).update(last_entrant_number=count)
    return Entrant.objects.bulk_create(entrants, batch_size=5_000)


def _forecasts(
    entrants: Sequence[Entrant], questions: Sequence[Question], plan: Plan
) -> Iterator[PackedForecast]:
    """An entrant at a time, as they would arrive, so that a question's rows lie all over the table."""
    rng, question_ids = np.random.default_rng(1), [question.pk for question in questions]
    for entrant in entrants:
        for day in np.sort(rng.uniform(0, 28, 3)).tolist() if plan.checkpoints > 1 else [0]:
            entrant_id, made_at = entrant.pk, BEGAN + timedelta(days=day, seconds=entrant.number)
            percents = 100 * rng.normal(CHANCES[: plan.questions], rng.uniform(0.05, 0.3))
            if plan.distributions:
                packed = [_points(middle) for middle in percents.tolist()]
            else:
                packed = [
                    PACKED_PERCENTS[each] for each in np.rint(percents).clip(1, 99).astype(int).tolist()
                ]
            for question_id, forecast in zip(question_ids, packed, strict=True):
                yield entrant_id, question_id, forecast, made_at, ""


def _points(middle: float) -> str:
    return ",".join(f"{level},{middle + offset:.2f}" for level, offset in OFFSETS.items())


def credentials(user: User) -> dict[str, str]:
    browser = Client()
    browser.force_login(user)
    session = browser.cookies[settings.SESSION_COOKIE_NAME].value
    return {"token": create_token(user, "benchmark"), "session": session}


def _execute(sql: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql)


def only_a_host() -> None:
    print(json.dumps(credentials(account("host", True))))
