"""Which account someone from an OpenID provider gets."""

from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount
from django.contrib.auth import get_user, get_user_model
from django.contrib.sessions.models import Session
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from config.accounts.links import reset_path
from config.settings.environment import openid_providers
from tests.factories import PASSWORD, client_for, make_user, verified
from tests.pages import says
from tests.servers import spare_port
from tests.smtp import paths_in

from .providers import ADDRESS, by_provider, running_provider
from .test_account_mail import delivered
from .test_other_ways_in import by_code
from .test_people import reset_with
from .test_signing_in import signs_in

pytestmark = pytest.mark.django_db


def sign_in(client, user):
    return client.post("/accounts/login/", {"login": user.email, "password": PASSWORD}, follow=True)


def test_a_provider_makes_a_verified_account_with_its_name_and_goes_on_to_the_page(provider):
    client = by_provider(provider, query="?next=/account/", name="Ada Lovelace")
    user = get_user(client)
    assert (user.email, user.brierpatch_profile.name) == (ADDRESS, "Ada Lovelace")
    assert client.landed.redirect_chain == [("/account/", 302)] and EmailAddress.objects.get().verified
    assert get_user(by_provider(provider)) == user


def test_an_address_that_the_provider_does_not_vouch_for_signs_nobody_in(provider, use_provider):
    member = verified(make_user(email=ADDRESS))
    use_provider(provider)
    for claims in (
        {"email_verified": False},
        {"email": ""},
        {"email": "new@example.edu", "email_verified": None},
    ):
        client = by_provider(provider, **claims)
        assert get_user(client).is_anonymous and "openid-failed" in says(client.landed)
    assert "openid-failed" in says(by_provider(provider, client_for(make_user()), "?process=connect").landed)
    use_provider(provider, domains=["Example.edu"])
    assert get_user(by_provider(provider, email_verified=False)).is_anonymous
    assert get_user(by_provider(provider, email="someone@example.org")).is_anonymous
    assert get_user(by_provider(provider, email_verified=None)) == member and signs_in(member)


def test_a_provider_that_is_away_or_says_no_leads_back_to_signing_in(client, use_provider):
    use_provider(f"http://127.0.0.1:{spare_port()}")
    for path in "", "callback/?error=access_denied", "callback/?code=1&state=2":
        assert "openid-failed" in says(client.get(f"/accounts/oidc/the-uni/login/{path}", follow=True))


@pytest.mark.parametrize("text", ["hunter2", '{"secret": "hunter2"}', '[{"secret": "hunter2"}]'])
def test_providers_that_cannot_be_read_are_refused_without_quoting_them(text, monkeypatch):
    monkeypatch.setenv("OPENID_PROVIDERS", text)
    with pytest.raises(ImproperlyConfigured) as raised:
        openid_providers()
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "fields", [{"domain": "example.edu"}, {"domains": "example.edu"}, {"name": "THE uni"}]
)
def test_a_misspelt_field_or_a_repeated_name_is_refused(use_provider, fields):
    with pytest.raises(ImproperlyConfigured):
        use_provider("http://localhost", {"name": "Another"} | fields)


def test_a_person_is_known_by_their_issuer_and_not_by_its_name(provider, use_provider):
    ada = get_user(by_provider(provider))
    with running_provider() as another:
        use_provider(another)
        assert get_user(by_provider(another, email="ben@example.org")).email == "ben@example.org"
    use_provider(provider, name="College")
    assert get_user(by_provider(provider, slug="college", email="lovelace@example.edu")) == ada


def test_a_provider_cannot_answer_as_another(provider, use_provider):
    by_provider(provider)
    use_provider(provider, {"name": "Mimic", "url": f"{provider}/.well-known/openid-configuration"})
    assert get_user(by_provider(provider, slug="mimic")).is_anonymous


@pytest.mark.parametrize(
    ("issuer", "domains", "claims", "opens"),
    [
        ("Google", [], {}, False),
        ("Google", ["example.edu"], {}, False),
        ("Google", [], {"hd": "example.edu"}, True),
        ("Google", [], {"email": "ada@gmail.com"}, True),
        ("another", [], {}, False),
        ("another", [], {"email": "ada@gmail.com", "hd": "gmail.com"}, False),
        ("another", ["example.edu"], {}, True),
    ],
)
def test_an_account_opens_only_to_a_provider_that_runs_its_address(
    provider, use_provider, monkeypatch, issuer, domains, claims, opens
):
    if issuer == "Google":
        monkeypatch.setattr("config.accounts.openid.GOOGLE", provider, raising=False)
    use_provider(provider, domains=domains)
    administrator = verified(make_user(email=claims.get("email", ADDRESS), is_superuser=True))
    client = by_provider(provider, **claims)
    assert (get_user(client) == administrator) == opens
    assert ("sign-in-first" in says(client.landed)) != opens
    assert get_user_model().objects.count() == 1 and signs_in(administrator)


@pytest.mark.parametrize("who", ["its owner", "its owner, too late", "someone else"])
def test_signing_in_another_way_links_any_other_provider(provider, use_provider, time_machine, who):
    use_provider(provider)
    ada = make_user(email=ADDRESS)
    client = by_provider(provider, query="?next=/account/")
    assert client.landed.redirect_chain == [("/accounts/login/?next=%2Faccount%2F", 302)]
    if "late" in who:
        time_machine.move_to(timezone.now() + timedelta(minutes=16))
    landed = sign_in(client, make_user() if who == "someone else" else ada)
    assert ("linked" in says(landed)) == (who == "its owner")
    assert get_user(by_provider(provider)).pk == (ada.pk if who == "its owner" else None)
    assert signs_in(ada)


def test_an_address_that_a_provider_does_not_run_is_confirmed_by_mail(smtp, provider, use_provider):
    use_provider(provider)
    client = by_provider(provider, query="?next=/account/")
    assert get_user(client).is_anonymous and not EmailAddress.objects.get().verified
    assert client.post(paths_in(*delivered(smtp))[0]).url == "/account/"
    assert get_user(by_provider(provider)) == get_user(client) == get_user_model().objects.get()


@pytest.mark.parametrize("way", ["code", "reset link"])
def test_an_addresses_former_holder_is_put_out_when_its_owner_arrives(provider, use_provider, request, way):
    use_provider(provider)
    former = by_provider(provider)
    user = get_user(former)
    if way == "code":
        by_code(request.getfixturevalue("smtp"))
    else:
        reset_with(reset_path(user))
    assert get_user(former).is_anonymous and get_user(by_provider(provider)).is_anonymous


def test_no_claim_is_kept(provider):
    for _ in range(2):
        by_provider(provider, name="Ada", birthdate="1815-12-10")
    assert SocialAccount.objects.get().extra_data == {}
    assert "id_token" not in str([session.get_decoded() for session in Session.objects.all()])


def stored_by_name(sub, address, issuer=None, name="the-uni"):
    """As 0.4.0 left a link: with no claims after one sign-in, and with all of them after more."""
    user = get_user_model().objects.filter(email=address).first() or verified(make_user(email=address))
    claims = {"sub": sub, "email": address, "email_verified": True}
    stored = {"userinfo": claims, "id_token": claims | {"iss": issuer}} if issuer else {}
    SocialAccount.objects.create(user=user, provider=name, uid=sub, extra_data=stored)
    return user


def upgrade():
    if MigrationRecorder.Migration.objects.filter(app="brierpatch_site").exists():
        call_command("migrate", "brierpatch_site", "zero", verbosity=0)
    call_command("migrate", verbosity=0)


@pytest.mark.django_db(transaction=True)
def test_links_stored_by_name_open_for_the_same_people_and_no_others(provider, use_provider):
    once, often = stored_by_name("1", ADDRESS), stored_by_name("2", "ben@example.edu", provider)
    stored_by_name("2", "ben@example.edu", provider, name="an-earlier-name")
    moved = stored_by_name("3", "cy@example.edu")
    upgrade()

    with running_provider() as another:
        use_provider(another)
        for sub in "123":
            address = f"newcomer{sub}@example.org"
            client = by_provider(another, sub=sub, email=address)
            if "sign-in-first" in says(client.landed):
                by_provider(another, client, sub=sub, email=address)
            assert get_user(client).email == address

    use_provider(provider)
    assert not SocialAccount.objects.exclude(extra_data={}).exists()
    assert get_user(by_provider(provider)) == once == get_user(by_provider(provider, email="a@example.edu"))
    assert get_user(by_provider(provider, sub="2", email="benjamin@example.edu")) == often
    sign_in(by_provider(provider, sub="3", email="cyrus@example.edu"), moved)
    assert get_user(by_provider(provider, sub="3", email="cyrus@example.edu")) == moved
