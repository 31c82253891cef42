"""The live crowd follows those who have been right, and reads only what has changed."""

import math
import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

import scoring
from competitions.formats.questions.crowd import moving
from competitions.formats.questions.resolutions import unresolve_question
from competitions.jobs.runs import claim
from competitions.jobs.worker import perform_run
from competitions.models import CrowdPoint, LatestForecasts, Run
from competitions.people.entrants import disqualify_entrant
from competitions.people.entry import enter_as_host, join_tournament
from competitions.tournaments.settings import update_tournament
from tests.factories import (
    as_bot,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_observer,
    make_question,
    make_tournament,
    resolve,
)
from tests.pages import figures, says

from .calls import crowd, disagree, now_says, with_a_record

pytestmark = pytest.mark.django_db


def test_everyone_is_shown_one_crowd_which_follows_the_two_who_have_been_right(wait):
    cup, entrants, past = with_a_record()
    chances = disagree(entrants, make_question(cup, key="open"))
    wait()
    expected = scoring.crowd_forecast([*past, chances], [0, 1] * 6 + [math.nan])[-1]
    assert expected > 0.7
    for reader in None, entrants[0].user, make_observer(cup), host_of(cup):
        said = now_says(reader)["open"]
        assert said["probability"] == pytest.approx(expected, abs=1e-6)
        assert (said["median"], said["answered"], said["outcomes"]) == ({"probability": 0.3}, 7, 12)
    page = client_for().get("/t/cup/questions/13/")
    assert figures(page, "by-records") == {"30%", "12"}
    charted = client_for().get("/t/cup/questions/13/?median=1").context["over_time"]["series"]
    assert [each["label"] for each in charted] == ["The crowd", "The median"]


def test_the_page_does_not_credit_records_where_they_are_all_the_same(wait):
    cup = make_tournament(mechanism="standard", crowd="always")
    entrants, (past, asked) = [make_entrant(cup) for _ in range(5)], (make_question(cup) for _ in range(2))
    for entrant, chance in zip(entrants, (0.5, 0.6, 0.6, 0.9, 0.9), strict=True):
        forecast(entrant, past, 0.8), forecast(entrant, asked, chance)
    wait()
    assert "is-median" in says(client_for().get("/t/cup/questions/2/"))
    resolve(past, 1), wait(), wait()
    assert figures(client_for(host_of(cup)).get("/t/cup/questions/2/"), "by-averaging") == {"60%", "1"}


def test_outcomes_reweight_the_questions_that_shared_their_deadline_but_rewrite_no_history(wait):
    cup = make_tournament(mechanism="standard", crowd="closed", closes_at=in_days(1))
    entrants, questions = [make_entrant(cup) for _ in range(7)], [make_question(cup) for _ in range(9)]
    for question in questions:
        disagree(entrants, question)
    wait(), wait(86_400)
    for question in questions[1:]:
        resolve(question, 1)
    wait(), wait()
    [before], [after] = crowd(host_of(cup))
    assert before == 0.3 and after > 0.6
    assert crowd() == [[0.3]]  # two weightings of the same forecasts would help to tell them apart


def test_hosts_see_each_change_within_seconds_and_keep_a_point_a_minute(wait):
    cup = make_tournament()
    question, entrant = make_question(cup), make_entrant(cup)
    for chance in 0.1, 0.2, 0.3:
        forecast(entrant, question, chance), wait(5)
        assert crowd(host_of(cup)) == [[chance]]
    wait(), forecast(entrant, question, 0.4), wait(5)
    forecast(entrant, question, 0.4), wait()
    assert crowd(host_of(cup)) == [[0.3], [0.4]]


def test_the_newest_crowd_stays_last_when_the_clock_steps_back(wait):
    cup = make_tournament()
    question, entrant = make_question(cup), make_entrant(cup)
    for chance in 0.1, 0.2, 0.3:
        forecast(entrant, question, chance), wait(120)
    wait(-300), forecast(entrant, question, 0.9), wait(5)
    assert crowd(host_of(cup)) == [[0.1], [0.2], [0.9]]


def test_a_hosts_answer_and_a_disqualified_entrants_are_in_no_crowd(wait):
    cup = make_tournament()
    question, ada, ben = make_question(cup, key="q"), make_entrant(cup), make_entrant(cup)
    forecast(ada, question, 0.2), forecast(ben, question, 0.4)
    forecast(enter_as_host(cup, host_of(cup)), question, 0.99), wait()
    assert (now_says(host_of(cup))["q"]["probability"], now_says(host_of(cup))["q"]["answered"]) == (0.3, 2)
    disqualify_entrant(ben, host=host_of(cup), reason="A second account"), wait()
    assert crowd(host_of(cup)) == [[0.3], [0.2]]


def test_hosts_see_no_crowd_while_everyone_who_answered_is_excluded(wait):
    cup = make_tournament()
    question, ada, host = make_question(cup), make_entrant(cup), host_of(cup)
    forecast(ada, question, 0.2), wait()
    disqualify_entrant(ada, host=host, reason="A test account"), wait()
    assert (now_says(host), crowd(host)) == ({}, [])
    assert "unanswered" in says(client_for(host).get("/t/cup/questions/1/"))
    forecast(make_entrant(cup), question, 0.7), wait()
    assert crowd(host) == [[0.2], [0.7]]


def test_an_owner_counts_once_by_whichever_of_their_entries_forecast_last(wait):
    cup = make_tournament()
    question, ada = make_question(cup), make_entrant(cup)
    first, second = (join_tournament(cup, as_bot(ada.user, name)) for name in ("First", "Second"))
    for entrant, chance in (ada, 0.1), (second, 0.2), (first, 0.3), (ada, 0.4):
        forecast(entrant, question, chance), wait()
    assert crowd(host_of(cup)) == [[0.1], [0.2], [0.3], [0.4]]
    assert crowd(host_of(cup), field="owners") == [1] * 4


def test_updates_give_the_same_crowd_as_reading_every_history_afresh(wait):
    cup, entrants, _ = with_a_record(3)
    questions, chance = [make_question(cup) for _ in range(3)], random.Random(0)
    for _ in range(6):
        entrants.append(make_entrant(cup))
        for _ in range(8):
            forecast(chance.choice(entrants), chance.choice(questions), chance.randrange(101) / 100)
        wait()
    kept = now_says(host_of(cup))
    LatestForecasts.objects.all().delete(), CrowdPoint.objects.all().delete()
    moving.queue_crowd(cup), wait()
    for key, afresh in now_says(host_of(cup)).items():
        assert (afresh["probability"], afresh["answered"]) == (
            kept[key]["probability"],
            kept[key]["answered"],
        )
    assert len(kept) == 3


def test_an_update_reads_no_history_and_touches_no_other_question(wait, monkeypatch):
    cup, entrants, _ = with_a_record(3)
    changed, other = make_question(cup), make_question(cup)
    disagree(entrants, changed), disagree(entrants, other), wait(), wait()
    monkeypatch.setattr(moving, "gather_rows", None)
    forecast(entrants[0], changed, 0.5)
    with CaptureQueriesContext(connection) as queries:
        wait()
    assert not any("standingforecasts" in each["sql"] for each in queries)
    assert [question.crowd_points.count() for question in (changed, other)] == [2, 1]


def test_asking_to_join_does_not_make_it_learn_the_weights_again(wait):
    cup, entrants, _ = with_a_record(1)
    question = make_question(cup)
    disagree(entrants, question), wait(), wait()
    update_tournament(cup, host=host_of(cup), entry="approval")
    make_entrant(cup), forecast(entrants[0], question, 0.5)
    with CaptureQueriesContext(connection) as queries:
        wait()
    assert not any("standingforecasts" in each["sql"] for each in queries)


def test_undoing_an_outcome_does_not_show_entrants_the_few_changes_that_came_before_it(wait):
    cup, entrants, _ = with_a_record(0)
    question = make_question(cup)
    disagree(entrants, question), wait()
    for entrant in entrants[3:]:
        forecast(entrant, question, 0.9)
    wait(1), resolve(question, 1), wait(), wait()
    assert not LatestForecasts.objects.exists()
    unresolve_question(question, host=host_of(cup)), wait(), wait()
    assert (crowd()[-1], crowd(host_of(cup))[-1]) == ([0.3], [0.9])


def test_a_second_worker_waits_for_the_first(wait):
    cup, entrants, _ = with_a_record(0)
    disagree(entrants, make_question(cup))
    first = Run.objects.get(kind=Run.Kind.CROWD)
    second = Run.objects.create(kind=Run.Kind.CROWD, tournament=cup)
    Run.objects.filter(pk=first.pk).update(not_before=second.not_before)
    claimed = claim(first.pk)
    perform_run(second.pk)
    assert not CrowdPoint.objects.exists()
    moving.move_crowds(claimed), wait()
    assert crowd() == [[0.3]] and not Run.objects.exclude(state=Run.State.DONE).exists()
