import runpy
import sys
from datetime import timedelta

import celery
import pytest
from allauth.account.models import EmailAddress
from django.contrib.auth import get_user, get_user_model
from django.test import Client
from django.utils import timezone

from competitions.core.outages import Outage
from competitions.jobs.worker import perform_run
from competitions.models import Letter, Run
from competitions.people.entry import join_tournament
from competitions.publishing.notices import announce_result
from config.accounts.links import reset_path
from config.settings import environment
from tests.factories import make_tournament, make_user, verified, work
from tests.pages import says
from tests.servers import spare_port
from tests.smtp import paths_in

from .test_people import reset_with
from .test_signing_in import ADA, signs_in

pytestmark = pytest.mark.django_db


def delivered(smtp):
    work(Run.Kind.MAIL)
    return smtp.take()


def sign_up():
    assert Client().post("/accounts/signup/", ADA).url == "/accounts/confirm-email/"
    return get_user_model().objects.get()


def test_a_new_account_confirms_its_address_and_goes_on_to_where_it_was_going(smtp, client):
    assert "mail-sent" in says(client.post("/accounts/signup/?next=/invite/abc/", ADA, follow=True))
    user = get_user_model().objects.get()
    assert get_user(client).is_anonymous and not signs_in(user)
    [message] = delivered(smtp)
    assert (message["To"], message["Subject"]) == (ADA["email"], "Confirm your address for Brierpatch")

    link, _ = paths_in(message)
    assert client.get(link).status_code == 200 and not EmailAddress.objects.get().verified
    assert client.post(link).url == "/invite/abc/"
    assert get_user(client) == user and signs_in(user)
    assert "dead-link" in says(Client().get(link))


def test_signing_in_after_a_minute_sends_a_new_link_as_the_page_says(smtp, client, time_machine):
    client.post("/accounts/signup/", ADA)
    delivered(smtp)
    time_machine.move_to(timezone.now() + timedelta(seconds=61))
    for _ in range(2):
        client.post("/accounts/login/", {"login": ADA["email"], "password": ADA["password1"]})
    [message] = delivered(smtp)
    client.post(paths_in(message)[0])
    assert get_user(client).is_authenticated


def test_signing_up_with_a_taken_address_gives_nothing_away(smtp):
    verified(make_user(email=ADA["email"]))
    sign_up()
    [message] = delivered(smtp)
    assert paths_in(message) == ["/accounts/password/reset/"]


def test_people_reset_their_own_password_and_strangers_get_no_mail(smtp, client):
    user = make_user()
    for address in (user.email, "stranger@example.org"):
        assert "mail-sent" in says(client.post("/accounts/password/reset/", {"email": address}, follow=True))
    [message] = delivered(smtp)
    assert not Letter.objects.exists()
    assert reset_with(paths_in(message)[0]) == user


def test_one_address_cannot_be_flooded_with_reset_mail(smtp, client):
    details = {"email": make_user().email}
    responses = [client.post("/accounts/password/reset/", details) for _ in range(4)]
    assert [response.status_code for response in responses] == [302, 302, 302, 429]
    assert len(delivered(smtp)) == 3


def test_turning_mail_on_locks_nobody_out_and_notices_wait_for_a_confirmed_address(client, request):
    client.post("/accounts/signup/", ADA)
    user, cup = get_user(client), make_tournament()
    join_tournament(cup, user)

    smtp = request.getfixturevalue("smtp")
    assert signs_in(user)
    announce_result(cup, 1)
    assert delivered(smtp) == []
    assert "unconfirmed" in says(client.get("/account/"))
    client.post("/accounts/send-confirmation/"), client.post("/accounts/send-confirmation/")
    [message] = delivered(smtp)
    client.post(paths_in(message)[0])
    assert "unconfirmed" not in says(client.get("/account/"))
    announce_result(cup, 2)
    assert len(delivered(smtp)) == 1


@pytest.mark.parametrize(("fault", "let_in"), [("server down", True), ("address put off", False)])
def test_a_newcomer_is_let_in_only_if_the_fault_is_ours(smtp, set_clock, fault, let_in):
    if fault == "server down":
        smtp.stop()
    smtp.refusals = {ADA["email"]: "450 No such domain"}
    user = sign_up()
    perform_run(Run.objects.get().pk)
    assert not signs_in(user)
    set_clock(timezone.now() + timedelta(seconds=61))
    assert signs_in(user) == let_in


def test_a_busy_worker_is_no_fault(smtp, set_clock):
    user = sign_up()
    Run.objects.create(kind="experiment", state="running", due_at=timezone.now() + timedelta(hours=1))
    set_clock(timezone.now() + timedelta(seconds=61))
    assert not signs_in(user)


def test_an_absent_broker_does_not_stop_a_sign_up(
    smtp, monkeypatch, caplog, django_capture_on_commit_callbacks
):
    monkeypatch.setattr("competitions.jobs.runs.broker_outage", Outage())
    absent = celery.Celery(broker=f"redis://127.0.0.1:{spare_port()}", set_as_current=False)
    absent.conf.broker_transport_options = {"max_retries": 0}
    monkeypatch.setattr(celery._state, "default_app", absent)
    monkeypatch.setattr(celery._state._tls, "current_app", absent)
    with django_capture_on_commit_callbacks(execute=True):
        sign_up()
    assert "stays queued" in caplog.text
    assert len(delivered(smtp)) == 1


def test_an_administrators_link_lets_in_someone_whose_mail_never_came(smtp):
    user = sign_up()
    assert reset_with(reset_path(user)) == user


def test_the_mail_settings_come_from_one_url(monkeypatch):
    monkeypatch.setattr(environment, "EMAIL_URL", "smtp+tls://me:p%40ss@mail.example.org:587")
    monkeypatch.setattr(environment, "SITE_URL", "https://forecasts.example.org")
    monkeypatch.delenv("EMAIL_FROM", raising=False)
    monkeypatch.delitem(sys.modules, "config.settings.accounts")
    loaded = runpy.run_module("config.settings.accounts")
    assert (
        loaded.items()
        >= {
            "EMAIL_HOST": "mail.example.org",
            "EMAIL_PORT": 587,
            "EMAIL_HOST_PASSWORD": "p@ss",
            "EMAIL_USE_TLS": True,
            "DEFAULT_FROM_EMAIL": "brierpatch@forecasts.example.org",
            "ACCOUNT_EMAIL_VERIFICATION": "mandatory",
        }.items()
    )
