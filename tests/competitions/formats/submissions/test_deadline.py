"""Opening the private board, and extending a deadline until then."""

from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from competitions.formats.submissions.finals import finals_of
from competitions.models import Board
from tests import publishing
from tests.factories import client_for, host_of, in_days, make_entrant, verified, work
from tests.pages import faults, form_values, says, submit

from .worlds import API, SOLUTION, make_test_set, pass_deadline, send, set_solution

pytestmark = pytest.mark.django_db

PAGE = "/t/cup/host/deadline/"
PRIVATE = "leaderboard/?board=private"


@pytest.fixture
def ada(set_clock):
    entrant = make_entrant(make_test_set(solution=SOLUTION.replace("4,0,", "4,,")), "Ada")
    send(entrant, 0.9, 0.1, 0.7, 0.5)
    pass_deadline(entrant.tournament, set_clock, opening=False)
    return entrant


def extend(cup, days=2):
    body = {"closes_at": in_days(days).isoformat()}
    return client_for(host_of(cup)).patch(API, body, content_type="application/json")


def logged(cup, action):
    return list(cup.audit_log.filter(action=action).values_list("host", flat=True))


def test_no_private_score_exists_until_a_host_opens_the_board(ada):
    cup, host = ada.tournament, client_for(host_of(ada.tournament))
    assert not Board.objects.filter(solution__isnull=False).exists()
    for path in API + PRIVATE, API + "leaderboard/1/?board=private":
        assert (host.get(path).status_code, host.get(path).json()["code"]) == (409, "not_opened")
        assert client_for(ada.user).get(path).status_code == 404
    assert host.get("/t/cup/leaderboard.csv?board=private").status_code == 409
    assert says(host.get("/t/cup/" + PRIVATE)).keys() & {"unopened", "updating"} == {"unopened"}
    assert host.get(API + "private-board/").json() == {"opened_at": None, "can_extend": True}

    for _ in range(2):
        assert host.post(API + "private-board/").json()["can_extend"] is False
    work()
    assert host.get(API + PRIVATE).json()["results"][0]["score"] == pytest.approx(0.09)
    assert logged(cup, "open private board") == [host_of(cup).pk]
    assert (extend(cup).status_code, extend(cup).json()["code"]) == (409, "closed")


def test_the_board_cannot_be_opened_before_the_deadline_even_by_a_review():
    cup = make_test_set()
    assert client_for(host_of(cup)).post(API + "private-board/").json()["code"] == "deadline_ahead"
    publishing.review(cup)
    assert cup.test_set.opened_at is None


def test_starting_the_review_opens_it_and_says_so_first(ada):
    cup = ada.tournament
    assert {"review-opens", "not_opened"} <= says(client_for(host_of(cup)).get("/t/cup/host/publish/")).keys()
    assert publishing.publish(cup).places[0][1] == ada.number
    assert logged(cup, "open private board") == [host_of(cup).pk]


def test_an_extension_is_logged_and_announced_and_takes_submissions_again(smtp, ada, set_clock):
    cup, first, host = ada.tournament, ada.tournament.closes_at, client_for(host_of(ada.tournament))
    verified(ada.user)
    smtp.take()
    assert extend(cup, days=-0.5).json()["code"] == "in_the_past"
    stale = form_values(host.get(PAGE)) | {"closes_at": "2199-01-01T09:00"}
    assert "ahead" in says(submit(host, PAGE, {"closes_at": f"{in_days(3):%Y-%m-%dT%H:%M}"}))
    assert faults(host.post(PAGE, stale)) == {"__all__": ["changed"]}
    work()
    assert ["extended" in mail["Subject"] for mail in smtp.take()] == [True]
    assert logged(cup, "extend deadline") == [host_of(cup).pk]
    assert "extended" in says(client_for().get("/t/cup/")) and "closes_at" in cup.amendments.get().changes

    cup.refresh_from_db()
    send(ada, 1, 0, 1, 0.5)
    pass_deadline(cup, set_clock, opening=False)
    assert extend(cup).status_code == 200
    cup.refresh_from_db()
    pass_deadline(cup, set_clock)
    assert host.get(API + PRIVATE).json()["results"][0]["score"] == 0
    assert cup.test_set.original_deadline == first


def test_a_late_submission_stays_late_after_an_extension_and_leaves_room_for_one_in_time(set_clock):
    ada = make_entrant(cup := make_test_set(late_submissions=True, daily_submissions=1), "Ada")
    pass_deadline(cup, set_clock, opening=False)
    late = send(ada, 1, 0, 1, 0)
    extend(cup)
    cup.refresh_from_db()
    assert late.late and finals_of(ada) == []
    assert [send(ada, 0.5, 0.5, 0.5, 0.5)] == finals_of(ada)


def test_a_target_that_was_filled_in_fixes_the_deadline(ada):
    set_solution(ada.tournament, SOLUTION)
    assert extend(ada.tournament).json()["code"] == "closed"
    assert {"fixed", "unopened"} <= says(client_for(host_of(ada.tournament)).get(PAGE)).keys()


def test_after_an_extension_the_default_final_follows_corrected_public_targets(set_clock):
    ada = make_entrant(cup := make_test_set(), "Ada")
    right, wrong = send(ada, 1, 0, 0.5, 0.5), send(ada, 0, 0, 0.5, 0.5)
    pass_deadline(cup, set_clock, opening=False)
    set_solution(cup, SOLUTION.replace("1,1,", "1,0,"))
    assert finals_of(ada) == [right]
    extend(cup)
    assert finals_of(ada) == [wrong]


def test_the_upgrade_counts_a_test_set_past_its_deadline_as_opened(set_clock):
    past, running = make_test_set(), make_test_set("later", closes_at=in_days(20))
    set_clock(past.closes_at + timedelta(hours=1))
    migration = import_module("competitions.migrations.0029_opening_rounds_and_merges")
    migration.open_those_past_their_deadline(apps, SimpleNamespace(connection=connection))
    for each in past, running:
        each.refresh_from_db()
    assert (past.test_set.opened_at, running.test_set.opened_at) == (past.closes_at, None)
