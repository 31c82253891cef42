from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from competitions.formats.questions.notices import ClosingSoon
from competitions.formats.questions.writing import close_question
from competitions.models import AuditEntry, Tournament
from scoring.kinds import Binary
from tests.competitions.api.calls import Caller
from tests.factories import (
    NUMERIC,
    client_for,
    in_days,
    make_question,
    make_tournament,
    make_user,
    resolve,
    work,
)
from tests.pages import notices, previewed, says, soup_of, submit, values_of

from .rounds import LIVE, PRESENT, STEP, Round

pytestmark = pytest.mark.django_db


def test_one_button_leads_from_the_lobby_to_the_podium_and_each_act_is_logged():
    round = Round(Binary(), phones=2)
    assert "Phone 1" in round.screen().text
    assert "Question 1" not in round.phones[0].get(LIVE).text + client_for().get(STEP).text
    round.press()
    round.answer(90, 20)
    assert says(round.screen())["answers"].startswith("2 of 2")
    round.press()
    round.press(outcome="yes")
    assert "scoring" in says(round.press())
    work()
    assert says(round.screen())["leaders"].split()[:3] == ["1", "Phone", "0"]
    assert "confirm" in says(round.press())
    assert "finishing" in says(round.press())
    work()
    assert round.at == "podium" and "Phone 0 wins" in round.screen().text
    assert "2nd of 2" in says(round.phones[1].get(LIVE))["place"]
    logged = AuditEntry.objects.filter(host=round.host).values_list("action", flat=True)
    assert {"change question", "present", "close question", "resolve", "finish"} <= set(logged)


def test_a_second_tap_or_a_stale_tab_does_nothing():
    round = Round()
    for values, after in [({}, "open-1"), ({}, "closed-1"), ({"outcome": "yes"}, "outcome-1")]:
        before = round.at
        round.press(at=before, **values)
        assert "moved_on" in says(round.press(at=before, **values))
        assert round.at.startswith(after)
    stale = round.at
    round.press(outcome="no")
    assert "moved_on" in says(round.press(at=stale, outcome="yes"))
    assert says(round.screen())["it-was"].endswith("No")


def test_two_presenters_at_once_make_one_step(postgresql):
    round = Round()
    presenters, together = [client_for(round.host) for _ in range(4)], Barrier(4)

    def press(presenter):
        together.wait()
        presenter.post(PRESENT, {"at": "lobby"})
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(press, presenters))
    assert round.at == "open-1" and AuditEntry.objects.filter(action="present").count() == 1


def test_closing_and_resolving_in_the_console_move_the_screens():
    round = Round()
    round.press()
    close_question(round.questions[0], host=round.host)
    assert round.at == "closed-1"
    resolve(round.questions[0], "no")
    assert client_for().get(STEP).json()["step"] == "outcome"


def test_a_question_that_is_deleted_on_the_screen_leads_back_to_the_lobby():
    round = Round()
    round.press()
    round.questions[0].delete()
    assert round.at == "lobby"
    round.press()
    assert round.at == "open-2"


def test_the_movement_is_from_before_the_question_even_after_a_wrong_outcome():
    round = Round(phones=2)
    for answers in (60, 40), (10, 90):
        round.press()
        round.answer(*answers)
        round.press()
        for outcome in "no", "yes", "no", "yes":
            round.press(outcome=outcome)
            work()
        round.press()
    round.press(back="")
    round.press(outcome="no")
    work()
    assert "▲" not in says(round.press())["leaders"]  # Phone 0 led before this question too
    round.press(back="")
    round.press(outcome="yes")
    work()
    assert says(round.press())["leaders"].startswith("1 Phone 1 Remove ▲ up 1")
    assert "down 1" in says(round.phones[0].get(LIVE))["place"]


def test_a_skipped_outcome_is_offered_at_the_end_where_no_key_would_annul_it():
    round = Round(phones=1)
    for _ in range(3):
        round.press()
    end = soup_of(round.press(end=""))
    assert [each["value"] for each in end.select("main [name=back]")] == ["1"]
    assert "Question 2" not in end.text and not end.select("[data-key=forward]")
    round.press(back="1")
    round.press(outcome="yes")
    round.press()
    assert soup_of(round.press(end="")).select("[data-key=forward]")


def test_an_outcome_that_is_wrong_or_doubtful_comes_back_as_it_was_typed():
    round = Round(NUMERIC)
    round.press()
    round.press()
    for typed in "many", "1500":
        page = round.press(outcome=typed)
        form = values_of(soup_of(page).select_one("form.outcomes"))
        assert notices(page, "alert") and form["outcome"] == typed and round.at == "closed-1"
    assert says(round.press(**form))["it-was"].endswith("1500")


def test_the_timer_is_checked_and_never_extends_a_close(set_clock):
    deadline = timezone.now() + timedelta(seconds=100)
    round = Round(closes_at=deadline)
    for wrong in "2", "601", "soon":
        assert notices(round.press(seconds=wrong), "alert") and round.at == "lobby"
    round.press(seconds="300")
    assert round.tournament.questions.first().closes_at == deadline
    set_clock(deadline)
    round.press()
    assert "in_the_past" in says(round.press()) and round.at == "board-1"


def test_a_timer_sends_no_reminder_by_mail():
    round = Round(closes_at=timezone.now() + timedelta(hours=5))
    round.press(seconds="60")
    assert not ClosingSoon().due(timezone.now())
    for _ in range(3):
        round.press()
    assert ClosingSoon().due(timezone.now())


def test_the_host_removes_a_nickname_and_locks_the_door_from_the_screen():
    round = Round(phones=2)
    assert "Phone 0" not in round.press(remove=round.phones[0].entrant.number).text
    assert round.phones[0].get(LIVE).url == "/t/cup/"
    assert "door-locked" in says(round.press(door="lock"))
    assert "door-locked" not in says(round.press(door="unlock"))


def test_checkpoints_cannot_be_played_live_and_prizes_need_a_review():
    round = Round(Binary(), closes_at=in_days(1), options={"checkpoints": 2})
    assert {"schedule-fixed", "schedule_fixed"} <= says(round.press()).keys() and round.at == "lobby"
    Tournament.objects.update(options=round.tournament.options | {"checkpoints": 1}, prizes=[100])
    for _ in range(4):
        round.press()
    assert {"review", "prizes_or_lottery"} <= says(round.press()).keys()


def test_the_console_adds_drafts_only_where_there_are_walk_ins():
    round = Round(Binary())
    for tournament in round.tournament, make_tournament("plain", host=round.host):
        questions = f"/t/{tournament.slug}/host/questions/"
        submit(round.presenter, f"{questions}new/", {"title": "Typed"})
        preview = previewed(round.presenter, f"{questions}add-file/", "question\nFiled")
        round.presenter.post(
            preview.redirect_chain[-1][0], values_of(soup_of(preview).select_one("form.callout"))
        )
        added = tournament.questions.filter(title__in=["Typed", "Filed"])
        assert [each.draft for each in added] == [tournament.walk_ins] * 2
    assert PRESENT in str(soup_of(round.presenter.get("/t/cup/host/")).select("[data-says=to-present]"))


def test_a_program_leads_a_round():
    round, path = Round(Binary()), "/api/v1/tournaments/cup/live/"
    make_question(round.tournament)
    client = Caller(round.host).client

    def move(**body):
        return client.post(path, body, content_type="application/json")

    opened = move(at=client.get(path).json()["at"], seconds=30).json()
    assert (opened["step"], opened["question"], opened["answers"]) == ("open", 1, 0)
    assert 20 < opened["seconds_left"] <= 30
    assert move(at="lobby").status_code == 409
    assert move(at="open-1", move="back", seconds=5).status_code == 400
    for name, step in ("forward", "closed"), ("forward", "board"), ("end", "end"), ("back", "board"):
        assert move(at=client.get(path).json()["at"], move=name).json()["step"] == step


def at_the_end(**settings):
    round = Round(Binary(), phones=1, **settings)
    round.press()
    round.answer(70)
    round.press()
    round.press(outcome="yes")
    round.press()
    round.press()
    return round


@pytest.mark.parametrize("fields", [{}, {"private": True}, {"opens_at": in_days(7)}])
def test_a_stale_end_finishes_no_question_that_it_did_not_mention(fields):
    round = at_the_end()
    stale = round.at
    make_question(round.tournament, **fields)
    assert "moved_on" in says(round.press(at=stale))
    assert "finishing" in says(round.press())


def test_no_key_finishes_a_tournament_whose_questions_are_still_to_open():
    round = at_the_end()
    make_question(round.tournament, title="Next week's", opens_at=in_days(7))
    end = round.screen()
    assert "scheduled" in says(end) and "Next week" not in end.text
    assert not soup_of(end).select("[data-key=forward]")


def test_a_copy_of_a_round_keeps_its_questions_for_the_presenter():
    round = at_the_end(host=make_user(may_host=True))
    submit(round.presenter, "/t/cup/host/settings/copy/", {"slug": "again"})
    assert Tournament.objects.get(slug="again").questions.get().draft


def test_walk_ins_under_checkpoints_get_no_drafts_since_nobody_could_present_them():
    round = Round(Binary(), closes_at=in_days(9), options={"checkpoints": 2})
    submit(round.presenter, "/t/cup/host/questions/new/", {"title": "Typed"})
    assert not round.tournament.questions.get(title="Typed").draft
    assert "to-present" not in says(round.presenter.get("/t/cup/host/"))
