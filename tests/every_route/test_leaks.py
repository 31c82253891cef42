"""Entrants and visitors cannot tell apart two tournaments whose secrets differ."""

import re
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction

from competitions.formats.questions.forecasts.comments import add_comment
from competitions.formats.questions.resolutions import annul_question, unresolve_question
from competitions.formats.submissions.rounds import release_round
from competitions.formats.submissions.submissions import choose_final
from competitions.jobs.worker import sweep
from competitions.models import DataPiece
from competitions.notifications.webhooks.events import event_choices
from competitions.notifications.webhooks.hooks import add_webhook
from competitions.people.teams import join_team
from competitions.tournaments.settings import update_tournament
from scoring import registry
from tests import publishing
from tests.competitions.formats.submissions.worlds import SOLUTION, lock_in, open_board, send, set_solution
from tests.factories import host_of, in_days, resolve, verified, work

from .with_discussion import whisper
from .with_series import SERIES_ROUTES
from .with_slices import slices
from .with_track_records import RECORD_ROUTES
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
    "leaderboard": BOARDS + slices(),
    "leaderboard_csv": BOARDS + slices(),
    "explanation": BOARDS,
    "api_leaderboard": BOARDS + slices(),
    "api_own_entry": BOARDS + slices(),
    "api_explanation": BOARDS,
    "api_crowd": BOARDS[:1],
    "question": [{"median": "1"}],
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
        answer(world.tournament.entrants.get(user=host), questions["private colour"], 0.1, reasoning="I know")
        whisper(world)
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
    links += [f"/data/{file}/", f'"id":{file},', *DataPiece.objects.values_list("key", flat=True)]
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


@pytest.mark.parametrize("rules", [{}, {"metric": "rmse", "mechanism": "standard", "finals": 2}], ids=str)
def test_nothing_before_publication_depends_on_a_private_target_or_a_rivals_final(rules):
    def looks(solution, after_deadline, rivals_final):
        with transaction.atomic(), time_machine.travel(START, tick=False):
            world = build_world(solution=solution, **rules)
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


def twins(play, smtp, receiver, one, other):
    """Play a test set with each of two secrets. Every stage must look the same, as must mail and webhooks.

    `play` yields what it sees at each stage, and last of all what tells the two worlds apart.
    """

    def played_with(secret):
        with transaction.atomic(), time_machine.travel(START, tick=False) as clock:
            with connection.cursor() as cursor:  # hosts see ids, which PostgreSQL would not use again
                for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
                    cursor.execute(statement)
            world = build_world(solution=SOLUTION + "6,1,Private\n7,0,Private\n")
            cup, seen = world.test_set, []
            cup.webhooks.all().delete()
            add_webhook(cup, receiver.url, list(event_choices(cup)), host=host_of(cup))
            verified(world.people["entrant"])
            clock.shift(timedelta(hours=1))
            for stage in play(world, secret):
                sweep()
                work()
                mail = [re.sub(r"/opt-out/\S+", "", each.get_content()) for each in smtp.take()]
                seen.append(stage | {"mail": mail, "webhooks": [each.json for each in receiver.take()]})
                clock.shift(timedelta(hours=1))
            transaction.set_rollback(True)
        return seen

    (*first, last), (*second, other_last) = played_with(one), played_with(other)
    for responses, others in zip(first, second, strict=True):
        assert {
            request: response for request, response in responses.items() if others[request] != response
        } == {}
        assert not [request for request, response in responses.items() if str(response).startswith("5")]
    assert last["apart"] != other_last["apart"]
    assert any(stage["webhooks"] for stage in first)


def of_test_set(world, *allowed_to_differ, roles, but=()):
    """The routes of the test set itself, and those that gather from every tournament."""
    work()
    names = {visit.name for visit in world.visits([TEST_SET]) if "/set/" in visit.path}
    only = (names | RECORD_ROUTES | SERIES_ROUTES | {"home", "own_data", "profile"}) - set(but)
    signing = world.test_set.webhooks.get().secret
    return look(world, signing, *allowed_to_differ, format=TEST_SET, roles=roles, only=only)


def hosts_read(world, path):
    work()
    return {"apart": world.client("host").get("/api/v1/tournaments/set/" + path).json()["results"]}


def test_not_even_a_host_sees_a_private_score_until_the_board_is_opened(smtp, receiver):
    def play(world, guess):
        cup, team, rival = world.test_set, *world.test_set.entrants.filter(number__in=[1, 3])
        files = (
            "submission_file",
            "api_submission_file",
            "baseline_file",
            "api_baseline",
        )  # which hosts may read
        cup.baselines.update(data=send(rival, 1, 0, guess, 0.5, 0.5, guess).data)
        join_team(cup, rival.user, world.arguments[TEST_SET]["team_token"][0])
        publishing.review(cup)
        close_test_set(world)
        send(team, 0.2, 0.2, guess, 0.5, 0.5, guess)  # a late one
        yield of_test_set(world, roles=["host"], but=files)
        update_tournament(cup, host=host_of(cup), closes_at=in_days(1))
        yield of_test_set(world, roles=["host"], but=files)
        close_test_set(world)
        open_board(cup)
        yield hosts_read(world, "leaderboard/?board=private")

    twins(play, smtp, receiver, 0.1, 0.9)


def test_a_round_gives_away_no_target_but_those_that_were_released(smtp, receiver):
    def solution(next_round):
        return SOLUTION + f"6,{next_round},Private\n7,,Private\n"

    def play(world, next_round):
        cup = world.test_set
        lock_in(cup, "targets_in_rounds")
        set_solution(cup, solution("").replace(",,Private", ",,Ignored"))  # now they are blank
        close_test_set(world)
        release_round(cup, host=host_of(cup))
        work()
        set_solution(cup, solution(next_round))
        yield of_test_set(world, roles=["entrant"])
        yield hosts_read(world, "leaderboard/?board=private")

    twins(play, smtp, receiver, "1", "")


def test_secret_targets_leave_no_trace_after_publication_but_the_scores(smtp, receiver):
    """Every final says 50% for rows 3 and 4, so the board is the same whatever their targets are."""

    def play(world, target):
        cup = world.test_set
        lock_in(cup, "secret_targets")
        set_solution(cup, SOLUTION.replace("4,0,", f"4,{target},") + "6,1,Private\n7,0,Private\n")
        for entrant in cup.entrants.exclude(user=None):
            final = send(entrant, 1, 0, 0.5, 0.5, 0.5, 1 / entrant.number)
        cup.baselines.update(data=final.data)
        close_test_set(world)
        send(cup.entrants.get(number=1), 0.2, 0.2, 0.2, 0.9, 0.5, 0.5)  # a late one
        digest = publishing.publish(cup).seal.digest
        yield of_test_set(world, digest, roles=["visitor", "entrant"])
        yield {"apart": world.client("host").get("/api/v1/tournaments/set/leaderboard/1/").json()["summary"]}

    twins(play, smtp, receiver, 0, 1)
