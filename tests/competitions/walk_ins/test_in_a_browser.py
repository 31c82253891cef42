"""A phone goes from the front page's box to an account, and axe checks each new page on the way."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from competitions.walk_ins.codes import code_of
from tests.browser import said, sign_in
from tests.every_route.test_accessibility import PHONE, faults_of
from tests.factories import host_of, make_user

from .rooms import make_room

pytestmark = pytest.mark.either_database


def test_a_phone_walks_in_with_a_double_tap_and_keeps_its_entry(live_server, new_page):
    room, phone, axe = make_room(), new_page(viewport=PHONE), Axe()
    phone.goto(live_server.url)
    phone.get_by_label("Have a code?").fill(code_of(room).lower())
    phone.keyboard.press("Enter")
    phone.get_by_label("Your nickname").fill("Sam")
    assert faults_of(phone, axe) == []
    with phone.expect_navigation():
        phone.get_by_role("button", name="Join").dblclick()
    phone.goto(f"{live_server.url}/t/cup/me/")
    phone.get_by_role("link", name="Keep or erase it").click()
    sign_in(phone, user := make_user(), live_server)
    phone.reload()
    assert faults_of(phone, axe) == []

    sign_in(console := new_page(viewport=PHONE), host_of(room), live_server)
    console.goto(f"{live_server.url}/t/cup/host/entrants/")
    assert said(console, "this-computer").is_visible() and faults_of(console, axe) == []

    with phone.expect_navigation():
        phone.get_by_role("button", name="Keep it in my account").click()
    assert room.entrants.get().user == user
