"""Each page in Chromium at a phone's width, in light and dark, checked by axe-core."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings

from tests.competitions.formats.submissions.worlds import open_board

from .world import build_world, close_test_set, finish, resolve_public

pytestmark = pytest.mark.either_database

PHONE = {"width": 375, "height": 700}
WITH_RESULTS = [
    "/planner/?entrants=10&questions=5&herding=0.3",
    "/t/cup/leaderboard/?mechanism=elf",
    "/t/cup/leaderboard/?detail=1",
    "/t/cup/leaderboard/?topic=first&group=North",
]
AFTER_PUBLICATION = {"tournament", "result", "result_version", "publish", "leaderboard", "series"}


def pages_for(world, names=None):
    """(role, path) for each page, as the least privileged role that gets it."""
    found = []
    for visit in world.visits():
        several = visit.name in ("question", "mechanism")
        for path in visit.paths[: 5 if several else 1] if not names or visit.name in names else []:
            for role in ("entrant", "outsider", "visitor", "administrator"):
                response = world.client(role).get(path)
                if response.status_code == 200 and response["Content-Type"].startswith("text/html"):
                    found.append((role, path))
                    break
    return found


def faults_of(page, axe):
    found = axe.run(page).response["violations"]
    page.emulate_media(color_scheme="dark")
    found += axe.run(page, options={"runOnly": ["color-contrast"]}).response["violations"]
    page.emulate_media(color_scheme="light")
    faults = [f"{each['id']}: {each['nodes'][0]['html'][:150]}" for each in found]
    too_wide = page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]
    ids = page.eval_on_selector_all("[id]", "found => found.map(each => each.id)")
    return (
        faults
        + ["an id is used twice"] * (len(ids) > len(set(ids)))
        + ["the page scrolls sideways"] * too_wide
    )


def test_no_page_has_a_violation_or_overflows_a_phone(live_server, new_page):
    world, page, axe, faults = build_world(), new_page(viewport=PHONE), Axe(), {}

    def visit(pages):
        for role, path in pages:
            page.context.clear_cookies()
            if session := world.client(role).cookies.get(settings.SESSION_COOKIE_NAME):
                page.context.add_cookies(
                    [{"name": session.key, "value": session.value, "url": live_server.url}]
                )
            assert page.goto(live_server.url + path).ok
            page.wait_for_load_state("networkidle" if path == "/api/" else "load")
            if found := faults_of(page, axe):
                faults[path] = found
        return len(pages)

    resolve_public(world)
    assert visit([*pages_for(world), *(("host", path) for path in WITH_RESULTS)]) > 65
    close_test_set(world)
    open_board(world.test_set)
    assert visit([("host", f"/t/set/leaderboard/{page}?board=private") for page in ("", "1/")])
    finish(world)
    assert visit(pages_for(world, AFTER_PUBLICATION)) == 11
    assert faults == {}
