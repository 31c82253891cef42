"""Ranks in mail, announcements, and results for imported entrants."""

from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from competitions.core import limits
from competitions.formats.questions.files.tournament import read_tournament
from competitions.formats.questions.imports import import_tournament
from competitions.jobs.worker import sweep
from competitions.models import Run
from competitions.notifications.mail import sending
from competitions.notifications.mail.announcements import send_announcement
from competitions.notifications.mail.smtp import MailOutbox
from competitions.people.entry import join_tournament
from competitions.people.profiles import update_profile
from competitions.publishing.notices import mail_imported_results
from competitions.tables.source import Source
from tests import publishing
from tests.factories import (
    as_bot,
    client_for,
    host_of,
    make_tournament,
    make_user,
    played_tournament,
    refused,
    resolve,
    verified,
    work,
)
from tests.pages import says, submit
from tests.smtp import paths_in


@pytest.fixture
def mail_after(smtp, set_clock):
    def mail_after(**span):
        set_clock(timezone.now() + timedelta(**span))
        sweep()
        work(Run.Kind.MAIL)
        return {message["To"]: message for message in smtp.take()}

    return mail_after


def test_mail_about_resolutions_gives_the_public_rank_and_its_change(smtp):
    _, questions, (ada, ben, _, di) = played_tournament(mechanism="standard", options={"min_coverage": 0})

    def told(outcomes, *, scored=True):
        for question, outcome in outcomes:
            resolve(question, outcome)
        if scored:
            work()
        clock.shift(timedelta(hours=2))
        sweep()
        work(Run.Kind.MAIL)
        bodies = {message["To"]: message.get_content() for message in smtp.take()}
        return [bodies[each.user.email] for each in (ada, ben, di)]

    with time_machine.travel(timezone.now()) as clock:
        assert "1st of 4 on the public board." in told([(questions[0], 1), (questions[3], 0)])[0]
        adas, _, dis = told([(questions[1], 1), (questions[2], 0)])
        assert (
            "4th of 4 on the public board, down from 1st" in adas
            and "2nd of 4 on the public board, up from 4th" in dis
        )
        assert " of 4" not in told([(questions[2], 1)], scored=False)[0]


def test_a_notice_goes_on_if_its_batch_is_emptied_during_a_try_that_fails(mail_after, monkeypatch):
    cup, _, (ada, *others) = played_tournament()
    hand_over = MailOutbox._hand_over

    def time_out_for_ada(outbox, letter):
        if letter.user == ada.user:
            update_profile(ada.user, wants_notices=False)
            raise TimeoutError
        hand_over(outbox, letter)

    monkeypatch.setattr(sending, "BATCH", 1)
    monkeypatch.setattr(MailOutbox, "_hand_over", time_out_for_ada)
    send_announcement(cup, "Hello", "Welcome", host=host_of(cup))
    told = mail_after(minutes=1) | mail_after(minutes=10)
    assert told.keys() == {each.user.email for each in others}


def test_an_announcement_reaches_each_willing_owner_once_with_a_way_to_stop(mail_after):
    cup, _, (ada, ben, cy, di) = played_tournament()
    update_profile(di.user, wants_notices=False)
    owner = make_user()
    for each, name in (ada.user, "One"), (owner, "Two"), (owner, "Three"):
        join_tournament(cup, as_bot(each, name))
    typed = {"subject": "Party\r\nBcc: eve@example.org", "text": "<b>Friday</b> & after"}
    assert "saved" in says(submit(client_for(host_of(cup)), "/t/cup/host/mail/", typed))
    mail = mail_after()
    assert sorted(mail) == sorted(each.email for each in (ada.user, ben.user, cy.user, owner))
    assert Run.objects.filter(kind="mail", result__sent=4).exists()
    message = mail[ben.user.email]
    assert (
        message["Subject"] == "The Cup: Party Bcc: eve@example.org" and typed["text"] in message.get_content()
    )
    Client().post(paths_in(message)[-1])
    for _ in range(limits.ANNOUNCEMENTS_A_DAY - 1):
        send_announcement(cup, "More", "News", host=host_of(cup))
    assert ben.user.email not in mail_after()
    with refused("too_many_announcements"):
        send_announcement(cup, "More", "News", host=host_of(cup))


def test_without_mail_nothing_is_queued():
    cup = make_tournament()
    assert "no-mail" in says(client_for(host_of(cup)).get("/t/cup/host/mail/"))
    with refused("no_mail"):
        send_announcement(cup, "Hello", "World", host=host_of(cup))


def test_imported_entrants_get_their_result_once_within_the_hosts_allowance(mail_after, monkeypatch):
    def published(slug):
        rows = (
            b"email,name,q1\nA@example.org,Ada,0.9\n,Nobody,0.8\nb@example.org,Ben,0.7\nc@example.org,Cy,0.1"
        )
        files = read_tournament(Source("f.csv", rows), Source("q.csv", b"question,outcome\nq1,1"))
        tournament = import_tournament(slug, files, host=make_user(may_host=True), mechanism="standard")
        with refused("wrong_stage"):
            mail_imported_results(tournament, host=host_of(tournament))
        publishing.publish(tournament)
        return tournament

    monkeypatch.setattr(limits, "INVITEES_A_DAY", 2)
    cup = published("cup")
    assert mail_after() == {}
    client_for(host_of(cup)).post("/t/cup/host/mail/results/")
    with refused("too_many_invitations"):
        mail_imported_results(cup, host=host_of(cup))
    mail = mail_after(days=2)
    assert (
        list(mail) == ["a@example.org", "b@example.org"] and "3rd of 4" in mail["b@example.org"].get_content()
    )
    claim, stop = paths_in(mail["a@example.org"])
    assert claim == "/claim/" and Client().post(stop).status_code == 200
    cup.audit_log.update(at=timezone.now() - timedelta(days=2))
    mail_imported_results(cup, host=host_of(cup))
    assert list(mail_after()) == ["c@example.org"]
    with refused("all_mailed"):
        mail_imported_results(cup, host=host_of(cup))
    other = published("other")
    mail_imported_results(other, host=host_of(other))
    assert list(mail_after()) == ["b@example.org"]


def test_a_host_sees_whom_mail_reaches_and_cannot_announce_to_nobody(mail_after, settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"NOTICE_USERS": {"emailaddress__verified": True}}
    cup, _, (ada, ben, _, _) = played_tournament()
    join_tournament(cup, as_bot(ada.user, "Owl"))
    host, page, typed = (
        client_for(host_of(cup)),
        "/t/cup/host/mail/",
        {"subject": "Party", "text": "On Friday"},
    )
    refusal = host.post(page, typed)
    assert not cup.notices.exists() and "On Friday" in refusal.text and "nobody" in says(refusal)["reached"]

    verified(ada.user)
    update_profile(verified(ben.user), wants_notices=False)
    told = says(host.post(page, typed, follow=True))
    assert "1 person" in told["saved"] and "1 person" in told["reached"] and "1 person" in told["opted-out"]
    assert told["unconfirmed"].split()[-2:] == ["Cy", "Di"] and "Ben" not in told["unconfirmed"]
    assert list(mail_after(seconds=1)) == [ada.user.email]
