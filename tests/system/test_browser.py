"""The site as people meet it: started by `serve`, and driven in Chromium."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser import PATIENCE_MS, said, unfold
from tests.factories import PASSWORD
from tests.shared import shared

expect.set_options(timeout=PATIENCE_MS)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def create_account(page, name):
    page.fill("[name=email]", f"{name.lower()}@example.org")
    page.fill("[name=name]", name)
    page.fill("[name=password1]", PASSWORD)
    page.press("[name=password1]", "Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def first_host(site, page):
    link = re.search(r"http\S+/first-host/\S+", site.serve().log.read_text())[0]
    page.goto(link)
    create_account(page, "Hana")
    return link


def resolve(host, address, outcome):
    host.goto(address)
    host.get_by_label(outcome, exact=True).check()
    for just_known in host.locator("[name=who_knows][value=now]").all():
        just_known.check()
    press(host, "Resolve")
    expect(host.get_by_role("status").filter(has_text="Resolved")).to_be_visible()


def whole_board(site, page, slug):
    """Everyone's score and rank under each mechanism, without the intervals that follow a board."""
    lines = page.request.get(f"{site.url}/t/{slug}/leaderboard.csv").text().splitlines()
    return [line.split(",")[:8] for line in lines]


@pytest.mark.either_database
def test_resolving_moves_an_open_board_of_real_data_and_undoing_restores_it(site, new_page):
    site.manage(
        "import_tournament",
        "acx",
        shared("data/acx2023/forecasts.csv"),
        shared("data/acx2023/questions.csv"),
        "--visibility=listed",
        "--mechanism=womac",
    )
    host, visitor = new_page(), new_page()
    first_host(site, host)
    rows = visitor.locator(".board tbody tr:not(:has([data-says=crowd]))")  # its row comes a moment later
    leader, scores = rows.locator(".name").first, rows.locator(".score")
    visitor.goto(f"{site.url}/t/acx/leaderboard/")
    expect(leader).to_have_text("f2396")
    follow(visitor, "More detail")
    visitor.get_by_label("Mechanism").get_by_text("Standard").click()
    expect(leader).to_have_text("f0674")
    shown, original = scores.all_inner_texts(), whole_board(site, visitor, "acx")
    visitor.evaluate("window.neverReloaded = true")

    question = f"{site.url}/t/acx/host/questions/1/resolve/"
    resolve(host, question, "No")
    expect(scores).not_to_have_text(shown)
    assert whole_board(site, visitor, "acx") != original

    host.goto(question)
    press(host, "Undo the resolution")
    expect(visitor.locator("#board")).to_contain_text("49 resolved questions")
    resolve(host, question, "Yes")
    expect(scores).to_have_text(shown)
    assert whole_board(site, visitor, "acx") == original
    assert visitor.evaluate("window.neverReloaded")


def test_a_whole_tournament_from_first_start_to_both_boards(site, new_page, tmp_path):
    host = new_page()
    link = first_host(site, host)
    assert new_page().goto(link).status == 404
    host.goto(site.url)
    expect(said(host, "simulated")).to_have_count(6)

    follow(host, "Create a tournament")
    unfold(host)
    host.get_by_label("Title").fill("Harvest Cup")
    host.get_by_label("Address", exact=True).fill("harvest")
    host.get_by_label("Forecasting deadline").fill(f"{datetime.now(UTC) + timedelta(days=2):%Y-%m-%dT%H:%M}")
    host.get_by_label("By invitation link").check()
    host.check("[name=mechanism][value=standard]")
    press(host, "Create the tournament")
    follow(host, "Add a question")
    for title in ("Rain?", "Frost?", "Hail?"):
        host.get_by_label("Question", exact=True).fill(title)
        host.get_by_label("Private").set_checked(title == "Hail?")
        press(host, "Save and add another")
        expect(said(host, "saved")).to_contain_text(title)
    follow(host, "Invitations")
    press(host, "Make a link")
    invitation = host.get_by_label("Invitation link").input_value()

    phone = {"viewport": {"width": 375, "height": 700}}
    ada, ben, cy = new_page(**phone), new_page(java_script_enabled=False), new_page()
    for page, name in ((ada, "Ada"), (ben, "Ben"), (cy, "Cy")):
        page.goto(invitation)
        expect(said(page, "terms")).to_be_visible()
        follow(page, "Create an account")
        create_account(page, name)
        press(page, "Join")

    # Ada uses a slider and the keyboard, leaves one slider untouched, then updates.
    track = ada.locator("#item-1 .track")
    track.click(position={"x": 8 + 0.4 * (track.bounding_box()["width"] - 16), "y": 16})
    ada.focus("#forecast-3-0")
    ada.keyboard.type("19")
    ada.keyboard.press("ArrowUp")
    ada.keyboard.press("Enter")
    expect(said(ada, "progress")).to_contain_text(re.compile(r"^\s*2\D+3\b"))
    ada.fill("#forecast-1-0", "90")
    press(ada, "Save forecasts")
    expect(ada.locator("#item-1 .success[data-state]")).to_contain_text("90%")

    # Ben uploads a file, without JavaScript.
    (tmp_path / "ben.csv").write_text("id,pred\nq1,0.6\nq2,0.3\nq3,1\n")
    follow(ben, "Upload a file")
    ben.set_input_files("[type=file]", tmp_path / "ben.csv")
    press(ben, "Preview")
    press(ben, "Confirm")
    expect(said(ben, "saved")).to_contain_text("3")

    # Cy uses the API, and leaves the form open.
    cy.goto(f"{site.url}/account/tokens/")
    cy.fill("[name=name]", "My script")
    cy.press("[name=name]", "Enter")
    token = cy.locator(".copyable input").input_value()
    for key, probability in (("q1", 0.2), ("q3", 0.5)):
        site.api("tournaments/harvest/forecasts/", {"question": key, "probability": probability}, token=token)
    cy.goto(f"{site.url}/t/harvest/forecast/")

    questions = f"{site.url}/t/harvest/host/questions"
    resolve(host, f"{questions}/1/resolve/", "Yes")
    cy.fill("#forecast-1-0", "100")
    cy.fill("#forecast-2-0", "10")
    press(cy, "Save forecasts")
    expect(said(cy, "late")).to_contain_text("Rain?")
    expect(said(cy, "saved")).to_contain_text("1")
    resolve(host, f"{questions}/2/resolve/", "No")
    resolve(host, f"{questions}/3/resolve/", "Yes")

    # Losses: Ada .01, .25 (skipped), .64; Ben .16, .09, 0; Cy .64, .01, .25.
    follow(ada, "Leaderboard")
    expect(ada.locator(".board tbody .score")).to_have_text(["0.1250", "0.1300", "0.3250"])
    expect(ada.locator(".board .name")).to_have_text(["Ben", "Ada", "Cy"])
    follow(ada, "Jump to me")
    expect(ada.locator("#me")).to_contain_text("Ada")
    assert ada.goto(f"{site.url}/t/harvest/leaderboard/?board=private").status == 404

    follow(host, "Leaderboard")
    follow(host, "Private")
    expect(host.locator(".board tbody .score")).to_have_text(["0.0833", "0.3000", "0.3000"])
    private = host.request.get(f"{site.url}/api/v1/tournaments/harvest/leaderboard/?board=private").json()[
        "results"
    ]
    assert [(row["forecaster"], row["rank"], row["answered"]) for row in private] == [
        ("Ben", 1, 3),
        ("Ada", 2, 2),
        ("Cy", 2, 3),
    ]
    assert private[0]["score"] == pytest.approx(0.25 / 3)
