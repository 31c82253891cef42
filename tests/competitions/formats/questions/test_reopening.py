"""A closed question takes forecasts again only when a host reopens it by name."""

import pytest

from competitions.formats.questions.resolutions import unresolve_question
from competitions.formats.questions.writing import reopen_questions, update_question
from competitions.tournaments.settings import update_tournament
from tests.competitions.api.calls import Caller, T
from tests.factories import (
    client_for,
    forecast,
    host_of,
    in_days,
    make_question,
    played_tournament,
    refused,
    resolve,
)
from tests.pages import submit

pytestmark = pytest.mark.django_db

REOPEN = "/t/cup/host/questions/reopen/"


@pytest.fixture
def closed(set_clock):
    played = played_tournament(closes_at=in_days(1))
    set_clock(in_days(2))
    return played


def open_keys():
    return Caller().listed(T + "questions/?status=open", "key")


@pytest.mark.parametrize("days", [5, None])
def test_a_new_deadline_is_for_the_next_round_alone(closed, days):
    tournament, questions, entrants = closed
    first_deadline = tournament.closes_at
    update_tournament(tournament, host=host_of(tournament), closes_at=days and in_days(days))
    make_question(tournament, key="second round")
    assert open_keys() == ["second round"]
    with refused("closed"):
        forecast(entrants[3], questions[0], 1)
    resolve(questions[0], 1)
    assert questions[0].resolution.cutoff == first_deadline


def test_editing_a_closed_question_does_not_reopen_it(closed):
    tournament, questions, _ = closed
    host = host_of(tournament)
    update_tournament(tournament, host=host, closes_at=in_days(5))
    with refused("closed"):
        update_question(questions[0], host=host, closes_at=in_days(3))
    update_question(questions[1], host=host, title="Reworded", closes_at=None)
    assert open_keys() == []


def test_the_page_reopens_the_named_questions_once_it_is_confirmed(closed):
    tournament, questions, entrants = closed
    client, chosen = client_for(host_of(tournament)), {"keys": ["q1", "q4"]}
    assert submit(client, REOPEN, chosen | {"confirmed": "on"}).context["form"].errors.keys() == {"closes_at"}
    chosen["closes_at"] = "2199-01-01T09:00"
    assert submit(client, REOPEN, chosen).context["form"].errors.keys() == {"confirmed"}
    assert open_keys() == []

    submit(client, REOPEN, chosen | {"confirmed": "on"})
    assert open_keys() == ["q1", "q4"]
    assert forecast(entrants[3], questions[0], 1).answers
    assert tournament.audit_log.get(action="reopen").subject == "q1, q4"
    assert len(Caller().get(T + "amendments/")["results"]) == 2


def test_a_question_that_has_ended_or_is_open_cannot_reopen(closed):
    tournament, questions, _ = closed
    host = host_of(tournament)
    resolve(questions[0], 1)
    unresolve_question(questions[0], host=host)
    resolve(questions[3], 1)
    reopen_questions(tournament, ["q2"], host=host, closes_at=in_days(1))
    body = {"questions": ["q1", "q2", "q3", "q4"], "closes_at": in_days(1).isoformat()}
    refusal = Caller(host).refused("POST", T + "questions/reopen/", body)
    assert (refusal, open_keys()) == ((409, "cannot_reopen", "q1", "q2", "q4"), ["q2"])
