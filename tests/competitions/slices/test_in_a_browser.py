import pytest
from playwright.sync_api import expect

from tests.browser import said, sign_in
from tests.factories import (
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    resolve,
    work,
)

pytestmark = pytest.mark.either_database

PHONE = {"width": 375, "height": 700}


def test_a_host_sets_up_sections_and_an_entrant_finds_her_place_in_hers(live_server, new_page, tmp_path):
    tournament = make_tournament(mechanism="standard")
    rain, final = (make_question(tournament, topic=topic) for topic in ("Weather", "Sport"))
    for name, guess in {"Ben": 0.9, "Cy": 0.8, "Di": 0.4}.items():
        entrant = make_entrant(tournament, name)
        forecast(entrant, rain, guess)
        forecast(entrant, final, guess)
    host, phone, url = new_page(), new_page(viewport=PHONE), f"{live_server.url}/t/cup/"

    sign_in(host, host_of(tournament), live_server)
    host.goto(f"{url}host/settings/")
    host.get_by_text("Groups, such as").click()
    host.get_by_label("What a group is called").fill("Section")
    host.get_by_label("The groups").fill("Monday\nThursday afternoon")
    host.get_by_label("Entrants choose their own group").check()
    host.get_by_role("button", name="Save").last.click()
    host.goto(f"{url}host/entrants/")
    host.get_by_text("Put people in groups").click()
    (roster := tmp_path / "class.csv").write_text("forecaster,Section\nBen,Monday\nCy,Monday\n")
    host.get_by_label("A list of people").set_input_files(roster)
    host.get_by_role("button", name="Set the groups").click()
    host.get_by_role("link", name="Cy").click()
    host.get_by_label("Section").select_option("Thursday afternoon")
    host.get_by_role("button", name="Save the group").click()
    expect(host.get_by_role("row", name="Cy")).to_contain_text("Thursday afternoon")

    sign_in(phone, make_user("Ada"), live_server)
    phone.goto(f"{url}forecast/")
    for question, percent in (rain, "95"), (final, "10"):
        phone.locator(f"[name=forecast-{question.number}-0]").fill(percent)
    phone.get_by_role("button", name="Join and save").click()
    phone.get_by_label("Section").select_option("Thursday afternoon")
    phone.get_by_role("button", name="Join").click()
    expect(said(phone, "progress")).to_contain_text("2 of 2")
    for question in rain, final:
        resolve(question, 1)
    work()

    phone.goto(f"{url}leaderboard/")
    phone.get_by_text("Slice the board", exact=True).click()
    phone.get_by_label("Topic").select_option("Weather")
    phone.get_by_label("Section").select_option("Thursday afternoon")
    phone.get_by_role("button", name="Show").click()
    expect(said(phone, "slice")).to_contain_text("no prize")
    expect(phone.locator("tbody .name")).to_have_text(["Ada", "Cy"])
    expect(phone.locator("#me .overall")).to_have_text("4")
    expect(phone.locator("#me .overall")).to_be_visible()
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    phone.get_by_role("link", name="See the whole board").click()
    expect(phone.locator("tbody .name:not([data-says])")).to_have_text(["Ben", "Cy", "Di", "Ada"])
