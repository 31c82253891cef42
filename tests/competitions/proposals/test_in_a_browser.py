import pytest

from tests.browser import said, sign_in

pytestmark = pytest.mark.either_database


def test_an_entrant_proposes_on_a_phone_and_a_host_accepts_and_declines(live_server, new_page, ada, host):
    phone, desk = new_page(viewport={"width": 375, "height": 700}), new_page()
    sign_in(phone, ada.user, live_server), sign_in(desk, host, live_server)
    phone.goto(f"{live_server.url}/t/cup/")
    phone.get_by_role("link", name="Propose a question").click()
    for number, title in enumerate(["Which colour sells best?", "Stuff?", "Oops" * 30], 1):
        phone.fill("[name=title]", title)
        if number == 1:
            phone.check("[name=kind][value=choice]")
            phone.fill("[name=options]", "Red")
            phone.get_by_role("button", name="Send to the hosts").click()
            phone.wait_for_selector(".errorlist")
            phone.fill("[name=options]", "Red\nBlue")
        phone.get_by_role("button", name="Send to the hosts").click()
        said(phone, f"proposal-{number}").wait_for()
    phone.get_by_role("button", name="Withdraw Oops").click()
    said(phone, "proposal-3").get_by_text("Withdrawn").wait_for()

    desk.goto(f"{live_server.url}/t/cup/host/")
    said(desk, "to-proposals").get_by_role("link").click()
    desk.get_by_role("link", name="Review Which colour").click()
    desk.fill("[name=title]", "Which colour sells best in May?")
    desk.get_by_role("button", name="Accept").click()
    desk.get_by_role("link", name="Review Stuff").click()
    desk.get_by_text("Decline it").click()
    desk.fill("[name=reason]", "Say what would settle it.")
    desk.get_by_role("button", name="Decline").click()
    said(desk, "proposal-2").get_by_text("Declined").wait_for()

    phone.reload()
    assert "Say what would settle it." in said(phone, "proposal-2").inner_text()
    assert phone.evaluate("document.documentElement.scrollWidth") == 375
    phone.get_by_role("link", name="See the question").click()
    assert said(phone, "proposer").inner_text() == "Proposed by Ada"
    assert phone.locator("h2.asked").inner_text() == "Which colour sells best in May?"
