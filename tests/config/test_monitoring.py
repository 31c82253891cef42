import io
import json
import logging
import time
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.urls import include, path
from django.utils import timezone

from competitions.jobs.runs import queue_run
from competitions.management.sweeper import swept
from competitions.models import Run
from config import housekeeping
from config.monitoring import heartbeat
from config.monitoring.logs import JsonFormatter, TextFormatter

SECRET = "s3cret-in-the-path"

pytestmark = pytest.mark.django_db


def crash(request, token):
    raise LookupError(f"nothing for {token} at {request.path}")


urlpatterns = [path("invitation/<token>/", crash), path("", include("config.urls"))]


@pytest.fixture
def log(caplog):
    """Start logging in a given format. Returns what reads the log so far."""
    caplog.set_level(logging.INFO, "config")
    handler = logging.StreamHandler(io.StringIO())
    logging.root.addHandler(handler)
    yield lambda formatter: handler.setFormatter(formatter) or handler.stream.getvalue
    logging.root.removeHandler(handler)


@pytest.mark.urls(__name__)
@pytest.mark.parametrize("formatter", [JsonFormatter(), TextFormatter()])
@pytest.mark.parametrize("address", [f"/invitation/{SECRET}/", f"/invitation/{SECRET}é/", f"/typo/{SECRET}/"])
def test_no_log_holds_a_secret_from_an_address(client, log, formatter, address):
    logged = log(formatter)
    client.raise_request_exception = False
    crashed = client.get(f"{address}?next={SECRET}").status_code == 500
    assert crashed == ("nothing for <token> at /invitation/<token>/" in logged()) == ("typo" not in address)
    assert "request" in logged()
    assert SECRET not in logged()


def test_a_request_is_one_json_line(client, log):
    logged = log(JsonFormatter())
    client.get("/t/cup/leaderboard/")
    entry = json.loads(logged())
    expected = {
        "route": "/t/<slug:slug>/leaderboard/",
        "status": 404,
        "tournament": "cup",
        "client": "127.0.0.1",
    }
    assert expected.items() <= entry.items()


@pytest.mark.parametrize("probe", ["/healthz", "/readyz"])
def test_probes_need_no_host_name_or_https(client, settings, probe):
    settings.SECURE_SSL_REDIRECT = True
    assert client.get(probe, headers={"Host": "web:8000"}).status_code == 200
    assert client.post(probe).status_code == 405


@pytest.mark.parametrize(
    ("token", "sent", "status"),
    [("", "", 404), ("", "Bearer ", 404), ("t", "", 401), ("t", "Bearer é", 401), ("t", "Bearer t", 200)],
)
def test_metrics_need_their_token(client, settings, token, sent, status):
    settings.METRICS_TOKEN = token
    answer = client.get("/metrics", headers={"Authorization": sent})
    assert (answer.status_code, b"brierpatch_runs" in answer.content) == (status, status == 200)


def test_a_run_is_aged_from_when_it_could_start(client, settings, set_clock):
    settings.METRICS_TOKEN, now = "t", timezone.now()
    set_clock(now)
    for kind, seconds in [(Run.Kind.SCORING, -90), (Run.Kind.SCORING, -5), (Run.Kind.BEACON, 600)]:
        queue_run(kind, None, not_before=now + timedelta(seconds=seconds))
    lines = client.get("/metrics", headers={"Authorization": "Bearer t"}).text.splitlines()
    assert 'brierpatch_oldest_pending_run_age_seconds{kind="scoring"} 90.0' in lines
    assert 'brierpatch_oldest_pending_run_age_seconds{kind="beacon"} 0.0' in lines
    assert 'brierpatch_runs{kind="scoring",state="pending"} 2.0' in lines


def test_a_sweep_clears_expired_sessions():
    for key, days in [("expired", -1), ("live", 1)]:
        Session.objects.create(session_key=key, expire_date=timezone.now() + timedelta(days=days))
    housekeeping._clear_expired.cache_clear()
    swept.send(None)
    assert [session.pk for session in Session.objects.all()] == ["live"]


def test_a_heartbeat_can_be_dated_ahead_and_back_again(settings, tmp_path):
    file = settings.HEARTBEAT_FILE = tmp_path / "heartbeat"
    heartbeat.beat(ahead=3600)
    assert file.stat().st_mtime > time.time() + 3000
    heartbeat.beat()
    assert file.stat().st_mtime < time.time() + 1
