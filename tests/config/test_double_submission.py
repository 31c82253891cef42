from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from threading import Event

import pytest
from django.contrib.auth import get_user, get_user_model
from django.db import connection
from django.test import Client
from django.utils.http import urlencode

from competitions.models import Letter
from config.accounts import double_submission, first_host
from config.accounts.links import reset_path
from tests.factories import PASSWORD, make_user
from tests.pages import soup_of
from tests.smtp import paths_in

from .test_account_mail import delivered
from .test_signing_in import ADA

pytestmark = pytest.mark.django_db
NEW = {"password1": "quite another phrase", "password2": "quite another phrase"}


def filled(client, path, typed):
    """Open a form, and give a function that sends it from any browser."""
    page = client.get(path, follow=True)
    form = soup_of(page).select_one("main form[method=post]")
    body = urlencode({field["name"]: field["value"] for field in form.select("[type=hidden]")} | typed)
    action = form.get("action") or page.request["PATH_INFO"]
    return lambda browser: browser.post(action, body, "application/x-www-form-urlencoded")


def twin_of(client):
    twin = Client(enforce_csrf_checks=True)
    twin.cookies = deepcopy(client.cookies)
    return twin


@pytest.fixture
def client():
    return Client(enforce_csrf_checks=True)


@pytest.fixture(params=["takes the first cookies", "drops them"])
def send_twice(request, client):
    def send_twice(path, typed):
        send = filled(client, path, typed)
        first = send(twin_of(client) if request.param == "drops them" else client)
        second = send(client)
        assert (second.status_code, second.url) == (302, first.url)
        return second.url

    return send_twice


def test_signing_up(client, send_twice):
    assert send_twice("/accounts/signup/?next=/invite/abc/", ADA) == "/invite/abc/"
    assert get_user(client) == get_user_model().objects.get()


def test_signing_up_and_confirming_by_mail(smtp, client, send_twice):
    assert send_twice("/accounts/signup/?next=/invite/abc/", ADA) == "/accounts/confirm-email/"
    [message] = delivered(smtp)
    assert send_twice(paths_in(message)[0], {}) == "/invite/abc/"
    assert get_user(client) == get_user_model().objects.get()


def test_the_first_host(client, send_twice):
    assert send_twice(first_host.first_host_path(), ADA) == "/"
    assert get_user(client).is_superuser


def test_signing_in_changing_a_password_and_signing_out(client, send_twice):
    user = make_user()
    send_twice("/accounts/login/", {"login": user.email, "password": PASSWORD})
    assert send_twice("/accounts/password/change/", NEW | {"oldpassword": PASSWORD}) == "/account/"
    assert get_user(client) == user
    send_twice("/accounts/logout/", {})
    assert get_user(client).is_anonymous


def test_asking_for_a_reset_and_using_it(smtp, client, send_twice):
    user = make_user()
    send_twice("/accounts/password/reset/", {"email": user.email})
    assert Letter.objects.count() == 1
    assert send_twice(reset_path(user), NEW) == "/"
    assert get_user(client) == user


def test_allowing_someone_to_host(client, send_twice):
    person = make_user(email="a@example.org")
    client.force_login(make_user(is_superuser=True))
    send_twice("/accounts/people/", {"may_host": "yes"})
    assert len(client.get("/accounts/people/").context["messages"]) == 1
    person.brierpatch_profile.refresh_from_db()
    assert person.brierpatch_profile.may_host


def test_another_browser_is_not_given_the_answer(client):
    send, other = filled(client, "/accounts/signup/", ADA), Client(enforce_csrf_checks=True)
    send(client)
    other.get("/accounts/signup/")
    assert send(other).status_code == 403
    assert get_user(other).is_anonymous


@pytest.mark.django_db(transaction=True)
def test_a_repeat_waits_for_the_first(client, monkeypatch):
    creating, waiting = Event(), Event()
    create, wait = first_host._create_administrator, double_submission._first_answer
    monkeypatch.setattr(double_submission, "_first_answer", lambda key: waiting.set() or wait(key))
    monkeypatch.setattr(
        first_host,
        "_create_administrator",
        lambda **fields: creating.set() or (waiting.wait(30) and create(**fields)),
    )
    send = filled(client, first_host.first_host_path(), ADA)
    with ThreadPoolExecutor(1) as elsewhere:
        elsewhere.submit(send, twin_of(client))
        elsewhere.submit(lambda: connection.close())
        creating.wait(30)
        assert send(client).url == "/"
    assert get_user(client) == get_user_model().objects.get()
