"""Through the real web server, which decides before it reads a body."""

import gzip
import json
import socket
from contextlib import ExitStack
from http.client import HTTPResponse

import numpy as np
import pytest
import requests
from django.core.wsgi import get_wsgi_application

from competitions.core import limits
from competitions.formats.submissions.upload_sizes import most_submission_bytes
from competitions.people.tokens import create_token
from config.web_server import LARGE_AT_ONCE
from tests.competitions.formats.submissions.worlds import API, make_test_set
from tests.factories import client_for, host_of, make_entrant, make_user

from .test_web_server import web  # noqa: F401

ROWS, CLASSES = 70_000, [f"c{n}" for n in range(10)]
LARGE = 13 * limits.MEGABYTE
CSRF = "a" * 32
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n"


def solution(padding=""):
    lines = (f"{n},{CLASSES[n % 10]},{'Private' if n % 3 else 'Public'}{padding}\n" for n in range(ROWS))
    return "id,target,Usage\n" + "".join(lines)


def full_precision():
    rows = [",".join(map(repr, row)) for row in np.random.default_rng(0).dirichlet([1] * 10, 99).tolist()]
    return (f"id,{','.join(CLASSES)}\n" + "".join(f"{n},{rows[n % 99]}\n" for n in range(ROWS))).encode()


def by_token(user):
    return {"Authorization": f"Bearer {create_token(user, 'test')}", "Content-Type": "text/csv"}


def by_cookie(user):
    return {"Cookie": f"sessionid={client_for(user).session.session_key}; csrftoken={CSRF}"}


@pytest.fixture
def cup(web, transactional_db):  # noqa: F811
    web.server.application = get_wsgi_application()
    cup = make_test_set(solution=solution())
    cup.url = f"http://localhost:{web.server.effective_port}"
    return cup


def announce(web, path, headers, length=LARGE, method="POST"):  # noqa: F811
    """Sends only the headers, and asks to be told whether to go on."""
    client, lines = web.connect(), "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    start = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n{lines}"
    client.sendall(f"{start}Content-Length: {length}\r\n\r\n".encode())
    return client


def first_status(client):
    return int(client.recv(12, socket.MSG_PEEK | socket.MSG_WAITALL).split()[1])


def test_a_large_solution_and_submissions_to_it_go_through_the_page_and_the_api(cup):
    padded, file, host = solution(" " * 200), full_precision(), host_of(cup)
    assert min(len(padded), len(file)) > LARGE
    assert requests.put(f"{cup.url}{API}solution/", padded, headers=by_token(host)).status_code == 200
    form = {"data": {"csrfmiddlewaretoken": CSRF}, "allow_redirects": False}
    page = requests.post(
        f"{cup.url}/t/cup/host/test-set/", files={"file": padded}, headers=by_cookie(host), **form
    )
    assert page.status_code == 302
    entrant = make_entrant(cup)
    for body in file, gzip.compress(file, 1), iter([file]):
        answer = requests.post(f"{cup.url}{API}submissions/", body, headers=by_token(entrant.user))
        assert answer.status_code == 201, answer.text
    requests.post(f"{cup.url}/t/cup/submit/", files={"file": file}, headers=by_cookie(entrant.user), **form)
    assert "up to 25 MB" in client_for(entrant.user).get("/t/cup/submit/").text
    losses = list(entrant.submissions.values_list("public_loss", flat=True))
    assert len(losses) == 4 and len(set(losses)) == 1


def test_only_those_who_may_use_an_address_are_asked_for_a_large_body(web, cup):  # noqa: F811
    make_test_set("small")
    entrant, host, submissions = make_entrant(cup).user, host_of(cup), f"{API}submissions/"
    for path, headers, status in [
        (submissions, by_token(entrant), 100),
        (f"{API}baselines/", by_token(host), 100),
        ("/t/cup/host/baselines/", by_cookie(host), 100),
        (submissions, {}, 413),
        (submissions, {"Authorization": "Bearer wrong"}, 413),
        (submissions, by_token(make_user()), 413),
        ("/t/cup/submit/", {"Cookie": "sessionid=wrong"}, 413),
        ("/t/cup/submit/", by_token(entrant), 413),
        (f"{API}solution/", by_token(entrant), 413),
        (f"{API}baselines/", by_token(entrant), 413),
        (f"{API}files/", by_token(host), 413),
        ("/api/v1/tournaments/small/submissions/", by_token(entrant), 413),
        ("/api/v1/tournaments/none/submissions/", by_token(entrant), 413),
        ("/nowhere/t/cup/submit/", by_cookie(entrant), 413),
    ]:
        with announce(web, path, headers) as client:
            assert first_status(client) == status, (path, headers)
    with announce(web, submissions, by_token(entrant), method="GET") as client:
        assert first_status(client) == 413


def test_the_limit_follows_from_the_solution_however_the_file_is_sent(web, cup):  # noqa: F811
    most, headers = most_submission_bytes(cup), by_token(make_entrant(cup).user)
    assert (
        most == 25 * limits.MEGABYTE and most_submission_bytes(make_test_set("small")) == limits.UPLOAD_BYTES
    )
    with announce(web, f"{API}submissions/", headers, 2 * most) as client:
        (answer := HTTPResponse(client)).begin()
        assert answer.status == 413 and "at most 25 MB" in json.load(answer)["message"]
    packed = requests.post(f"{cup.url}{API}submissions/", gzip.compress(b"\n" * (most + 1)), headers=headers)
    assert "limit of 25 MB" in packed.json()["message"]


def test_a_strangers_body_of_unknown_length_is_cut_off_at_the_usual_limit(web, cup):  # noqa: F811
    with web.connect() as client:
        client.sendall(f"POST {API}submissions/ HTTP/1.1\r\nHost: localhost\r\n".encode() + CHUNKED)
        most = limits.UPLOAD_BYTES + limits.REQUEST_BYTES
        client.sendall(f"{2 * most:x}\r\n".encode().ljust(most, b"x"))
        (answer := HTTPResponse(client)).begin()
        assert answer.status == 413 and "your token" in json.load(answer)["message"]


def test_one_account_has_only_a_few_large_bodies_here_at_once(web, cup):  # noqa: F811
    ann, bo = (by_token(make_entrant(cup, name).user) for name in ("Ann", "Bo"))
    with ExitStack() as clients:
        statuses = [
            first_status(clients.enter_context(announce(web, f"{API}submissions/", headers)))
            for headers in [*[ann] * (LARGE_AT_ONCE + 1), bo]
        ]
    assert statuses == [*[100] * LARGE_AT_ONCE, 429, 100]
