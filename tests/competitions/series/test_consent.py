import pytest

from competitions.models import Entrant, SeriesConsent
from competitions.people.claims import issue_claim_link
from competitions.people.entry import next_number
from competitions.people.invitations import create_invitation
from competitions.people.own_data import delete_own_data, own_data
from competitions.people.teams import join_team, renew_team_link
from competitions.series.consent import is_linked, series_that_ask
from competitions.series.earlier import earlier_tournaments
from competitions.series.hosting import add_tournament, take_out_tournament
from tests.competitions.api.calls import Caller, T
from tests.factories import as_bot, client_for, host_of, make_entrant, make_user, verified, work
from tests.pages import form_values, says, soup_of, values_of

from .rounds import a_round, a_series, enter, finish, people, played


def ways_in(cup):
    """For each door: its page, and its API twin's path and body."""
    host = host_of(cup)
    invitation = create_invitation(cup, host=host)
    team = renew_team_link(cup, make_entrant(cup).user).team_token
    imported = Entrant.objects.create(
        tournament=cup, number=next_number(cup), name=f"Old {team}", claimable=True
    )
    claim = issue_claim_link(imported, host=host)
    return {
        "join": ("/t/cup/join/", f"{T}join/", {}),
        "invitation": (invitation.get_absolute_url(), f"invitations/{invitation.token}/accept/", {}),
        "claim": (claim, "claims/", {"token": claim.split("/")[-2]}),
        "team": (f"/t/cup/team/join/{team}/", f"{T}team/join/", {"token": team}),
    }


@pytest.mark.parametrize("door", ["join", "invitation", "claim", "team"])
def test_every_door_says_that_it_will_link_and_takes_no_for_an_answer(host, door):
    cup = a_round("cup", host, team_size=2)
    early, *others = people("Early", "Ada", "Ben", "Cy", "Di")
    page = ways_in(cup)[door][0]
    stale = form_values(client_for(early).get(page))
    a_series(cup)
    assert client_for(early).post(page, stale).status_code == 302
    assert is_linked(cup, early) is None and series_that_ask(early).exists()

    for user, linked in zip(others[:2], (True, False), strict=True):
        shown = client_for(user).get(page := ways_in(cup)[door][0])
        assert "linking" in says(shown) and "linking" in says(client_for().get(page))
        client_for(user).post(page, form_values(shown) | ({} if linked else {"apart": "on"}))
        assert is_linked(cup, user) is linked and not series_that_ask(user).exists()
    for user, linked in zip(others[2:], (True, False), strict=True):
        _, path, body = ways_in(cup)[door]
        told = Caller(user).ok("POST", path, body | ({} if linked else {"linked_in_series": False}))
        assert told["linked_in_series"] is is_linked(cup, user) is linked
    assert "Series" in [rule["heading"] for rule in Caller().get(T)["rules"]]


def test_claiming_by_address_says_so_too(host):
    a_series(*(rounds := [a_round(slug, host) for slug in ("one", "two")]))
    client = client_for(ada := verified(make_user("Ada")))
    for each, button in zip(rounds, ("entry", "apart"), strict=True):
        entry = Entrant.objects.create(tournament=each, number=1, name="Ada", claimable=True, email=ada.email)
        shown = client.get("/claim/")
        assert "linking" in says(shown)
        client.post("/claim/", values_of(soup_of(shown).select_one("main form")) | {button: entry.pk})
    assert [is_linked(each, ada) for each in rounds] == [True, False]


def test_one_who_asks_to_join_a_hidden_tournament_is_not_told_which_series_it_is_in(host):
    a_series(a_round("one", host), a_round("cup", host, visibility="members", entry="approval"))
    client = client_for(ada := make_user("Ada"))
    shown = client.get("/t/cup/join/")
    after = client.post("/t/cup/join/", form_values(shown), follow=True)
    assert "linking" in says(shown) and "league" not in (shown.text + after.text + str(own_data(ada))).lower()


def test_joining_a_team_undoes_no_refusal_and_a_bot_that_was_told_nothing_is_asked(host):
    a_series(cup := a_round("cup", host, team_size=2))
    ada, ben, cy = people("Ada", "Ben", "Cy")
    Caller(ada).ok("POST", f"{T}join/", {"linked_in_series": False})
    enter(cup, ben, 0.5)
    told = Caller(ada).ok("POST", f"{T}team/join/", {"token": renew_team_link(cup, ben).team_token})
    assert told["linked_in_series"] is False

    enter(cup, cy, 0.5)
    enter(cup, bot := as_bot(cy, "Botty"), 0.5, linked=None)
    assert "asked-to-link" in says(client_for(cy).get("/t/cup/"))
    client_for(cy).post("/series/league/me/", {"entry": f"cup/{bot.brierpatch_bot.pk}", "apart": ""})
    assert (is_linked(cup, cy), is_linked(cup, bot)) == (True, False)
    assert "asked-to-link" not in says(client_for(cy).get("/"))


def test_earlier_entrants_are_asked_by_one_mail_and_an_answer_is_for_one_series(host, smtp):
    ada, ben = map(verified, people("Ada", "Ben"))
    one, two, three = (a_round(slug, host) for slug in ("one", "two", "three"))
    for tournament, user in (one, ada), (two, ada), (two, ben):
        enter(tournament, user, 0.5, linked=None)
    series = a_series(one, two)
    work()
    mail = smtp.take()
    assert sorted(each["To"] for each in mail) == sorted([ada.email, ben.email])
    assert "/series/league/me/" in mail[0].get_content()

    client = client_for(ada)
    assert all("asked-to-link" in says(client.get(path)) for path in ("/", "/t/one/", "/series/league/"))
    refused = client.post("/series/league/me/", {"entry": ["one/", "three/"], "link": ""}, follow=True)
    assert "not_an_entrant" in says(refused) and not SeriesConsent.objects.exists()
    client.post("/series/league/me/", {"entry": ["one/", "two/"], "link": ""})
    take_out_tournament(series, two, host=host)
    add_tournament(series, two, host=host)
    work()
    assert is_linked(two, ada) and smtp.take() == []
    take_out_tournament(series, two, host=host)
    a_series(three, two, slug="another")
    assert is_linked(two, ada) is None and [each.slug for each in series_that_ask(ada)] == ["another"]


def test_answers_are_in_your_data_and_go_with_it_even_if_the_account_stays(host, settings):
    settings.BRIERPATCH = settings.BRIERPATCH | {"DELETE_ACCOUNTS": False}
    a_series(cup := a_round("cup", host))
    enter(cup, ada := make_user("Ada"), 0.5)
    assert [(each["tournament"], each["linked"]) for each in own_data(ada)["linked_in_series"]] == [
        ("cup", True)
    ]
    delete_own_data(ada)
    assert not SeriesConsent.objects.exists()


def test_a_later_tournament_builds_only_on_results_that_all_its_viewers_may_see(host):
    ada, ben, cy, di = people("Ada", "Ben", "Cy", "Di")
    shown, hidden = a_round("shown", host), a_round("hidden", host, visibility="members")
    inner, outer = a_round("inner", host, visibility="members"), a_round("outer", host, team_size=2)
    a_series(shown, hidden, inner, outer)
    enter(shown, cy, 0.1, linked=False)
    played(shown, ada, ben, di)
    played(hidden, ben, cy, ada)
    for tournament in inner, outer:
        enter(tournament, ada, 0.5)
        enter(tournament, ben, 0.5, linked=tournament is outer)
        enter(tournament, cy, 0.5)
    join_team(outer, di, renew_team_link(outer, ben).team_token)

    def earlier(tournament):
        return {each.tournament.slug: each.numbers for each in earlier_tournaments(tournament)}

    assert earlier(outer) == {"shown": {2: 1}}
    assert earlier(inner) == {"shown": {2: 1}, "hidden": {3: 1, 2: 3}}
    enter(inner, di, 0.5)
    assert earlier(inner) == {"shown": {2: 1, 4: 4}}
    finish(outer)
    assert earlier(shown) == {}
