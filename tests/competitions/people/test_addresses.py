"""What a verified address opens: a tournament for its domain, and an imported entry."""

import pytest

from competitions.formats.questions.files.tournament import read_tournament
from competitions.formats.questions.imports import import_tournament
from competitions.people.entry import join_tournament
from competitions.people.invitations import create_invitation
from competitions.people.teams import join_team, renew_team_link
from competitions.tables.source import Source
from tests.factories import as_bot, client_for, host_of, make_tournament, make_user, refused, verified
from tests.pages import faults, says, soup_of, submit

pytestmark = pytest.mark.django_db


def at(address):
    return verified(make_user(email=address))


def imported(**settings):
    forecasts = Source("f.csv", b"email,name,q1\nAda@Example.edu,Ada,0.9\nben@example.edu,Ben,0.2")
    files = read_tournament(forecasts, Source("q.csv", b"question,outcome\nq1,1"))
    return import_tournament("class", files, host=make_user(may_host=True), **settings)


def test_only_a_verified_address_in_the_domains_enters_by_any_way():
    cup = make_tournament(team_size=2)
    submit(client_for(host_of(cup)), "/t/cup/host/settings/", {"domains": "@Example.edu, other.org"})
    cup.refresh_from_db()
    assert (
        cup.domains == ["example.edu", "other.org"]
        and "example.edu" in client_for().get("/t/cup/rules/").text
    )
    members = [join_tournament(cup, at(each)) for each in ("a@EXAMPLE.edu", "b@cs.example.edu")]
    invitation, team = create_invitation(cup, host=host_of(cup)), renew_team_link(cup, members[0].user)
    unverified = make_user(email="c@example.edu")
    for user in unverified, at("d@notexample.edu"), at("e@example.edu.org"), at('"f@example.edu"@gmail.com'):
        with refused("wrong_domain"):
            join_tournament(cup, user, invitation=invitation)
        with refused("wrong_domain"):
            join_team(cup, user, team.team_token)


def test_domains_are_checked_and_need_a_site_that_can_verify(settings):
    host = client_for(host_of(make_tournament()))
    assert faults(submit(host, "/t/cup/host/settings/", {"domains": "a@b.edu"})) == {
        "domains": ["bad_domain"]
    }
    settings.BRIERPATCH = settings.BRIERPATCH | {"VERIFIED_USERS": None}
    assert not soup_of(host.get("/t/cup/host/settings/")).select("[name=domains]")
    with refused("cannot_verify"):
        make_tournament("other", domains=["example.edu"])


def test_a_verified_address_finds_its_entry_and_claims_it_with_one_tap():
    tournament, ada = imported(), client_for(at("ada@example.edu"))
    assert "waiting" in says(ada.get("/")) and soup_of(ada.get("/t/class/")).select("a[href='/claim/']")
    tap = {"entry": soup_of(ada.get("/claim/")).select_one("[name=entry]")["value"]}
    assert client_for(at("eve@example.edu")).post("/claim/", tap).url == "/claim/"
    assert "claimed" in says(ada.post("/claim/", tap, follow=True))
    assert list(tournament.entrants.filter(claimable=True).values_list("name", flat=True)) == ["Ben"]
    assert "waiting" not in says(ada.get("/")) and ada.get("/t/class/me/").status_code == 200


def test_an_unverified_address_claims_nothing_and_learns_nothing(settings):
    tournament, user = imported(), make_user(email="ada@example.edu")

    def tries():
        client = client_for(user)
        client.post("/claim/", {"entry": tournament.entrants.get(name="Ada").pk})
        assert "nothing-waits" in says(client.get("/claim/")) and "waiting" not in says(client.get("/"))
        assert "/claim/" not in client.get("/t/class/").text
        return tournament.entrants.filter(claimable=False).count()

    assert tries() == 0
    verified(user)
    settings.BRIERPATCH = settings.BRIERPATCH | {"VERIFIED_USERS": None}  # as in a project that has not said
    assert tries() == 0


def test_someone_whose_entry_waits_cannot_make_a_second():
    tournament, ada = imported(visibility="listed", entry="open"), at("ada@example.edu")
    assert client_for(ada).get("/t/class/join/").url == "/claim/"
    for entering in ada, as_bot(ada, "Bot"):
        with refused("unclaimed"):
            join_tournament(tournament, entering)
