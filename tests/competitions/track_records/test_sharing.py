import pytest

from competitions.models import SharedEntry, SharedRecord
from competitions.people.own_data import delete_own_data, own_data
from competitions.people.teams import join_team, leave_team, renew_team_link
from tests.competitions.api.calls import Caller
from tests.factories import body_of, client_for, make_user, resolve, work
from tests.pages import faults, says, soup_of

from .rounds import ask, enter, one_question, own, places, seen, share, start

FORM, LINK = "/account/record/share/", "me/record/link/"


def everything(shared, reader=None):
    """The page's main part, the CSV and the API's answer."""
    client, path = client_for(reader), shared.get_absolute_url()
    return str(soup_of(client.get(path)).main), body_of(client.get(f"{path[:-1]}.csv")), seen(shared, reader)


def statuses(token):
    paths = f"/record/{token}/", f"/record/{token}.csv", f"/api/v1/records/{token}/"
    return {client_for().get(path).status_code for path in paths}


def test_a_link_shows_only_the_entries_that_were_ticked_and_can_be_withdrawn(ada):
    one_question("cup", ada)
    one_question("incognito", ada)
    client = client_for(ada)
    assert "private" in says(client.get("/account/record/"))
    assert not soup_of(client.get(FORM)).select("[checked]")
    assert faults(client.post(FORM, {"name": "Oracle"})) == {"tournaments": ["required"]}
    client.post(FORM, {"name": "Oracle", "tournaments": ["cup"]})
    shared = SharedRecord.objects.get()
    before = everything(shared)
    one_question("later", ada)
    assert everything(shared) == before and places(seen(shared)).keys() == {"cup"}
    assert [box["value"] for box in soup_of(client.get(FORM)).select("[checked]")] == ["cup"]
    assert client_for().get(shared.get_absolute_url())["X-Robots-Tag"] == "noindex"

    client.post(FORM, {"name": "Oracle", "tournaments": ["later", "incognito"]})
    assert places(seen(shared)).keys() == {"later", "incognito"}
    client.post(FORM, {"withdraw": "1"})
    assert share(ada, "cup").token != shared.token and statuses(shared.token) == {404}


def test_the_api_shares_refuses_and_withdraws(ada):
    one_question("cup", ada)
    one_question("theirs", make_user())
    caller, private = Caller(ada), {"name": None, "tournaments": [], "token": None, "url": None}
    assert caller.get(LINK) == private
    link = caller.ok("PUT", LINK, {"name": "Oracle", "tournaments": ["cup", "cup"]})
    assert statuses(link["token"]) == {200} and link["url"].endswith(f"/record/{link['token']}/")
    for name, slugs, code in [
        ("Seer", ["cup", "theirs"], "not_an_entrant"),
        ("Seer", [], "required"),
        ("ada@example.org", ["cup"], "bad_name"),
    ]:
        assert caller.refused("PUT", LINK, {"name": name, "tournaments": slugs})[:2] == (400, code)
    assert caller.get(LINK) == link and link["tournaments"] == ["cup"]
    caller.ok("DELETE", LINK)
    assert caller.get(LINK) == private and statuses(link["token"]) == {404}


@pytest.mark.parametrize("visibility", ["members", "unlisted"])
def test_a_tournament_that_the_reader_cannot_find_leaves_no_trace_even_in_totals(ada, visibility):
    one_question("cup", ada)
    _, (_, member) = one_question("club", ada, visibility=visibility)
    outsider, shared = make_user(), share(ada, "cup")
    before = everything(shared), everything(shared, outsider)
    share(ada, "cup", "club")
    assert seen(shared, member.user)["accuracy"]["forecasts"] == 2
    assert (everything(shared), everything(shared, outsider)) == before


def test_a_visitor_is_told_that_signing_in_may_show_more(ada):
    one_question("cup", ada)
    path = f"/record/{share(ada, 'cup').token}/"
    assert "sign-in-for-more" in says(client_for().get(path))
    assert "sign-in-for-more" not in says(client_for(make_user()).get(path))


def test_each_member_links_a_team_for_themselves_and_names_nobody(ada):
    ben = make_user("Benedict")
    cup, (team,) = start("cup", ben, rivals=0, team_size=2)
    enter(cup, ada)
    shared = share(ada, "cup")
    join_team(cup, ada, renew_team_link(cup, ben).team_token)
    resolve(ask([team], [0.9]), "yes")
    work()
    assert places(seen(shared)) == {}  # it is another entry than the one that she ticked
    share(ada, "cup")
    assert seen(shared)["accuracy"] == own(ben)["accuracy"] and seen(shared)["accuracy"]["forecasts"] == 1
    assert "Benedict" not in str(everything(shared)) and Caller(ben).get(LINK)["url"] is None
    leave_team(cup, ada)
    assert places(seen(shared)) == places(own(ada)) == {}


@pytest.mark.parametrize("deletes_account", [True, False])
def test_it_is_part_of_your_data_and_of_erasure(ada, settings, deletes_account):
    settings.BRIERPATCH = settings.BRIERPATCH | {"DELETE_ACCOUNTS": deletes_account}
    one_question("cup", ada)
    shared = share(ada, "cup")
    assert own_data(ada)["shared_record"] == {"name": "Oracle", "token": shared.token, "tournaments": ["cup"]}
    assert statuses(shared.token) == {200}
    delete_own_data(ada)
    assert statuses(shared.token) == {404} and not SharedEntry.objects.exists()
