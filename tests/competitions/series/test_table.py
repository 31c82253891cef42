import csv
import io

import numpy as np
import pytest

from competitions.people.entrants import disqualify_entrant
from competitions.people.own_data import delete_own_data
from competitions.people.teams import join_team, remove_member, renew_team_link
from competitions.series.consent import answer_on_entering
from competitions.series.hosting import update_series
from competitions.series.table import points_of
from tests import publishing
from tests.competitions.api.calls import Caller
from tests.competitions.formats.submissions.worlds import make_test_set, send
from tests.factories import as_bot, client_for, forecast, in_days, make_entrant, resolve
from tests.pages import says

from .rounds import S, a_round, a_series, enter, finish, people, played, table


@pytest.mark.parametrize(
    ("ranks", "points"),
    [
        ([1, 2, 3], [100, 50, 0]),
        ([0, 1, 0], [np.nan, 100, np.nan]),
        ([1, 1], [50, 50]),
        ([2, 1, 2, 5, 2], [50, 100, 50, 0, 50]),
        ([0], [np.nan]),
    ],
)
def test_points_are_the_share_of_the_others_beaten_with_ties_as_half(ranks, points):
    np.testing.assert_array_equal(points_of(np.array(ranks)), points)


def test_the_best_few_of_each_person_count_in_tournaments_of_either_format(host, set_clock):
    ada, ben, cy = people("Ada", "Ben", "Cy")
    one, two, unfinished = (a_round(slug, host) for slug in ("one", "two", "unfinished"))
    rows = make_test_set("rows", host=host, mechanism="standard")
    series = a_series(one, two, unfinished, rows)
    assert table() == [] and "no-results" in says(client_for().get("/series/league/"))
    played(one, ada, ben, cy)
    played(two, ben, ada)
    enter(unfinished, cy, 1)
    resolve(unfinished.questions.get(), 1)
    send(lone := make_entrant(rows, "Di"), 1, 0, 1, 0)
    set_clock(in_days(100))
    publishing.publish(rows)
    assert table() == [("Ben", 150), ("Ada", 100), (lone.name, 100), ("Cy", 0)]

    update_series(series, host=host, best=1)
    first, *others = Caller(ben).get(f"{S}table/?search=BE")["results"]
    assert (first["rank"], first["points"], first["is_own"], others) == (1, 100, True, [])
    assert [tuple(each.values()) for each in first["tournaments"]] == [("one", 50, False), ("two", 100, True)]
    assert Caller().listed(f"{S}table/", "rank") == [1, 1, 1, 4]


def test_an_entry_without_consent_is_a_row_of_its_own_for_all_but_a_host_of_every_tournament(host):
    ada, ben, helper = people("Ada", "Ben", "Helper")
    a_series(one := a_round("one", host), two := a_round("two", host))
    one.hosts.create(user=helper)
    played(one, ada, ben)
    enter(two, ada, 0.9, name="Masked", linked=None)
    enter(two, ben, 0.1, name="Benjamin")
    finish(two)
    apart, together = [("Ada", 100), ("Masked", 100), ("Benjamin", 0)], [("Masked", 200), ("Benjamin", 0)]
    assert table() == table(ada) == table(helper) == table(as_bot(host, "Spy")) == apart
    assert table(host) == together
    assert Caller(helper).refused("GET", f"{S}gradebook.csv") == (403, "hosts_only")
    assert Caller(ada).listed(f"{S}table/", "is_own") == [True, True, False]

    for linked, shown in (True, together), (False, apart):
        Caller(ada).ok("PUT", "tournaments/two/me/series/", {"linked_in_series": linked})
        assert (table(), table(host)) == (shown, together)


def test_each_member_of_a_team_gets_its_points_and_answers_for_themselves(host):
    ada, ben, cy, di, eve = people("Ada", "Ben", "Cy", "Di", "Eve")
    a_series(solo := a_round("solo", host), pairs := a_round("pairs", host, team_size=4))
    played(solo, ada, eve, cy)
    team = enter(pairs, ada, 0.9, name="Owls")
    for user in ben, cy, di:
        join_team(pairs, user, renew_team_link(pairs, ada).team_token)
    answer_on_entering(pairs, ben)
    enter(pairs, eve, 0.1)
    finish(pairs)
    assert dict(table()) == {"Ada": 200, "A member of Owls": 100, "Owls": 100, "Eve": 50, "Cy": 0}
    assert len(table()) == 5
    assert dict(table(host)) == {"Ada": 200, "Ben": 100, "Cy": 100, "Di": 100, "Eve": 50}

    delete_own_data(ben)
    publishing.reopen(pairs)
    assert dict(table(host)) == {"Ada": 200, "Cy": 100, "Di": 100, "Eve": 50}
    remove_member(team, str(cy.pk), host=host, reason="Never took part.")
    assert dict(table(host)) == {"Ada": 200, "Di": 100, "Eve": 50, "Cy": 0}


def test_a_named_bot_scores_for_itself_and_only_where_it_is_ranked(host):
    ada, ben = people("Ada", "Ben")
    bot, rounds = as_bot(ada, "Botty"), [a_round(slug, host, bots_can_win=slug != "c") for slug in "abc"]
    a_series(*rounds)
    for tournament in rounds:
        played(tournament, bot, ada, ben)
    assert table() == table(host) == [("Botty", 200), ("Ada", 200), ("Ben", 0)]
    assert Caller().listed(f"{S}table/", "is_bot") == [True, False, False]


def test_a_lottery_counts_by_its_boards_rank_without_those_passed_over(host):
    draw = a_round("draw", host, mechanism="elf", randomness_source="Dice")
    a_series(draw)
    played(draw, *people("Ada", "Ben", "Cy"))
    assert table() == [("Ada", 100), ("Ben", 50), ("Cy", 0)]
    publishing.reopen(draw)
    disqualify_entrant(draw.entrants.get(name="Ada"), host=host, reason="Cheated.")
    assert publishing.publish(draw).passed_over == [1]
    assert table() == [("Ben", 100), ("Cy", 0)]


def test_the_gradebook_has_everyone_who_entered_and_no_host(host):
    ada, ben = people("Ada", "Ben")
    a_series(one := a_round("one", host), two := a_round("two", host), best=1)
    idle = make_entrant(one, "Idle").user
    Caller(host).ok(
        "POST", "tournaments/one/forecasts/", {"question": one.questions.get().key, "probability": 1}
    )
    played(one, ada, ben)
    forecast(make_entrant(two, "Cy"), two.questions.get(), 0.85)
    played(two, ben, ada)
    text = client_for(host).get("/series/league/host/gradebook.csv").getvalue().decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text))) == [
        ["forecaster", "email", "bot", "rank", "points", "counted", "points in one", "points in two"],
        ["Ben", ben.email, "no", "1", "100", "1", "0", "100"],
        ["Ada", ada.email, "no", "1", "100", "1", "100", "0"],
        ["Cy", two.entrants.get(name="Cy").user.email, "no", "3", "50", "1", "", "50"],
        ["Idle", idle.email, "no", "", "0", "0", "", ""],
    ]
    assert two.audit_log.filter(action="export", host=host).count() == 1
