"""An upload keeps what the form keeps, and asks what the form asks."""

import csv
import io

import pytest

from competitions.formats.questions.clarifications import clarify_question
from competitions.formats.questions.forecasts.standing import latest_forecasts
from competitions.formats.questions.writing import update_question
from scoring.kinds import Distribution
from scoring.kinds.text import read_date
from tests.competitions.formats.questions.files.samples import text_of as csv_of
from tests.factories import (
    SPREAD,
    body_of,
    client_for,
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
)
from tests.pages import form_values, notices, previewed, says, soup_of, submit, text_of

pytestmark = pytest.mark.django_db

FORM, UPLOAD = "/t/cup/forecast/", "/t/cup/forecast/upload/"


@pytest.fixture
def cup():
    return make_tournament()


@pytest.fixture
def ada(cup):
    return make_entrant(cup)


@pytest.fixture
def client(ada):
    return client_for(ada.user)


def template(client, column, *texts):
    """With these texts down one column."""
    header, *rows = csv.reader(io.StringIO(body_of(client.get(f"{FORM}template.csv"))))
    for row, text in zip(rows, texts, strict=True):
        row[header.index(column)] = text
    return csv_of([header, *rows])


def confirm(client, preview, **more):
    return client.post(preview.redirect_chain[-1][0], form_values(preview) | more, follow=True)


def latest(entrant):
    (found,) = latest_forecasts(entrant).values()
    return found


@pytest.mark.parametrize(
    ("typed", "values"), [(("15", "", "90"), (15, 50, 90)), (("", "", "90"), (20, 50, 90))]
)
def test_a_value_that_is_left_empty_stays(cup, ada, client, typed, values):
    forecast(ada, make_question(cup, shape=SPREAD), 0.1, 20, 0.5, 50, 0.9, 80)
    confirm(client, previewed(client, UPLOAD, template(client, "value", *typed)))
    assert latest(ada).units[1::2] == values


@pytest.mark.parametrize(
    "content",
    [
        "question,quantile,value\nq1,0.1,15\nq1,0.5,\nq1,0.9,90",
        "question,quantile,value,reasoning\nq1,0.1,15,\nq1,0.9,90,\nq1,,,Clouds",
    ],
)
def test_a_half_filled_row_is_not_dropped(cup, client, content):
    make_question(cup, shape=SPREAD)
    assert len(previewed(client, UPLOAD, content).context["file_error"].problems) == 1


@pytest.mark.parametrize("rows", ["q1,0.1,15\nq1,0.9,90", "q1,0.1,150\nq1,0.5,160\nq1,0.9,170"])
def test_losing_points_or_missing_the_range_is_confirmed_first(cup, ada, client, rows):
    forecast(ada, make_question(cup, shape=SPREAD), 0.1, 20, 0.5, 50, 0.9, 80)
    preview = previewed(client, UPLOAD, f"question,quantile,value\n{rows}")
    assert notices(preview, "alert")
    confirm(client, preview)
    assert ada.forecasts.count() == 1
    confirm(client, preview, confirmed="on")
    assert ada.forecasts.count() == 2


def test_reasoning_and_a_note_stay_with_a_new_number(cup, ada, client):
    forecast(ada, make_question(cup), 0.6, note="Mine", reasoning="Clouds")
    confirm(client, previewed(client, UPLOAD, template(client, "probability", "70%")))
    assert (latest(ada).units, latest(ada).note, latest(ada).reasoning_text) == ((700_000,), "Mine", "Clouds")


@pytest.mark.parametrize("change", ["title", "description", "clarification"])
def test_a_template_from_before_a_question_changed_is_confirmed_first(cup, ada, client, change):
    question = make_question(cup, title="Will it rain?")
    old = template(client, "probability", "90%")
    if change == "clarification":
        clarify_question(question, "Drizzle counts.", host=host_of(cup))
    else:
        update_question(question, host=host_of(cup), **{change: "Will it stay dry?"})
    preview = previewed(client, UPLOAD, old)
    confirm(client, preview)
    assert question.title in notices(preview, "alert") and not ada.forecasts.exists()
    confirm(client, previewed(client, UPLOAD, template(client, "probability", "10%")))
    confirm(client, previewed(client, UPLOAD, old), confirmed="on")
    assert [each.packed for each in ada.forecasts.order_by("id")] == ["100000", "900000"]


@pytest.mark.parametrize("door", ["form", "upload"])
def test_saving_the_same_forecast_answers_a_clarification(cup, ada, client, door):
    question = make_question(cup)
    forecast(ada, question, 0.7, reasoning="Clouds")
    unaware = form_values(client.get(FORM))
    clarify_question(question, "Drizzle counts.", host=host_of(cup))
    assert "clarified" in says(client.post(FORM, unaware, follow=True))
    for _ in range(2):
        if door == "form":
            submit(client, FORM, {})
        else:
            client.post(previewed(client, UPLOAD, "question,probability\nq1,0.7").redirect_chain[-1][0])
    assert not any("clarified" in says(client.get(path)) for path in (FORM, "/t/cup/"))
    assert [(each.packed, each.reasoning_text) for each in ada.forecasts.all()] == [("700000", "Clouds")] * 2


def test_a_stale_page_does_not_bring_back_an_old_forecast_after_a_clarification(cup, ada, client):
    question = make_question(cup)
    forecast(ada, question, 0.7)
    clarify_question(question, "Drizzle counts.", host=host_of(cup))
    stale = form_values(client.get(FORM))
    forecast(ada, question, 0.2)
    client.post(FORM, stale)
    assert latest(ada).packed == "200000"


def test_the_preview_offers_the_order_of_dates_that_it_asks_for(cup, ada, client):
    dates = Distribution(lower=read_date("2027-01-01"), upper=read_date("2028-01-01"), axis="dates")
    make_question(cup, shape=dates)
    asked = previewed(client, UPLOAD, template(client, "value", "06/01/27", "07/01/27", "08/01/27"))
    assert soup_of(asked).select("details[open] [name=date_order]")
    client.post(f"{asked.redirect_chain[-1][0]}&date_order=mdy")
    assert latest(ada).units[1] == read_date("2027-06-01")


def test_a_choice_that_is_made_after_the_preview_goes_with_either_button(cup, ada, client):
    make_question(cup)
    preview = previewed(client, UPLOAD, "question,probability\nq1,0.5")
    assert (
        "0.5%" in text_of(confirm(client, preview, scale="percent", read_again=""))
        and not ada.forecasts.exists()
    )
    confirm(client, preview, scale="percent")
    assert latest(ada).units == (5000,)
