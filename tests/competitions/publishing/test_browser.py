"""The host's clicks from the last resolution to published winners. Pages must update by themselves."""

import pytest

from competitions.models import Run, Tournament
from competitions.people.names import rename_entry
from tests.browser import said, sign_in, unfold
from tests.factories import host_of, make_user, play, played_tournament, resolve_all, work
from tests.publishing import publish, with_test_beacon
from tests.results.test_chain import sign

from .worlds import ended, verified

pytestmark = pytest.mark.either_database


@pytest.mark.django_db(transaction=True)
def test_from_the_last_resolution_to_published_winners(live_server, new_page, set_clock, tmp_path):
    host = new_page(reduced_motion="reduce")

    def press(page, name, then):
        page.get_by_role("button", name=name, exact=True).click()
        said(page, then).wait_for()

    def download(page, name):
        with page.expect_download() as saved:
            page.get_by_role("link", name=name).click()
        return saved.value.path().read_bytes()

    def create_as_recommended(slug):
        sign_in(host, make_user(may_host=True), live_server)
        host.goto(f"{live_server.url}/new/")
        unfold(host)
        for name, text in {"title": "Cup", "slug": slug, "prizes": "50"}.items():
            host.fill(f"[name={name}]", text)
        said(host, "recommended").click()
        host.get_by_role("button", name="Create the tournament").click()
        host.wait_for_url(f"**/t/{slug}/host/")
        return play(Tournament.objects.get(slug=slug))

    for mechanism in "blend", "elf", "ftrl":
        tournament, questions, entrants = (
            create_as_recommended(mechanism)
            if mechanism == "blend"
            else played_tournament(mechanism, mechanism=mechanism, prizes=[5000])
        )
        resolve_all(questions[:3])
        sign_in(host, host_of(tournament), live_server)
        entrant = new_page(reduced_motion="reduce")  # the last one may be about to reload itself
        sign_in(entrant, entrants[0].user, live_server)
        host.goto(f"{live_server.url}/t/{mechanism}/host/publish/")
        host.get_by_role("link", name="q4").click()
        host.get_by_label("Yes", exact=True).check()
        host.get_by_label("It has just become known").check()
        press(host, "Resolve", then="saved")
        host.get_by_role("link", name="Publish", exact=True).click()
        press(host, "Start the review", then="reviewing")
        work(Run.Kind.SCORING, Run.Kind.REVIEW)
        press(host, "Seal the tournament", then="sealing")
        with with_test_beacon():
            work(Run.Kind.SEAL)

        entrant.goto(f"{live_server.url}/t/{mechanism}/result/")
        receipt = download(entrant, "Download your receipt")
        sealed = tournament.seals.get()
        if sealed.round:
            said(host, "awaiting-beacon").wait_for()
            set_clock(sealed.round_at)
            host.get_by_label(f"Signature of round {sealed.round}").fill(sign(sealed.round))
        press(host, "Publish the result", then="deciding")
        work(Run.Kind.PUBLISH)
        host.get_by_role("link", name="See the winners").click()

        report = verified(tmp_path, download(host, "Download the bundle"), receipt)
        [winner] = [each for each in entrants if f"First: entrant {each.number}." in report]
        assert f"recomputed under {mechanism}" in report
        assert host.locator(".step-1").inner_text().split() == [winner.name, "50", "USD", "1st"]
        if mechanism == "blend":
            entrant.goto(f"{live_server.url}/t/blend/leaderboard/{entrants[0].number}/")
            adds = list(map(float, entrant.locator(".steps tbody .score").all_inner_texts()))
            score = float(said(entrant, "score").inner_text())
            assert len(adds) == 4 and sum(adds) == pytest.approx(score, abs=1e-4)
            assert "%" in said(entrant, "account").inner_text()
        if mechanism == "ftrl":  # its poll is slow, so only once
            entrant.get_by_role("heading", name=f"{winner.name} wins").wait_for()


WHOLE_WORDS = """names => names.map(name => {
    const range = document.createRange();
    range.setStart(name.firstChild, 0);
    range.setEnd(name.firstChild, name.firstChild.data.trimEnd().length);
    return range.getClientRects().length === 1;
})"""


@pytest.mark.django_db(transaction=True)
def test_the_podium_breaks_no_word(live_server, new_page):
    tournament, _, entrants = ended(prizes=[5000])
    for entrant, name in zip(
        entrants, ["Featherstonehaugh", "Superforecaster2024", "Venkataraghavan"], strict=False
    ):
        rename_entry(entrant, name)
    publish(tournament)
    page = new_page(reduced_motion="reduce")
    page.goto(f"{live_server.url}/t/cup/result/")
    for width in 320, 375, 720, 1280:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator(".podium p, #places tbody th").evaluate_all(WHOLE_WORDS) == [True] * 6
