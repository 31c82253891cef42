from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from competitions.formats.questions.resolutions import annul_question, unresolve_question
from competitions.jobs.worker import sweep
from competitions.models import Entrant, Letter, Notice, Run, Tournament
from competitions.notifications.mail import notices
from competitions.people.entrants import remove_entrant
from competitions.people.profiles import update_profile
from competitions.publishing.notices import announce_result
from tests import publishing
from tests.factories import (
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    played_tournament,
    resolve,
    resolve_all,
    work,
)
from tests.smtp import SITE_URL, paths_in

START = datetime(2040, 1, 10, 12, tzinfo=UTC)


def after(**span):
    return START + timedelta(**span)


@pytest.fixture(autouse=True)
def start(set_clock):
    set_clock(START)


@pytest.fixture
def mail_at(smtp, set_clock):
    def mail_at(**span):
        set_clock(after(**span))
        sweep()
        work(Run.Kind.MAIL)
        return smtp.take()

    return mail_at


def test_only_those_with_unanswered_questions_are_reminded_and_only_once(mail_at):
    cup = make_tournament(closes_at=after(days=2))
    first, second = make_question(cup, title="Rain?"), make_question(cup, title="Snow?")
    make_question(cup, title="A draft", draft=True)
    ada, ben, cy, di = (make_entrant(cup, name) for name in ("Ada", "Ben", "Cy", "Di"))
    for entrant, question in ((ada, first), (ada, second), (ben, first)):
        forecast(entrant, question, 0.5)
    update_profile(ben.user, timezone="Asia/Tokyo")
    update_profile(cy.user, wants_notices=False)
    remove_entrant(di, host=host_of(cup), reason="Left")

    assert mail_at(hours=23) == []
    [message] = mail_at(hours=24)
    assert (message["To"], message["Subject"]) == (
        ben.user.email,
        "The Cup: 1 unanswered question closes soon",
    )
    assert "- Snow? (closes 12 Jan 2040, 21:00 JST)" in message.get_content()
    assert "Rain?" not in message.get_content()
    assert paths_in(message)[0] == "/t/cup/"
    assert mail_at(hours=25) == mail_at(hours=47) == []


def test_staggered_closes_share_reminders_and_each_is_named_once(mail_at):
    cup = make_tournament()
    for hour in range(30, 54):
        make_question(cup, title=f"At {hour}h", closes_at=after(hours=hour))
    make_entrant(cup)
    bodies = [message.get_content() for hour in range(0, 56, 2) for message in mail_at(hours=hour)]
    assert len(bodies) == 3
    assert ["".join(bodies).count(f"At {hour}h") for hour in range(30, 54)] == [1] * 24


def test_resolutions_are_batched_and_an_undone_one_is_left_out(mail_at):
    cup = make_tournament()
    rain, snow, slip, fog, late = (
        make_question(cup, title=title) for title in ["Rain", "Snow", "Slip", "Fog", "Late"]
    )
    make_entrant(cup)
    resolve(rain, 1)
    resolve(slip, 1)
    assert mail_at(minutes=14) == []
    resolve(snow, 0)
    annul_question(fog, host=host_of(cup), reason="Unclear")
    unresolve_question(slip, host=host_of(cup))

    [message] = mail_at(minutes=15)
    assert message["Subject"] == "The Cup: 3 questions have resolved"
    assert (
        "- Rain\n  Outcome: Yes\n- Snow\n  Outcome: No\n- Fog\n  Outcome: Annulled\n" in message.get_content()
    )
    assert mail_at(minutes=20) == []
    resolve(late, 1)
    assert mail_at(minutes=74) == []
    assert [message["Subject"] for message in mail_at(minutes=75)] == ["The Cup: 1 question has resolved"]
    assert mail_at(days=1) == []


def test_resolving_a_private_question_sends_nothing_and_changes_no_mail(mail_at, set_clock):
    def mail_of(slug, resolve_private):
        set_clock(START)
        cup = make_tournament(slug, closes_at=after(days=2))
        public, private = make_question(cup), make_question(cup, private=True)
        make_entrant(cup)
        if resolve_private:
            resolve(private, 1)
        timeline = [mail_at(minutes=30)]
        resolve(public, 1)
        timeline += [mail_at(minutes=40), mail_at(minutes=45), mail_at(hours=25), mail_at(hours=50)]
        return [
            [
                (each["Subject"], each.get_content().replace(slug, "").split("/opt-out/")[0])
                for each in messages
            ]
            for messages in timeline
        ]

    resolved, unresolved = mail_of("world-a", True), mail_of("world-b", False)
    assert resolved == unresolved
    assert list(map(len, resolved)) == [0, 0, 1, 1, 0]


def test_a_result_and_its_correction_are_each_announced_once(mail_at):
    cup = make_tournament()
    make_entrant(cup)
    announce_result(cup, 1)
    [message] = mail_at(seconds=1)
    assert (message["Subject"], paths_in(message)[0]) == ("The Cup: the result is out", "/t/cup/result/")

    for version in (1, 2, 2):
        announce_result(cup, version)
    assert [message["Subject"] for message in mail_at(seconds=2)] == [
        "The Cup: the result has been corrected"
    ]


def test_turning_mail_on_announces_nothing_old(mail_at):
    old, older = make_tournament("old"), make_tournament("older")
    make_entrant(old), make_entrant(older)
    resolve(make_question(old), 1)
    Tournament.objects.filter(slug="older").update(published_at=START)
    assert mail_at(days=4) == []


def test_with_mail_off_nothing_is_queued(django_assert_num_queries):
    cup = make_tournament(closes_at=after(hours=1))
    make_question(cup), make_entrant(cup)
    with django_assert_num_queries(0):
        notices.queue_due_notices()
    announce_result(cup, 1)
    assert not Run.objects.filter(kind=Run.Kind.MAIL).exists()


def test_an_idle_sweep_costs_one_query(mail_at, django_assert_num_queries):
    cup = make_tournament(closes_at=after(hours=1))
    make_question(cup), make_entrant(cup)
    assert len(mail_at(seconds=1)) == 1
    with django_assert_num_queries(1):
        notices.queue_due_notices()


def test_imported_addresses_and_switched_off_accounts_get_nothing(mail_at):
    cup = make_tournament()
    ada, ben, cy = make_entrant(cup), make_entrant(cup), make_entrant(cup)
    Entrant.objects.filter(pk=ben.pk).update(user=None, email="imported@example.org")
    cy.user.is_active = False
    cy.user.save()
    announce_result(cup, 1)
    assert [message["To"] for message in mail_at(seconds=1)] == [ada.user.email]


@pytest.mark.django_db(transaction=True)
def test_two_sweepers_make_one_notice(smtp, monkeypatch):
    make_question(make_tournament(closes_at=after(hours=1)))
    both_looked, due_notices = Barrier(2), notices.due_notices

    def look_together(now):
        due = due_notices(now)
        if not connection.in_atomic_block:
            both_looked.wait(30)
        return due

    def sweeper(_):
        notices.queue_due_notices()
        connection.close()

    monkeypatch.setattr(notices, "due_notices", look_together)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(sweeper, range(2)))
    assert Notice.objects.count() == Run.objects.filter(kind=Run.Kind.MAIL).count() == 1


@pytest.mark.parametrize(
    "title",
    [
        "Cup\r\nBcc: eve@example.org",
        "=?utf-8?q?Trust_me?=",
        "<b>R&D</b> {{ 7 }}",
        "Кубок 🏆 " * 20,
        "a\x1b[2Jb",
    ],
)
def test_names_and_titles_stay_text(mail_at, title):
    cup = make_tournament(title=title)
    make_entrant(cup, "<O'Neil & co>")
    announce_result(cup, 1)
    [message] = mail_at(seconds=1)
    assert message["Subject"].strip() == " ".join(title.split()) + ": the result is out"
    assert message["Bcc"] is None
    assert message.get_content_type() == "text/plain"
    assert message.get_content().startswith("Hello <O'Neil & co>,\n")


def test_the_opt_out_link_needs_a_post_but_no_sign_in(mail_at):
    cup = make_tournament()
    ada = make_entrant(cup)
    announce_result(cup, 1)
    [message] = mail_at(seconds=1)
    path, reader = paths_in(message)[-1], Client(enforce_csrf_checks=True)
    as_sent = dict(message.raw_items())  # mail readers ignore this header if it comes encoded
    assert as_sent["List-Unsubscribe"].strip() == f"<{SITE_URL}{path}>"
    assert message["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"

    assert reader.get(path).status_code == 200
    assert reader.post(path.replace("/opt-out/", "/opt-out/x")).status_code == 404
    announce_result(cup, 2)
    assert len(mail_at(seconds=2)) == 1

    Letter.objects.create(
        batch=1, user=ada.user, address=ada.user.email, opt_out_url=path, expires_at=timezone.now()
    )
    assert reader.post(path, {"List-Unsubscribe": "One-Click"}).status_code == 200
    assert not Letter.objects.exists()
    announce_result(cup, 3)
    assert mail_at(seconds=3) == []

    ada.user.delete()
    assert reader.post(path).status_code == 200


def test_publishing_queues_its_notice_in_the_same_transaction(mail_at):
    cup, questions, _ = played_tournament()
    resolve_all(questions)
    publishing.publish(cup)
    assert list(cup.notices.filter(kind="result").values_list("version", flat=True)) == [1]
