import pytest
from allauth.account.internal.flows import manage_email
from django.contrib.auth import get_user, get_user_model
from django.core.exceptions import PermissionDenied
from django.test import Client

from competitions.core.outages import Outage
from competitions.people.invitations import create_invitation
from competitions.views import tournaments
from tests.factories import PASSWORD, client_for, host_of, make_tournament, make_user
from tests.pages import faults, says
from tests.servers import spare_port

pytestmark = pytest.mark.django_db
ADA = {"email": "ada@example.org", "name": "Ada", "password1": PASSWORD}


def signs_in(user, password=PASSWORD):
    client = Client()
    client.post("/accounts/login/", {"login": user.email, "password": password})
    return get_user(client) == user


def test_thirty_people_behind_one_address_sign_up_and_join_by_invitation():
    cup = make_tournament(entry="invitation", visibility="members")
    link = create_invitation(cup, host=host_of(cup)).get_absolute_url()
    for number in range(30):
        pupil, details = Client(), {"email": f"pupil{number}@example.org", "name": f"Pupil {number}"}
        assert pupil.post(f"/accounts/signup/?next={link}", ADA | details).url == link
        assert pupil.post(link, {"name": details["name"]}).status_code == 302
    assert cup.entrants.filter(status="active").count() == 30
    assert not cup.runs.filter(kind="mail").exists()


def test_guessing_locks_one_account_and_not_the_room():
    victim, others = make_user(), [make_user() for _ in range(30)]
    guesser = Client(HTTP_ACCEPT="text/html")
    for guess in range(305):  # more than the room's whole allowance
        response = guesser.post("/accounts/login/", {"login": victim.email, "password": f"guess {guess}"})
        assert ("Too many wrong passwords" in response.text) == (guess >= 10)
    assert not signs_in(victim)
    assert all(not signs_in(user, "a slip") and signs_in(user) for user in others)


def test_signing_in_works_and_is_limited_while_redis_is_down(settings, monkeypatch):
    monkeypatch.setattr("config.cache.outage", Outage())
    down = {"BACKEND": "config.cache.ForgivingRedisCache", "LOCATION": f"redis://127.0.0.1:{spare_port()}"}
    settings.CACHES = {"default": down}
    user = make_user()
    assert signs_in(user)
    assert not any(signs_in(user, "a guess") for _ in range(10))
    assert not signs_in(user)


@pytest.mark.parametrize(
    "bad",
    [
        {"password1": "short one"},
        {"password1": "password123"},
        {"password1": "84730194857362"},
        {"password1": "ada@example.org"},
        {"name": "ada@example.org"},
        {"name": "A\u202eda"},
        {"name": "x" * 101},
        {"email": "a" * 250 + "@example.org"},
        {"email": "TAKEN@example.org"},
    ],
)
def test_a_bad_sign_up_names_its_field(client, bad):
    make_user(email="taken@example.org")
    assert list(client.post("/accounts/signup/", ADA | bad).context["form"].errors) == list(bad)
    assert get_user_model().objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_a_double_click_makes_one_account(monkeypatch):
    monkeypatch.setattr(manage_email, "assess_unique_email", lambda *_, **__: True)  # both checked first
    assert Client().post("/accounts/signup/", ADA).status_code == 302
    assert "email" in faults(Client().post("/accounts/signup/", ADA))
    assert get_user_model().objects.count() == 1


def test_changing_a_password_needs_the_old_one_and_signs_out_other_devices():
    user = make_user()
    here, elsewhere = client_for(user), client_for(user)
    new = {"password1": "quite another phrase", "password2": "quite another phrase"}
    assert here.post("/accounts/password/change/", new | {"oldpassword": "wrong"}).status_code == 200
    assert here.post("/accounts/password/change/", new | {"oldpassword": PASSWORD}).url == "/account/"
    assert get_user(here) == user and get_user(elsewhere).is_anonymous
    assert signs_in(user, new["password1"]) and not signs_in(user)


def test_signing_out_needs_a_post_and_next_stays_on_the_site():
    user, client = make_user(), Client()
    details = {"login": user.email, "password": PASSWORD}
    assert client.post("/accounts/login/?next=https://elsewhere.example/", details).url == "/"
    assert client.get("/accounts/logout/").status_code == 200
    assert get_user(client) == user


def test_a_switched_off_account_is_told_so(client):
    user = make_user(is_active=False)
    response = client.post("/accounts/login/", {"login": user.email, "password": PASSWORD}, follow=True)
    assert "inactive" in says(response) and get_user(client).is_anonymous


@pytest.mark.parametrize("route", ["email/", "reauthenticate/", "login/code/confirm/"])
def test_routes_that_we_do_not_use_are_absent(route):
    assert client_for(make_user()).get(f"/accounts/{route}").status_code == 404


def test_errors_have_pages_of_our_own(monkeypatch):
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)

    def failing_with(error):
        def fail(_):
            raise error

        monkeypatch.setattr(tournaments, "own_tournaments", fail)
        return client.get("/")

    for response, status, words in [
        (client.get("/", HTTP_HOST="unknown.example"), 400, "could not read"),
        (client.post("/accounts/login/"), 403, "gone stale"),
        (client.get("/nothing/"), 404, "no page at this address"),
        (client.get("/invite/nothing/"), 404, "Ask the host for another"),
        (failing_with(PermissionDenied), 403, "may not do that"),
        (failing_with(RuntimeError("a secret")), 500, "on our side"),
    ]:
        assert response.status_code == status
        assert words in response.text and "brierpatch.css" in response.text and "secret" not in response.text
