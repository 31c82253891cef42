import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from competitions.people.teams import renew_team_link, team_path
from tests.browser import said, sign_in
from tests.every_route.test_accessibility import PHONE, faults_of
from tests.factories import host_of, in_days, make_entrant, work

from .test_in_a_browser import names, press
from .test_rounds import games
from .worlds import make_test_set, pass_deadline, send, set_solution

pytestmark = [pytest.mark.either_database, pytest.mark.django_db(transaction=True)]


def test_entries_merge_and_a_host_extends_the_deadline_and_releases_a_round(live_server, new_page, set_clock):
    cup, axe = make_test_set(solution=games(), targets_in_rounds=True, team_size=3), Axe()
    ada, ben, cy = (make_entrant(cup, name) for name in ("Ada", "Ben", "Cy"))
    for entrant, guess in (ada, 0.4), (ben, 0.9), (cy, 0.6):
        send(entrant, guess, guess, guess, guess)
    entrant, host = new_page(viewport=PHONE), new_page(viewport=PHONE)
    sign_in(entrant, ben.user, live_server)
    sign_in(host, host_of(cup), live_server)

    def visit(page, path):
        page.goto(live_server.url + path)
        assert not faults_of(page, axe)

    visit(entrant, team_path(renew_team_link(cup, ada.user)))
    entrant.get_by_label("Merge our entry").check()
    press(entrant, "Merge")
    expect(said(entrant, "merged")).to_be_visible()
    visit(entrant, "/t/cup/team/")

    pass_deadline(cup, set_clock, opening=False)
    visit(host, "/t/cup/host/deadline/")
    host.get_by_label("New deadline").fill(f"{in_days(1):%Y-%m-%dT%H:%M}")
    press(host, "Extend the deadline")
    expect(said(host, "ahead")).to_be_visible()

    cup.refresh_from_db()
    pass_deadline(cup, set_clock, opening=False)
    visit(host, "/t/cup/leaderboard/?board=private")
    press(host, "Open the private board")
    set_solution(cup, games(1, 1))
    visit(host, "/t/cup/host/deadline/")
    press(host, "Release the targets")
    work()
    visit(entrant, "/t/cup/leaderboard/")
    assert names(entrant) == ["Ada", "Cy"]

    visit(host, "/t/cup/host/entrants/1/")
    host.get_by_text("Remove a member").click()
    host.get_by_label(ben.user.email).check()
    host.get_by_label("Why, for the audit log").fill("Left the course")
    press(host, "Remove the member")
    assert not ada.teammates.exists()
