import pytest
from playwright.sync_api import expect

from tests.browser import said, sign_in
from tests.factories import make_user

from .rounds import a_round, enter, finish, people

pytestmark = pytest.mark.either_database

PHONE = {"width": 375, "height": 700}


def test_a_host_starts_a_series_and_an_entrant_links_her_entries(live_server, new_page):
    teacher, (ada, ben) = make_user("Teacher", may_host=True), people("Ada", "Ben")
    rounds = [a_round(slug, teacher) for slug in ("autumn", "winter")]
    for tournament, name in zip(rounds, ("Owl", "Ada"), strict=True):
        enter(tournament, ada, 0.9, name=name)
        enter(tournament, ben, 0.2)
    finish(*rounds)
    a_round("spring", teacher)
    host, phone = new_page(), new_page(viewport=PHONE)

    sign_in(host, teacher, live_server)
    host.goto(f"{live_server.url}/t/autumn/host/settings/")
    host.get_by_role("link", name="Start a series").click()
    host.get_by_label("Title").fill("Statistics 101")
    host.get_by_label("Winter").check()
    host.get_by_role("button", name="Start the series").click()
    expect(host.locator("tbody .score")).to_have_text(["200.0", "0.0"])
    host.get_by_role("link", name="Host", exact=True).click()
    host.get_by_role("button", name="Add it").click()
    host.get_by_label("Count only each person's best").fill("2")
    host.get_by_role("button", name="Save").click()
    expect(said(host, "saved")).to_be_visible()

    sign_in(phone, ada, live_server)
    phone.goto(f"{live_server.url}/t/winter/")
    said(phone, "asked-to-link").get_by_role("link").click()
    phone.get_by_role("button", name="Link them all").click()
    phone.goto(f"{live_server.url}/t/spring/forecast/")
    phone.locator("[name=forecast-1-0]").fill("70")
    phone.get_by_role("button", name="Join and save").click()
    expect(said(phone, "linking")).to_be_visible()
    phone.get_by_role("button", name="Join").click()
    phone.goto(live_server.url)
    said(phone, "series").get_by_role("link").click()
    expect(phone.locator("tbody th")).to_have_text(["Ada You", "Ben", "Ben"])
    expect(said(phone, "changed")).to_contain_text("best 2")
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    phone.get_by_role("link", name="My entries").click()
    expect(said(phone, "linked")).to_have_text(["Linked"] * 3)
    phone.get_by_role("button", name="Keep apart Autumn").click()
    phone.get_by_role("link", name="Table").click()
    expect(phone.locator("tbody th")).to_have_text(["Owl You", "Ada You", "Ben", "Ben"])
