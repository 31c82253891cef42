import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import redis
import requests
from prometheus_client.parser import text_string_to_metric_families

from competitions.core import limits
from tests.servers import wait_for

from .conftest import METRICS_TOKEN

THREADS = 2 * 4


def connect(stack, start):
    client = socket.create_connection(("127.0.0.1", stack.port), timeout=30)
    client.sendall(start.encode())
    return client


def metric(stack, name, **labels):
    text = requests.get(f"{stack.url}/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    return sum(
        sample.value for sample in samples if sample.name == name and labels.items() <= sample.labels.items()
    )


@pytest.mark.parametrize(
    "start",
    [
        "",
        "GET / HTTP/1.1\r\nHo",
        "POST /accounts/login/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nx",
    ],
    ids=["silent", "half the headers", "half the body"],
)
def test_slow_clients_do_not_starve_the_site(stack, start):
    with ExitStack() as clients:
        for _ in range(10 * THREADS):
            clients.enter_context(connect(stack, start))
        assert requests.get(stack.url, timeout=30).status_code == 200


def test_an_oversized_body_is_refused_before_it_is_sent(stack):
    length = limits.UPLOAD_BYTES + limits.REQUEST_BYTES
    with connect(stack, f"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n") as client:
        assert client.recv(100).startswith(b"HTTP/1.1 413 ")


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_json_body_is_refused(stack, people, chunked):
    body = json.dumps({"title": "x" * limits.REQUEST_BYTES}).encode()
    headers = {"Authorization": f"Bearer {people[0].token}", "Content-Type": "application/json"}
    answer = requests.post(
        f"{stack.url}/api/v1/tournaments/", iter([body]) if chunked else body, headers=headers
    )
    assert answer.status_code == 413


def test_many_clients_are_counted_together_and_use_few_connections(stack):
    def visit(number):
        forged = {"X-Forwarded-For": f"192.0.2.{number}"}
        return requests.get(f"{stack.url}/api/v1/tournaments/", headers=forged).status_code

    def counts():
        with redis.Redis.from_url(stack.redis.url) as cache:
            limited = sum(int(cache.get(key)) for key in cache.keys("*:api:127.0.0.1:*"))
        return limited, metric(
            stack, "brierpatch_responses_total", route="/api/v1/tournaments/", method="GET"
        )

    before = counts()
    with ThreadPoolExecutor(40) as clients:
        assert set(clients.map(visit, range(120))) == {200}
    limited, answered = (after - earlier for after, earlier in zip(counts(), before, strict=True))
    assert answered == 120
    assert limited > 60  # a busy machine can make Redis late, and then a process counts alone
    [[connections]] = stack.query("SELECT count(*) FROM pg_stat_activity WHERE datname = 'brierpatch'")
    assert connections <= THREADS + 2 * len(stack.alive("scoring") + stack.alive("background")) + 2


def test_metrics_show_a_run_waiting_for_a_worker(stack, gate, only_worker, game):
    def age():
        return metric(stack, "brierpatch_oldest_pending_run_age_seconds", kind="scoring")

    pid = gate.hold(lambda: game.resolve(4, "yes"))
    assert age() == 0
    game.resolve(5, "no")
    assert 0 < age() < age()
    gate.release(pid)
    game.settle()
    assert age() == 0
    assert metric(stack, "brierpatch_redis_up") == 1


def test_the_web_log_is_json_and_holds_no_secret(stack, people):
    secret = "0123456789abcdef0123456789abcdef"
    requests.post(f"{stack.url}/accounts/first-host/{secret}/?code={secret}")
    stack.api("me/", token=people[0].token)
    log = stack.alive("web")[0].log.read_text()
    entries = [json.loads(line) for line in log.splitlines()]
    assert {"gunicorn.error", "django.security.csrf"} <= {entry["logger"] for entry in entries}
    assert ("/accounts/first-host/<slug:token>/", 403) in [(e.get("route"), e.get("status")) for e in entries]
    for hidden in (secret, people[0].token, stack.dot_env["SECRET_KEY"], stack.dot_env["POSTGRES_PASSWORD"]):
        assert hidden not in log


def test_stopping_lets_a_request_finish(stack, game):
    [web] = stack.alive("web")
    waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%forecast%'"
    with ThreadPoolExecutor() as background:
        with stack.connect() as database:
            database.execute("LOCK TABLE competitions_forecast")
            forecast = background.submit(game.forecast, game.entrants[0], "q5")
            wait_for(lambda: stack.query(waiting))
            web.terminate()
            wait_for(lambda: "Worker exiting" in web.log.read_text())  # the idle one
        forecast.result()
    assert web.wait(90) == 0
    stack.scale("web", 1)
    game.check()
