"""What pages leave out until it is asked for: the rules on joining, and the lotteries."""

import pytest

from competitions.people.invitations import create_invitation
from tests.competitions.api.calls import Caller, T
from tests.competitions.publishing.worlds import ended
from tests.factories import body_of, client_for, host_of, make_observer, make_tournament, make_user
from tests.pages import form_values, says, soup_of, text_of
from tests.publishing import publish

pytestmark = pytest.mark.django_db

PAGES = "leaderboard/?detail=1", "leaderboard/1/", "result/", "host/compare/"


def lotteries_in(response):
    return {title for title in ("ELF", "FTRL") if title in text_of(response)}


def followed(client, path, code):
    href = soup_of(client.get(path)).select_one(f"a[data-says={code}], [data-says={code}] a")["href"]
    return client.get((path.split("?")[0] + href if href.startswith("?") else href).split("#")[0])


def test_the_join_page_says_who_sees_what_and_links_to_the_rules():
    make_tournament(description="A long story. " * 100, groups=["North"], entrants_choose_group=True)
    client = client_for(make_user())
    page = client.get("/t/cup/join/")
    assert "public under your name" in says(page)["terms"] and "e-mail address" in says(page)["terms"]
    assert "group" in form_values(page)
    assert len(soup_of(page).select_one("main").text.split()) < 90
    assert followed(client, "/t/cup/join/", "rules").request["PATH_INFO"] == "/t/cup/rules/"


def test_whoever_is_invited_to_a_members_only_tournament_can_read_its_rules():
    cup = make_tournament(visibility="members", description="Plans for May")
    link = create_invitation(cup, host=host_of(cup)).get_absolute_url()
    assert not soup_of(client_for().get(link)).select(".facts")
    rules = followed(client_for(), link, "rules")
    assert soup_of(rules).select(".facts") and "Plans for May" in text_of(rules)


def test_only_those_who_could_join_are_told_to():
    cup = make_tournament(entry="invitation")
    observer = make_observer(cup)
    for user, page in (observer, "forecast"), (observer, "me"), (host_of(cup), "me"):
        assert "can never enter" in text_of(client_for(user).get(f"/t/cup/{page}/"))
    assert "can never enter" in Caller(observer).send("GET", f"{T}forecasts/").json()["message"]
    assert "Join first" in text_of(client_for(make_user()).get("/t/cup/forecast/"))


def test_pages_show_lotteries_on_request_and_programs_always_get_them():
    cup = ended()[0]
    publish(cup)
    host = client_for(host_of(cup))
    for path in (f"/t/cup/{page}" for page in PAGES):
        assert lotteries_in(host.get(path)) == set(), path
        assert lotteries_in(followed(host, path, "lotteries")) == {"ELF", "FTRL"}, path
    for query in "detail=1", "mechanism=elf":
        rows = soup_of(host.get(f"/t/cup/leaderboard/?{query}")).select(".board tr")
        assert len({len(row.select(".other")) for row in rows}) == 1
    assert "elf rank,ftrl rank" in body_of(host.get("/t/cup/leaderboard.csv"))
    assert {"elf", "ftrl"} < Caller().get(f"{T}leaderboard/")["results"][0]["other_ranks"].keys()


def test_an_official_lottery_is_always_shown():
    host = client_for(host_of(ended(mechanism="elf")[0]))
    assert lotteries_in(host.get("/t/cup/leaderboard/?mechanism=standard")) == {"ELF"}
    assert soup_of(host.get("/t/cup/host/settings/")).select("#lotteries[open] [value=elf][checked]")


def test_the_form_folds_the_lotteries_and_their_options_away():
    page = soup_of(client_for(make_user(may_host=True)).get("/new/"))
    folded = page.select_one("#lotteries:not([open])").extract()
    assert [each["value"] for each in folded.select("[name=mechanism]")] == ["elf", "ftrl"]
    assert {"eta", "regulariser", "randomness_source"} < {each["name"] for each in folded.select("[name]")}
    assert "ELF" not in page.text and "FTRL" not in page.text
