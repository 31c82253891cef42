"""Each test ends with `game.check()`: no acknowledged forecast is lost, and the boards are right."""

import threading
import time
from contextlib import contextmanager, suppress

import pytest
import redis
import requests
from celery import Celery

from competitions.jobs.runs import MAX_ATTEMPTS, TASK
from tests.pages import says
from tests.servers import frozen, wait_for
from tests.shared import shared

from ..playing import Game, post_form, sign_in
from .conftest import LEASE_SECONDS


def attempts(game):
    return game.runs()[0]["attempts"]


def boards_stored(stack, game):
    sql = "SELECT count(*) FROM competitions_board JOIN competitions_tournament t ON t.id = tournament_id"
    return stack.query(f"{sql} WHERE slug = %s AND scope = 'public'", game.slug)[0][0]


@contextmanager
def forecasts_arriving(game):
    """Entrants keep sending forecasts, whether or not the site takes them."""
    stop = threading.Event()

    def send():
        while not stop.wait(0.02):
            with suppress(OSError):
                game.everyone_forecasts("q5")

    def more_acknowledged():
        before = len(game.acknowledged)
        wait_for(lambda: len(game.acknowledged) > before)

    sender = threading.Thread(target=send)
    sender.start()
    try:
        more_acknowledged()
        yield
        more_acknowledged()
    finally:
        stop.set()
        sender.join()


def test_a_step_longer_than_the_lease_finishes_on_its_first_try(stack, gate, only_worker, game):
    pid = gate.hold(lambda: game.resolve(4, "yes"))
    time.sleep(LEASE_SECONDS + 1.5)
    assert stack.healthy("scoring")
    gate.release(pid)
    game.check()
    assert attempts(game) == 1


@pytest.mark.parametrize("fault", ["down", "frozen"])
def test_redis_is_away(stack, gate, only_worker, game, fault):
    pid = gate.hold(lambda: game.resolve(4, "yes"))
    with getattr(stack.redis, fault)():
        gate.release(pid)  # the worker finishes a run, and has no Redis to acknowledge it to
        game.settle()
        started = time.monotonic()
        game.everyone_forecasts("q5")
        game.resolve(5, "no")
        sign_in(stack, game.entrants[0])
        assert time.monotonic() - started < 20  # a guard against a hang: benchmarks/outages.py measures it
        assert game.updating()
        assert stack.healthy("web")
    sign_in(stack, game.entrants[0])
    game.check()
    assert stack.alive("scoring") == [only_worker]


def test_redis_restarts_empty_with_a_message_in_it(stack, gate, only_worker, game):
    pid = gate.hold(lambda: game.resolve(4, "yes"))
    game.everyone_forecasts("q5")
    game.resolve(5, "no")
    with redis.Redis.from_url(stack.redis.url) as broker:
        wait_for(lambda: broker.llen("scoring"))
    with stack.redis.down():
        pass
    gate.release(pid)
    game.check()
    assert stack.alive("scoring") == [only_worker]


def test_postgresql_crashes_mid_run_while_forecasts_arrive(stack, gate, only_worker, game):
    pid = gate.hold(lambda: game.resolve(4, "yes"))
    with forecasts_arriving(game):
        stack.postgres.stop("immediate")
        try:
            answers = [requests.get(f"{stack.url}/{probe}", timeout=90) for probe in ("healthz", "readyz")]
            assert [answer.status_code for answer in answers] == [200, 503]
        finally:
            stack.postgres.start()
    gate.release(pid)
    game.check()
    game.resolve(5, "no")
    game.check()
    assert stack.alive("scoring") == [only_worker]


def test_a_run_that_always_fails_stops_tells_the_host_and_blocks_nobody(
    stack, gate, people, only_worker, game
):
    leaderboard, runs_page = (f"{stack.url}/t/{game.slug}/{page}/" for page in ("leaderboard", "host/runs"))
    with gate.failing(questions=4):
        game.resolve(4, "yes")
        Game.begin(stack, people).check()
        wait_for(lambda: game.runs()[0]["state"] == "failed")
    assert attempts(game) == MAX_ATTEMPTS

    host = sign_in(stack, game.host)
    assert "scoring-failed" in says(host.get(leaderboard))
    assert "scoring-failed" not in says(requests.get(leaderboard))
    assert "RuntimeError: out of cheese" in host.get(runs_page).text
    retried = post_form(host, f"{runs_page}{game.runs()[0]['id']}/retry/", {}, page=runs_page)
    assert retried.status_code == 302
    game.check()


def test_a_message_delivered_twice_is_scored_once(stack, gate, two_workers, game):
    def deliver_again():
        with Celery(broker=stack.redis.url, set_as_current=False) as app:
            app.send_task(TASK, [game.runs()[0]["id"]], queue="scoring")

    before = boards_stored(stack, game)
    with redis.Redis.from_url(stack.redis.url) as broker:
        pid = gate.hold(lambda: game.resolve(4, "yes"))
        for _ in ("while it runs", "when it is done"):
            deliver_again()
            deliver_again()  # a worker takes this one only once it has dealt with the last
            wait_for(lambda: not broker.llen("scoring"))
            if pid:
                assert game.updating()
                pid = gate.release(pid)
            game.settle()
    game.check()
    assert (attempts(game), boards_stored(stack, game)) == (1, before + 1)


def test_two_workers_race_for_a_run_and_only_one_stores_it(stack, gate, two_workers, game):
    before = boards_stored(stack, game)
    first = gate.hold(lambda: game.resolve(4, "yes"))
    with frozen(first):
        second = gate.hold(lambda: None)  # it takes the run over when the lease ends
    gate.release(first)
    gate.release(second)
    wait_for(lambda: "taken over" in two_workers[first].log.read_text())
    game.check()
    assert (attempts(game), boards_stored(stack, game)) == (2, before + 1)


@pytest.mark.parametrize("last", ["yes", "undo", "no"])
def test_yes_undo_no_ends_on_the_no_board_whichever_run_finishes_last(gate, two_workers, game, last):
    def undo_then_no():
        pid = gate.hold(lambda: game.undo(4))
        gate.release(held.pop("yes"))
        return {"undo": pid, "no": gate.hold(lambda: game.resolve(4, "no"))}

    held = {"yes": gate.hold(lambda: game.resolve(4, "yes"))}
    if last == "yes":
        game.undo(4)
        game.resolve(4, "no")
    else:
        held = undo_then_no()
    final = held.pop(last)
    for pid in held.values():
        gate.release(pid)
    wait_for(lambda: [run["state"] for run in game.runs() if run["state"] != "done"] == ["running"])
    assert game.updating() == (last == "no")
    gate.release(final)
    game.check()
    assert game.api("questions/4/")["resolution"]["outcome"] == "no"


def test_acx_through_redis_and_separate_workers(stack, gate, people, two_workers):
    files = [shared(f"data/acx2023/{name}.csv") for name in ("forecasts", "questions")]
    stack.manage("import_tournament", "acx", *files, "--visibility=listed")
    acx = Game(stack, people, "acx").settle()
    original = acx.board()
    assert original[0][0] == "f2396"
    assert acx.api("leaderboard/?mechanism=standard")["results"][0]["forecaster"] == "f0674"

    acx.resolve(1, "no")
    no_board = acx.settle().board()
    assert no_board != original
    acx.resolve(1, "yes")
    assert acx.settle().board() == original

    pid = gate.hold(lambda: acx.undo(1))
    acx.resolve(1, "no")
    wait_for(lambda: not acx.updating())
    gate.release(pid)
    assert acx.settle().board() == no_board
    acx.check(["womac"])


def test_a_worker_is_killed_mid_run(gate, two_workers, game):
    with forecasts_arriving(game):
        pid = gate.hold(lambda: game.resolve(4, "yes"))
        two_workers[pid].kill()
        two_workers[pid].wait()
    game.check()
    assert attempts(game) == 2
    game.resolve(5, "no")
    game.check()
