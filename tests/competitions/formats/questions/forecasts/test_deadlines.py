"""One service decides what is in time, so the form, the upload and the API must all agree."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection, transaction

from competitions.core.arrival import ARRIVED_AT
from competitions.formats.questions import sheets
from competitions.formats.questions.forecasts import taking
from competitions.formats.questions.resolutions import unresolve_question
from competitions.jobs.worker import sweep
from competitions.models import Forecast, Tournament
from competitions.publishing.seals import receipt_of
from competitions.tournaments.settings import update_tournament
from tests import publishing
from tests.factories import (
    board_rows,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    resolve,
)
from tests.pages import faults, form_values, previewed, says, submit, text_of
from tests.servers import wait_for

TICK = timedelta(microseconds=1)


def by_form(client, percent):
    filled = form_values(client.get("/t/cup/forecast/")) | {"forecast-1-0": str(percent)}
    return lambda: "saved" in says(client.post("/t/cup/forecast/", filled, follow=True))


def by_upload(client, percent):
    preview = previewed(client, "/t/cup/forecast/upload/", f"question,probability\nq1,{percent}%\n")
    return lambda: "saved" in says(client.post(preview.redirect_chain[-1][0], follow=True))


def by_api(client, percent):
    body = {"question": "q1", "probability": percent / 100}
    return lambda: (
        client.post("/api/v1/tournaments/cup/forecasts/", body, "application/json").status_code == 201
    )


@pytest.fixture(params=[by_form, by_upload, by_api])
def prepare(request):
    """Gets a forecast ready, and returns a function that sends it and says whether it was accepted."""
    return request.param


def opened(**question_fields):
    tournament = make_tournament()
    question = make_question(tournament, **question_fields)
    return tournament, question, make_entrant(tournament, "Ada")


@pytest.mark.parametrize(("after_close", "accepted"), [(-TICK, True), (0 * TICK, False), (TICK, False)])
def test_the_instant_of_the_close_is_too_late(db, prepare, set_clock, after_close, accepted):
    close = in_days(1)
    tournament, question, entrant = opened(closes_at=close)
    send = prepare(client_for(entrant.user), 80)
    set_clock(close + after_close)
    assert send() == accepted == Forecast.objects.exists()
    set_clock(in_days(1))
    resolve(question, 1)
    assert board_rows(tournament) == [("Ada", 1, 0.04)] * accepted


@pytest.mark.parametrize(
    ("typed", "close"),
    [
        ("2030-03-10T03:30", datetime(2030, 3, 10, 7, 30, tzinfo=UTC)),  # just after the clocks go forward
        ("2030-11-03T02:30", datetime(2030, 11, 3, 7, 30, tzinfo=UTC)),  # just after they go back
    ],
)
def test_a_close_across_a_daylight_saving_change(db, prepare, set_clock, typed, close):
    set_clock(close - timedelta(days=2))
    host = make_user(may_host=True)
    new = {
        "title": "Cup",
        "slug": "cup",
        "mechanism": "womac",
        "timezone": "America/New_York",
        "closes_at": typed,
    }
    submit(client_for(host), "/new/", new)
    tournament = Tournament.objects.get()
    make_question(tournament)
    early, late = (prepare(client_for(make_entrant(tournament).user), 80) for _ in range(2))
    assert f"{typed[-5:]} E" in text_of(client_for().get("/t/cup/"))
    set_clock(close - TICK)
    assert early()
    set_clock(close)
    assert not late()


@pytest.mark.parametrize("typed", ["2030-03-10T02:30", "2030-11-03T01:30"])
def test_a_close_that_the_clocks_skip_or_repeat_is_refused(db, typed):
    new = {
        "title": "Cup",
        "slug": "cup",
        "mechanism": "womac",
        "timezone": "America/New_York",
        "closes_at": typed,
    }
    assert "closes_at" in faults(submit(client_for(make_user(may_host=True)), "/new/", new))


def test_under_a_backdated_cutoff_the_earlier_forecast_stands(db, prepare, set_clock):
    tournament, question, entrant = opened()
    client, known_at = client_for(entrant.user), in_days(1)
    assert prepare(client, 60)()
    set_clock(known_at)
    assert prepare(client, 99)()
    set_clock(in_days(1))
    resolve(question, 1, known_at=known_at)
    assert board_rows(tournament) == [("Ada", 1, 0.16)]
    resolve(question, 0)
    assert board_rows(tournament) == [("Ada", 1, 0.36)]
    resolve(question, 1, known_at=known_at + TICK)
    assert board_rows(tournament) == [("Ada", 1, 0.0001)]


def test_unresolving_never_reopens_a_question(db, prepare):
    tournament, question, entrant = opened()
    send = prepare(client_for(entrant.user), 100)
    resolve(question, 1)
    unresolve_question(question, host=host_of(tournament))
    update_tournament(tournament, host=host_of(tournament), closes_at=in_days(30))
    assert not send()
    assert not Forecast.objects.exists()


def test_a_resolved_private_question_takes_forecasts_that_do_not_count(db, prepare):
    tournament, question, entrant = opened(private=True)
    forecast(entrant, question, 0.6)
    resolve(question, 1)
    assert prepare(client_for(entrant.user), 100)()
    assert board_rows(tournament, "private") == [("Ada", 1, 0.16)]


def test_a_forecast_stamped_by_a_fast_clock_still_counts(db, set_clock):
    tournament, question, entrant = opened()
    now = in_days(0)
    set_clock(now + timedelta(seconds=2))
    forecast(entrant, question, 0.6)
    set_clock(now)
    resolve(question, 1)
    assert board_rows(tournament) == [("Ada", 1, 0.16)]


def on_own_connection(action):
    try:
        return action()
    finally:
        connection.close()


def someone_waits_for_a_lock():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM pg_locks JOIN pg_database ON database = pg_database.oid "
            "WHERE NOT granted AND datname = current_database()"
        )
        return cursor.fetchone()[0]


def race(first, second):
    """Start `second` while `first` has done its work but not committed."""
    started, commit = threading.Event(), threading.Event()

    def uncommitted():
        with transaction.atomic():
            result = first()
            started.set()
            commit.wait(60)
        return result

    with ThreadPoolExecutor() as pool:
        leader = pool.submit(on_own_connection, uncommitted)
        assert started.wait(60)
        follower = pool.submit(on_own_connection, second)
        try:
            wait_for(lambda: follower.done() or someone_waits_for_a_lock())
        finally:
            commit.set()
        return leader.result(), follower.result()


def test_a_forecast_just_behind_a_resolution_is_refused(postgresql, prepare):
    tournament, question, entrant = opened()
    _, accepted = race(lambda: resolve(question, 1), prepare(client_for(entrant.user), 80))
    assert not accepted
    assert board_rows(tournament) == [] == list(Forecast.objects.all())


def test_a_forecast_just_ahead_of_a_resolution_is_counted(postgresql, prepare):
    tournament, question, entrant = opened()
    send = prepare(client_for(entrant.user), 80)
    accepted, rows = race(send, lambda: resolve(question, 1) or board_rows(tournament))
    assert accepted
    assert rows == [("Ada", 1, 0.04)]


def arriving(client, moment):
    """From now on, the web server says that this client's requests reached it at that moment."""
    client.defaults[ARRIVED_AT] = moment.timestamp()
    return client


@pytest.mark.parametrize(("after_close", "accepted"), [(-11, True), (1, False)])
def test_a_forecast_that_waited_is_judged_by_its_arrival(db, prepare, set_clock, after_close, accepted):
    close = in_days(0.5)
    tournament, question, entrant = opened(closes_at=close)
    send = prepare(client := client_for(entrant.user), 80)
    arriving(client, close + timedelta(seconds=after_close))
    set_clock(close + timedelta(seconds=27))
    sweep()
    assert send() == accepted
    resolve(question, 1)
    assert board_rows(tournament) == [("Ada", 1, 0.04)] * accepted


@pytest.mark.parametrize(("private", "rows"), [(True, [("Ada", 1, 0.04)]), (False, [("Ada", 1, 0.16)])])
def test_one_that_a_resolution_overtook_counts_unless_it_was_revealed(db, prepare, private, rows):
    tournament, question, entrant = opened(private=private)
    forecast(entrant, question, 0.6)
    send = prepare(arriving(client_for(entrant.user), in_days(0)), 80)
    resolve(question, 1)
    assert board_rows(tournament, "private") == [("Ada", 1, 0.16)]
    assert send() == private
    assert board_rows(tournament, "private") == rows


def test_rows_gathered_just_before_such_a_forecast_is_stored_are_not_kept(db, monkeypatch):
    tournament, question, entrant = opened(private=True)
    send = by_api(arriving(client_for(entrant.user), in_days(0)), 80)
    resolve(question, 1)
    gather = sheets.gather_rows

    def overtaken(*arguments):
        monkeypatch.undo()
        return gather(*arguments), send()

    monkeypatch.setattr(sheets, "gather_rows", lambda *arguments: overtaken(*arguments)[0])
    assert board_rows(tournament, "private") == [("Ada", 1, 0.04)]


def test_updates_are_ordered_by_arrival_not_by_storing(db, prepare):
    tournament, question, entrant = opened()
    first = prepare(arriving(client_for(entrant.user), in_days(0)), 10)
    forecast(entrant, question, 0.9)
    assert first()
    resolve(question, 1)
    assert board_rows(tournament) == [("Ada", 1, 0.01)]


def test_the_later_update_stands_after_the_clock_steps_back(db, prepare, set_clock):
    tournament, question, entrant = opened()
    assert prepare(client_for(entrant.user), 10)()
    set_clock(in_days(0) - timedelta(seconds=20))
    assert prepare(client_for(entrant.user), 90)()
    resolve(question, 1)
    assert board_rows(tournament) == [("Ada", 1, 0.01)]
    assert receipt_of(publishing.seal(tournament), entrant).standing[0].units == (900_000,)


@pytest.mark.parametrize("noticed_by", ["the sweeper", "a late forecast", "a host"])
def test_nothing_reopens_when_the_clock_steps_back(db, prepare, set_clock, noticed_by):
    close = in_days(1)
    tournament, _, entrant = opened(closes_at=close)
    late, later = (door(client_for(entrant.user), 80) for door in (by_form, prepare))
    set_clock(close + timedelta(seconds=5))
    {"the sweeper": sweep, "a late forecast": late, "a host": lambda: make_question(tournament)}[noticed_by]()
    set_clock(close - timedelta(seconds=15))
    assert not later()
    assert client_for().get("/api/v1/tournaments/cup/questions/1/").json()["status"] == "closed"


def test_a_step_back_gives_no_hindsight_on_a_private_question(db, prepare, set_clock):
    tournament, question, entrant = opened(private=True)
    forecast(entrant, question, 0.6)
    set_clock(in_days(1))
    resolve(question, 1)
    set_clock(in_days(0) - timedelta(seconds=20))
    assert prepare(client_for(entrant.user), 100)()
    set_clock(in_days(1))
    assert board_rows(tournament, "private") == [("Ada", 1, 0.16)]


def test_going_back_to_the_saved_forecast_beats_an_update_that_is_still_waiting(db):
    tournament, question, entrant = opened()
    forecast(entrant, question, 0.1)
    waiting, client = by_form(arriving(client_for(entrant.user), in_days(0)), 90), client_for(entrant.user)
    submit(client, "/t/cup/forecast/", {"retyped": "1"})
    assert waiting()
    resolve(question, 0)
    assert board_rows(tournament) == [("Ada", 1, 0.01)]


def test_a_large_batch_is_read_before_the_lock_is_taken(db):
    tournament = make_tournament()
    keys = [make_question(tournament).key for _ in range(taking.READ_UNDER_LOCK + 1)]
    depths = []

    def read(questions):
        depths.append(len(connection.atomic_blocks))
        return [taking.Answer(key, each.shape, (500_000,), "") for key, each in questions.items()]

    accepted = taking.take_forecasts(tournament, make_entrant(tournament), keys, read)
    assert (len(accepted.answers), depths) == (len(keys), [len(connection.atomic_blocks)])
