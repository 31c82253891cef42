"""Signing in by a mailed code, and through a real OpenID provider on loopback."""

import re

import pytest
import requests
from allauth.account.models import EmailAddress
from django.contrib.auth import get_user, get_user_model
from django.test import Client

from competitions.people.tokens import create_token
from tests.factories import PASSWORD, client_for, make_user, verified
from tests.pages import soup_of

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
