"""What benchmarks do inside a scratch site. Each prints its answer as JSON."""

import importlib
import json
import sqlite3
import subprocess
import time
from collections import deque
from contextlib import closing
from datetime import timedelta
from timeit import timeit

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.utils import timezone

import scoring
from competitions.boards.sheets import current_sheet
from competitions.boards.terms import terms_by_scope
from competitions.formats.questions.forecasts.taking import insert_forecasts
from competitions.formats.questions.resolutions import resolve_question
from competitions.models import Forecast, Reasoning, Run, Tournament
from tests import publishing
from tests.every_route.routes import all_routes
from tests.factories import work
from tests.servers import program

from .seeding import BEGAN, fill, settle
from .simulated import BUSY_ENTRANT, FINISHED, SLUG, UPDATES, Plan
from .timing import best_time

SCORED_COLUMNS = f"SELECT entrant_id, question_id, packed, made_at FROM {Forecast._meta.db_table}"


def copy_out() -> None:
    """Seconds for PostgreSQL to send the columns that scoring needs to its own client, which drops them."""
    about = connection.settings_dict
    address = "postgres://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}".format(**about)
    command = [program("psql"), address, "-c", f"COPY ({SCORED_COLUMNS}) TO STDOUT"]
    print(best_time(lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True), 2))


def first_scoring_and_scan() -> None:
    """CPU seconds for the first scoring run, and for Python's `sqlite3` to fetch the rows that it reads."""
    importlib.import_module("torch")  # as a worker has by then
    tournament, host, plan = Tournament.objects.get(slug=SLUG), User.objects.get(username="host"), Plan()
    for question in tournament.questions.all():
        outcome = plan.outcome_of(question.number)
        resolve_question(question, host=host, outcome=outcome, known_at=timezone.now(), confirmed=True)

    def scan() -> None:
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as database:
            deque(database.execute(SCORED_COLUMNS), maxlen=0)

    before, scored, after = (
        timeit(each, number=1, timer=time.process_time)
        for each in (scan, lambda: work(Run.Kind.SCORING), scan)
    )
    assert tournament.boards.filter(scope="private").exists()
    print(json.dumps([scored, (before + after) / 2]))


def score_both_sheets(device: str) -> None:
    tournament = Tournament.objects.get(slug=SLUG)
    sheets = [
        (current_sheet(tournament, each), each.rules.options) for each in terms_by_scope(tournament).values()
    ]
    print(best_time(lambda: [scoring.score_all(*each, device=device) for each in sheets]))


def add_a_finished_tournament_and_a_busy_entrant() -> None:
    """In each tournament, half of that entrant's updates are on one question, and a tenth have reasoning."""
    host, *users = User.objects.order_by("pk")
    plan = Plan(questions=20)
    with transaction.atomic():
        finished = fill(FINISHED, plan, host, users)
        for tournament in Tournament.objects.filter(slug__in=[SLUG, FINISHED]):
            entrant, asked = (
                tournament.entrants.get(number=BUSY_ENTRANT),
                list(tournament.questions.order_by("number")),
            )
            insert_forecasts(
                (
                    entrant.pk,
                    asked[step % 2 * (step // 2 % len(asked))].pk,
                    str(step),
                    BEGAN + timedelta(seconds=step),
                    "",
                )
                for step in range(UPDATES)
            )
            reasoned = list(entrant.forecasts.order_by("-pk").values_list("pk", "question"))[::10]
            Reasoning.objects.bulk_create(
                Reasoning(forecast_id=pk, question_id=on, text="Because.") for pk, on in reasoned
            )
    for question in finished.questions.all():
        outcome = plan.outcome_of(question.number)
        resolve_question(question, host=host, outcome=outcome, known_at=timezone.now(), confirmed=True)
    settle()
    print(publishing.publish(finished).version)  # no worker is running


def paths(slugs: list[str], number: int) -> None:
    """Every route that needs no secret, for each of these tournaments: (its name, a path)."""
    found = set()
    for route in all_routes():
        about_an_entrant = route.short_name.endswith("explanation")
        for slug in slugs:
            known = {"slug": slug, "number": number if about_an_entrant else 1, "version": 1, "name": "womac"}
            if known.keys() >= set(route.parameters):
                found.add((route.short_name, route.path(known)))
    print(json.dumps(sorted(found)))
