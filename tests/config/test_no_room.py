import json
import shutil
import tempfile
from http.client import HTTPResponse
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.wsgi import get_wsgi_application
from django.db import connection

from competitions.core import limits
from tests.factories import client_for, make_entrant, make_question, make_tournament

from .test_web_server import web  # noqa: F401

needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="Needs /dev/full")


def full_file(*_, **__):
    return Path("/dev/full").open("r+b", buffering=0)


@pytest.fixture
def send(web):  # noqa: F811
    web.server.application = get_wsgi_application()

    def send(path, length, body=b"", headers=""):
        with web.connect() as client:
            start = f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {length}\r\n\r\n"
            client.sendall(start.encode() + body)
            answer = HTTPResponse(client)
            answer.begin()
            assert answer.will_close
            return answer.status, answer.headers.get_content_type(), answer.read()

    return send


@pytest.mark.parametrize("headers", ["", "Expect: 100-continue\r\n"])
def test_an_oversized_body_gets_the_sites_own_page_or_error(send, transactional_db, headers):
    length = 20 * limits.MEGABYTE
    status, kind, page = send("/t/cup/forecast/upload/", length, headers=headers)
    assert (status, kind, b"10 MB" in page) == (413, "text/html", True)
    status, _, error = send("/api/v1/tournaments/", length, headers=headers)
    assert (status, json.loads(error)["code"]) == (413, "too_large")


@needs_full_device
def test_a_body_that_cannot_be_buffered_is_answered(send, web, transactional_db, monkeypatch):  # noqa: F811
    monkeypatch.setattr(tempfile, "TemporaryFile", full_file)
    web.server.adj.inbuf_overflow = 10_000
    status, _, error = send("/api/v1/tournaments/", 20_000, b"x" * 20_000)
    assert (status, json.loads(error)["code"]) == (503, "unavailable")


@pytest.fixture
def upload(transactional_db):
    cup = make_tournament()
    make_question(cup, key="q")
    client = client_for(make_entrant(cup).user, raise_request_exception=False)
    content = b"question,probability\nq,0.5\n" + b"\n" * 3_000_000
    return lambda: client.post("/t/cup/forecast/upload/", {"file": SimpleUploadedFile("upload.csv", content)})


@needs_full_device
def test_an_upload_to_a_full_disk_says_so(upload, monkeypatch):
    monkeypatch.setattr("django.core.files.temp.NamedTemporaryFile", full_file)
    answer = upload()
    assert (answer.status_code, "disk is full" in answer.text) == (503, True)


def test_an_upload_to_a_full_database_says_so(upload):
    if connection.vendor != "sqlite":
        pytest.skip("Only SQLite can be told that it is full")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count=1")  # no more than it has
    answer = upload()
    connection.close()
    assert (answer.status_code, "disk is full" in answer.text) == (503, True)


def test_a_site_with_no_room_for_an_upload_is_not_ready(db, client, monkeypatch):
    assert client.get("/readyz").status_code == 200
    full = shutil.disk_usage(".")._replace(free=limits.MEGABYTE)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    assert (client.get("/readyz").status_code, client.get("/healthz").status_code) == (503, 200)
