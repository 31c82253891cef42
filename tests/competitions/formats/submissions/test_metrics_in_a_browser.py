import pytest
from playwright.sync_api import expect

from competitions.models import Tournament
from tests.browser import said, sign_in, unfold
from tests.factories import make_entrant, make_user
from tests.publishing import publish

from .test_in_a_browser import press, upload
from .test_metrics import PRICES
from .worlds import pass_deadline, send

pytestmark = [pytest.mark.either_database, pytest.mark.django_db(transaction=True)]


def test_a_metric_is_picked_and_finals_are_chosen_without_javascript(live_server, new_page, set_clock):
    site = f"{live_server.url}/t/cup"
    host, ada = (new_page(viewport={"width": 375, "height": 700}, java_script_enabled=False) for _ in "ab")
    sign_in(host, make_user(may_host=True), live_server)
    host.goto(f"{live_server.url}/new/?preset=kaggle")
    unfold(host)
    host.get_by_text("Draw the winner by lottery").click()
    host.check("[name=mechanism][value=elf]")
    expect(host.locator("[name=finals]")).to_be_hidden()
    host.select_option("[name=metric]", "rmse")
    expect(host.locator("[name=finals]")).to_have_value("2")
    expect(host.locator("[name=finals]")).to_be_visible()
    expect(host.locator("[name=mechanism]:visible, [name=randomness_source]:visible")).to_have_count(0)
    expect(host.get_by_text("More scoring options")).to_be_hidden()
    host.fill("[name=title]", "Cup")
    host.fill("[name=slug]", "cup")
    press(host, "Create the tournament")
    upload(host, PRICES, "Upload the solution")
    expect(said(host, "rows")).to_contain_text("RMSE")

    entrant = make_entrant(cup := Tournament.objects.get(), "Ada")
    for error in 10, 2_000, 44_463.2, 50_000:
        send(entrant, 200_000 + error, 100_000 - error, 300_000 + 1e6 / error, -50_000)
    sign_in(ada, entrant.user, live_server)
    ada.goto(f"{site}/submit/")
    for button in "Make final no. 4", "Make final no. 3", "Make final no. 1":
        press(ada, button)
    expect(ada.get_by_role("alert")).to_contain_text("Unchoose one")
    press(ada, "Unchoose no. 4")
    expect(ada.locator("#submissions li:has([data-says=final]) strong")).to_have_text(["44,463.2", "10.0000"])

    pass_deadline(cup, set_clock)
    publish(cup)
    ada.goto(f"{site}/leaderboard/1/")
    expect(said(ada, "final")).to_contain_text("submission 3")
