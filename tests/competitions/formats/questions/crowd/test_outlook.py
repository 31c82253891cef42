"""The list of open questions, as a page, a file, an API route and an embed."""

import csv
from decimal import Decimal

import pytest

from competitions.formats.questions.forecasts.reasoning import hide_reasoning
from competitions.people.entry import enter_as_host
from scoring.kinds import Distribution
from tests.factories import (
    CHOICE,
    NUMERIC,
    SPREAD,
    body_of,
    client_for,
    forecast,
    host_of,
    make_observer,
    make_question,
    resolve,
)
from tests.pages import figures, says, soup_of

from .calls import API, crowd, disagree, now_says, with_a_record

pytestmark = pytest.mark.django_db

DAY = 86_400
DATES = Distribution(lower=Decimal(21_000 * DAY), upper=Decimal(21_400 * DAY), axis="dates")


def table(user=None):
    text = body_of(client_for(user).get("/t/cup/crowd.csv")).lstrip("\ufeff")
    return list(csv.DictReader(text.splitlines()))


def test_each_kind_has_a_forecasts_own_fields_and_its_change_this_week(wait):
    cup, entrants, _ = with_a_record(0)
    shapes = {"colour": CHOICE, "amount": NUMERIC, "spread": SPREAD, "when": DATES}
    asked = {key: make_question(cup, key=key, shape=shape) for key, shape in shapes.items()}
    asked["rain"] = make_question(cup, key="rain", title="=1+1")
    for step, days in enumerate([2, 8, 0]):
        for entrant in entrants:
            forecast(entrant, asked["rain"], (0.9, 0.5, 0.4)[step])
            forecast(entrant, asked["colour"], 0.2, (0.1, 0.5, 0.7)[step], (0.7, 0.3, 0.1)[step])
            forecast(entrant, asked["amount"], 10 + 5 * step)
            forecast(entrant, asked["spread"], 0.1, 10 + 10 * step, 0.9, 50 + 10 * step)
            forecast(entrant, asked["when"], 0.1, (21_100 + 20 * step) * DAY, 0.9, (21_200 + 20 * step) * DAY)
        wait(), wait(days * DAY)
    said = now_says()
    changes = {key: each["change"] for key, each in said.items()}
    assert changes == {"rain": -0.1, "colour": 0.2, "amount": 5, "spread": 10, "when": 20}
    assert (said["rain"]["probability"], said["rain"]["week_ago"]) == (0.4, {"probability": 0.5})
    assert said["colour"]["probabilities"] == dict(zip(CHOICE.options, (0.2, 0.7, 0.1), strict=True))
    assert said["amount"]["value"] == 20
    assert said["spread"]["quantiles"] == {"0.1": 30, "0.5": 50, "0.9": 70}
    assert said["when"]["quantiles"]["0.5"] == "2028-01-07"
    for path in "crowd/", "crowd/embed/":
        moves = soup_of(client_for().get(f"/t/cup/{path}")).select("[data-says=change]")
        assert [each.text.split()[:2] for each in moves] == [
            ["▲up", "20"],
            ["▲up", "5"],
            ["▲up", "10"],
            ["▲up", "20"],
            ["▼down", "10"],
        ]
        assert [each.text.partition(" for ")[2] for each in moves] == ["Green", "", "", "", ""]
    rows = table()
    assert [row["question"] for row in rows] == ["colour"] * 3 + ["amount"] + ["spread"] * 3 + [
        "when"
    ] * 3 + ["rain"]
    cells = [rows[-1][name] for name in ("title", "probability", "median", "week_ago", "answered")]
    assert cells == ["'=1+1", "0.4", "0.4", "0.5", "7"]


def test_it_lists_what_is_hidden_or_unanswered_and_leaves_out_what_has_ended(wait):
    cup, entrants, _ = with_a_record(1, crowd="answered")
    answered, skipped, few, _ = (
        make_question(cup, key=key) for key in ("answered", "skipped", "few", "none")
    )
    make_question(cup, draft=True)
    disagree(entrants, answered), forecast(entrants[0], few, 0.5)
    for entrant in entrants[1:]:
        forecast(entrant, skipped, 0.5)
    wait()

    def listed(user):
        items = soup_of(client_for(user).get("/t/cup/crowd/")).select(".bars li")
        return [item.select_one("[data-says]")["data-says"] for item in items]

    assert listed(entrants[0].user) == ["live-crowd", "crowd-hidden", "crowd-awaited", "crowd-hidden"]
    assert listed(host_of(cup)) == ["live-crowd"] * 3 + ["unanswered"]
    assert (
        list(now_says(entrants[0].user))
        == [row["question"] for row in table(entrants[0].user)]
        == ["answered"]
    )
    assert not now_says() and not table()
    assert "no-crowd" in says(client_for(host_of(cup)).get("/t/cup/crowd/embed/"))


def test_a_crowd_that_has_not_moved_for_entrants_says_how_old_it_is(wait):
    cup, entrants, _ = with_a_record(0)
    disagree(entrants, make_question(cup)), wait(), wait(40 * DAY)
    for path in "crowd/", "crowd/embed/":
        assert figures(client_for().get(f"/t/cup/{path}"), "as-of") == {"1", "2030"}


def test_the_link_to_the_reasoning_leads_somewhere_when_there_is_none(wait):
    cup, entrants, _ = with_a_record(0)
    disagree(entrants, make_question(cup)), wait()
    assert "no-reasoning" in says(client_for(make_observer(cup)).get("/t/cup/questions/1/"))
    assert "no-reasoning" not in says(client_for(entrants[0].user).get("/t/cup/questions/1/"))


def test_only_hosts_see_how_many_answered_a_private_question(wait):
    cup, entrants, _ = with_a_record(0)
    disagree(entrants, make_question(cup, key="q", private=True)), wait()
    for reader, count in (host_of(cup), 7), (make_observer(cup), None):
        assert now_says(reader)["q"]["answered"] == count == crowd(reader, field="owners")[0]
        assert table(reader)[0]["answered"] == str(count or "")
        for path in "crowd/", "questions/1/":
            assert figures(client_for(reader).get(f"/t/cup/{path}"), "live-crowd") == {
                "30%",
                *["7"] * bool(count),
            }


def test_observers_read_the_reasoning_behind_the_crowd_and_entrants_wait_for_the_outcome(wait):
    cup, entrants, _ = with_a_record(0)
    question, observer = make_question(cup), make_observer(cup)
    for entrant in *entrants[:2], enter_as_host(cup, host_of(cup)):
        forecast(entrant, question, 0.5, reasoning="Because.")
    hide_reasoning(question, entrants[1], True, host=host_of(cup))

    def authors(user):
        return {
            each["number"] for each in client_for(user).get(f"{API}questions/1/reasoning/").json()["results"]
        }

    assert (authors(observer), authors(entrants[2].user)) == ({1}, set())
    wait(), resolve(question, 1)
    assert authors(observer) == authors(entrants[2].user) == {1, 8}
