"""What a tournament with walk-ins must be like, before and after they have joined."""

import pytest

from competitions.people.entrants import approve_entrant, remove_entrant
from competitions.tournaments.copies import copy_tournament
from competitions.tournaments.settings import update_tournament
from competitions.walk_ins.codes import code_of
from competitions.walk_ins.joining import lock_door
from tests.competitions.api.calls import Caller, T
from tests.factories import client_for, host_of, in_days, make_user, refused
from tests.pages import faults, says, submit

from .rooms import make_room, phone_in

pytestmark = pytest.mark.django_db

UNFAIR = [
    {"mechanism": "womac"},
    {"options": {"missed": "field"}},
    {"domains": ["example.edu"]},
    {"crowd": "answered"},
]
RESTRICTED = [{"visibility": "members"}, {"entry": "approval"}, {"entry": "invitation"}]


@pytest.fixture(autouse=True)
def confirms_addresses(settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"VERIFIED_USERS": {"emailaddress__verified": True}}


@pytest.mark.parametrize("setting", UNFAIR + RESTRICTED)
def test_walk_ins_and_this_setting_are_refused_together_whichever_comes_first(setting):
    with refused("unfit_for_walk_ins"):
        make_room(**setting)
    host = host_of(make_room(walk_ins=False, **setting))
    make_room("room", host=host)
    for path, change in (T, {"walk_ins": True}), ("tournaments/room/", setting):
        assert Caller(host).refused("PATCH", path, change) == (400, "unfit_for_walk_ins", "walk_ins")


def test_the_form_shows_that_refusal_and_warns_of_prizes():
    host, new = client_for(make_user(may_host=True)), "/new/?preset=live"
    assert faults(submit(host, new, {"title": "A", "entry": "approval"})) == {
        "walk_ins": ["unfit_for_walk_ins"]
    }
    assert "walk-ins-and-prizes" in says(submit(host, new, {"title": "B", "slug": "b", "prizes": "10"}))
    assert "walk-ins-and-prizes" in says(host.get("/t/b/host/settings/"))
    assert "walk-ins-and-prizes" not in says(submit(host, "/t/b/host/settings/", {"prizes": ""}))


def test_a_test_set_has_none():
    with refused("unfit_for_walk_ins"):
        make_room(format="test_set", closes_at=in_days(1))


@pytest.mark.parametrize("setting", UNFAIR)
def test_the_conditions_hold_for_as_long_as_a_walk_in_is_ranked(setting):
    entrant = phone_in(room := make_room()).entrant
    update_tournament(room, host=(host := host_of(room)), walk_ins=False)
    with refused("has_walk_ins"):
        update_tournament(room, host=host, **setting)
    remove_entrant(entrant, host=host, reason="Only a test.")
    update_tournament(room, host=host, **setting)
    with refused("unfit_for_walk_ins"):
        approve_entrant(entrant, host=host)


def test_those_who_are_in_stay_when_the_tournament_becomes_members_only():
    phone = phone_in(room := make_room())
    update_tournament(room, host=host_of(room), walk_ins=False, visibility="members")
    assert phone.get("/t/cup/me/").status_code == 200


def test_a_copy_has_the_setting_but_not_the_code_the_lock_or_the_people():
    phone_in(room := make_room())
    lock_door(room, True, host=host_of(room))
    code = code_of(room)
    copy = copy_tournament(room, host=host_of(room), slug="copy", title="Copy", closes_at=in_days(1))
    assert copy.walk_ins and not copy.door_locked and not copy.entrants.exists() and code_of(copy) != code
