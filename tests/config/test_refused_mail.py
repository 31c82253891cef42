"""A provider's refusals, from a server that needs STARTTLS and a password."""

import ssl
import subprocess
from datetime import timedelta

import pytest
from aiosmtpd.smtp import AuthResult
from django.utils import timezone

from competitions.jobs.worker import perform_run, sweep
from competitions.models import Letter, Run
from competitions.notifications.mail import sending
from competitions.notifications.mail.invitations import send_invitations
from competitions.notifications.mail.replies import Reply
from competitions.notifications.mail.trouble import BAD_ADDRESS, mail_trouble
from competitions.people.invitations import create_invitation
from competitions.people.profiles import update_profile
from competitions.publishing.notices import announce_result
from competitions.tournaments.failed_runs import retry_run
from config.settings.environment import env, server_url
from tests.factories import client_for, host_of, make_entrant, make_tournament, make_user, refused
from tests.pages import soup_of
from tests.servers import program

from .test_account_mail import sign_up
from .test_signing_in import ADA, signs_in

pytestmark = pytest.mark.django_db
SECRET = "pass/word#1"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "loopback.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", path, "-out", path]
    subprocess.run([program("openssl"), *request.split(), *names], check=True, capture_output=True)
    return path


@pytest.fixture
def provider(smtp, certificate, settings, monkeypatch):
    def check_password(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == SECRET.encode(), handled=False)

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)
    smtp.stop()
    smtp.start(tls_context=context, require_starttls=True, auth_required=True, authenticator=check_password)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    monkeypatch.setenv("EMAIL_URL", f"smtp+tls://site:{SECRET}@127.0.0.1:{smtp.port}")
    for name, value in env.email_url_config(server_url("EMAIL_URL")).items():
        setattr(settings, name, value)
    return smtp


@pytest.fixture
def work_after(set_clock):
    def work_after(**span):
        set_clock(timezone.now() + timedelta(**span))
        sweep()
        due = Run.objects.filter(kind="mail", state="pending", not_before__lte=timezone.now())
        while run := due.first():
            perform_run(run.pk)

    return work_after


def shown(user, path, selector=".notice"):
    return " ".join(each.text for each in soup_of(client_for(user).get(path)).select(selector))


def invite(cup, *addresses):
    send_invitations(create_invitation(cup, host=host_of(cup)), addresses, host=host_of(cup))


@pytest.mark.parametrize("step", ["MAIL", "RCPT", "DATA"])
@pytest.mark.parametrize("code", ["554 5.7.1", "530 5.7.0", "550 5.4.5"])
def test_the_senders_fault_keeps_the_letter_lets_the_newcomer_in_and_is_shown(
    provider, work_after, step, code
):
    provider.refusing = {step: f"{code} <{ADA['email']}>: Refused"}
    newcomer = sign_up()
    work_after()
    run = Run.objects.get()
    assert (run.state, Letter.objects.count()) == ("pending", 1)
    assert code in run.error and ADA["email"] not in run.error

    Run.objects.create(kind="experiment", state="running", due_at=timezone.now() + timedelta(hours=1))
    work_after(seconds=61)
    assert signs_in(newcomer)
    assert code in shown(make_user(is_superuser=True), "/accounts/people/?q=ada", ".people li")
    assert code in shown(host_of(make_tournament()), "/t/cup/host/runs/")

    provider.refusing = {}
    work_after(minutes=5)
    assert [message["To"] for message in provider.received] == [ADA["email"]]
    assert mail_trouble() == []


@pytest.mark.parametrize(
    "wrong", [{"EMAIL_HOST_PASSWORD": "wrong"}, {"EMAIL_HOST_USER": ""}, {"DEFAULT_FROM_EMAIL": "a@b@c"}]
)
def test_a_wrong_setting_loses_no_letter(provider, work_after, settings, wrong):
    for name, value in wrong.items():
        setattr(settings, name, value)
    sign_up()
    work_after()
    assert Letter.objects.count() == 1
    assert mail_trouble() == [Run.objects.get(state="pending")]


def test_the_recipients_fault_drops_the_letter_and_only_administrators_see_it(provider, work_after):
    provider.refusals = {ADA["email"]: "550 5.1.1 No such user"}
    newcomer = sign_up()
    work_after(seconds=61)
    assert (Run.objects.get().state, Letter.objects.count()) == ("failed", 0)
    assert "failed" in shown(make_user(is_superuser=True), "/accounts/people/?q=ada", ".people .badge")
    assert mail_trouble(make_tournament()) == []
    assert not signs_in(newcomer)


def test_a_full_mailbox_is_tried_every_five_minutes_and_lets_nobody_in(provider, work_after):
    provider.refusals = {ADA["email"]: "452 4.2.2 Mailbox full"}
    newcomer = sign_up()
    for minutes, tries in (0, 1), (4, 1), (1, 2):
        work_after(minutes=minutes)
        assert Letter.objects.get().attempts == tries
    assert not signs_in(newcomer)
    work_after(days=3)
    assert Run.objects.filter(state="failed", error=BAD_ADDRESS).exists()


def test_hosts_see_that_their_own_invitation_bounced(provider, work_after):
    cup, other = make_tournament(), make_tournament("other")
    provider.refusals = {"a@example.org": "550 5.1.1 No such user"}
    invite(cup, "a@example.org", "b@example.org")
    work_after()
    assert ([run.state for run in mail_trouble(cup)], mail_trouble(other)) == (["failed"], [])


def test_a_failing_server_shows_a_host_the_same_whoever_has_opted_out(provider, work_after):
    cup, provider.refusing = make_tournament(), {"DATA": "550 5.4.5 Daily quota"}
    update_profile(make_user(email="out@example.org"), wants_notices=False)
    invite(cup, "first@example.org")
    pages = set()
    for address in ("out@example.org", "in@example.org"):
        invite(cup, address)
        work_after()
        pages.add(shown(host_of(cup), "/t/cup/host/runs/", "#runs"))
    [page] = pages
    assert "550 5.4.5" in page


def test_a_notice_waits_out_a_quota_but_not_one_refused_reader(provider, work_after, monkeypatch, settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"NOTICE_USERS": {}}
    monkeypatch.setattr(sending, "BATCH", 2)
    cup = make_tournament()
    first, *others = (make_entrant(cup).user.email for _ in range(5))
    provider.refusing, provider.refusals = {"DATA": "550 5.4.5 Quota"}, {first: "554 5.7.1 Not allowed"}
    announce_result(cup, 1)
    work_after(), work_after(hours=1)
    assert Letter.objects.count() == 2
    provider.refusing = {}
    work_after(hours=1), work_after(hours=1)
    assert [message["To"] for message in provider.received] == others

    work_after(days=3)
    failed = cup.runs.get(kind="mail", state="failed")
    assert (mail_trouble(cup), Letter.objects.count()) == ([failed], 0)
    with refused("mail_dropped"):
        retry_run(cup, failed, host=host_of(cup))


@pytest.mark.parametrize(
    ("text", "recipients_fault"),
    [
        ("5.1.1 The account does not exist", True),
        ("5.2.2 Over quota", True),
        ("Requested action not taken: mailbox unavailable", True),
        ("5.1.8 <a@example.org>: Domain not found", False),
        ("5.1.1 Sender unknown", False),
        ("<a@example.org> relay not permitted", False),
        ("Administrative prohibition", False),
    ],
)
def test_a_refusal_blames_the_recipient_only_when_it_says_so(text, recipients_fault):
    assert Reply(550, text).blames("a@example.org") == recipients_fault
