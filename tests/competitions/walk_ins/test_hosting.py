"""The code, the door and nicknames, and whether a room can reach the address."""

import re
from types import SimpleNamespace

import pytest
from django.test import Client

from competitions.walk_ins.codes import code_of
from competitions.walk_ins.ways_in import WayIn
from config.management.commands import serve
from tests.competitions.api.calls import Caller, T
from tests.factories import body_of, client_for, host_of, make_entrant
from tests.pages import faults, notices, says, soup_of

from .rooms import make_room, phone_in

pytestmark = pytest.mark.django_db

LIVE, DOOR, ROSTER = "/t/cup/live/", "/t/cup/host/door/", "/t/cup/host/entrants/"


def test_the_code_works_in_any_case_from_its_address_and_the_front_page_until_it_is_replaced():
    host = client_for(host_of(make_room(visibility="unlisted")))
    code = says(host.get(ROSTER))["code"]
    assert re.fullmatch("[^AEIOUY0-9]{4}-[^AEIOUY0-9]{4}", code)
    box = soup_of(Client().get("/")).select_one("input[name=code]").find_parent("form")["action"]
    for path in f"/j/{code}", f"/j/{code.lower().replace('-', '')}/", f"{box}?code={code.replace('-', ' ')} ":
        assert Client().get(path).url == LIVE
    host.post(DOOR, {"act": "replace"})
    for path in f"/j/{code}", "/j/", "/j/%00":
        assert "unknown-code" in says(Client().get(path, follow=True))
    assert Client().get(f"/j/{says(host.get(ROSTER))['code']}").url == LIVE


def test_a_locked_door_stops_only_new_walk_ins():
    inside = phone_in(room := make_room())
    (host := client_for(host_of(room))).post(DOOR, {"act": "lock"})
    assert faults(Client().post(LIVE, {"name": "Late"})) == {"__all__": ["door_locked"]}
    assert inside.get("/t/cup/me/").status_code == 200 and make_entrant(room)
    host.post(DOOR, {"act": "unlock"})
    assert phone_in(room, "Late").entrant.name == "Late"
    assert {"lock door", "unlock door"} <= set(room.audit_log.values_list("action", flat=True))


def test_a_host_renames_and_removes_a_walk_in_but_renames_no_account():
    phone, account = phone_in(room := make_room(), "Rude"), make_entrant(room, "Ada")
    host = client_for(host_of(room))
    host.post(f"{ROSTER}1/", {"decision": "rename", "name": "Polite"})
    assert notices(host.post(f"{ROSTER}2/", {"decision": "rename", "name": "Polite"}, follow=True), "alert")
    assert [each.name for each in room.entrants.order_by("number")] == ["Polite", account.name]
    assert room.audit_log.filter(action="rename walk-in").count() == 1
    rows = [line.split(",") for line in body_of(host.get(f"{ROSTER}roster.csv")).splitlines()]
    assert [row[-1] for row in rows] == ["walk_in", "yes", "no"]
    host.post(f"{ROSTER}1/", {"decision": "remove", "reason": "Still rude."})
    assert phone.get("/t/cup/forecast/").status_code == 403
    phone.post(LIVE, {"name": "Back again"})
    assert room.entrants.count() == 2


def test_the_api_has_the_door_the_code_and_nicknames():
    phone_in(room := make_room())
    api, code = Caller(host_of(room)), code_of(room)
    assert api.get(f"{T}door/") == {"code": code, "url": api.get(f"{T}door/")["url"], "locked": False}
    door = api.ok("PATCH", f"{T}door/", {"locked": True, "new_code": True})
    assert door["locked"] and door["code"] != code and Client().get(door["url"]).url == LIVE
    assert api.ok("PUT", f"{T}entrants/1/name/", {"name": "Pat"})["name"] == "Pat"
    assert api.get(T)["walk_ins"] is True


@pytest.mark.parametrize(
    ("site", "trouble"),
    [
        ("http://192.168.1.5:8000", ""),
        ("http://192.168.1.6:8000", "not-allowed"),
        *(
            (f"http://{name}:8000", "this-computer")
            for name in ("localhost", "127.0.0.1", "[::1]", "0.0.0.0")
        ),
    ],
)
def test_an_address_that_phones_cannot_use_is_noticed(settings, site, trouble):
    settings.ALLOWED_HOSTS = ["192.168.1.5", "localhost"]
    assert WayIn("BKTF-RWHM", f"{site}/j/BKTF-RWHM").trouble == trouble


@pytest.mark.parametrize(
    ("host", "port", "site_url", "command"),
    [
        ("127.0.0.1", 8000, "", 'make run ARGS="--host 0.0.0.0"'),
        ("::1", 9000, "", 'make run ARGS="--host 0.0.0.0 --port 9000"'),
        ("127.0.0.1", 8000, "http://192.168.1.5:8000", 'make run ARGS="--host 0.0.0.0"'),
        ("0.0.0.0", 8000, "http://localhost:8000", 'SITE_URL= make run ARGS="--host 0.0.0.0"'),
        ("127.0.0.1", 8000, "https://behind-a-proxy.example.org", ""),
        ("0.0.0.0", 8000, "", ""),
        ("192.168.1.5", 8000, "", ""),
    ],
)
def test_serve_knows_the_command_that_lets_a_room_in(host, port, site_url, command):
    assert serve.room_command(host, port, site_url) == command


def test_the_host_is_shown_that_command(settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"ROOM_COMMAND": "make room"}
    assert "make room" in says(client_for(host_of(make_room())).get(ROSTER))["not-listening"]


def test_serve_prefers_the_rooms_network_to_a_containers_or_a_vpns(monkeypatch):
    found = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "utun3": "10.8.0.2", "wlan0": "192.168.1.5"}
    adapters = [
        SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip, is_IPv4=True)])
        for name, ip in found.items()
    ]
    monkeypatch.setattr(serve.ifaddr, "get_adapters", lambda: adapters)
    assert serve._network_addresses() == ["192.168.1.5", "172.17.0.1", "10.8.0.2"]
