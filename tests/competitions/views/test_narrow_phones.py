"""Tabs and search boxes fit the narrowest phones, in Chromium and without JavaScript."""

import pytest

from competitions.people.teams import join_team, renew_team_link
from competitions.publishing.finish import request_finish
from tests.browser import sign_in
from tests.competitions.formats.submissions.worlds import make_test_set
from tests.factories import host_of, make_question, make_user, played_tournament, resolve_all, work

pytestmark = pytest.mark.either_database

TABS = ".tabs a, .console a, .switch a"
SMALLEST_TARGET = 24  # pixels, by WCAG
ROOM_TO_TYPE = 140  # for the longest placeholder


def faults_on(page, width):
    page.set_viewport_size({"width": width, "height": 640})
    boxes = page.eval_on_selector_all(
        f"{TABS}, .search :is(input[type=search], button)",
        "all => all.map(each => [each.type ?? '', each.textContent, each.getBoundingClientRect().toJSON()])",
    )
    for kind, text, box in boxes:
        too_small = box["height"] < SMALLEST_TARGET or (kind == "search" and box["width"] < ROOM_TO_TYPE)
        if too_small or box["left"] < 0 or box["right"] > width:
            yield f"{width}: {text.strip() or kind} is at {box}"
    if page.evaluate("document.documentElement.scrollWidth") > width:
        yield f"{width}: the page scrolls sideways"


def test_every_tab_and_search_box_fits(live_server, new_page):
    cup, questions, entrants = played_tournament(team_size=2)
    host, mate, page, faults = host_of(cup), make_user("Mate"), new_page(java_script_enabled=False), {}
    join_team(cup, mate, renew_team_link(cup, entrants[0].user).team_token)
    make_test_set("set", host=host)
    for _ in range(21):  # enough for the form to have a search box
        make_question(cup)
    resolve_all(questions)

    def visit(user, *paths):
        sign_in(page, user, live_server)
        for path in paths:
            assert page.goto(f"{live_server.url}/t/{path}").ok
            if found := [fault for width in (375, 320) for fault in faults_on(page, width)]:
                faults[path] = found

    visit(mate, "cup/forecast/?q=Question")
    assert page.locator(".search").count() == 1
    visit(host, "cup/host/?q=Question", "cup/host/entrants/?q=Ada", "set/host/submissions/?q=Ada")
    visit(host, "cup/leaderboard/?q=Ada&detail=1&lotteries=1")
    request_finish(cup, host=host)
    work()
    visit(mate, "cup/leaderboard/?q=Ada", "cup/team/")
    assert {"Result", "My record", "Team", "Rules"} < set(page.locator(".tabs a").all_inner_texts())
    assert faults == {}
