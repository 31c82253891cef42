"""Joining with a nickname, and what that entry can and cannot do."""

import re

import pytest
from django.contrib.auth import get_user_model
from django.test import Client

from competitions.core import limits
from competitions.models import Comment, Entrant, Forecast, Reasoning
from competitions.people.entrants import remove_entrant
from competitions.walk_ins.cookies import COOKIE
from tests import publishing
from tests.competitions.api.calls import Caller, T
from tests.every_route.routes import all_routes
from tests.factories import client_for, host_of, make_observer, make_question, make_user, resolve, work
from tests.pages import faults, form_values, says, soup_of, submit

from .rooms import answer, make_room, phone_in

pytestmark = pytest.mark.django_db

LIVE = "/t/cup/live/"


def test_a_nickname_makes_an_entry_that_a_cookie_holds_and_no_account(settings):
    settings.SESSION_COOKIE_SECURE = True
    room = make_room()
    phone = phone_in(room, "  Sam ")
    cookie, entrant = phone.cookies[COOKIE], phone.entrant
    assert (entrant.name, entrant.user, entrant.status) == ("Sam", None, "active")
    assert (cookie["path"], cookie["httponly"], cookie["secure"]) == ("/t/cup/", True, True)
    assert cookie.value not in repr(vars(entrant)) and settings.SESSION_COOKIE_NAME not in phone.cookies
    assert get_user_model().objects.count() == 1
    assert phone_in(room, "sam").entrant.name == "sam (2)"


def test_a_second_tap_makes_one_entry_even_if_the_first_answer_was_lost():
    room, phone = make_room(), Client(enforce_csrf_checks=True)
    values = form_values(phone.get(LIVE)) | {"name": "Sam"}
    cookies = phone.cookies.output(attrs=[], header="", sep=";")
    for _ in range(2):
        assert Client(enforce_csrf_checks=True).post(LIVE, values, HTTP_COOKIE=cookies).url == LIVE
    assert phone.post(LIVE, values | {"name": "From a stale tab"}).url == LIVE
    assert [each.name for each in room.entrants.all()] == ["Sam"]


@pytest.mark.parametrize("name", [" ", "x" * 31, "sam@example.org", "a\u202eb", "a\0b"])
def test_a_bad_nickname_is_shown_again_with_the_reason(name):
    make_room()
    assert faults(Client().post(LIVE, {"name": name})).keys() == {"name"}
    assert not Entrant.objects.exists()


def test_nobody_walks_in_unless_the_host_allows_it_or_while_signed_in():
    room = make_room()
    make_room("closed", walk_ins=False)
    assert Client().post("/t/closed/live/", {"name": "Sam"}).url == "/t/closed/join/"
    assert client_for(make_user()).post(LIVE, {"name": "Sam"}).url == "/t/cup/join/"
    for user in host_of(room), make_observer(room), make_user(is_superuser=True):
        assert client_for(user).post(LIVE, {"name": "Sam"}).status_code == 403
    assert not Entrant.objects.exists()


def test_a_signed_in_hosts_browser_does_not_play_as_its_walk_in():
    make_question(room := make_room())
    phone = phone_in(room)
    assert phone.get("/t/cup/host/").url.startswith("/accounts/login/")
    phone.force_login(host_of(room))
    answer(phone, 70)
    assert Forecast.objects.get().entrant.is_host


def test_the_limit_is_the_tournaments_and_a_removal_makes_room(monkeypatch):
    monkeypatch.setattr(limits, "WALK_INS", 2)
    room = make_room()
    first, _ = phone_in(room), phone_in(room)
    assert faults(Client().post(LIVE, {"name": "Third"})) == {"__all__": ["full"]}
    phone_in(make_room("other"))
    remove_entrant(first.entrant, host=host_of(room), reason="Rude.")
    assert phone_in(room, "Third").entrant.name == "Third"


def test_it_forecasts_and_has_a_record_a_place_and_a_receipt():
    question = make_question(room := make_room(team_size=2))
    phone = phone_in(room)
    assert "saved" in says(answer(phone, 70, **{"note-1": "A hunch"}))
    resolve(question, 1)
    work()
    assert phone.get("/t/cup/me/").context["rank"] == 1
    publishing.publish(room)
    assert phone.get("/t/cup/result/").context["own_rank"] == 1
    assert phone.get("/t/cup/result/1/me/").context["count"] == 1
    link = soup_of(phone.get("/t/cup/result/")).select_one("a[href*=receipt]")["href"]
    assert (phone.get(link).status_code, Client().get(link).status_code) == (200, 302)
    assert faults(Client().post(LIVE, {"name": "Late"})) == {"__all__": ["finished"]}


def test_a_forecast_form_that_is_sent_twice_saves_once():
    make_question(room := make_room())
    phone = phone_in(room)
    values = form_values(phone.get("/t/cup/forecast/")) | {"forecast-1-0": "70"}
    assert phone.post("/t/cup/forecast/", values).url == phone.post("/t/cup/forecast/", values).url
    assert Forecast.objects.count() == 1


def test_answers_that_were_given_before_the_nickname_are_there_to_save():
    make_question(make_room())
    phone = Client()
    joining = submit(phone, "/t/cup/forecast/", {"forecast-1-0": "70"})
    assert soup_of(joining).select(f"a[href='{LIVE}']")
    assert form_values(phone.post(LIVE, {"name": "Sam"}, follow=True))["forecast-1-0"] == "70"


def test_it_writes_nothing_that_others_read():
    make_question(room := make_room())
    phone = phone_in(room)
    assert "reasoning-1" not in form_values(phone.get("/t/cup/forecast/"))
    assert form_values(answer(phone, 70, **{"reasoning-1": "Buy now"}))["reasoning-1"] == "Buy now"
    assert "cannot-write" in says(phone.get("/t/cup/discussion/"))
    assert phone.post("/t/cup/discussion/", {"text": "Buy now"}).status_code == 403
    assert not (Reasoning.objects.exists() or Comment.objects.exists() or Forecast.objects.exists())


def test_its_cookie_opens_nothing_in_another_tournament_or_in_the_api():
    make_question(room := make_room())
    make_question(make_room("other"))
    phone = phone_in(room)
    for path in "/t/other/me/", "/account/", "/account/data.json":
        assert phone.get(path).url.startswith("/accounts/login/")
    assert phone.get(f"/api/v1/{T}forecasts/").status_code in (401, 403)
    assert phone.get(f"/api/v1/{T}").json()["entrant"] is None


def test_no_page_of_its_tournament_breaks_or_links_to_what_it_cannot_do():
    room = make_room(team_size=3, allow_proposals=True, groups=["North"], entrants_choose_group=True)
    resolved, _ = make_question(room), make_question(room)
    answer(phone := phone_in(room, "<x-evil>"), 70)
    resolve(resolved, 1)
    work()
    refused, links = set(), set()
    for route in all_routes():
        if "slug" in route.parameters and not route.short_name.startswith("api_"):
            path = route.path(dict.fromkeys(route.parameters, 1) | {"slug": "cup"})
            assert phone.post(path, {"anything": "1"}).status_code < 500
            if (response := phone.get(path)).status_code == 403:
                refused.add(path)
            elif "html" in response["Content-Type"]:
                assert not soup_of(response).select("x-evil")
                links |= {re.sub("[?#].*", "", each["href"]) for each in soup_of(response).select("a[href]")}
    assert {"/t/cup/team/", "/t/cup/forecast/upload/", "/t/cup/me/name/"} <= refused
    assert not refused & links
    assert Caller(host_of(room)).listed(f"{T}entrants/", "walk_in") == [True]
