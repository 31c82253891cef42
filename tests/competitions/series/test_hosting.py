import pytest

from competitions.models import Series, Tournament
from competitions.series.hosting import discard_empty_series
from competitions.series.parts import part_of
from competitions.tournaments.settings import delete_tournament, update_tournament
from tests.competitions.api.calls import Caller
from tests.factories import client_for, make_user, verified, work
from tests.pages import faults, form_values, says, submit

from .rounds import S, a_round, a_series, enter, people, played, table


def test_only_its_host_can_put_a_tournament_in_a_series_and_in_only_one(host):
    other = make_user("Other", may_host=True)
    a_round("mine", host), a_round("theirs", other), a_round("secret", other, visibility="members")

    def refusal(*slugs, slug="league"):
        return Caller(host).refused("POST", "series/", {"slug": slug, "title": "L", "tournaments": slugs})

    assert refusal("mine", "theirs") == (403, "hosts_only")
    assert refusal("secret") == refusal("nothing") == (400, "unknown_tournament", "tournaments")
    assert refusal() == (400, "required", "tournaments")
    assert refusal("mine", slug="no good") == (400, "invalid", "slug")
    assert not Series.objects.exists()
    made = Caller(host).ok("POST", "series/", {"slug": "league", "title": "L", "tournaments": ["mine"] * 2})
    assert (made["tournaments"], made["is_host"]) == (["mine"], True)
    assert refusal("mine", slug="second") == (409, "in_a_series", "tournaments")
    assert refusal("mine", slug="League") == (409, "slug_taken", "slug")
    assert Caller(other).refused("PUT", f"{S}tournaments/theirs/") == (403, "hosts_only")
    assert Caller(host).refused("PUT", f"{S}tournaments/theirs/") == (403, "hosts_only")


def test_a_co_host_can_add_a_round_but_not_take_the_series_over(host):
    helper = make_user("Helper", may_host=True)
    a_series(one := a_round("one", host))
    one.hosts.create(user=helper)
    a_round("two", helper)
    for _ in range(2):
        assert Caller(helper).ok("PUT", f"{S}tournaments/two/")["tournaments"] == ["one", "two"]
    assert Caller(helper).refused("PATCH", S, {"best": 1}) == (403, "owner_only")
    assert not Caller(host).ok("PATCH", S, {"title": "Mine"})["is_host"]
    Caller(host).ok("DELETE", f"{S}tournaments/two/")
    assert Caller(host).get(S)["is_host"]

    one.hosts.filter(user=host).update(active=False)
    assert Caller(host).refused("PATCH", S, {"best": 1}) == (403, "owner_only")
    Caller(helper).ok("PATCH", S, {"best": 1})
    Caller(helper).ok("DELETE", f"{S}tournaments/one/")
    assert not Series.objects.exists()
    actions = [each.action for each in one.audit_log.all() if "series" in each.action]
    assert actions == ["leave series", "change series", "change series", "join series"]


def test_after_a_result_a_change_to_what_counts_is_dated_and_mailed_once(host, smtp):
    ada, ben = map(verified, people("Ada", "Ben"))
    a_series(one := a_round("one", host), two := a_round("two", host))
    enter(two, ada, 0.5), enter(two, ben, 0.5)
    assert Caller(host).ok("PATCH", S, {"best": 3})["changes"] == []
    work()
    assert smtp.take() == []
    played(one, ada)
    work(), smtp.take()

    assert "saved" in says(submit(client_for(host), "/series/league/host/", {"best": "2"}))
    work()
    mail = smtp.take()
    assert sorted(each["To"] for each in mail) == sorted([ada.email, ben.email])
    for text in mail[0].get_content(), says(client_for().get("/series/league/"))["changed"]:
        assert "best 2" in text and "best 3" in text

    Caller(host).ok("DELETE", f"{S}tournaments/one/")  # which must be no way round that
    Caller(host).ok("PATCH", S, {"best": None})
    assert len(Caller(host).ok("PUT", f"{S}tournaments/one/")["changes"]) == 4
    for best in 1, 2, 3:
        Caller(host).ok("PATCH", S, {"best": best})
    assert Caller(host).refused("PATCH", S, {"best": 4}) == (409, "too_many_announcements", "best")
    assert Series.objects.get().best == 3


def test_a_stale_settings_page_undoes_nothing(host):
    a_series(a_round("one", host))
    client, path = client_for(host), "/series/league/host/"
    stale = form_values(client.get(path))
    Caller(host).ok("PATCH", S, {"best": 2})
    client.post(path, stale | {"title": "Renamed"})
    assert faults(client.post(path, stale | {"best": "5"})) == {"best": ["changed"]}
    assert Series.objects.values_list("title", "best").get() == ("Renamed", 2)


def test_a_copy_can_be_the_next_round_and_a_series_ends_with_its_last_tournament(host):
    series, client = a_series(a_round("one", host)), client_for(host)
    values = form_values(client.get(path := "/t/one/host/settings/copy/")) | {"closes_at": "2199-01-01T09:00"}
    client.post(path, values | {"slug": "two"})
    client.post(path, values | {"slug": "apart", "in_series": ""})
    one, two, apart = Tournament.objects.order_by("id")
    assert (part_of(two).series, part_of(apart)) == (series, None)
    for tournament, left in (one, 1), (two, 0):
        delete_tournament(tournament, host=host)
        discard_empty_series()
        assert Series.objects.count() == left


def test_a_series_is_as_easy_to_find_as_its_most_open_tournament_and_gives_no_other_away(host):
    ada, rounds = make_user("Ada"), [a_round(each, host, visibility=each) for each in ("members", "unlisted")]
    a_series(rounds[0])
    for path in "/series/league/", "/series/league/me/", f"/api/v1/{S}table/":
        hidden, absent = (client_for(ada).get(each) for each in (path, path.replace("league", "absent")))
        assert (hidden.status_code, len(hidden.content)) == (404, len(absent.content))

    Caller(host).ok("PUT", f"{S}tournaments/unlisted/")
    played(rounds[1], ada)
    assert table() == [("Ada", 100)] and "series" in says(client_for().get("/t/unlisted/"))
    assert "series" not in says(client_for().get("/")) and "series" in says(client_for(ada).get("/"))

    a_round("listed", host)
    Caller(host).ok("PUT", f"{S}tournaments/listed/")
    assert Caller().listed("series/", "slug") == ["league"]
    assert (Caller().get(S)["tournaments"], table()) == (["listed"], [])
    assert (Caller(ada).get(S)["tournaments"], table(ada)) == (["unlisted", "listed"], [("Ada", 100)])


@pytest.mark.parametrize("listed_later", [False, True])
def test_a_link_that_strangers_once_had_never_comes_to_show_an_unlisted_tournament(host, listed_later):
    shown = a_round("shown", host, visibility="unlisted" if listed_later else "listed")
    a_series(shown, a_round("unlisted", host, visibility="unlisted"))
    for visibility in "listed", "members":
        update_tournament(shown, host=host, visibility=visibility)
    assert Caller().refused("GET", S)[0] == 404
    Caller(host).ok("DELETE", f"{S}tournaments/shown/")
    assert Caller().refused("GET", S)[0] == 404
