"""Signing in by a mailed code, and through a real OpenID provider on loopback."""

import re
from datetime import timedelta

import pytest
import requests
from allauth.account.models import EmailAddress
from django.contrib.auth import get_user, get_user_model
from django.test import Client
from django.utils import timezone

from competitions.people.tokens import create_token
from tests.factories import PASSWORD, client_for, make_user, verified
from tests.pages import faults, form_values, says, soup_of, values_of

from .providers import ADDRESS, by_provider
from .test_account_mail import delivered
from .test_signing_in import signs_in

pytestmark = pytest.mark.django_db

CODE, CONFIRM = "/accounts/login/code/", "/accounts/login/code/confirm/"


def code_in(message):
    return re.search(r"^[A-Z0-9-]{6,}$", message.get_content(), re.MULTILINE)[0]


def by_code(smtp, address=ADDRESS):
    client = Client()
    client.post(CODE, {"email": address})
    client.post(CONFIRM, {"code": code_in(*delivered(smtp))})
    return client


def test_a_code_signs_in_an_account_and_makes_one_for_a_new_address(smtp):
    user = get_user(by_code(smtp, ADDRESS.upper()))
    assert user.email == ADDRESS and EmailAddress.objects.get().verified and not user.has_usable_password()
    again = by_code(smtp)
    assert (
        get_user(again) == user and "password1" in again.get("/accounts/password/change/", follow=True).text
    )
    member = verified(make_user())
    assert get_user(by_code(smtp, member.email)) == member and signs_in(member)


def test_a_code_has_three_tries_and_an_address_few_codes(smtp, client):
    client.post(CODE, {"email": ADDRESS})
    code = code_in(*delivered(smtp))
    for guess in "AAAA-AAAA", "BBBB-BBBB", "CCCC-CCCC", code:
        client.post(CONFIRM, {"code": guess})
    assert get_user(client).is_anonymous and not EmailAddress.objects.filter(verified=True).exists()
    for _ in range(5):
        Client().post(CODE, {"email": ADDRESS})
    assert len(delivered(smtp)) == 2


def test_a_code_that_was_never_used_does_not_stop_signing_up_with_a_password(smtp, client):
    Client().post(CODE, {"email": ADDRESS})
    client.post("/accounts/signup/", {"email": ADDRESS, "name": "Ada", "password1": PASSWORD})
    assert get_user_model().objects.get().check_password(PASSWORD)


def test_another_code_can_be_asked_for_and_a_mistyped_address_left(smtp, client):
    page = client.post(CODE, {"email": "ada@example.eud", "next": "/account/"}, follow=True)
    delivered(smtp)
    for link in soup_of(page).select("a[href^='/accounts/']"):
        assert client.get(link["href"]).status_code == 200
    page = client.post(CODE, {"email": ADDRESS, "next": "/account/"}, follow=True)
    first = code_in(*delivered(smtp))
    again = values_of(soup_of(page).select_one(f"form[action='{CODE}']"))
    page = client.post(CODE, again, follow=True)
    assert "again" in says(page)
    assert faults(client.post(CONFIRM, {"code": first})) == {"code": ["incorrect_code"]}
    assert client.post(CONFIRM, form_values(page) | {"code": code_in(*delivered(smtp))}).url == "/account/"
    assert get_user(client) == get_user_model().objects.get()


def test_a_code_expires(smtp, client, time_machine):
    client.post(CODE, {"email": ADDRESS})
    code = code_in(*delivered(smtp))
    time_machine.move_to(timezone.now() + timedelta(minutes=16))
    assert "dead-code" in says(client.post(CONFIRM, {"code": code}, follow=True))
    assert not get_user_model().objects.exists()


def test_a_first_password_keeps_the_tokens(smtp):
    client = by_code(smtp)
    create_token(user := get_user(client), "Kept")
    client.post("/accounts/password/set/", {"password1": PASSWORD, "password2": PASSWORD})
    assert user.brierpatch_tokens.exists() and signs_in(user) and get_user(client) == user


@pytest.mark.parametrize("confirmed", [False, True])
def test_a_code_that_ends_tokens_says_so_before_and_after(smtp, client, confirmed):
    user = make_user(email=ADDRESS)
    create_token(verified(user) if confirmed else user, "Bot")
    client.post(CODE, {"email": ADDRESS})
    [message] = delivered(smtp)
    landed = client.post(CONFIRM, {"code": code_in(message)}, follow=True)
    assert user.brierpatch_tokens.exists() == confirmed
    for told in message.get_content(), says(landed).get("ended", ""):
        assert ("1 API token" in told) != confirmed


def test_without_mail_or_providers_the_sign_in_page_is_as_it_was(client):
    assert not soup_of(client.get("/accounts/login/")).select(".ways")
    assert client.post(CODE, {"email": ADDRESS}).status_code == 404 and not get_user_model().objects.exists()
    assert client.get("/accounts/oidc/the-uni/login/").status_code == 404


@pytest.mark.parametrize("way", ["code", "provider"])
def test_whoever_made_an_account_with_anothers_address_is_put_out_when_its_owner_arrives(way, smtp, provider):
    user = make_user(email=ADDRESS)
    squatter = client_for(user)
    create_token(user, "Kept")
    assert get_user(by_code(smtp) if way == "code" else by_provider(provider)) == user
    assert get_user(squatter).is_anonymous and not signs_in(user) and not user.brierpatch_tokens.exists()
    assert EmailAddress.objects.get().verified


def test_a_closed_account_stays_closed(smtp, provider):
    verified(make_user(email=ADDRESS, is_active=False))
    Client().post(CODE, {"email": ADDRESS})
    assert delivered(smtp) == [] and get_user(by_provider(provider)).is_anonymous
    assert get_user_model().objects.count() == 1


@pytest.mark.either_database
def test_a_browser_signs_in_both_ways(live_server, new_page, smtp, provider):
    requests.put(f"{provider}/users/1", json={"email": ADDRESS, "email_verified": True})
    for way in "Mail me a code", "Continue with The Uni":
        page = new_page(viewport={"width": 375, "height": 700})
        page.route(re.compile("^https://"), lambda route: route.abort())  # the provider names a stylesheet
        page.goto(f"{live_server.url}/account/")
        page.get_by_role("link", name=way).click()
        if "code" in way:
            page.fill("[name=email]", ADDRESS)
            page.get_by_role("button", name=way).click()
            page.wait_for_selector("[name=code]")
            page.fill("[name=code]", code_in(*delivered(smtp)).lower())
        else:
            page.fill("input[name=sub]", "1")
        page.keyboard.press("Enter")
        page.wait_for_url(f"{live_server.url}/account/")
        assert ADDRESS in page.inner_text("main")
    assert get_user_model().objects.count() == 1
