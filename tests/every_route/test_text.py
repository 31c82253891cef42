"""What people type stays text: in pages, charts, headers and spreadsheets."""

import csv
import io

import pytest
from bs4 import BeautifulSoup

from competitions.formats.questions.writing import update_question
from competitions.jobs.worker import sweep
from competitions.notifications.mail.announcements import send_announcement
from competitions.notifications.webhooks.events import event_choices
from competitions.notifications.webhooks.hooks import add_webhook
from competitions.people.entrants import disqualify_entrant
from competitions.publishing.notices import mail_imported_results
from tests.factories import host_of, in_days, verified, work

from .with_series import count_the_best
from .with_slices import sliced_paths
from .world import build_world, finish, resolve_public, trial

pytestmark = pytest.mark.django_db

HOSTILE = """=1+<x-evil a="'>{}</textarea></title></svg>" onx="1' ony='[a](javascript:b)"""


def pages(world):
    for role in ("entrant", "administrator"):
        client = world.client(role)
        for visit in world.visits():
            for path in [] if visit.name == "api_schema" else visit.paths[:3] + sliced_paths(visit, HOSTILE):
                response = trial(client, "get", path)
                yield path, response
                if b'name="q"' in response.body:
                    yield path, trial(client, "get", path, query_params={"q": HOSTILE})


def check(path, response):
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy and "http" not in policy, path
    assert not any("<x-evil" in value for value in response.headers.values()), path
    kind = response.headers.get("Content-Type", "")
    if kind.startswith("text/html"):
        soup = BeautifulSoup(response.body, "html.parser")
        assert not soup.select(
            "x-evil, [onx], [ony], [style], style, script:not([src]), [href^='javascript']"
        ), path
    if kind.startswith("text/csv"):
        cells = [cell for row in csv.reader(io.StringIO(response.body.decode())) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))], path
    return b"x-evil" in response.body


def test_hostile_text_is_shown_everywhere_and_runs_nowhere():
    world = build_world(HOSTILE)
    host = host_of(world.tournament)
    update_question(world.questions["first"], host=host, title=HOSTILE.format("Reworded"))
    disqualify_entrant(world.entrants[3], host=host, reason=HOSTILE)
    for advance in (resolve_public, finish):
        advance(world)
        assert sum(check(path, response) for path, response in pages(world)) > 120


def test_hostile_text_stays_text_in_mail_and_webhooks(smtp, receiver, set_clock):
    world = build_world(HOSTILE)
    tournament, host = world.tournament, host_of(world.tournament)
    for user in world.people["entrant"], host:
        verified(user)
    add_webhook(tournament, receiver.url, list(event_choices(tournament)), host=host)
    send_announcement(tournament, HOSTILE + "\r\nBcc: eve@example.org", HOSTILE, host=host)
    resolve_public(world)
    set_clock(in_days(1))
    sweep()
    finish(world)
    mail_imported_results(tournament, host=host)
    count_the_best(host)
    sweep()
    work()
    mail = smtp.take()
    assert len(mail) >= 4 and len(receiver.received) >= 6
    for message in mail:
        assert message.get_content_type() == "text/plain" and "Bcc" not in message
        assert "<x-evil" in message["Subject"] and "&lt;" not in message.get_content()
    for posted in receiver.received:
        assert posted.json["data"]["tournament"]["title"] == tournament.title
        assert not any("x-evil" in value for value in posted.headers.values())
