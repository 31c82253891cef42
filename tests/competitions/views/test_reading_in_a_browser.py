"""What only a real browser shows: focus, history and the width of a phone."""

from decimal import Decimal

import pytest
from django.conf import settings
from playwright.sync_api import expect

from competitions.people.entrants import disqualify_entrant
from competitions.people.entry import take_role
from competitions.people.invitations import create_invitation
from competitions.people.names import rename_entry, rename_user
from scoring.kinds import Choice, Distribution, Numeric
from tests import publishing
from tests.browser import PATIENCE_MS, sign_in
from tests.factories import (
    client_for,
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    make_user,
    played_tournament,
    resolve,
    resolve_all,
    work,
)

pytestmark = pytest.mark.either_database

PHONE = {"width": 375, "height": 700}
STRAY_LABELS = """[...document.querySelectorAll(".chart text")].filter(label => {
  const own = label.getBoundingClientRect(), chart = label.closest("svg").getBoundingClientRect();
  return own.width && (own.left < chart.left - 2 || own.right > chart.right + 2);
}).map(label => label.textContent)"""


def test_a_board_update_leaves_the_keyboard_where_it_was(live_server, new_page):
    cup, questions, entrants = played_tournament(mechanism="standard")
    resolve_all(questions[:1])
    page = new_page()
    page.goto(f"{live_server.url}/t/cup/leaderboard/")
    page.get_by_role("link", name="Di", exact=True).focus()
    resolve_all(questions[:1], [0])
    page.locator("tbody tr:first-child", has_text="Di").wait_for()
    assert page.evaluate("document.activeElement.textContent") == "Di"
    disqualify_entrant(entrants[3], host=host_of(cup), reason="Two accounts")
    resolve_all(questions[1:2])
    page.get_by_role("link", name="Di", exact=True).wait_for(state="detached")
    assert page.evaluate("document.activeElement.id") == "board"


def test_the_playgrounds_tables_always_answer_the_numbers_on_screen(live_server, new_page):
    page = new_page()
    page.goto(f"{live_server.url}/playground/")
    ada, chance = page.get_by_label("Ada"), page.locator("#beforehand tbody td").first
    ada.fill("99.5")
    page.get_by_role("alert").wait_for()
    assert not chance.count()
    ada.fill("100")
    expect(chance).to_have_text("50.0%", timeout=PATIENCE_MS)
    page.get_by_role("link", name="Brierpatch").click()
    page.go_back()
    assert (ada.input_value(), chance.inner_text()) == ("100", "50.0%")
    page.context.set_offline(True)
    ada.fill("60")
    chance.wait_for(state="detached")


def test_the_longest_names_fit_a_phone(live_server, new_page):
    cup, questions, entrants = played_tournament(mechanism="standard", title="W" * 200, prizes=[100])
    host, cohost, page, too_wide = host_of(cup), make_user("W" * 100), new_page(viewport=PHONE), []
    take_role(create_invitation(cup, host=host, role="host"), cohost)
    for entrant in entrants:
        rename_entry(entrant, "W" * 100)
    rename_user(entrants[0].user, "W" * 100)
    disqualify_entrant(entrants[3], host=host, reason="Two accounts")
    resolve_all(questions)
    publishing.publish(cup)
    visits = {
        entrants[
            0
        ].user: "/ /account/ /t/cup/ /t/cup/leaderboard/ /t/cup/leaderboard/1/ /t/cup/me/ /t/cup/result/",
        cohost: "/t/cup/host/entrants/ /t/cup/host/entrants/1/ /t/cup/host/invitations/ /t/cup/host/audit/",
    }
    for user, paths in visits.items():
        session = client_for(user).cookies[settings.SESSION_COOKIE_NAME]
        page.context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        for path in paths.split():
            assert page.goto(live_server.url + path).ok
            too_wide += [path] * (page.evaluate("document.documentElement.scrollWidth") > PHONE["width"])
    assert not too_wide


def test_long_words_and_the_labels_of_large_numbers_fit_a_phone(live_server, new_page):
    word, huge = "W" * 100, Decimal(987_654_321_012_345)
    cup = make_tournament(mechanism="standard", description=word, crowd="always")
    ada, words = make_entrant(cup, "Ada"), {"title": word, "description": word, "topic": word}
    asked = {
        make_question(
            cup, shape=Numeric(lower=-huge, upper=huge, unit="Tonnenkohlendioxidäquivalente"), **words
        ): ([5], huge),
        make_question(cup, shape=Distribution(upper=huge), **words): ([0.1, 10**12, 0.9, 10**14], 5),
        make_question(cup, shape=Choice((word, "B")), **words): ([0.1, 0.9], word),
    }
    for question, (numbers, _) in asked.items():
        forecast(ada, question, *numbers, note=word, reasoning=word)
    page, faults = new_page(viewport=PHONE), []

    def visit(user, paths):
        sign_in(page, user, live_server)
        for path in paths.split():
            assert page.goto(f"{live_server.url}/t/cup/{path}").ok
            faults.extend([path] * (page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]))
            faults.extend(f"{path}: {label}" for label in page.evaluate(STRAY_LABELS))

    questions = "./ questions/1/ questions/2/ questions/3/"
    visit(ada.user, f"{questions} forecast/")
    for question, (_, outcome) in asked.items():
        resolve(question, outcome, source=word)
    work()
    visit(ada.user, f"{questions} me/ crowd/ leaderboard/1/")
    visit(host_of(cup), "host/ host/questions/3/ host/questions/3/resolve/ host/audit/")
    assert not faults
