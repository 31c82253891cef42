import pytest
from django.conf import settings
from playwright.sync_api import expect

from competitions.models import Forecast
from tests.factories import (
    PASSWORD,
    client_for,
    forecast,
    make_entrant,
    make_question,
    make_tournament,
    resolve,
)

pytestmark = pytest.mark.either_database

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
FIRST = "#forecast-1-0"


@pytest.fixture
def entrant(transactional_db):
    tournament = make_tournament()
    questions = [make_question(tournament) for _ in range(12)]
    entrant = make_entrant(tournament)
    forecast(entrant, questions[0], 0.75)
    return entrant


@pytest.fixture
def open_form(live_server, new_page, entrant):
    def open_form(ending="", **options):
        page, session = new_page(**options), client_for(entrant.user).cookies[settings.SESSION_COOKIE_NAME]
        page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        page.goto(f"{live_server.url}/t/cup/forecast/{ending}")
        return page

    return open_form


def swipe(page, across, down):
    """A real finger, starting a fifth of the way along the first slider."""
    track, touch = page.locator("#item-1 .track").bounding_box(), page.context.new_cdp_session(page)
    x, y = track["x"] + track["width"] / 5, track["y"] + track["height"] / 2
    for step in range(11):
        points = [{"x": x + across * step / 10, "y": y + down * step / 10}]
        touch.send(
            "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points}
        )
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def save(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Save forecasts").click()


def saved():
    return [each.units[0] for each in Forecast.objects.order_by("id")]


def test_a_finger_that_scrolls_changes_nothing_and_one_that_slides_does(open_form):
    page = open_form(**PHONE)
    swipe(page, 12, -150)
    page.wait_for_function("() => scrollY > 50")
    assert page.input_value(FIRST) == "75"
    page = open_form(**PHONE)
    swipe(page, 300, 5)
    assert page.input_value(FIRST) == "100"


def test_the_wheel_changes_no_box_and_a_decimal_comma_is_kept(open_form, live_server):
    page = open_form()
    page.click(FIRST)
    page.mouse.wheel(0, 120)
    page.wait_for_function("() => scrollY > 0")
    assert page.input_value(FIRST) == "75"
    page.locator("#forecast-2-0").press_sequentially("7,5")
    save(page)
    assert saved() == [750_000, 75_000]

    page.set_viewport_size({"width": 800, "height": 500})
    page.goto(f"{live_server.url}/playground/")
    box = page.locator("[type=number]").first
    box.click()
    before = box.input_value(), page.evaluate("scrollY")
    page.mouse.wheel(0, 120)
    page.wait_for_function("start => scrollY > start", arg=before[1])
    assert box.input_value() == before[0]


def test_a_stale_tab_saves_what_is_retyped_and_shows_its_warning(open_form, entrant):
    page, questions = open_form("#item-12", **PHONE), entrant.tournament.questions.all()
    forecast(entrant, questions[0], 0.11)
    resolve(questions[10], 1)
    for box, typed in {FIRST: "75", "#forecast-11-0": "20"}.items():
        page.fill(box, typed)
    save(page)
    assert saved() == [750_000, 110_000, 750_000]
    assert 0 < page.locator(".notice.warning").bounding_box()["y"] < 700


def test_values_that_were_not_saved_survive_signing_in_and_hold_the_page(open_form, entrant):
    page, asked = open_form(), []
    page.fill(FIRST, "40")
    page.context.clear_cookies(name=settings.SESSION_COOKIE_NAME)
    save(page)
    page.fill("[name=login]", entrant.user.email)
    page.fill("[name=password]", PASSWORD)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")
    assert page.input_value(FIRST) == "40"

    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.get_by_role("link", name="Leaderboard").click()
    save(page)
    assert (asked, saved()) == (["beforeunload"], [750_000, 400_000])


@pytest.mark.parametrize("failure", ["server", "refusal"])
def test_back_after_a_failed_save_has_what_was_typed(open_form, failure):
    page = open_form(**PHONE)
    page.fill(FIRST, "40")
    page.fill("#forecast-2-0", "30" if failure == "server" else "300")
    if failure == "server":
        page.route("**/forecast/", lambda route: route.fulfill(status=502, body="Bad gateway"), times=1)
    save(page)
    page.go_back()
    expect(page.locator(FIRST)).to_have_value("40")
    page.fill("#forecast-2-0", "30")
    save(page)
    assert saved() == [750_000, 400_000, 300_000]
    page.go_back()
    expect(page.locator(".badge.warning")).to_have_count(0)
