import pytest

from tests import publishing
from tests.browser import said, sign_in
from tests.factories import host_of, resolve, work

from .rounds import ask, one_question, start

pytestmark = pytest.mark.either_database

PHONE = {"width": 375, "height": 700}


def test_an_entrant_shares_a_record_that_a_host_reads_and_then_withdraws_it(live_server, new_page, ada):
    cup, entrants = start("cup", ada)
    for chance, topic in [(0.9, "Sport"), (0.3, "Weather"), (0.75, "Sport")]:
        question = ask(entrants, [chance, 0.5, 0.6, 0.7, 0.8], topic=topic)
        resolve(question, "yes")
    publishing.publish(cup)
    one_question("club", ada, visibility="members")
    work()

    phone = new_page(viewport=PHONE, java_script_enabled=False)
    sign_in(phone, ada, live_server)
    phone.goto(live_server.url + "/t/cup/me/")
    phone.get_by_role("link", name="Your track record").click()
    assert "2 of 3" in said(phone, "crowd").inner_text() and said(phone, "place").count() == 2
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    phone.get_by_role("link", name="Share it").click()
    phone.get_by_label("Name on the record").fill("Oracle")
    phone.get_by_role("button", name="Make a link").click()
    assert phone.locator(".errorlist").is_visible()
    for title in "Cup", "Club":
        phone.get_by_label(f"{title}, as Ada").check()
    phone.get_by_role("button", name="Make a link").click()
    link = phone.get_by_label("The link to your track record").input_value()

    desktop = new_page()
    sign_in(desktop, host_of(cup), live_server)
    desktop.goto(link)
    assert "Oracle" in desktop.locator("h1").inner_text()
    assert desktop.locator("#places a").all_inner_texts() == ["Cup"]

    phone.get_by_role("button", name="Withdraw the link").click()
    assert said(phone, "private").is_visible() and desktop.reload().status == 404
