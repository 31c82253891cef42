import threading

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext

from competitions.formats.questions.resolutions import resolve_question
from competitions.jobs.worker import sweep
from competitions.management.sweeper import sweep_until
from competitions.models import Question, Run
from competitions.notifications.webhooks.hooks import add_webhook
from scoring import registry
from tests.competitions.formats.submissions.worlds import make_test_set
from tests.factories import (
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    move_crowds,
    played_tournament,
    resolve_all,
    work,
)

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def sweep_once(settings, tmp_path):
    """As the sweeper does. It says whether the heart has beaten."""
    settings.HEARTBEAT_FILE = tmp_path / "heartbeat"

    def sweep_once():
        stop = threading.Event()
        stop.wait = lambda seconds: stop.set()
        sweep_until(stop)
        return settings.HEARTBEAT_FILE.exists()

    return sweep_once


def test_a_mechanism_that_was_uninstalled_stops_no_webhook_and_no_heartbeat(
    receiver, sweep_once, monkeypatch
):
    for slug, mechanism in ("broken", "womac"), ("sound", "standard"):
        cup, questions, _ = played_tournament(slug, mechanism=mechanism)
        add_webhook(cup, f"{receiver.url}/{slug}", ["question.resolved", "board.updated"], host=host_of(cup))
        resolve_all(questions[:3])
    installed = {name: each for name, each in registry.mechanisms().items() if name != "womac"}
    monkeypatch.setattr(registry, "mechanisms", lambda: installed)
    assert sweep_once()
    work(Run.Kind.WEBHOOK)
    assert sorted(each.path for each in receiver.received) == ["/broken"] * 3 + ["/sound"] * 4


def test_a_tournament_that_fails_in_a_step_holds_up_no_other_and_is_logged_once(
    sweep_once, set_clock, caplog
):
    questions = [
        make_question(make_tournament(slug), private=True, closes_at=in_days(1))
        for slug in ("one", "damaged", "two")
    ]
    for question in questions:
        resolve_question(question, "yes", host=host_of(question.tournament), known_at="hosts_only")
    Question.objects.filter(pk=questions[1].pk).update(opens_at=in_days(5))
    set_clock(in_days(2))
    assert sweep_once() and sweep_once()
    assert {each.tournament.slug for each in Question.objects.exclude(resolution=None)} == {"one", "two"}
    assert ["damaged" in record.message for record in caplog.records] == [True]


def test_a_step_that_fails_holds_up_no_other(set_clock):
    def refuse_runs(execute, sql, *arguments):
        if Run._meta.db_table in sql:
            raise OperationalError("This table is damaged")
        return execute(sql, *arguments)

    make_question(make_tournament(), closes_at=in_days(1))
    set_clock(in_days(2))
    with connection.execute_wrapper(refuse_runs):
        sweep()
    assert Question.objects.get().close_passed


def test_there_is_no_heartbeat_without_the_database(sweep_once, monkeypatch):
    def refuse(parameters):
        raise OperationalError("The database is away")

    with monkeypatch.context() as patch:
        connection.close()
        patch.setattr(connection, "get_new_connection", refuse)
        assert not sweep_once()


def test_idle_tournaments_add_no_query_to_a_sweep(set_clock, settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"SEND_MAIL": True}

    def queries_with_more(batch):
        for sort, rules in {"season": {"options": {"checkpoints": 5}}, "live": {"crowd": "closed"}}.items():
            cup = make_tournament(f"{sort}-{batch}", closes_at=in_days(90), **rules)
            forecast(make_entrant(cup), make_question(cup), 0.5)
        make_test_set(f"test-set-{batch}")
        for _ in range(3):  # by the third minute, every live crowd has caught up
            work(), move_crowds()
            set_clock(in_days(0.001))
            with CaptureQueriesContext(connection) as queries:
                sweep()
        return len(queries)

    assert len({queries_with_more(batch) for batch in range(3)}) == 1


def test_chores_are_done_in_one_sweep_of_sixty(monkeypatch):
    stop, sweeps, done = threading.Event(), [], []
    stop.wait = lambda seconds: sweeps.append(1) or (len(sweeps) > 60 and stop.set())
    monkeypatch.setattr("competitions.jobs.worker.CHORES", [lambda: done.append(len(sweeps))])
    sweep_until(stop)
    assert done == [0, 60]
