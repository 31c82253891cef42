"""What a page calls an entrant's forecast is what was scored, and not simply their last."""

from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from competitions.models import Tournament
from tests.factories import SPREAD, client_for, forecast, make_entrant, make_question, make_tournament, work
from tests.factories import resolve as resolve_question
from tests.pages import figures, figures_in, says, soup_of
from tests.publishing import publish

pytestmark = pytest.mark.django_db

START = datetime(2030, 1, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


@pytest.fixture
def clock():
    with time_machine.travel(START, tick=False) as traveller:
        yield lambda number: traveller.move_to(day(number))


def resolve(*arguments, **details):
    resolve_question(*arguments, **details)
    work()


def season(clock, history, outcome=1, mechanism="standard", **fields):
    """One question with a checkpoint on each of 20 days. Ada's forecasts are by day, and Ben says 60%."""
    cup = make_tournament(mechanism=mechanism, options={"checkpoints": 20}, closes_at=day(20))
    question, ada = make_question(cup, **fields), make_entrant(cup, "Ada")
    if not fields:
        forecast(make_entrant(cup, "Ben"), question, 0.6)
    for moment, numbers in history.items():
        clock(moment)
        forecast(ada, question, *numbers)
    clock(21)
    resolve(question, outcome)
    return client_for(ada.user)


def test_a_late_change_of_mind_is_shown_with_the_little_that_it_counted(clock):
    ada = season(clock, {0: [0.05], 17.5: [0.99]})
    said, record = {"5%", "17", "99%", "3"}, ada.get("/t/cup/me/")
    assert not soup_of(record).select("#best")
    assert figures_in(soup_of(record).select_one("#worst p").text) == said
    assert [(each.said, each.count) for each in record.context["bins"]] == [(0.05, 17), (0.99, 3)]
    assert figures(ada.get("/t/cup/"), "scored") == said
    why = ada.get("/t/cup/leaderboard/1/")
    assert figures(why, "hurt") >= said
    assert figures_in(soup_of(why).select_one("td[data-label=Forecast]").text) == said


@pytest.mark.parametrize(
    ("history", "said"),
    [
        ({0: [0.7]}, "70%"),
        ({2.5: [0.7]}, "nothing at 2 checkpoints, then 70% at 18"),
        ({0: [0.1], 0.5: [0.7], 19.5: [0.9]}, "70% at 19 checkpoints, then 90% at 1"),
        (
            {0: [0.1], 1.5: [0.2], 5.5: [0.3], 18.5: [0.4]},
            "30% at 13 checkpoints, 20% at 4, and something else at 3",
        ),
    ],
)
def test_the_overview_accounts_for_every_checkpoint(clock, history, said):
    assert said in says(season(clock, history).get("/t/cup/"))["scored"]


def test_peer_log_shows_what_was_given_to_the_outcome_over_all_the_checkpoints(clock):
    why = season(clock, {0: [0.05], 17.5: [0.99]}, mechanism="peer_log").get("/t/cup/leaderboard/1/")
    assert soup_of(why).select_one("td[data-label='Given to it']").text.strip() == "19.1%"


def test_a_distributions_page_draws_the_curve_that_counted_most(clock):
    history = {0: [0.1, 10, 0.9, 30], 17.5: [0.1, 70, 0.9, 90]}
    yours = season(clock, history, 80, shape=SPREAD).get("/t/cup/questions/1/").context["curves"]["series"]
    assert yours[0]["path"] != yours[1]["path"]  # which is the median at the cutoff, of her alone


@pytest.mark.parametrize("checkpoints", [1, 20])
def test_a_forecast_after_the_cutoff_is_never_shown_as_what_was_said(clock, checkpoints):
    cup = make_tournament(mechanism="standard", options={"checkpoints": checkpoints}, closes_at=day(20))
    question, ada, ben = make_question(cup), make_entrant(cup, "Ada"), make_entrant(cup, "Ben")
    forecast(ada, question, 0.05)
    clock(6)
    forecast(ada, question, 0.99), forecast(ben, question, 0.99)
    resolve(question, 1, known_at=day(5.5))
    for path in "/t/cup/", "/t/cup/me/":
        assert "99%" not in client_for(ada.user).get(path).text + client_for(ben.user).get(path).text
    assert figures(client_for(ada.user).get("/t/cup/"), "scored") == {"5%"}
    assert "not-scored" in says(client_for(ben.user).get("/t/cup/"))
    assert client_for(ben.user).get("/t/cup/questions/1/").context["over_time"] is None


def test_a_question_that_ended_before_a_checkpoint_is_no_call(clock):
    cup = make_tournament(mechanism="standard", options={"checkpoints": 20}, closes_at=day(20))
    question, ada = make_question(cup), make_entrant(cup, "Ada")
    forecast(ada, question, 0.99)
    clock(0.5)
    resolve(question, 1)
    assert "no-calls" in says(client_for(ada.user).get("/t/cup/me/"))
    forecast(ada, second := make_question(cup), 0.6)
    clock(21)
    resolve(second, 1)
    assert figures(client_for().get("/t/cup/leaderboard/1/"), "answered") == {"1"}  # of 1


def test_the_list_of_sealed_forecasts_says_how_long_each_stood(clock):
    ada = season(clock, {2.5: [0.05], 17.5: [0.99]})
    publish(Tournament.objects.get())
    listed = soup_of(ada.get("/t/cup/result/1/me/")).select_one("td[data-label=Forecast]").text
    assert figures_in(listed) == {"2", "5%", "15", "99%", "3"}
