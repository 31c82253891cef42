import pytest
from playwright.sync_api import expect

from competitions.models import Tournament
from tests.browser import said, sign_in, unfold
from tests.factories import make_user, work
from tests.publishing import publish

from .worlds import SOLUTION, pass_deadline, predictions

pytestmark = [pytest.mark.either_database, pytest.mark.django_db(transaction=True)]


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).first.click()


def upload(page, text, button, field="#id_file"):
    page.set_input_files(field, {"name": "mine.csv", "mimeType": "text/csv", "buffer": text.encode()})
    press(page, button)


def names(page):
    return page.locator(".board .name").all_text_contents()


def test_a_team_and_a_lone_entrant_play_a_competition_to_its_shake_up(live_server, new_page, set_clock):
    site, host = f"{live_server.url}/t/cup", new_page()
    ada, ben, cy = (new_page(viewport={"width": 375, "height": 700}) for _ in range(3))
    sign_in(host, make_user(may_host=True), live_server)
    host.goto(f"{live_server.url}/new/")
    unfold(host)
    expect(host.locator("[name=daily_submissions]")).to_be_hidden()
    host.get_by_role("link", name="A Kaggle-style competition").click()
    unfold(host)
    expect(host.locator("[name=mechanism][value=standard]")).to_be_checked()
    host.check("[name=mechanism][value=blend]")
    for name, text in {"title": "Cup", "slug": "cup", "team_size": "2", "daily_submissions": "2"}.items():
        host.fill(f"[name={name}]", text)
    press(host, "Create the tournament")
    upload(host, SOLUTION, "Upload the solution")
    upload(host, "x,won\n1,1\n", "Add the file", "#data_file")
    expect(said(host, "rows")).to_be_visible()

    for page, name in (ada, "Ada"), (ben, "Ben"), (cy, "Cy"):
        sign_in(page, make_user(name), live_server)
    for page in ada, cy:
        page.goto(f"{site}/join/")
        press(page, "Join")
    with cy.expect_download() as download:
        cy.locator("#data a").last.click()
    assert download.value.path().read_text("utf-8-sig").splitlines()[:2] == ["id,won", "1,0.5"]
    ada.goto(f"{site}/team/")
    press(ada, "Make a team link")
    ben.goto(ada.get_by_label("Team link").input_value())
    press(ben, "Join the team")
    expect(said(ben, "members").locator("li")).to_have_text(["Ada", "Ben"])

    for page in ada, ben:
        page.goto(f"{site}/submit/")
    upload(ada, predictions(7, 0, 0, 0) + "9,1", "Submit")
    expect(ada.locator(".errorlist li")).to_have_count(2)
    upload(ada, predictions(0.9, 0.1, 0.2, 0.8), "Submit")
    upload(ben, predictions(0.7, 0.3, 0.8, 0.2), "Submit")
    expect(said(ben, "quota")).to_be_visible()
    upload(ada, predictions(1, 0, 1, 0), "Submit")  # from a tab that is out of date
    expect(ada.get_by_role("alert")).to_be_visible()
    press(ben, "Make final no. 2")
    for numbers in (1, 0, 0.4, 0.6), (0.5, 0.5, 0.5, 0.5):
        upload(cy, predictions(*numbers), "Submit")
    expect(said(cy, "quota")).to_be_visible()
    press(cy, "Keep final no. 1")
    work()
    cy.goto(f"{site}/leaderboard/")
    assert names(cy) == ["Cy", "Ada"]

    cup = Tournament.objects.get()
    pass_deadline(cup, set_clock)
    publish(cup)
    work()
    cy.goto(f"{site}/leaderboard/")
    assert names(cy) == ["Ada", "Cy"]
    expect(cy.locator(".board .up")).to_have_count(1)
    expect(cy.locator(".board .down")).to_be_visible()
    cy.locator(".board .name").first.click()
    expect(cy.locator("#costliest tbody tr")).to_have_count(2)
