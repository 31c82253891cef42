"""Becoming an account, erasure, and series."""

import pytest

from competitions.models import Forecast
from competitions.people.entrants import disqualify_entrant, remove_entrant
from competitions.people.entry import join_tournament
from competitions.series.consent import series_that_ask
from competitions.tournaments.settings import update_tournament
from competitions.walk_ins.cookies import COOKIE
from tests.competitions.series.rounds import a_round, a_series, enter, finish, people, table
from tests.factories import PASSWORD, client_for, host_of, make_observer, make_question, make_user
from tests.pages import faults, says, submit

from .rooms import answer, make_room, phone_in

pytestmark = pytest.mark.django_db

KEEP = "/t/cup/me/keep/"


def keep(phone, user):
    phone.force_login(user)
    return submit(phone, KEEP, {"keep": ""})


def test_signing_up_and_keeping_the_entry_loses_nothing_and_ends_the_cookie():
    make_question(room := make_room())
    answer(phone := phone_in(room), 70)
    copied = client_for()
    copied.cookies[COOKIE] = phone.cookies[COOKIE].value
    signing_up = {"email": "sam@example.org", "password1": PASSWORD, "name": "Samantha"}
    assert phone.post(f"/accounts/signup/?next={KEEP}", signing_up).url == KEEP
    assert "keep-walk-in" in says(phone.get("/t/cup/"))
    assert phone.get("/t/cup/join/").url == KEEP and phone.get("/t/cup/join/?afresh").status_code == 200
    submit(phone, KEEP, {"keep": ""})
    entrant = Forecast.objects.get().entrant
    assert (entrant, entrant.name, entrant.user.email) == (phone.entrant, "Sam", "sam@example.org")
    assert copied.get("/t/cup/me/").url.startswith("/accounts/login/")
    assert client_for(entrant.user).get("/account/data.json").json()["entries"][0]["forecasts"]


def test_an_account_with_any_part_there_cannot_take_one_over():
    phone = phone_in(room := make_room())
    removed = join_tournament(room, make_user())
    remove_entrant(removed, host=host_of(room), reason="Cheated.")
    former_host = room.hosts.create(user=make_user(), active=False).user
    seeing = host_of(room), former_host, make_observer(room), make_user(is_superuser=True)
    for user in join_tournament(room, make_user()).user, removed.user, *seeing:
        phone.force_login(user)
        code = "is_host" if user in seeing else "already_entered"
        assert code in says(phone.get(KEEP))
        assert faults(phone.post(KEEP, {"keep": ""})) == {"__all__": [code]}
    assert room.entrants.get(number=1).is_walk_in


def test_it_can_be_kept_once_members_only_and_keeping_lifts_no_disqualification():
    phone = phone_in(room := make_room())
    disqualify_entrant(phone.entrant, host=host_of(room), reason="Made ten.")
    update_tournament(room, host=host_of(room), walk_ins=False, visibility="members")
    keep(phone, user := make_user())
    assert room.entrants.get(user=user).status == "disqualified"


def test_erasing_takes_the_nickname_the_notes_and_the_cookies_hold_even_after_a_removal():
    make_question(room := make_room())
    answer(phone := phone_in(room), 70, **{"note-1": "A hunch"})
    remove_entrant(phone.entrant, host=host_of(room), reason="Sam was rude.")
    assert "erased" in says(phone.post(KEEP, {"erase": ""}, follow=True))
    forecast = Forecast.objects.get()
    assert (forecast.note, forecast.entrant.name, forecast.entrant.is_walk_in) == ("", "Anonymous 1", False)
    assert "Sam" not in repr(list(room.audit_log.values()))


def test_in_a_series_it_has_no_row_and_is_beaten_by_nobody_unless_kept_before_the_first_close():
    a_series(room := a_round("cup", make_user(may_host=True), walk_ins=True))
    for user, chance in zip(people("Ada", "Ben"), (0.8, 0.4), strict=True):
        enter(room, user, chance)
    phones = {name: phone_in(room, name) for name in ("Late", "Early", "Never")}
    for phone, chance in zip(phones.values(), (90, 60, 10), strict=True):
        answer(phone, chance)
    keep(phones["Early"], make_user())
    finish(room)
    assert table() == [("Ada", 100), ("Early", 50), ("Ben", 0)]
    keep(phones["Late"], late := make_user())
    assert table() == table(host_of(room)) == [("Ada", 100), ("Early", 50), ("Ben", 0)]
    assert not series_that_ask(late)
    assert "Cup" in client_for(late).get("/account/record/").text
