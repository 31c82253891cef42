"""A submission that arrived in time counts, however long it waits."""

import pytest
from django.urls import reverse
from django.utils import timezone

from competitions.core.costly_work import READING_FILES
from competitions.formats.submissions.waiting import LONGEST_WAIT, any_is_waiting, holding_back_the_seal
from competitions.models import WaitingSubmission
from competitions.publishing.sealing import request_seal
from config.web_server import SUBMISSION_PATH
from tests.factories import host_of, make_entrant, refused, work
from tests.publishing import publish

from .worlds import API, make_test_set, pass_deadline, send

pytestmark = pytest.mark.django_db


def test_the_seal_waits_for_a_submission_and_the_result_has_it(set_clock):
    cup = make_test_set(mechanism="standard")
    send(make_entrant(cup, "Early"), 0.6, 0.4, 0.6, 0.4)
    waiter, arrived_at = make_entrant(cup, "Waiter"), cup.closes_at - LONGEST_WAIT / 2
    with holding_back_the_seal("cup", arrived_at):
        pass_deadline(cup, set_clock)
        with refused("submissions_waiting"):
            request_seal(cup, host=host_of(cup))
        send(waiter, 1, 0, 1, 0, arrived_at=arrived_at)
    work()
    assert publish(cup).places[0][1] == waiter.number


def test_under_another_web_server_it_is_noted_while_it_waits_to_be_read(monkeypatch):
    cup, seen, admit = make_test_set(), [], READING_FILES.admit
    monkeypatch.setattr(
        READING_FILES, "admit", lambda **how: seen.append(any_is_waiting(cup)) or admit(**how)
    )
    entrant = make_entrant(cup)
    send(entrant, 1, 0, 1, 0)
    with refused("bad_file"):
        send(entrant, "yes and no")
    assert seen == [True, True] and not any_is_waiting(cup)


def test_neither_a_late_one_nor_one_whose_process_died_holds_back_the_seal(set_clock):
    cup = make_test_set()
    WaitingSubmission.objects.create(tournament=cup, arrived_at=cup.closes_at - 2 * LONGEST_WAIT)
    pass_deadline(cup, set_clock)
    with holding_back_the_seal("cup", timezone.now()), holding_back_the_seal("no-such", timezone.now()):
        assert not any_is_waiting(cup)


def test_the_web_server_knows_both_addresses():
    for path in reverse("competitions:submit", args=["cup"]), API + "submissions/":
        assert SUBMISSION_PATH.search(path)[1] == "cup"
