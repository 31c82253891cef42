import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection, HTTPResponse

import pytest
from django.core.handlers.wsgi import WSGIRequest
from waitress import wasyncore

from competitions.core.ranges import ranged_download
from config.web_server import FORECAST_BYTES, FORECAST_THREADS, USUAL_SWITCH_SECONDS, Channel, create_server
from tests.servers import wait_for
from tests.system.site import ROOT


class Clockwork:
    """A server with one thread, which answers with each request's arrival. `/hold` waits for `release`."""

    def __init__(self):
        self.release, self.channels = threading.Event(), {}
        self.waiting = []
        self.server = create_server(
            self.application, self.channels, self.while_waiting, host="127.0.0.1", port=0, threads=1
        )

    @contextmanager
    def while_waiting(self, slug, arrived_at):
        if slug == "broken":
            raise OSError("The database is away")
        self.waiting.append((slug, arrived_at))
        yield
        self.waiting.remove((slug, arrived_at))

    def application(self, environ, start_response):
        if environ["PATH_INFO"].startswith("/hold"):
            self.release.wait(60)
        start_response("200 OK", [])
        return [json.dumps(environ["brierpatch.arrived_at"]).encode()]

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.server.effective_port), timeout=60)

    def connections(self):
        return [each for each in list(self.channels.values()) if isinstance(each, Channel)]

    def wait_until_it_has(self, requests):
        wait_for(lambda: sum(len(each.requests) for each in self.connections()) == requests)


@pytest.fixture
def web():
    web = Clockwork()
    loop = threading.Thread(target=web.server.run, daemon=True)
    loop.start()
    yield web
    web.release.set()
    web.server.task_dispatcher.shutdown()
    web.server.trigger.pull_trigger(lambda: wasyncore.close_all(web.channels))
    loop.join()


def arrival(client):
    answer = HTTPResponse(client)
    answer.begin()
    return json.load(answer)


def test_a_request_arrives_before_it_waits_for_a_thread_whatever_its_headers_say(web):
    with web.connect() as slow, web.connect() as client:
        slow.sendall(b"GET /hold HTTP/1.1\r\n\r\n")
        web.wait_until_it_has(1)
        sent = time.time()
        client.sendall(b"GET / HTTP/1.1\r\nbrierpatch.arrived_at: 1\r\nbrierpatch.arrived-at: 1\r\n\r\n")
        web.wait_until_it_has(2)
        released = time.time()
        web.release.set()
        assert sent <= arrival(client) <= released


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (b"Content-Length: 2\r\n\r\n1", b"2"),
        (b"Transfer-Encoding: chunked\r\n\r\n1\r\n1\r\n", b"0\r\n\r\n"),
    ],
)
def test_a_request_arrives_with_its_last_byte_even_when_it_began_behind_another(web, start, end):
    with web.connect() as client:
        client.sendall(b"GET / HTTP/1.1\r\n\r\nPOST / HTTP/1.1\r\n" + start)
        first = arrival(client)
        finished = time.time()
        client.sendall(end)
        assert first <= finished <= arrival(client)


SERVE_WITH_FEW_FILES = """
import resource, sys
resource.setrlimit(resource.RLIMIT_NOFILE, (256, int(sys.argv[1])))
from config.web_server import create_server

def application(environ, start_response):
    start_response("200 OK", [])
    with open("LICENSE", "rb") as file:
        return [file.read()]

server = create_server(application, {}, host="127.0.0.1", port=0)
print(server.effective_port, server.adj.connection_limit, flush=True)
server.run()
"""


@pytest.mark.parametrize(("ceiling", "room"), [(1000, 450), (256, 78)])
@pytest.mark.heavy
def test_fifty_browsers_are_served_under_a_limit_of_256_files(ceiling, room):
    command = [sys.executable, "-c", SERVE_WITH_FEW_FILES, str(ceiling)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as server, ExitStack() as stack:
        stack.callback(server.kill)
        port, limit = map(int, server.stdout.readline().split())
        assert limit == room
        clients = [HTTPConnection("127.0.0.1", port, timeout=60) for _ in range(50 * 6)]
        for client in clients:
            stack.callback(client.close)
            client.request("GET", "/")
        assert {client.getresponse().status for client in clients} == {200}


@pytest.mark.parametrize(
    "path",
    [
        "/t/cup/forecast/?page=2",
        "/api/v1/tournaments/cup/forecasts/batch/",
        "/api/metaculus/questions/forecast/",
    ],
)
def test_a_forecast_is_answered_while_every_other_thread_is_held(web, path):
    held, large, small = (
        HTTPConnection("127.0.0.1", web.server.effective_port, timeout=60) for _ in range(3)
    )
    held.request("GET", "/hold")
    web.wait_until_it_has(1)
    large.request("POST", path, b" " * (FORECAST_BYTES + 1))
    web.wait_until_it_has(2)
    small.request("POST", path, b"{}")
    assert small.getresponse().status == 200
    web.wait_until_it_has(2)
    web.release.set()
    assert (held.getresponse().status, large.getresponse().status) == (200, 200)
    for connection in held, large, small:
        connection.close()


def test_a_small_forecast_passes_a_queue_of_long_forms(web):
    """Each of these forms holds its thread, so the small one is answered only if it is taken before them."""
    port, first = web.server.effective_port, threading.Event()
    application = web.application

    def holding(environ, start_response):
        if environ["PATH_INFO"].startswith("/first"):
            first.wait(60)
        return application(environ, start_response)

    web.server.application = holding
    waiting = [("/hold", 0), *[("/first/forecast/", 0)] * FORECAST_THREADS]
    waiting += [*[("/hold/forecast/", FORECAST_BYTES)] * FORECAST_THREADS, ("/forecast/", 50)]
    with ExitStack() as stack:
        for count, (path, size) in enumerate(waiting, 1):
            last = HTTPConnection("127.0.0.1", port, timeout=20)
            stack.callback(last.close)
            last.request("POST", path, b" " * size)
            web.wait_until_it_has(count)
        first.set()
        assert last.getresponse().status == 200


def test_forecasts_use_the_usual_threads_too(web):
    """Or two that wait for one tournament's lock would hold up every other tournament's."""
    web.server.task_dispatcher.set_thread_count(3)
    wait_for(lambda: web.server.task_dispatcher.active_count == 0)
    with ExitStack() as connections:
        for count, path in enumerate(["/hold/forecast/"] * 3 + ["/forecast/"]):
            web.wait_until_it_has(count)
            wait_for(lambda: not web.server.task_dispatcher.queue)
            client = connections.enter_context(web.connect())
            client.sendall(f"POST {path} HTTP/1.1\r\n\r\n".encode())
        assert arrival(client)


@pytest.mark.parametrize(
    "path", ["/hold/t/cup/submit/", "/hold/api/v1/tournaments/cup/submissions/?decimal=,"]
)
def test_a_page_is_served_while_submissions_wait_on_disk_and_each_is_noted_until_it_is_answered(web, path):
    with ExitStack() as stack:
        page, *teams = (
            stack.enter_context(closing(HTTPConnection("127.0.0.1", web.server.effective_port, timeout=20)))
            for _ in range(7)
        )
        for team in teams:
            team.request("POST", path, b" " * 2**20)
        wait_for(lambda: len(web.waiting) == len(teams))
        noted = sorted(web.waiting)
        assert sys.getswitchinterval() < USUAL_SWITCH_SECONDS
        assert all(each.requests[0].body_rcv.buf.overflowed for each in web.connections())
        page.request("GET", "/t/cup/submit/")
        assert page.getresponse().status == 200
        web.release.set()
        assert sorted(("cup", json.load(team.getresponse())) for team in teams) == noted
        wait_for(lambda: not web.waiting and sys.getswitchinterval() == USUAL_SWITCH_SECONDS)


def test_a_submission_that_cannot_be_noted_is_still_served(web):
    with web.connect() as client:
        client.sendall(b"POST /t/broken/submit/ HTTP/1.1\r\n\r\n")
        assert arrival(client)


@pytest.mark.parametrize("requests", [1, 2])
def test_a_large_download_that_nobody_reads_holds_no_thread(web, tmp_path, requests):
    with (tmp_path / "large").open("wb") as file:
        file.truncate(5 * 2**30)

    def application(environ, start_response):
        opener = partial((tmp_path / "large").open, "rb")
        answer = ranged_download(WSGIRequest(environ), opener, name="large", size=5 * 2**30, version="1")
        start_response(f"{answer.status_code} OK", list(answer.items()))
        return environ["wsgi.file_wrapper"](answer.file_to_stream)

    web.server.application = application
    with web.connect() as stalled, web.connect() as other:
        stalled.sendall(b"GET / HTTP/1.1\r\n\r\n" * requests)
        assert stalled.recv(12) == b"HTTP/1.1 200"
        other.sendall(b"GET / HTTP/1.1\r\nRange: bytes=5000000000-5000000002\r\n\r\n")
        answer = HTTPResponse(other)
        answer.begin()
        assert (answer.status, answer.read()) == (206, bytes(3))
