"""A typed number means the same in every form, whatever the question's range."""

import re
from decimal import Decimal

import pytest

from competitions.models import Forecast, Question
from scoring.kinds import Distribution, Numeric
from tests.browser import sign_in
from tests.factories import (
    CHOICE,
    board_rows,
    body_of,
    client_for,
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    resolve,
)
from tests.pages import faults, form_values, notices, previewed, submit, text_of

pytestmark = pytest.mark.django_db

PAGE = "/t/cup/forecast/"
NEW_QUESTION = "/t/cup/host/questions/new/"
RESOLVE = "/t/cup/host/questions/1/resolve/"


def entrant_of(*shapes):
    tournament = make_tournament()
    for shape in shapes:
        make_question(tournament, shape=shape)
    return make_entrant(tournament)


def host_with(*shapes):
    return client_for(host_of(entrant_of(*shapes).tournament))


def up_to(upper, kind=Numeric):
    return kind(lower=Decimal(0), upper=Decimal(upper))


def boxes(*texts):
    return {f"forecast-1-{index}": text for index, text in enumerate(texts)}


def test_a_number_that_is_out_of_range_is_not_read_another_way():
    page = submit(client_for(entrant_of(up_to(1000)).user), PAGE, boxes("1,200"))
    assert "out of range" in notices(page, "alert") and not Forecast.objects.exists()


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        (("101,000", "110,000", "130,000"), (101_000, 110_000, 130_000)),
        (("101.000", "110.000", "130.000"), (101, 110, 130)),
    ],
)
def test_a_distribution_that_may_be_beyond_its_range_is_asked_about(typed, values):
    client = client_for(entrant_of(up_to(100_000, Distribution)).user)
    asked = submit(client, PAGE, boxes(*typed))
    assert all(text in notices(asked, "alert") for text in typed) and not Forecast.objects.exists()
    client.post(PAGE, form_values(asked))
    assert Forecast.objects.get().units[1::2] == values


def test_round_thousands_need_no_second_look():
    submit(
        client_for(entrant_of(up_to(100_000, Distribution)).user), PAGE, boxes("9,500", "$45,000", "60 000")
    )
    assert Forecast.objects.get().units[1::2] == (9500, 45_000, 60_000)


@pytest.mark.parametrize("typed", ["2,500,000", "2 500 000", "2.500.000", "$2,500,000.00"])
def test_a_host_types_bounds_and_outcomes_as_an_entrant_does(typed):
    host = host_with()
    submit(host, NEW_QUESTION, {"title": "How many?", "kind": "numeric", "lower": "0,5", "upper": typed})
    submit(host, RESOLVE, {"outcome": typed})
    question = Question.objects.get()
    assert (question.lower, question.upper, question.resolution.outcome) == ("0.5", "2500000", "2500000")


@pytest.mark.parametrize(("typed", "stored"), [("1,250", "1250"), ("100.000", "100")])
def test_a_host_is_asked_about_a_number_with_two_readings(typed, stored):
    host = host_with()
    asked = submit(
        host, NEW_QUESTION, {"title": "How many?", "kind": "numeric", "lower": "0", "upper": typed}
    )
    assert faults(asked).keys() == {"upper"}
    host.post(NEW_QUESTION, form_values(asked))
    asked = submit(host, RESOLVE, {"outcome": typed})
    assert faults(asked).keys() == {"outcome"}
    host.post(RESOLVE, form_values(asked))
    question = Question.objects.get()
    assert (question.upper, question.resolution.outcome) == (stored, stored)


def test_a_bound_that_the_page_hides_holds_nothing_up():
    submit(host_with(), NEW_QUESTION, {"title": "Rain?", "kind": "binary", "lower": "few", "upper": "1,250"})
    assert Question.objects.get().kind == "binary"


def test_prizes_take_separators():
    tournament = make_tournament()
    submit(client_for(host_of(tournament)), "/t/cup/host/settings/", {"prizes": "2,500,000\n1,250\n12,50"})
    tournament.refresh_from_db()
    assert tournament.prizes == [250_000_000, 125_000, 1250]


def test_the_planner_takes_separators_and_never_reads_a_thousand_as_one():
    client, asked = host_with(), {"questions": "5", "herding": "0.0"}
    assert faults(client.get("/planner/", asked | {"entrants": "10.000"})).keys() == {"entrants"}
    assert not faults(client.get("/planner/", asked | {"entrants": "1,000"}))


@pytest.mark.either_database
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("typed", [("9,500", "45,000", "101,000"), ("9 500", "45.000,5", "$70'000")])
def test_the_live_curve_and_total_are_those_that_get_saved(live_server, new_page, typed):
    page = new_page()
    sign_in(page, entrant_of(up_to(100_000, Distribution), CHOICE).user, live_server)
    page.goto(live_server.url + PAGE)

    def curve():
        path = page.locator("#item-1 .chart .line").get_attribute("d")
        return [float(height) for height in re.findall(r" ([\d.]+)", path)][:200]

    for box, text in boxes(*typed).items():
        page.fill(f"#{box}", text)
    for index, text in enumerate(["33,333", "33.333", "33,334%"]):
        page.fill(f"#forecast-2-{index}", text)
    assert page.locator("[data-total]").inner_text() == "Total: 100% of 100%"
    drawn = curve()
    for _ in range(2):  # the first time, it may ask
        with page.expect_navigation():
            page.get_by_role("button", name="Save forecasts").click()
    assert Forecast.objects.count() == 2 and curve() == pytest.approx(drawn, abs=0.2)


def test_pages_separate_thousands_and_files_do_not():
    entrant = entrant_of(up_to(5_000_000), Numeric(lower=Decimal(2020), upper=Decimal(2100)))
    client, host = client_for(entrant.user), client_for(host_of(entrant.tournament))
    page = text_of(submit(client, PAGE, {"forecast-1-0": "2500000", "forecast-2-0": "2030"}))
    assert all(each in page for each in ("0 to 5,000,000", "Saved: 2,500,000", "2020 to 2100", "Saved: 2030"))
    files = body_of(client.get(f"{PAGE}template.csv"))
    console = text_of(submit(host, RESOLVE, {"outcome": "1200000"}))
    assert "Outcome: 1,200,000" in console and "”: 1,200,000." in console
    files += "".join(
        body_of(host.get(f"/t/cup/host/export/{name}.csv")) for name in ("questions", "forecasts")
    )
    assert "1200000" not in text_of(client.get("/t/cup/questions/1/"))
    assert files.count("2500000") == 2 and "1200000" in files and ",000" not in files


def test_a_total_is_given_without_a_floats_dust():
    client = client_for(entrant_of(CHOICE).user)
    given = {"question": "q1", "probabilities": {"Red": 0.1 + 0.2, "Green": 0.3, "Blue": 0.3}}
    assert (
        "add up to 90%" in client.post("/api/v1/tournaments/cup/forecasts/", given, "application/json").text
    )


@pytest.mark.parametrize("outcome", ["0", "-3"])
def test_an_outcome_with_no_logarithm_counts_as_the_lower_bound(outcome):
    entrant = entrant_of(Distribution(lower=Decimal(1), upper=Decimal(1000), axis="log"))
    cup, host = entrant.tournament, client_for(host_of(entrant.tournament))
    forecast(entrant, cup.questions.get(), 0.1, 2, 0.5, 10, 0.9, 100)
    host.post(RESOLVE, form_values(submit(host, RESOLVE, {"outcome": outcome})))
    assert (
        cup.questions.get().resolution.outcome == outcome
        and host.get("/t/cup/questions/1/").status_code == 200
    )
    scores = board_rows(cup)
    resolve(cup.questions.get(), 1)
    assert board_rows(cup) == scores != []


@pytest.mark.parametrize("heading", ["question", "title"])
def test_a_file_of_outcomes_names_a_question_by_its_title(heading):
    host = host_with(up_to(10), up_to(10))
    host.post(
        previewed(
            host, "/t/cup/host/questions/resolve-file/", f"{heading},outcome\nQuestion 2,7"
        ).redirect_chain[-1][0]
    )
    assert [each.resolution and each.resolution.outcome for each in Question.objects.all()] == [None, "7"]
