import re

import pytest
from django.urls import reverse
from knox.models import AuthToken

from competitions.core import limits
from competitions.core.errors import Refusal
from competitions.models import ApiToken
from competitions.people.tokens import create_token
from tests.factories import client_for, in_days, make_user
from tests.pages import faults

from .calls import ROOT, Caller, refusal

pytestmark = pytest.mark.django_db


def whoami(token):
    return client_for().get(ROOT + "me/", headers={"Authorization": f"Bearer {token}"})


def test_a_token_is_shown_once_stored_hashed_and_works_until_revoked(set_clock):
    page, browser = reverse("competitions:tokens"), client_for(make_user("Ada"))
    created = browser.post(page, {"name": "<i>My bot</i>"})
    [token] = re.findall(r'readonly value="(\w{64})"', created.text)
    assert "no-store" in created["Cache-Control"]
    listing = browser.get(page).text
    assert "&lt;i&gt;My bot" in listing
    assert token not in listing + repr([*ApiToken.objects.values(), dict(browser.session), browser.cookies])

    [key] = re.findall(r'name="key" value="(\w+)"', listing)
    revoke = reverse("competitions:revoke_token")
    assert client_for(make_user("Ben")).post(revoke, {"key": key}).status_code == 404
    assert whoami(token).json()["name"] == "Ada"
    browser.post(revoke, {"key": key})
    assert refusal(whoami(token)) == (401, "authentication_failed")


def test_a_token_does_not_expire(set_clock):
    token = create_token(make_user(), "bot")
    set_clock(in_days(5000))
    assert whoami(token).status_code == 200


def test_only_a_whole_token_of_ours_for_an_active_account_is_accepted():
    user = make_user()
    token = create_token(user, "bot")
    _, foreign = AuthToken.objects.create(user)
    for wrong in (token[:15], token[:-1] + "x", ApiToken.objects.get().digest, foreign, "", "a b", "\xff\0"):
        response = whoami(wrong)
        assert (refusal(response), response["WWW-Authenticate"]) == ((401, "authentication_failed"), "Bearer")
    user.is_active = False
    user.save()
    assert whoami(token).status_code == 401


def test_a_token_opens_no_page_so_it_cannot_make_another():
    caller = Caller(make_user())
    assert caller.client.get(reverse("competitions:tokens")).status_code == 302


def test_names_and_the_number_of_tokens_are_limited():
    user = make_user()
    for name in (" ", "x" * 101, "a\0", "\ud800"):
        with pytest.raises(Refusal, match="Give a name"):
            create_token(user, name)
    for _ in range(limits.TOKENS):
        create_token(user, "bot")
    assert faults(client_for(user).post(reverse("competitions:tokens"), {"name": "more"})) == {
        "__all__": ["too_many"]
    }
    assert ApiToken.objects.count() == limits.TOKENS


def test_a_session_works_but_needs_the_csrf_token_to_write():
    browser = client_for(make_user("Ada"), enforce_csrf_checks=True)
    change = {"data": {"name": "Ada L"}, "content_type": "application/json"}
    assert refusal(browser.patch(ROOT + "me/", **change)) == (403, "csrf_failed")
    assert browser.get(ROOT + "me/").json()["name"] == "Ada"

    browser.get(reverse("competitions:tokens"))
    headers = {"X-CSRFToken": browser.cookies["csrftoken"].value}
    assert browser.patch(ROOT + "me/", **change, headers=headers).json()["name"] == "Ada L"
    form = browser.post(ROOT + "claims/", {"token": "t"}, headers=headers)
    assert refusal(form) == (415, "unsupported_media_type")
