"""Signing in by a mailed code, and through a real OpenID provider on loopback."""

import re

import pytest
import requests
from allauth.account.models import EmailAddress
from django.contrib.auth import get_user, get_user_model
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from oidc_provider_mock import run_server_in_thread

from competitions.people.tokens import create_token
from config.settings.environment import openid_providers
from tests.factories import PASSWORD, client_for, make_user, verified
from tests.pages import says, soup_of
from tests.servers import spare_port

from .test_account_mail import delivered
from .test_signing_in import signs_in

pytestmark = pytest.mark.django_db

ADDRESS, CODE, CONFIRM = "ada@example.edu", "/accounts/login/code/", "/accounts/login/code/confirm/"


def code_in(message):
    return re.search(r"^[A-Z0-9-]{6,}$", message.get_content(), re.MULTILINE)[0]


def by_code(smtp, address=ADDRESS):
    client = Client()
    client.post(CODE, {"email": address})
    client.post(CONFIRM, {"code": code_in(*delivered(smtp))})
    return client


def use_provider(settings, monkeypatch, url, more=""):
    monkeypatch.setenv(
        "OPENID_PROVIDERS", f'[{{"name": "The Uni", "url": "{url}", "client_id": "a", "secret": "b"{more}}}]'
    )
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": openid_providers()}}


@pytest.fixture
def provider(settings, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    with run_server_in_thread() as server:
        url = f"http://localhost:{server.server_port}"
        use_provider(settings, monkeypatch, url)
        yield url


def by_provider(url, client=None, query="", **claims):
    client = client or Client()
    requests.put(
        f"{url}/users/1", json={"email": ADDRESS, "email_verified": True} | claims
    ).raise_for_status()
    asking = client.get(f"/accounts/oidc/the-uni/login/{query}").url
    client.landed = client.get(
        requests.post(asking, {"sub": "1"}, allow_redirects=False).headers["Location"], follow=True
    )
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


def test_a_provider_makes_a_verified_account_with_its_name_and_goes_on_to_the_page(provider):
    client = by_provider(provider, query="?next=/account/", name="Ada Lovelace")
    user = get_user(client)
    assert (user.email, user.brierpatch_profile.name) == (ADDRESS, "Ada Lovelace")
    assert client.landed.redirect_chain == [("/account/", 302)] and EmailAddress.objects.get().verified
    assert get_user(by_provider(provider)) == user


def test_an_address_that_the_provider_does_not_vouch_for_signs_nobody_in(provider, settings, monkeypatch):
    member = verified(make_user(email=ADDRESS))
    for claims in (
        {"email_verified": False},
        {"email": ""},
        {"email": "new@example.edu", "email_verified": None},
    ):
        client = by_provider(provider, **claims)
        assert get_user(client).is_anonymous and "openid-failed" in says(client.landed)
    assert "openid-failed" in says(by_provider(provider, client_for(make_user()), "?process=connect").landed)
    use_provider(settings, monkeypatch, provider, ', "domains": ["example.edu"]')
    assert get_user(by_provider(provider, email_verified=False)).is_anonymous
    assert get_user(by_provider(provider, email="someone@example.org")).is_anonymous
    assert get_user(by_provider(provider, email_verified=None)) == member and signs_in(member)


def test_a_closed_account_stays_closed(smtp, provider):
    verified(make_user(email=ADDRESS, is_active=False))
    Client().post(CODE, {"email": ADDRESS})
    assert delivered(smtp) == [] and get_user(by_provider(provider)).is_anonymous
    assert get_user_model().objects.count() == 1


def test_a_provider_that_is_away_or_says_no_leads_back_to_signing_in(client, settings, monkeypatch):
    use_provider(settings, monkeypatch, f"http://127.0.0.1:{spare_port()}")
    for path in "", "callback/?error=access_denied", "callback/?code=1&state=2":
        assert "openid-failed" in says(client.get(f"/accounts/oidc/the-uni/login/{path}", follow=True))


@pytest.mark.parametrize("text", ["hunter2", '{"secret": "hunter2"}', '[{"secret": "hunter2"}]'])
def test_providers_that_cannot_be_read_are_refused_without_quoting_them(text, monkeypatch):
    monkeypatch.setenv("OPENID_PROVIDERS", text)
    with pytest.raises(ImproperlyConfigured) as raised:
        openid_providers()
    assert "hunter2" not in str(raised.value)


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
