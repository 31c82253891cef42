from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from competitions.formats.questions.writing import reopen_questions, update_question
from competitions.jobs.worker import sweep
from competitions.publishing.seals import receipt_of
from competitions.tournaments.settings import rules_locked, update_tournament
from scoring.results import limits, verify
from tests.competitions.publishing.worlds import bundle_of
from tests.factories import (
    SPREAD,
    board_rows,
    client_for,
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    refused,
    resolve,
)
from tests.pages import faults, figures, form_values, says, soup_of, submit
from tests.publishing import publish

pytestmark = pytest.mark.django_db

START = datetime(2030, 1, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


@pytest.fixture
def clock():
    with time_machine.travel(START, tick=False) as traveller:
        yield lambda number: traveller.move_to(day(number))


@pytest.fixture
def cup(clock):
    """Its questions have a checkpoint on each of days 2, 4, 6 and 8."""
    return make_tournament(mechanism="standard", options={"checkpoints": 4}, closes_at=day(8))


def test_each_checkpoint_scores_what_stood_then_and_the_entrant_sees_what_it_added(cup, clock):
    question, ada, ben = make_question(cup), make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    forecast(ada, question, 0.8)
    clock(3)
    forecast(ben, question, 0.5)
    client = client_for(ada.user)
    for path in "/t/cup/forecast/", "/t/cup/questions/1/":
        assert (
            soup_of(client.get(path)).select_one("[data-says=next-checkpoint] time")["datetime"]
            == day(4).isoformat()
        )
    assert (
        client.get("/api/v1/tournaments/cup/questions/1/").json()["next_checkpoint"] == "2030-01-05T00:00:00Z"
    )
    clock(5)
    forecast(ben, question, 1)
    clock(7)
    resolve(question, 1)

    assert board_rows(cup) == [("Ada", 1, pytest.approx(0.12 / 4)), ("Ben", 2, pytest.approx(0.5 / 4))]
    [step] = client.get("/api/v1/tournaments/cup/leaderboard/2/").json()["results"]
    assert [(each["forecast"], each["contribution"]) for each in step["checkpoints"]] == [
        (None, 0.0625),
        ([0.5], 0.0625),
        ([1], 0),
    ]
    assert figures(client.get("/t/cup/leaderboard/1/"), "checkpoint-adds") == {"0.010000"}
    assert figures(client.get("/t/cup/questions/1/"), "counted") == {"3"}


@pytest.mark.parametrize("mechanism", ["blend", "elf", "ftrl", "peer_log"])
def test_a_season_is_published_and_every_receipt_holds_without_telling_what_was_live(mechanism, clock):
    cup = make_tournament(
        mechanism=mechanism, options={"checkpoints": 4}, closes_at=day(8), randomness_source="Dice"
    )
    questions = [make_question(cup, private=number > 0) for number in range(3)]
    entrants = [make_entrant(cup, name) for name in ("Ada", "Ben", "Cy")]
    for moment in 1, 3, 5, 7:
        clock(moment)
        for place, entrant in enumerate(entrants[: moment + 1]):
            for question in questions:
                forecast(entrant, question, (moment + place) / 10)
    clock(9)
    for question, known in zip(questions, (9, 4.5, 1), strict=True):
        resolve(question, 1, known_at=day(known))
    result = publish(cup)
    bundle = bundle_of(result)

    assert list(bundle.seal.inputs.terms.live.values()) == [4, 2, 0]
    for entrant in entrants:
        receipt = receipt_of(result.seal, entrant)
        assert verify(bundle, receipt).ok
        assert len(receipt.private) == entrant.forecasts.filter(question__private=True).count()
    earlier_one_dropped = replace(receipt, standing=receipt.standing[1:])
    assert "question 1" in verify(bundle, earlier_one_dropped).mismatch
    client = client_for(entrants[2].user)
    assert "agrees" in says(client.get("/t/cup/result/1/me/"))
    assert "idle" in says(client.get("/t/cup/leaderboard/3/"))


def test_a_question_opens_when_it_becomes_visible(cup, clock):
    question = make_question(cup, draft=True)
    clock(4)
    update_question(question, host=host_of(cup), draft=False)
    assert question.schedule(4).times() == [day(5), day(6), day(7), day(8)]


def test_the_first_checkpoint_fixes_a_schedule_and_locks_the_rules(cup, clock):
    question, host = make_question(cup), host_of(cup)
    clock(1)
    update_question(question, host=host, closes_at=day(12))
    clock(2.9)
    assert not rules_locked(cup)
    with refused("checkpoint_passed"):
        update_question(question, host=host, closes_at=day(8))
    with refused("checkpoint_passed"):
        update_tournament(cup, host=host, options={"checkpoints": 50})
    clock(3)
    for change in {"closes_at": day(20)}, {"opens_at": day(4)}, {"draft": True}:
        with refused("schedule_fixed"):
            update_question(question, host=host, **change)
    for change in {"options": {"checkpoints": 1}}, {"mechanism": "blend"}, {"crowd": "closed"}:
        with refused("rules_locked"):
            update_tournament(cup, host=host, **change)
    clock(13)
    with refused("cannot_reopen"):
        reopen_questions(cup, [question.key], host=host, closes_at=day(30))


def test_a_new_deadline_moves_only_the_questions_that_have_not_begun(cup, clock):
    begun = make_question(cup)
    clock(3)
    fresh = make_question(cup)
    update_tournament(cup, host=host_of(cup), closes_at=day(20))
    assert [each.closes_at for each in cup.questions.filter(pk__in=[begun.pk, fresh.pk])] == [day(8), day(20)]
    with refused("close_required"):
        update_tournament(cup, host=host_of(cup), closes_at=None)


def test_checkpoints_need_a_close_and_a_learner_that_can_score_them(clock):
    cup = make_tournament()
    make_question(cup)
    with refused("close_required"):
        update_tournament(cup, host=host_of(cup), options={"checkpoints": 4})
    update_tournament(cup, host=host_of(cup), options={"checkpoints": 4}, closes_at=day(8))
    with refused("checkpoint_passed"):
        make_question(cup, opens_at=day(-9))
    with refused("bad_option"):
        make_tournament("fitted", options={"checkpoints": 4, "learner": "linear"})


def test_the_form_chooses_between_the_last_forecast_and_being_early():
    client, new = client_for(make_user(may_host=True)), {"title": "Cup", "mechanism": "blend"}
    last = submit(client, "/new/", new | {"slug": "last"}).context["tournament"]
    early = submit(client, "/new/", new | {"slug": "early", "timing": "early"}).context["tournament"]
    assert (last.checkpoints, early.checkpoints) == (1, 20)
    settings = "/t/early/host/settings/"
    assert submit(client, settings, {"title": "New"}).context["tournament"].checkpoints == 20
    assert submit(client, settings, {"checkpoints": "7"}).context["tournament"].checkpoints == 7
    assert faults(submit(client, settings, {"checkpoints": "101"})) == {"checkpoints": ["max_value"]}
    assert submit(client, settings, {"timing": "last"}).context["tournament"].checkpoints == 1
    assert form_values(client.get(settings))["timing"] == "last"


def test_checkpoints_and_distributions_count_towards_a_tournaments_size(cup, monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 2 * 4 * 1001)
    make_question(cup), make_question(cup, shape=SPREAD), make_entrant(cup), make_entrant(cup)
    for grow in make_question, make_entrant:
        with refused("full"):
            grow(cup)
    with refused("full"):
        update_tournament(cup, host=host_of(cup), options={"checkpoints": 5})


def test_a_first_checkpoint_fixes_the_private_flag_and_stays_passed_if_the_clock_steps_back(cup, clock):
    question, host = make_question(cup), host_of(cup)
    clock(2.1)
    sweep()
    clock(1.9)
    with refused("past_cutoff"):
        update_question(question, host=host, private=True)
    with refused("schedule_fixed"):
        update_question(question, host=host, closes_at=day(20))
    assert rules_locked(cup)


def test_a_receipt_keeps_only_what_stands_at_a_scheduled_checkpoint(cup, clock):
    question, ada = make_question(cup, private=True), make_entrant(cup)
    for step in range(1, 16):
        clock(step / 2 + 0.1)
        forecast(ada, question, step / 100)
    clock(9)
    resolve(question, 1, known_at=day(5))
    result = publish(cup)
    receipt = receipt_of(result.seal, ada)
    assert [each.units for each in receipt.private] == [(30_000,), (70_000,), (110_000,), (150_000,)]
    assert verify(bundle_of(result), receipt).ok


def test_a_question_that_an_import_stopped_early_gets_no_cutoff_in_the_future(cup, clock):
    question = make_question(cup, private=True)
    cup.questions.update(close_passed=True, had_cutoff=True)
    clock(3)
    resolve(question, 1, known_at="now")
    question.refresh_from_db()
    assert question.resolution.cutoff == day(3)
