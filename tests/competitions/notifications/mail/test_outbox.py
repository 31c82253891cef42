from datetime import timedelta

import pytest
from django.core import serializers
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from competitions.core import limits
from competitions.core.errors import Conflict, Forbidden, Invalid
from competitions.jobs.worker import perform_run, sweep
from competitions.models import AuditEntry, Letter, OptOut, Run
from competitions.notifications.mail import sending
from competitions.notifications.mail.invitations import send_invitations
from competitions.people.invitations import create_invitation, revoke_invitation
from competitions.people.profiles import update_profile
from competitions.publishing.notices import announce_result
from competitions.tournaments.failed_runs import retry_run
from tests.factories import host_of, in_days, make_entrant, make_question, make_tournament, make_user
from tests.smtp import paths_in

THREE = ["a@example.org", "b@example.org", "c@example.org"]


@pytest.fixture
def cup():
    return make_tournament()


@pytest.fixture
def invitation(cup):
    return create_invitation(cup, host=host_of(cup))


@pytest.fixture
def work_after(set_clock):
    """Move the clock on, and give each mail run that is due one try."""

    def work_after(**span):
        set_clock(timezone.now() + timedelta(**span))
        due = Run.objects.filter(kind=Run.Kind.MAIL, state=Run.State.PENDING, not_before__lte=timezone.now())
        while run := due.first():
            perform_run(run.pk)

    return work_after


def invite(invitation, addresses):
    return send_invitations(invitation, addresses, host=host_of(invitation.tournament))


def readers(smtp):
    return [message["To"] for message in smtp.received]


def stored():
    models = (Run, Letter, AuditEntry, OptOut)
    return serializers.serialize("json", [row for model in models for row in model.objects.all()])


def test_invitations_are_sent_logged_and_forgotten(smtp, invitation, work_after):
    assert invite(invitation, [" A@example.org ", "", *THREE]) == 3
    assert smtp.received == []
    work_after()
    assert readers(smtp) == THREE
    assert paths_in(smtp.received[0])[0] == f"/invite/{invitation.token}/"
    assert AuditEntry.objects.get(action="send invitations").details == {"addresses": 3}
    assert "example.org" not in stored()


def test_invitees_can_opt_out_with_or_without_an_account(smtp, invitation, work_after):
    invite(invitation, THREE[:1])
    work_after()
    invite(invitation, THREE[:1])
    Client().post(paths_in(smtp.take()[0])[-1])
    update_profile(make_user(email="B@example.org"), wants_notices=False)
    assert invite(invitation, THREE) == 3
    work_after()
    assert readers(smtp) == THREE[2:]
    assert "example.org" not in stored()


@pytest.mark.parametrize(
    "addresses",
    [
        [],
        ["a@example.org", "nonsense"],
        ["a@example.org\nBcc: eve@example.org"],
        [f"{number}@example.org" for number in range(limits.INVITEES + 1)],
    ],
)
def test_bad_addresses_send_nothing(smtp, invitation, addresses):
    with pytest.raises(Invalid) as refused:
        invite(invitation, addresses)
    assert refused.value.faults[0].item == "addresses"
    assert not Letter.objects.exists()


def test_invitations_need_a_host_a_live_link_and_some_allowance(
    smtp, cup, invitation, monkeypatch, work_after
):
    with pytest.raises(Forbidden):
        send_invitations(invitation, THREE, host=make_user())
    with pytest.raises(Invalid, match="works once"):
        invite(create_invitation(cup, host=host_of(cup), role="host"), THREE)
    monkeypatch.setattr(limits, "INVITEES_A_DAY", 5)
    invite(invitation, THREE)
    with pytest.raises(Conflict, match="a day"):
        invite(invitation, THREE)
    work_after(hours=25)
    invite(invitation, THREE)
    revoke_invitation(invitation, host=host_of(cup))
    with pytest.raises(Conflict, match="withdrawn"):
        invite(invitation, THREE[:1])


def test_with_no_mail_server_the_host_is_told_to_copy_the_link(invitation):
    with pytest.raises(Conflict, match="Copy the link"):
        invite(invitation, THREE)


def test_mail_outlasts_a_server_that_is_down_for_hours(smtp, invitation, work_after):
    smtp.stop()
    invite(invitation, THREE)
    for _ in range(6):
        work_after(hours=1)
    run = Run.objects.get(kind=Run.Kind.MAIL)
    assert (run.state, run.attempts) == (Run.State.PENDING, 6)
    assert "ConnectionRefusedError" in run.error
    smtp.start()
    work_after(minutes=5)
    assert readers(smtp) == THREE


def test_letters_that_cannot_be_sent_are_dropped_after_three_days(smtp, invitation, work_after):
    smtp.stop()
    invite(invitation, THREE)
    work_after(days=3, seconds=1)
    sweep()
    assert "example.org" not in stored()
    assert Run.objects.get(kind=Run.Kind.MAIL).state == Run.State.FAILED


def test_a_refused_address_holds_up_nobody(smtp, invitation, work_after):
    smtp.refusals = {THREE[0]: "550 No a@example.org here", THREE[1]: "450 Later"}
    invite(invitation, THREE)
    work_after()
    assert readers(smtp) == THREE[2:]
    smtp.refusals = {}
    work_after(minutes=5)
    assert readers(smtp) == [THREE[2], THREE[1]]
    assert "example.org" not in stored()


def test_a_notice_goes_batch_by_batch_and_a_broken_connection_repeats_none(
    smtp, cup, work_after, monkeypatch
):
    monkeypatch.setattr(sending, "BATCH", 3)
    addresses = [make_entrant(cup).user.email for _ in range(8)]
    announce_result(cup, 1)
    smtp.hang_up_after = 4
    work_after()
    assert (readers(smtp), Letter.objects.count()) == (addresses[:4], 2)

    # Even if the host retries that run twice, while it is also being tried again.
    stuck = Run.objects.filter(state=Run.State.PENDING).get(kind=Run.Kind.MAIL)
    Run.objects.filter(pk=stuck.pk).update(state=Run.State.FAILED)
    retry_run(cup, stuck, host=host_of(cup)), retry_run(cup, stuck, host=host_of(cup))
    smtp.hang_up_after = None
    work_after(minutes=5)
    assert sorted(readers(smtp)) == sorted(addresses)


def test_a_notice_slows_down_for_a_server_that_puts_everything_off(smtp, cup, work_after, monkeypatch):
    monkeypatch.setattr(sending, "BATCH", 2)
    addresses = [make_entrant(cup).user.email for _ in range(7)]
    smtp.refusals = dict.fromkeys(addresses, "451 Too fast")
    announce_result(cup, 1)
    work_after()
    assert Letter.objects.count() == 2
    smtp.refusals = {}
    work_after(minutes=5)
    assert sorted(readers(smtp)) == sorted(addresses)


def test_writing_a_batch_makes_a_constant_number_of_queries(smtp):
    def queries(entrants):
        cup = make_tournament(f"cup-{entrants}", closes_at=in_days(0.5))
        for _ in range(entrants):
            make_entrant(cup), make_question(cup)
        sweep()
        with CaptureQueriesContext(connection) as captured:
            perform_run(cup.runs.get(kind=Run.Kind.MAIL).pk)
        assert Letter.objects.filter(user__brierpatch_entries__tournament=cup).count() == entrants
        return len(captured)

    assert queries(1) == queries(6)


def test_without_a_site_address_the_run_fails_saying_so(smtp, cup, settings, work_after):
    settings.BRIERPATCH = settings.BRIERPATCH | {"SITE_URL": ""}
    make_entrant(cup)
    announce_result(cup, 1)
    work_after()
    assert "Set SITE_URL" in cup.runs.get(kind=Run.Kind.MAIL, state=Run.State.FAILED).error
