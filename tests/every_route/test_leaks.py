"""Entrants and visitors cannot tell apart two tournaments whose secrets differ."""

import re
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import transaction

from competitions.formats.questions.forecasts.comments import add_comment
from competitions.formats.questions.resolutions import annul_question, unresolve_question
from competitions.formats.submissions.submissions import choose_final
from competitions.jobs.worker import sweep
from competitions.notifications.webhooks.events import event_choices
from competitions.notifications.webhooks.hooks import add_webhook
from scoring import registry
from tests import publishing
from tests.competitions.formats.submissions.worlds import SOLUTION, send, set_solution
from tests.factories import host_of, resolve, verified, work

from .world import (
    QUESTIONS,
    TEST_SET,
    answer,
    build_world,
    close_test_set,
    resolve_public,
    trial,
)

pytestmark = [pytest.mark.django_db, pytest.mark.either_database]

START = datetime(2030, 1, 1, tzinfo=UTC)
BOARDS = [{"board": "private"}, *({"mechanism": name} for name in registry.mechanisms())]
STATUSES = [{"status": status} for status in ("open", "closed", "resolved", "annulled")]
QUERIES = {
    "leaderboard": BOARDS,
    "leaderboard_csv": BOARDS,
    "explanation": BOARDS,
    "api_leaderboard": BOARDS,
    "api_own_entry": BOARDS,
    "api_explanation": BOARDS,
    "api_crowd": BOARDS[:1],
    "api_questions": STATUSES,
    "api_forecasts": [{"latest": "true"}],
    "embed": BOARDS[:1],
    "api_metaculus_posts": [
        {"tournaments": "cup", "statuses": each} for each in ("open", "closed", "resolved")
    ],
    "forecast": [{"unanswered": "1"}],
}
# These depend on no tournament, and some are slow to make.
SAME_EVERYWHERE = {"api_schema", "mechanism", "mechanisms", "playground"}
CSRF_TOKEN = re.compile(rb'(?<=name="csrfmiddlewaretoken" value=")\w+')


def quiet(world, day):
    """Nobody else forecasts the hidden questions, and the host resolves the private ones last of all."""
    if day == 11:
        for key, outcome in {"private": 0, "private colour": "Red", "private, closing soon": 0}.items():
            resolve(world.questions[key], outcome)


def busy(world, day):
    questions, host = world.questions, host_of(world.tournament)
    if day == 1:
        for index, entrant in enumerate(world.entrants[1:]):
            for key in ("private", "private colour", "private, closing soon"):
                answer(entrant, questions[key], index / 3, reasoning="A secret thought")
            answer(entrant, questions["open"], 0.9, reasoning="Another")
            add_comment(
                entrant, questions["first"], "Hush", private=True, author=entrant.user, arrived_at=START
            )
        resolve(questions["private"], 1, source="A secret source", known_at=START)
    if day == 2:
        resolve(questions["private colour"], "Blue")
        unresolve_question(questions["private colour"], host=host)
        annul_question(questions["private, closing soon"], host=host, reason="A secret reason")
    if day == 4:
        resolve(questions["private colour"], "Green", known_at="hosts_only")
    if day == 11:
        sweep()


def play(secrets, set_clock):
    """What non-hosts receive at each stage of a tournament."""
    world, seen = build_world(mechanism="elf", options={"checkpoints": 10}), {}
    questions = world.questions

    def go_to(day):
        set_clock(START + timedelta(days=day))
        secrets(world, day)

    go_to(1)
    seen["before any public resolution"] = look(world)
    work()
    go_to(2)
    resolve_public(world)
    go_to(4)
    seen["with a private change still to be scored"] = look(world)
    work()
    go_to(11)
    annul_question(questions["open"], host=host_of(world.tournament), reason="It never ended")
    publishing.review(world.tournament)
    work()
    seen["closed and reviewed"] = look(world)
    digest = publishing.seal(world.tournament).digest
    seen["sealed"] = look(world, digest)
    return seen


def look(world, *allowed_to_differ, format=QUESTIONS, roles=("visitor", "entrant"), only=None):
    """Every route of the site, and of the tournament of this format: the one whose secrets differ."""
    links = []
    for arguments in world.arguments.values():
        links += [
            arguments[key][0] for key in ("token", "team_token", ("claim", "token"), ("opt_out", "token"))
        ]
        # PostgreSQL never reuses an id.
        links += [f"/hosts/{arguments['host_id'][0]}/", f"/observers/{arguments['observer_id'][0]}/"]
    file = world.arguments[format]["file_id"][0]
    links += [f"/data/{file}/", f'"id":{file},']
    seen = {}

    def note(key, response):
        body = CSRF_TOKEN.sub(b"", response.body)
        headers = [each for each in response.items() if each[0] not in ("Content-Length", "Expires")]
        text = f"{response.status_code} {headers}\n{body.decode(errors='backslashreplace')}"
        for secret in (*links, *allowed_to_differ):
            text = text.replace(secret, "").replace(secret.replace(":", "%3A"), "")
        seen[key] = text

    for role in roles:
        client = world.client(role)
        for visit in world.visits([format]):
            name = visit.name
            is_wanted = name not in SAME_EVERYWHERE and name in (only or [name])
            for index, path in enumerate(visit.paths if is_wanted else []):
                for query in [{}, *(QUERIES.get(name, []) if index < 2 else [])]:
                    response = trial(client, "get", path, query_params=query)
                    if "/cup/" in path or "/set/" in path or response.status_code == 200:
                        note((role, name, index, str(query)), response)
                    else:
                        seen[role, name, index] = response.status_code
    for question in world.questions.values():
        if question.kind == "binary":
            body = {
                "data": {"question": question.key, "probability": 0.25},
                "content_type": "application/json",
            }
            note(
                ("forecast on", question.key),
                trial(client, "post", "/api/v1/tournaments/cup/forecasts/", **body),
            )
    return seen


def played(secrets):
    with transaction.atomic(), time_machine.travel(START, tick=False) as clock:
        seen = play(secrets, clock.move_to)
        transaction.set_rollback(True)
    return seen


def test_two_tournaments_that_differ_only_in_secrets_look_the_same():
    one, other = played(quiet), played(busy)
    for stage, responses in one.items():
        for request, response in responses.items():
            assert other[stage][request] == response, (stage, request)
    assert sum(str(response).startswith("200") for response in one["sealed"].values()) > 150


def test_mail_and_webhooks_say_the_same_at_the_same_times_in_both(smtp, receiver):
    def heard(secrets):
        with transaction.atomic(), time_machine.travel(START, tick=False) as clock:
            world, log = build_world(), []
            host = host_of(world.tournament)
            add_webhook(world.tournament, receiver.url, list(event_choices(world.tournament)), host=host)
            for entrant in world.entrants[:1]:  # the others' reminders follow their own forecasts
                verified(entrant.user)
            for day in range(1, 12):
                clock.move_to(START + timedelta(days=day))
                secrets(world, day)
                if day == 2:
                    resolve_public(world)
                for _ in range(2):
                    work()
                    clock.shift(timedelta(hours=1))
                    sweep()
                    work()
                mail = [re.sub(r"/opt-out/\S+", "", each.get_content()) for each in smtp.take()]
                log.append((mail, [each.json for each in receiver.take()]))
            transaction.set_rollback(True)
        return log

    one = heard(quiet)
    assert one == heard(busy) and "on the public board" in one[1][0][0]
    assert Counter(event["type"] for _, events in one for event in events) == {
        "question.resolved": 4,
        "board.updated": 1,
    }


def test_a_host_can_tell_them_apart():
    """So the comparison above is of worlds that really differ."""

    def hosts_view(secrets):
        with transaction.atomic(), time_machine.travel(START, tick=False) as clock:
            world = build_world()
            clock.shift(timedelta(days=1))
            secrets(world, 1)
            body = world.client("host").get("/api/v1/tournaments/cup/questions/").json()
            transaction.set_rollback(True)
        return body

    assert hosts_view(quiet) == hosts_view(quiet) != hosts_view(busy)


def test_nothing_before_publication_depends_on_a_private_target_or_a_rivals_final():
    def looks(solution, after_deadline, rivals_final):
        with transaction.atomic(), time_machine.travel(START, tick=False):
            world = build_world(solution=solution)
            test_set = world.test_set
            rival = test_set.entrants.get(number=3)
            send(rival, 0.1, 0.1, 0.1, 0.1, arrived_at=START + timedelta(seconds=1))
            choose_final(test_set, rival, rivals_final, by=rival.user)
            work()
            seen = [look(world, format=TEST_SET)]
            close_test_set(world)
            set_solution(test_set, after_deadline)
            send(test_set.entrants.get(number=1), 0.2, 0.2, 0.2, 0.9)  # a late one
            seen += [look(world, format=TEST_SET, only=["api_leaderboard", "leaderboard", "tournament"])]
            seen += [look(world, publishing.seal(test_set).digest, format=TEST_SET)]
            hosts = world.client("host").get("/api/v1/tournaments/set/leaderboard/?board=private").json()
            transaction.set_rollback(True)
        return seen, hosts["results"]

    header, *lines = SOLUTION.replace("3,1,", "3,,").replace("4,0,", "4,1,").splitlines()
    other = "\n".join([header, *reversed(lines)])
    (one, hosts_one), (two, hosts_two) = looks(SOLUTION, SOLUTION, 1), looks(other, other, 2)
    for stage, responses in enumerate(one):
        for request, response in responses.items():
            assert two[stage][request] == response, (stage, request)
    assert hosts_one != hosts_two
    assert not [key for stage in one for key, response in stage.items() if str(response).startswith("5")]
