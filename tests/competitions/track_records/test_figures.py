from datetime import UTC, datetime, timedelta
from statistics import fmean

import pytest
from pytest import approx

from competitions.formats.questions.resolutions import annul_question
from competitions.models import Run, ScoredCrowd
from competitions.people.entrants import disqualify_entrant
from competitions.people.entry import enter_as_host
from competitions.tournaments.closes import note_every_close
from tests import publishing
from tests.competitions.api.calls import Caller
from tests.competitions.formats.submissions.worlds import make_test_set, send
from tests.factories import (
    CHOICE,
    NUMERIC,
    SPREAD,
    as_bot,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    resolve,
    work,
)
from tests.pages import figures, says

from .rounds import ask, csv_rows, enter, one_question, own, places, seen, share, start

START = datetime(2030, 1, 1, 12, tzinfo=UTC)


def plainly(rows):
    """From (own loss, the crowd's or None)."""
    compared = [(mine, crowd) for mine, crowd in rows if crowd is not None]
    return {
        "forecasts": len(rows),
        "loss": fmean(mine for mine, _ in rows),
        "compared": len(compared),
        "compared_loss": fmean(mine for mine, _ in compared) if compared else None,
        "crowd_loss": fmean(crowd for _, crowd in compared) if compared else None,
        "beat_crowd": sum(mine < crowd for mine, crowd in compared),
    }


def test_the_figures_match_a_plain_calculation(ada, set_clock):
    """Each tournament's questions close before any resolves, so its crowd is the median."""
    set_clock(START)
    cup, entrants = start("cup", ada, closes_at=in_days(1))
    outcomes = {
        ask(entrants, [0.9, 0.5, 0.6, 0.7, 0.8], topic="Sport"): "yes",
        ask(entrants, [0.4, 0.1, 0.1, 0.2, 0.3], topic="Rain"): "no",
        ask(entrants, [50, 0, 10, 20, 30], topic="Rain", shape=NUMERIC): 70,
        ask(entrants, [None, 0.1, 0.1, 0.2, 0.3], topic="Missed"): "no",
    }
    annulled, _still_open = (ask(entrants, [0.5] * 5, closes_at=in_days(9)) for _ in range(2))
    _, entrants = start("small", ada, closes_at=in_days(2))
    outcomes[ask(entrants, [0.94, 0.5, 0.5, 0.5], topic="SPORT")] = "no"  # too few for a crowd
    outcomes[ask(entrants, [(0.4, 0.6, 0), *[(0.5, 0.25, 0.25)] * 4], shape=CHOICE)] = "Green"
    set_clock(in_days(3))
    for question, outcome in outcomes.items():
        resolve(question, outcome)
    annul_question(annulled, host=host_of(cup), reason="Unclear")
    work()

    sport, rain, amount = (0.1**2, 0.3**2), (0.4**2, 0.2**2), ((20 / 200) ** 2, (50 / 200) ** 2)
    alone, colour = (0.94**2, None), ((0.4**2 + 0.4**2) / 2, (0.5**2 + 0.75**2 + 0.25**2) / 2)
    record = own(ada)
    assert record["accuracy"] == approx(plainly([sport, rain, amount, alone, colour]))
    assert record["over_time"] == [
        approx(plainly([sport, rain, amount]) | {"start": "2030-01-02"}),
        approx(plainly([alone, colour]) | {"start": "2030-01-03"}),
    ]
    assert record["topics"] == [
        approx(plainly([rain, amount]) | {"topic": "Rain"}),
        approx(plainly([sport, alone]) | {"topic": "SPORT"}),
        approx(plainly([colour]) | {"topic": ""}),
    ]
    bins = [(0, 0, 1), (0.4, 0, 2), (0.6, 1, 1), (0.92, 0.5, 2)]
    assert [tuple(each.values()) for each in record["calibration"]] == [approx(each) for each in bins]

    page = client_for(ada).get("/account/record/")
    assert figures(page, "totals") == {"5", "0.245", "2"}
    assert figures(page, "crowd") == {"3", "4", "0.085", "0.158"}
    rows = csv_rows(client_for(ada).get("/account/record.csv"))
    assert rows == csv_rows(Caller(ada).send("GET", "me/record/forecasts.csv"))
    assert [float(row["loss"]) for row in rows] == approx(
        [each[0] for each in (alone, colour, sport, rain, amount)]
    )
    assert [rows[2][name] for name in ("tournament", "forecast", "crowd", "outcome")] == [
        "cup",
        "90%",
        "70%",
        "Yes",
    ]
    assert rows[0]["crowd"] == rows[0]["crowd_loss"] == ""


def test_a_season_counts_what_stood_at_its_last_checkpoint_as_the_board_does(ada, set_clock):
    set_clock(START)
    _, entrants = start("cup", ada, closes_at=in_days(4), options={"checkpoints": 4})
    question, early = ask(entrants, [0.1] * 5), ask(entrants, [0.1] * 5)
    resolve(early, "yes")  # before its first checkpoint, so it was never scored
    for days, chance in (
        (1.5, 0.6),
        (2.5, 0.99),
    ):  # the second reaches no checkpoint, so nobody else can see it
        set_clock(START + timedelta(days=days))
        for entrant in entrants:
            forecast(entrant, question, chance)
    resolve(question, "yes")
    work()
    assert ScoredCrowd.objects.filter(question=question).count() == 3
    accuracy = own(ada)["accuracy"]
    assert (accuracy["forecasts"], accuracy["loss"]) == (1, approx(0.4**2))
    assert accuracy["crowd_loss"] == approx(0.4**2, abs=0.01)


def test_a_distribution_has_the_loss_that_the_board_gives_it(ada):
    _, entrants = start("cup", ada)
    resolve(ask(entrants, [(0.1, 10 * n, 0.9, 60 + n) for n in range(1, 6)], shape=SPREAD), 55)
    work()
    record, board = own(ada), Caller(ada).get("tournaments/cup/leaderboard/")
    score = next(row["score"] for row in board["results"] if row["forecaster"] == "Ada")
    assert (record["accuracy"]["loss"], record["accuracy"]["crowd_loss"]) == approx(
        (score, board["crowd_score"])
    )
    assert record["calibration"] == [] and csv_rows(client_for(ada).get("/account/record.csv"))[0]["crowd"]


def test_the_crowd_is_added_once_a_worker_has_found_it(ada):
    _, entrants = start("cup", ada)
    resolve(ask(entrants, [0.9, 0.5, 0.6, 0.7, 0.8]), "yes")
    work(Run.Kind.SCORING)
    assert (own(ada)["updating"], own(ada)["accuracy"]["compared"]) == (True, 0)
    work()
    assert (own(ada)["updating"], own(ada)["accuracy"]["compared"]) == (False, 1)


@pytest.mark.parametrize("final_scope", ["all", "private"])
def test_it_follows_publication_a_correction_and_a_disqualification(ada, final_scope):
    cup, entrants = start("cup", ada, rivals=2, final_scope=final_scope)
    public, private = ask(entrants, [0.9, 0.8, 0.7]), ask(entrants, [0.8, 0.5, 0.2], private=True)
    resolve(public, "yes")
    resolve(private, "yes")
    work()
    shared = share(ada, "cup")

    def shown():
        record = own(ada)
        assert seen(shared) == record | {"name": "Oracle"}
        place = places(record)["cup"]
        return record["accuracy"]["loss"], place["place"], place["ranked"], place["final"]

    assert shown() == (approx(0.01), 1, 3, False)
    assert seen(shared, host_of(cup)) == seen(shared)
    publishing.publish(cup)
    assert shown() == (approx((0.01 + 0.04) / 2), 1, 3, True)
    publishing.reopen(cup)
    resolve(cup.questions.get(private=True), "no")
    disqualify_entrant(cup.entrants.get(number=2), host=host_of(cup), reason="A second account")
    work()
    assert shown() == (approx((0.01 + 0.04) / 2), 1, 3, True)
    publishing.publish(cup)
    assert shown() == (approx((0.01 + 0.64) / 2), 2, 2, True)


def test_a_disqualified_entry_counts_for_nothing_and_only_its_owner_sees_it(ada):
    cup, (entrant, _) = one_question("cup", ada)
    shared = share(ada, "cup")
    assert seen(shared)["accuracy"]["forecasts"] == 1
    disqualify_entrant(entrant, host=host_of(cup), reason="Copied")
    assert (places(seen(shared)), places(own(ada))) == ({}, {"cup": None})
    assert own(ada)["accuracy"]["forecasts"] == seen(shared)["accuracy"]["forecasts"] == 0
    assert says(client_for(ada).get("/account/record/"))["place"] == "Disqualified"


def test_a_test_set_and_a_lottery_give_the_places_of_their_results(ada, set_clock):
    test_set = make_test_set("set")
    mine = enter(test_set, ada)
    assert places(own(ada)) == {"set": None}
    send(mine, 1, 0, 0, 1)
    send(make_entrant(test_set), 0.6, 0.4, 1, 0)
    work()
    assert places(own(ada))["set"] == {"place": 1, "ranked": 2, "final": False, "drawn": False}
    set_clock(test_set.closes_at + timedelta(seconds=1))
    note_every_close()
    publishing.publish(test_set)
    lottery, (entrant, _) = one_question("draw", ada, mechanism="elf", randomness_source="Dice")
    drawn = {number: place for place, number, _ in publishing.publish(lottery).places}
    assert places(own(ada)) == {
        "set": {"place": 2, "ranked": 2, "final": True, "drawn": False},
        "draw": {"place": drawn.get(entrant.number), "ranked": 2, "final": True, "drawn": True},
    }


def test_bots_and_answers_as_a_host_are_in_no_record(ada):
    cup, entrants = start("cup", ada, rivals=1)
    more = enter(cup, as_bot(entrants[1].user, "Bot")), enter_as_host(cup, host_of(cup))
    resolve(ask([*entrants, *more], [0.9, None, 0.5, 0.5]), "yes")
    work()
    assert own(entrants[1].user)["accuracy"]["forecasts"] == 0
    assert places(own(host_of(cup))) == {}
    assert "no-forecasts" in says(client_for(host_of(cup)).get("/account/record/"))
