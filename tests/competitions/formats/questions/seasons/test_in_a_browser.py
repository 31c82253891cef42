from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from competitions.jobs.worker import sweep
from competitions.models import Tournament
from tests.browser import said, sign_in, unfold
from tests.factories import forecast, in_days, make_entrant, make_user, move_crowds, resolve, work

pytestmark = [pytest.mark.either_database, pytest.mark.django_db(transaction=True)]


def test_a_small_season_on_a_phone(live_server, new_page, set_clock):
    start, site = timezone.now(), f"{live_server.url}/t/cup"
    host, early, late = (new_page(viewport={"width": 375, "height": 700}) for _ in range(3))

    def press(page, name):
        with page.expect_navigation():
            page.get_by_role("button", name=name, exact=True).click()

    def go_to(days):
        set_clock(start + timedelta(days=days))
        sweep()
        work()
        move_crowds()

    sign_in(host, make_user(may_host=True), live_server)
    host.goto(f"{live_server.url}/new/")
    unfold(host)
    for name, text in {"title": "Cup", "slug": "cup", "closes_at": f"{in_days(10):%Y-%m-%dT%H:%M}"}.items():
        host.fill(f"[name={name}]", text)
    for name, value in {"mechanism": "standard", "timing": "early", "crowd": "answered"}.items():
        host.check(f"[name={name}][value={value}]")
    press(host, "Create the tournament")
    host.goto(f"{site}/host/questions/new/")
    host.fill("[name=title]", "Rain?")
    press(host, "Save and add another")
    host.check("[name=kind][value=distribution]")
    for name, text in {"title": "How much?", "lower": "0", "upper": "100", "unit": "mm"}.items():
        host.fill(f"[name={name}]", text)
    press(host, "Save")

    cup = Tournament.objects.get()
    rain, amount = cup.questions.all()
    for page, name in (early, "Early"), (late, "Late"):
        sign_in(page, make_entrant(cup, name).user, live_server)
    for _ in range(5):
        forecast(make_entrant(cup), rain, 0.4)
    go_to(0.01)

    early.goto(f"{site}/forecast/")
    expect(said(early, "next-checkpoint")).to_have_count(2)
    expect(said(early, "live-crowd")).to_have_count(0)
    early.fill("#forecast-1-0", "85")
    for index, text in enumerate(["60", "40", "20"]):
        early.fill(f"#forecast-2-{index}", text)
    curve = early.locator("#item-2 .chart .line")
    assert not curve.get_attribute("d")
    said(early, "out-of-order").get_by_role("button").click()
    drawn = heights(curve)
    press(early, "Save forecasts")
    assert len(drawn) == 200 and heights(curve) == pytest.approx(drawn, abs=0.06)  # the server's own curve
    expect(said(early, "live-crowd")).to_contain_text("40%")
    assert early.evaluate("document.documentElement.scrollWidth") == 375

    go_to(9)
    late.goto(f"{site}/forecast/")
    expect(said(late, "live-crowd")).to_have_count(0)
    for name, text in {"1-0": "100", "2-0": "42", "2-1": "42", "2-2": "42"}.items():
        late.fill(f"#forecast-{name}", text)
    press(late, "Save forecasts")
    go_to(11)
    resolve(rain, 1), resolve(amount, 42), work()

    early.goto(f"{site}/leaderboard/")
    assert early.locator(".board a.name:not([data-says=crowd])").all_inner_texts()[:2] == ["Early", "Late"]
    early.goto(f"{site}/leaderboard/1/")
    adds = map(float, said(early, "checkpoint-adds").all_text_contents())
    assert sum(adds) == pytest.approx(float(said(early, "score").inner_text()), abs=1e-4)
    early.goto(f"{site}/questions/2/")
    expect(said(early, "curves").locator("path.line, path.guide")).to_have_count(3)


def heights(curve):
    return [float(point.split()[1]) for point in curve.get_attribute("d").removesuffix("h0").split("L")]
