"""“Close now” is an ordinary close, at the moment that a host asks for it."""

from datetime import timedelta

import pytest

from competitions.formats.questions.writing import close_question, reopen_questions
from competitions.jobs.worker import sweep
from competitions.models import Forecast
from competitions.tournaments.settings import update_tournament
from tests.competitions.api.calls import Caller, T
from tests.competitions.formats.questions.forecasts.test_deadlines import arriving, by_api, opened, race
from tests.factories import (
    board_rows,
    client_for,
    forecast,
    host_of,
    in_days,
    make_question,
    make_tournament,
    refused,
    resolve,
)
from tests.pages import says, soup_of

PAGE = "/t/cup/host/questions/1/close/"


def close(question):
    close_question(question, host=host_of(question.tournament))


def offered(client, path):
    return bool(soup_of(client.get(path)).select(f"a[href='{PAGE}']"))


def test_it_closes_once_stays_closed_when_the_deadline_moves_and_can_reopen(db):
    tournament, question, entrant = opened()
    host, api = client_for(host_of(tournament)), Caller(host_of(tournament))
    assert offered(host, "/t/cup/host/") and offered(host, "/t/cup/questions/1/")
    assert not offered(client_for(entrant.user), "/t/cup/questions/1/")
    assert "can-reopen" in says(host.get(PAGE))
    assert "saved" in says(host.post(PAGE, follow=True))
    first = api.get(f"{T}questions/1/")
    assert first["status"] == "closed" and not offered(host, "/t/cup/host/")
    assert api.ok("POST", f"{T}questions/1/close/") == first
    assert question.amendments.count() == tournament.audit_log.filter(action="close question").count() == 1

    update_tournament(tournament, host=host_of(tournament), closes_at=in_days(30))
    with refused("closed"):
        forecast(entrant, question, 0.8)
    reopen_questions(tournament, ["q1"], host=host_of(tournament), closes_at=None)
    forecast(entrant, question, 0.8)


def test_it_is_refused_under_checkpoints_and_before_a_question_opens(db):
    season = make_tournament(closes_at=in_days(9), options={"checkpoints": 5})
    make_question(season)
    assert not offered(client_for(host_of(season)), "/t/cup/host/")
    assert Caller(host_of(season)).refused("POST", f"{T}questions/1/close/") == (409, "schedule_fixed")
    with refused("not_opened"):
        close(make_question(make_tournament("other"), draft=True))


@pytest.mark.parametrize("known_at", ["now", "hosts_only"])
def test_a_resolved_private_question_closes_like_any_other(db, set_clock, known_at):
    set_clock(in_days(0))
    tournament, question, entrant = opened(private=True)
    twin = make_question(tournament, private=True)
    forecast(entrant, question, 0.8)
    set_clock(in_days(1))
    resolve(question, 1, known_at=known_at)
    assert offered(client_for(host_of(tournament)), "/t/cup/host/")
    close(question), close(twin)
    sweep()
    listed = Caller(entrant.user).get(f"{T}questions/")["results"]
    assert {name for name in listed[0] if listed[0][name] != listed[1][name]} == {"number", "key", "title"}
    assert question.amendments.get().changes == twin.amendments.get().changes
    assert board_rows(tournament, "private") == [("Ada", 1, 0.04)]


@pytest.mark.parametrize(("after_close", "accepted"), [(-1, True), (0, False)])
def test_a_forecast_that_waited_is_judged_by_its_arrival(db, set_clock, after_close, accepted):
    tournament, question, entrant = opened()
    set_clock(in_days(1))
    close(question)
    client = arriving(client_for(entrant.user), question.closes_at + timedelta(seconds=after_close))
    assert by_api(client, 80)() == accepted
    resolve(question, 1)
    assert board_rows(tournament) == [("Ada", 1, 0.04)] * accepted


def test_a_forecast_stamped_by_a_fast_clock_still_counts_and_no_more_are_taken(db, set_clock):
    tournament, question, entrant = opened()
    now = in_days(0)
    set_clock(now + timedelta(seconds=2))
    forecast(entrant, question, 0.6)
    set_clock(now)
    close(question)
    with refused("closed"):
        forecast(entrant, question, 0.9)
    resolve(question, 1)
    assert board_rows(tournament) == [("Ada", 1, 0.16)]


@pytest.mark.parametrize("closes_first", [True, False])
def test_a_forecast_that_races_it_is_refused_or_counted(postgresql, closes_first):
    tournament, question, entrant = opened()
    rivals = [lambda: close(question), by_api(client_for(entrant.user), 80)]
    race(*(rivals if closes_first else rivals[::-1]))
    resolve(question, 1)
    assert board_rows(tournament) == [("Ada", 1, 0.04)] * Forecast.objects.count()
    assert Forecast.objects.exists() != closes_first
