from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from competitions.core import limits
from competitions.formats.submissions.baselines import delete_baseline
from competitions.formats.submissions.rounds import release_round
from competitions.tournaments.settings import update_tournament
from tests.competitions.api.calls import Caller, T, refusal
from tests.factories import board_rows, client_for, host_of, in_days, make_entrant, refused, work
from tests.pages import faults, says, soup_of
from tests.publishing import publish, reopen

from .worlds import (
    API,
    CSV,
    SOLUTION,
    add_bar,
    csv_rows,
    make_test_set,
    pass_deadline,
    predictions,
    send,
    set_solution,
)

pytestmark = pytest.mark.django_db


def played(**settings):
    """Ada leads on the public rows, and Ben on the private ones. The baseline is between them on both."""
    cup = make_test_set(**{"mechanism": "standard"} | settings)
    ada, ben = make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    send(ada, 0.9, 0.1, 0.4, 0.6), send(ben, 0.4, 0.6, 0.9, 0.1)
    add_bar(cup, "Coin", 0.5, 0.5, 0.5, 0.5)
    work()
    return cup, ada, ben


def listed(user, query=""):
    rows = Caller(user).get(f"{T}leaderboard/?{query}")["results"]
    return [(row["forecaster"], row["rank"], round(row["score"], 9)) for row in rows]


def test_a_baseline_is_an_unranked_row_in_its_place_on_both_boards_their_csv_and_the_api(set_clock):
    cup, _, _ = played()
    pass_deadline(cup, set_clock)
    publish(cup)
    for board, (first, last) in {"public": ("Ada", "Ben"), "private": ("Ben", "Ada")}.items():
        assert listed(None, f"board={board}") == [(first, 1, 0.01), ("Coin", None, 0.25), (last, 2, 0.36)]
        rows = csv_rows(client_for().get(f"/t/cup/leaderboard.csv?board={board}"))
        assert [(row["forecaster"], row["rank"], row["is_baseline"]) for row in rows] == [
            (first, "1", "no"),
            ("Coin", "", "yes"),
            (last, "2", "no"),
        ]
        table = soup_of(client_for().get(f"/t/cup/leaderboard/?board={board}&detail=1")).table
        assert [each.text for each in table.select(".name")] == [first, "Coin", last]
        assert {len(row.select("td, th")) for row in table.select("tr")} == {len(table.select("thead th"))}
    assert Caller().listed(f"{T}leaderboard/", "number") == [2, None, 1]


@pytest.mark.parametrize("metric", ["auc", "accuracy"])
def test_where_higher_is_better_it_lies_below_those_who_beat_it_and_above_those_who_tie(metric):
    cup = make_test_set(metric=metric, mechanism="standard")
    for name, public in {"Right": (1, 0), "Tied": (1, 1), "Wrong": (0, 1)}.items():
        send(make_entrant(cup, name), *public, 1, 1, ignored=1)
    add_bar(cup, "Worst", 0, 1, 1, 1, ignored=1), add_bar(cup, "All yes", 1, 1, 1, 1, ignored=1)
    work()
    assert listed(None) == [
        ("Right", 1, 1),
        ("All yes", None, 0.5),
        ("Tied", 2, 0.5),
        ("Worst", None, 0),
        ("Wrong", 3, 0),
    ]


def test_pages_searches_and_ones_own_position_count_the_baselines():
    cup, _, ben = played()
    add_bar(cup, "Oracle", 1, 0, 1, 0), add_bar(cup, "Awful", 0, 1, 0, 1)
    pages = [listed(None, f"page_size=2&page={page}") for page in (1, 2, 3)]
    assert [[name for name, *_ in page] for page in pages] == [["Oracle", "Ada"], ["Coin", "Ben"], ["Awful"]]
    assert [name for name, *_ in listed(None, "search=ben")] == ["Oracle", "Coin", "Ben", "Awful"]
    assert Caller(ben.user).get(f"{T}leaderboard/me/")["position"] == 4
    assert "no-match" in says(client_for().get("/t/cup/leaderboard/?q=nobody"))


def test_the_first_baseline_is_on_the_board_before_anyone_submits_and_locks_no_rule():
    cup = make_test_set()
    sent = {"name": "Coin", "file": SimpleUploadedFile("coin.csv", predictions(*[0.5] * 4).encode())}
    added = Caller(host_of(cup)).client.post(f"{API}baselines/", sent)
    assert (added.status_code, added.json()["public_score"]) == (201, 0.25)
    work()
    assert listed(None) == [("Coin", None, 0.25)]
    assert "baseline" in says(client_for().get("/t/cup/leaderboard/"))
    assert client_for().get("/t/cup/").status_code == 200
    update_tournament(cup, host=host_of(cup), mechanism="womac")


def test_it_moves_nobodys_score_and_another_mechanism_says_where_it_is(set_clock):
    cup, _, _ = played(mechanism="womac")
    twin, _, _ = played(slug="twin", mechanism="womac", closes_at=cup.closes_at)
    twin.baselines.all().delete()
    for each in cup, twin:
        send(make_entrant(each, "Cy"), 0.2, 0.3, 0.7, 0.4)
    pass_deadline(cup, set_clock)
    publish(cup), publish(twin)
    assert board_rows(cup, "private", "womac") == board_rows(twin, "private", "womac")
    assert {name for name, *_ in listed(None)} == {"Ada", "Ben", "Cy"}
    link = soup_of(client_for().get("/t/cup/leaderboard/")).select_one("[data-says=baselines-elsewhere] a")
    assert "baseline" in says(client_for().get("/t/cup/leaderboard/" + link["href"]))


def test_it_follows_corrected_targets_but_visitors_see_those_of_the_published_board(set_clock):
    cup = make_test_set()
    send(make_entrant(cup, "Ada"), 0.5, 0.5, 0.5, 0.5)
    add_bar(cup, "Sure", 1, 0, 1, 0)
    work()
    assert listed(None)[0] == ("Sure", None, 0)
    set_solution(cup, corrected := SOLUTION.replace("2,0,", "2,1,"))
    work()
    assert listed(None)[1] == ("Sure", None, 0.5)
    pass_deadline(cup, set_clock)
    publish(cup), reopen(cup)
    set_solution(cup, corrected.replace("4,0,", "4,1,"))
    work()
    assert (listed(None)[0], listed(host_of(cup))[1]) == (("Sure", None, 0), ("Sure", None, 0.5))


def test_under_secret_targets_it_has_as_few_digits_as_the_entrants(set_clock):
    cup, numbers = make_test_set(secret_targets=True, mechanism="standard"), (1, 0, 0.123457, 0.765431)
    send(make_entrant(cup, "Ada"), *numbers), add_bar(cup, "Same", *numbers)
    pass_deadline(cup, set_clock)
    publish(cup)
    assert listed(None) == [("Same", None, 0.677106), ("Ada", 1, 0.677106)]


def test_with_targets_in_rounds_it_is_scored_on_those_released_and_no_others(set_clock):
    games = "id,won,Usage\n1,{},Private\n2,{},Private\n3,,Private\n4,,Private\n5,,Ignored\n"
    cup = make_test_set(solution=games.format("", ""), targets_in_rounds=True, mechanism="standard")
    send(make_entrant(cup, "Ada"), 0.5, 0.5, 0.5, 0.5), add_bar(cup, "Home wins", 1, 1, 1, 1)
    work()
    assert listed(None) == []
    pass_deadline(cup, set_clock)
    set_solution(cup, games.format(1, ""))
    release_round(cup, host=host_of(cup))
    set_solution(cup, games.format(1, 0))
    work()
    assert listed(None) == [("Home wins", None, 0), ("Ada", 1, 0.25)]
    assert listed(host_of(cup), "board=private") == [("Ada", 1, 0.25), ("Home wins", None, 0.5)]


def test_one_added_after_the_deadline_is_marked_and_only_such_a_one_can_then_be_deleted(set_clock):
    cup, _, _ = played()
    host = Caller(host_of(cup))
    pass_deadline(cup, set_clock)
    set_clock(cup.closes_at - timedelta(minutes=1))  # the clock steps back
    late = add_bar(cup, "Hindsight", 1, 0, 1, 0)
    assert host.listed(f"{T}leaderboard/?board=private", "after_deadline") == [True, False, False, False]
    assert "after-deadline" in says(client_for().get("/t/cup/leaderboard/"))
    assert host.refused("DELETE", f"{T}baselines/{cup.baselines.first().pk}/") == (409, "closed")
    host.ok("DELETE", f"{T}baselines/{late.pk}/")
    assert host.listed(f"{T}baselines/", "name") == ["Coin"]
    logged = cup.audit_log.filter(subject="Hindsight").order_by("pk").values_list("action", flat=True)
    assert list(logged) == ["add baseline", "delete baseline"]


def test_it_is_in_time_if_the_deadline_is_then_extended_since_nobody_has_seen_a_private_score(set_clock):
    cup = make_test_set()
    pass_deadline(cup, set_clock, opening=False)
    assert add_bar(cup, "Coin", *[0.5] * 4).after_deadline
    update_tournament(cup, host=host_of(cup), closes_at=in_days(1))
    assert not cup.baselines.get().after_deadline


def test_bad_names_files_and_one_too_many_are_refused(monkeypatch):
    cup, _, _ = played()
    host, good = Caller(host_of(cup)), predictions(*[0.5] * 4).encode()
    assert host.refused("POST", f"{T}baselines/", good, **CSV)[::2] == (400, "name")
    assert host.refused("POST", f"{T}baselines/?name=COIN", good, **CSV) == (409, "name_taken", "name")
    bad = host.send("POST", f"{T}baselines/?name=Bad", good.replace(b"2,0.5", b"2,x"), **CSV)
    assert refusal(bad) == (400, "bad_file", "line 3")
    sent = {"name": "Coin", "file": SimpleUploadedFile("coin.csv", good)}
    assert faults(client_for(host_of(cup)).post("/t/cup/host/baselines/", sent)) == {"name": ["name_taken"]}
    monkeypatch.setattr(limits, "BASELINES", 1)
    assert host.refused("POST", f"{T}baselines/?name=More", good, **CSV) == (409, "too_many")


def test_a_baseline_is_never_left_under_a_solution_or_a_metric_that_it_was_not_read_for():
    cup = make_test_set()
    baseline, longer = add_bar(cup, "Sure", 1, 0, 1, 0), SOLUTION + "6,1,Private\n"
    set_solution(cup, SOLUTION.replace("2,0,", "2,1,"))
    assert Caller(host_of(cup)).listed(f"{T}baselines/", "public_score") == [0.5]
    with refused("has_baselines"):
        set_solution(cup, longer)
    with refused("has_baselines"):
        update_tournament(cup, host=host_of(cup), metric="auc")
    delete_baseline(cup, baseline.pk, host=host_of(cup))
    set_solution(cup, longer)


def test_an_extension_does_not_let_a_host_take_away_the_bar(set_clock):
    cup = make_test_set()
    bar = add_bar(cup, "Coin", *[0.5] * 4)
    pass_deadline(cup, set_clock, opening=False)
    update_tournament(cup, host=host_of(cup), closes_at=in_days(1))
    assert Caller(host_of(cup)).refused("DELETE", f"{T}baselines/{bar.pk}/") == (409, "closed")
