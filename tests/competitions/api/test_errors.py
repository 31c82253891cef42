import pytest
from django.db import OperationalError, connection

from competitions.core import limits
from competitions.models import Tournament
from tests.factories import client_for, host_of

from .calls import ROOT, T, refusal

QUESTIONS = T + "questions/"


def test_unknown_paths_and_methods(host):
    for path in ("nothing/", "tournaments", T + "forecasts", "%0A", QUESTIONS + "9" * 5000 + "/", "%00/"):
        for method in ("GET", "POST", "OPTIONS"):
            assert host.refused(method, path) == (404, "not_found")
    for path in (QUESTIONS + "9" * 30 + "/", "tournaments/nowhere/", QUESTIONS + "?page=9"):
        assert host.refused("GET", path) == (404, "not_found")
    assert host.refused("POST", T + f"runs/{10**30}/retry/") == (404, "not_found")
    response = host.send("PUT", QUESTIONS)
    assert (refusal(response), response["Allow"]) == ((405, "method_not_allowed"), "GET, HEAD, POST")


def test_bodies_that_cannot_be_read(host):
    unreadable = [
        b"{",
        b"{'title': 1}",
        b'{"title": "\xff"}',
        b"[" * 500_000,
        b'{"a":' * 100_000,
        b'{"lower": 1e9999999999999999999999}',
        b'{"lower": %s}' % (b"9" * 1_000_000),
    ]
    for body in unreadable:
        assert host.refused("POST", QUESTIONS, body) == (400, "bad_json"), body[:20]
    for body in (b"[]", b"null", b'"title"', b"7"):
        assert host.refused("PATCH", T, body) == (400, "invalid", "body")
    nested = b'{"options": {"k": %s}}' % (b"[" * 700 + b"]" * 700)
    assert host.refused("PATCH", T, nested) == (400, "invalid", "options.k")
    for media in ("application/x-www-form-urlencoded", "multipart/form-data; boundary=b", "text/plain"):
        assert host.refused("POST", QUESTIONS, b"title=a", content_type=media) == (
            415,
            "unsupported_media_type",
        )
    assert host.refused("PATCH", T, headers={"Transfer-Encoding": "chunked"}) == (411, "length_required")


def test_the_size_limit_is_ours_and_exact(host, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = None
    body = b'{"title": "Padded"}'.ljust(limits.REQUEST_BYTES)
    assert host.ok("PATCH", T, body)["title"] == "Padded"
    assert host.refused("PATCH", T, body + b" ") == (413, "too_large")


def test_each_field_takes_one_type_and_sane_values(cup, host):
    wrong = {
        "title": [7, True, None, "", "  ", ["a"], "a\0b", "\ud83d", "x" * 501],
        "private": ["true", 1, None],
        "kind": ["maybe", "", 1, ["binary"]],
        "lower": [True, "1", float("nan"), float("inf"), 10**500],
        "options": ["Red|Green", {"Red": 1}, ["x"] * 51],
        "closes_at": [
            *("2130-01-31", "2130-01-31T18:00:00", "2130-02-30T00:00:00Z", "2130-01-01T00:00:00+99:00"),
            *("9999-12-31T23:59:59-23:00", "0001-01-01T00:00:00+23:00", "tomorrow", "", 5_000_000_000),
        ],
        "colour": ["red"],
    }
    for name, values in wrong.items():
        for value in values:
            assert host.refused("POST", QUESTIONS, {"title": "Fine", name: value}) == (400, "invalid", name)
    for prize in (True, 1.5, "1", -1, 10**30):
        assert host.refused("PATCH", T, {"prizes": [100, prize]}) == (400, "invalid", "prizes[1]")
    assert cup.questions.count() == 3


def test_faults_give_a_path_and_a_code_and_are_capped(host):
    questions = [{"key": "a", "title": "Fine"}, {"key": "b"}, {"key": "c", "title": "C", "\ud800": 1}, 7]
    faults = host.send("POST", QUESTIONS + "batch/", {"questions": questions}).json()["faults"]
    assert [(fault["item"], fault["code"]) for fault in faults] == [
        ("questions[1].title", "required"),
        ("questions[2].?", "unknown_field"),
        ("questions[3]", "invalid"),
    ]
    assert len(host.send("POST", QUESTIONS + "batch/", {"questions": [{}] * 100}).json()["faults"]) == 50


def test_bad_queries(host):
    for query in ("page=0", "page=x", "page_size=1001", "status=soon", "key=%00", "topic=" + "t" * 101):
        assert host.refused("GET", f"{QUESTIONS}?{query}") == (400, "invalid", query.partition("=")[0])


def test_the_answer_is_json_whatever_is_accepted(host):
    assert host.ok("GET", T, headers={"Accept": "text/html"})["slug"] == "cup"
    assert host.refused("GET", "nothing/", headers={"Accept": "text/csv"}) == (404, "not_found")


@pytest.mark.parametrize(
    ("error", "expected"), [(OperationalError, (503, "unavailable")), (KeyError, (500, "server_error"))]
)
def test_a_crash_keeps_the_shape_tells_nothing_and_is_logged(cup, caplog, error, expected):
    def crash(execute, sql, *details):
        if Tournament._meta.db_table in sql:
            raise error("a secret")
        return execute(sql, *details)

    client = client_for(host_of(cup), raise_request_exception=False)
    with connection.execute_wrapper(crash):
        response = client.get(ROOT + T)
    assert refusal(response) == expected
    assert b"secret" not in response.content
    assert [record.exc_info[0] for record in caplog.records] == [error]
