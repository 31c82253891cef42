"""The fields that only a test set has."""

import pytest

from competitions import models
from competitions.core.errors import Conflict, Invalid
from competitions.tournaments.copies import copy_tournament
from competitions.tournaments.settings import update_tournament
from tests.factories import client_for, host_of, in_days, make_entrant, make_tournament

from .worlds import API, make_test_set, send


def test_the_daily_limit_is_changed_and_read_like_any_other_setting(db):
    cup = make_test_set()
    make_entrant(cup)
    client = client_for(host_of(cup))
    changed = client.patch(API, {"daily_submissions": 7}, content_type="application/json")
    assert changed.json()["daily_submissions"] == 7
    assert [each["daily_submissions"] for each in client.get("/api/v1/tournaments/").json()["results"]] == [7]
    assert cup.amendments.get().changes == {"daily_submissions": [5, 7]}
    assert cup.audit_log.get(action="change settings").details == {"daily_submissions": [5, 7]}


def test_a_copy_keeps_the_daily_limit_but_not_the_solution(db):
    cup = make_test_set(daily_submissions=7)
    copy_tournament(cup, host=host_of(cup), slug="again", title="Again", closes_at=in_days(20))
    copied = models.TestSet.objects.get(tournament__slug="again")
    assert (copied.daily_submissions, copied.solution) == (7, None)


def test_a_tournament_of_questions_accepts_a_daily_limit_and_stores_none(db):
    make_tournament(daily_submissions=7)
    assert not models.TestSet.objects.exists()


def test_a_host_action_notes_a_passed_deadline_as_it_does_a_passed_close(db, set_clock):
    cup = make_test_set()
    set_clock(cup.closes_at)
    update_tournament(cup, host=host_of(cup), title="Renamed")
    set_clock(in_days(-1))
    assert models.Tournament.objects.get().is_past_deadline


@pytest.mark.parametrize("change", [{"finals": 2}, {"secret_targets": True}, {"targets_in_rounds": True}])
def test_its_own_scoring_rules_lock_at_the_first_submission(db, change):
    cup = make_test_set(mechanism="standard")
    send(make_entrant(cup), 0.5, 0.5, 0.5, 0.5)
    with pytest.raises(Conflict, match="locked"):
        update_tournament(cup, host=host_of(cup), **change)
    update_tournament(cup, host=host_of(cup), finals=1, late_submissions=True)
    assert models.TestSet.objects.get().late_submissions


def test_several_finals_need_standard(db):
    cup = make_test_set(mechanism="standard", finals=2)
    with pytest.raises(Invalid, match="one final"):
        update_tournament(cup, host=host_of(cup), mechanism="blend")
