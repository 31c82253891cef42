import threading
import time
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from competitions.boards.stalls import stalled_tournaments
from competitions.core.errors import Conflict, Invalid
from competitions.core.outages import Outage
from competitions.jobs import runs, worker
from competitions.models import Run
from competitions.tournaments.failed_runs import retry_run
from tests import factories
from tests.servers import wait_for

KIND = Run.Kind.EXPERIMENT

pytestmark = pytest.mark.django_db


@pytest.fixture
def sent(monkeypatch):
    """The ids that would have gone to the broker."""
    ids = []
    monkeypatch.setattr(runs, "send", lambda run_id, kind: ids.append(run_id) or True)
    return ids


def finish(run):
    with runs.finishing(run):
        run.result = {"attempt": run.attempts}


def crash(run):
    raise RuntimeError("out of cheese")


def reread(run):
    return Run.objects.get(pk=run.pk)


def in_seconds(seconds):
    return timezone.now() + timedelta(seconds=seconds)


def test_a_run_is_claimed_once_and_not_early(set_clock):
    run = runs.queue_run(KIND, None, not_before=in_seconds(10))
    assert runs.claim(run.pk) is None
    set_clock(in_seconds(11))
    assert runs.claim(run.pk).attempts == 1
    assert runs.claim(run.pk) is None


def test_an_attempt_that_lost_its_lease_stores_nothing(set_clock):
    first = runs.claim(runs.queue_run(KIND, None).pk)
    runs.release_abandoned_runs()
    assert reread(first).state == Run.State.RUNNING

    set_clock(in_seconds(61))
    runs.release_abandoned_runs()
    set_clock(in_seconds(6))
    second = runs.claim(first.pk)
    for late in (finish, runs.keep_lease):
        with pytest.raises(runs.LostLease):
            late(first)
    runs.record_failure(first, "too late to matter")
    finish(second)
    assert (reread(first).result, reread(first).error) == ({"attempt": 2}, "")


def test_a_run_that_kills_every_worker_is_given_up(set_clock):
    run, claims = runs.queue_run(KIND, None), 0
    for _ in range(10):
        claims += runs.claim(run.pk) is not None
        set_clock(in_seconds(1000))
        runs.release_abandoned_runs()
    assert (claims, reread(run).state) == (runs.MAX_ATTEMPTS, Run.State.FAILED)
    assert "worker stopped" in reread(run).error


def test_a_refusal_is_not_tried_again(monkeypatch):
    def refuse(run):
        raise Invalid("too_few", "Too few questions.")

    monkeypatch.setitem(worker.WORK, KIND, refuse)
    run = runs.queue_run(KIND, None)
    worker.perform_run(run.pk)
    assert (reread(run).state, reread(run).error) == (Run.State.FAILED, "Too few questions.")


def test_being_handed_back_never_uses_up_the_attempts():
    run = runs.queue_run(KIND, None)
    for _ in range(runs.MAX_ATTEMPTS + 1):
        interrupted = runs.claim(run.pk)
        runs.hand_back_runs()
        with pytest.raises(runs.LostLease):
            finish(interrupted)
    assert runs.claim(run.pk).attempts == 1


def test_one_long_step_keeps_its_lease(transactional_db, monkeypatch, settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"LEASE_SECONDS": 0.2}

    def slow(run):
        wait_for(lambda: reread(run).due_at > run.due_at + timedelta(seconds=0.4), seconds=20)
        finish(run)

    monkeypatch.setitem(worker.WORK, KIND, slow)
    run = runs.queue_run(KIND, None, not_before=timezone.now())
    worker.perform_run(run.pk)
    assert reread(run).result == {"attempt": 1}


def test_work_that_hangs_loses_its_lease_in_the_end(transactional_db, settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"LEASE_SECONDS": 0.2, "RUN_SECONDS": 0.2}
    run = runs.claim(runs.queue_run(KIND, None, not_before=timezone.now()).pk)
    with runs.holding_lease(run):
        time.sleep(0.3)
        wait_for(lambda: runs.release_abandoned_runs() or reread(run).state == Run.State.PENDING, seconds=20)
        with pytest.raises(runs.LostLease):
            finish(run)


def test_a_worker_frozen_while_it_stores_does_not_stop_the_sweeper(postgresql, set_clock):
    locked, other = (runs.claim(runs.queue_run(KIND, None, not_before=timezone.now()).pk) for _ in range(2))
    set_clock(in_seconds(61))
    sweeper = threading.Thread(target=lambda: (runs.release_abandoned_runs(), connection.close()))
    with transaction.atomic():
        finish(locked)
        sweeper.start()
        sweeper.join(20)
        assert not sweeper.is_alive()
    assert (reread(locked).state, reread(other).state) == (Run.State.DONE, Run.State.PENDING)


def test_resending_puts_scoring_first_and_does_not_flood_the_broker(sent, monkeypatch, set_clock):
    monkeypatch.setattr(runs, "SWEEP_BATCH", 2)
    runs.queue_run(KIND, None, not_before=in_seconds(3600))
    backlog = [runs.queue_run(KIND, None).pk for _ in range(5)]
    scoring = runs.queue_run(Run.Kind.SCORING, None).pk
    set_clock(timezone.now())
    runs.resend_due_runs()
    runs.resend_due_runs()
    assert sent == [scoring, *backlog[:2]]

    finish(runs.claim(backlog[0]))
    runs.resend_due_runs()
    assert sent[3:] == [backlog[2]]


def test_a_broker_that_is_away_is_tried_once_not_once_a_run(monkeypatch):
    tries = []

    def refuse(*arguments, **options):
        tries.append(arguments)
        raise ConnectionRefusedError

    monkeypatch.setattr(runs, "broker_outage", Outage())
    monkeypatch.setattr(runs.celery, "signature", refuse)
    assert [runs.send(run_id, KIND) for run_id in range(3)] == [False] * 3
    assert len(tries) == 1


def test_only_the_newest_finished_runs_of_a_tournament_and_kind_are_kept(monkeypatch):
    monkeypatch.setattr(runs, "KEPT_RUNS", 2)
    monkeypatch.setitem(worker.WORK, KIND, finish)
    cup, other = factories.make_tournament("cup"), factories.make_tournament("other")
    bystanders = [runs.queue_run(KIND, other), runs.queue_run(Run.Kind.MAIL, cup)]
    for run in bystanders:
        finish(runs.claim(run.pk))
    failed, waiting, *done = (runs.queue_run(KIND, cup) for _ in range(6))
    runs.record_failure(runs.claim(failed.pk), "no", final=True)
    for run in done:
        worker.perform_run(run.pk)
    assert set(Run.objects.exclude(kind=Run.Kind.SCORING)) == {*bystanders, failed, waiting, *done[-2:]}


@pytest.fixture
def stalled(monkeypatch, set_clock):
    """A tournament whose scoring has failed for good, from a cause that has since gone."""
    tournament, questions, _ = factories.played_tournament()
    factories.resolve(questions[0], 1)
    run = tournament.runs.get(kind=Run.Kind.SCORING)
    with monkeypatch.context() as broken:
        broken.setitem(worker.WORK, Run.Kind.SCORING, crash)
        for _ in range(runs.MAX_ATTEMPTS):
            assert not stalled_tournaments()
            worker.perform_run(run.pk)
            set_clock(in_seconds(60))
    return tournament, run


def test_a_failed_run_keeps_its_error_and_is_retried_once_for_two_clicks(stalled):
    tournament, run = stalled
    host = factories.host_of(tournament)
    assert (reread(run).state, reread(run).error) == (Run.State.FAILED, "RuntimeError: out of cheese")
    assert list(stalled_tournaments()) == [tournament]

    again = retry_run(tournament, run, host=host)
    assert retry_run(tournament, run, host=host) == again
    assert not stalled_tournaments()
    assert factories.board_rows(tournament)[0][0] == "Ada"
    assert not stalled_tournaments()
    with pytest.raises(Conflict):
        retry_run(tournament, again, host=host)
