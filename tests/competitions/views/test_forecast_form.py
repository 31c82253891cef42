"""The forecasting form, as people really use it: other number styles, stale tabs and closing questions."""

from decimal import Decimal

import pytest

from competitions.formats.questions.files.questions import QuestionSpec
from competitions.formats.questions.writing import add_questions, delete_question, update_question
from competitions.models import Forecast
from scoring.kinds import Binary, Numeric
from tests.factories import (
    CHOICE,
    client_for,
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    resolve,
)
from tests.pages import form_values, previewed, says, soup_of, submit, text_of

pytestmark = pytest.mark.django_db

PAGE = "/t/cup/forecast/"
THOUSANDS = Numeric(lower=Decimal(0), upper=Decimal(5000))


@pytest.fixture
def questions():
    tournament = make_tournament()
    return [make_question(tournament, shape=shape) for shape in (Binary(), CHOICE, THOUSANDS)]


@pytest.fixture
def entrant(questions):
    return make_entrant(questions[0].tournament)


@pytest.fixture
def client(entrant):
    return client_for(entrant.user)


def saved():
    return [each.question.shape.numbers(each.units)[0] for each in Forecast.objects.order_by("id")]


def shown_keys(page):
    return [item.question.key for item in page.context["items"]]


@pytest.mark.parametrize(
    ("box", "typed", "number"),
    [
        (1, "7,5", "0.075"),
        (1, "0.7%", "0.007"),
        (1, "1", "0.01"),
        (3, "7,5", "7.5"),
        (3, "1 250", "1250"),
        (3, "7.125", "7.125"),
    ],
)
def test_a_number_with_one_reading_is_saved_at_once(client, box, typed, number):
    submit(client, PAGE, {f"forecast-{box}-0": typed})
    assert saved() == [Decimal(number)]


@pytest.mark.parametrize(
    ("box", "typed", "number"),
    [(1, "0.7", "0.007"), (1, "0,7", "0.007"), (3, "1,250", "1250"), (3, "1.250", "1.25")],
)
def test_a_number_with_two_readings_is_asked_about_before_it_is_saved(client, box, typed, number):
    asked = submit(client, PAGE, {f"forecast-{box}-0": typed})
    assert soup_of(asked).select(f"#item-{box} [aria-invalid]") and saved() == []
    client.post(PAGE, form_values(asked))
    assert saved() == [Decimal(number)]


def test_after_a_refusal_nothing_unsaved_is_marked_as_saved(client):
    submit(client, PAGE, {"forecast-1-0": "60", "forecast-3-0": "10"})
    page = soup_of(submit(client, PAGE, {"forecast-1-0": "70", "forecast-2-0": "5"}))
    assert [badge["data-state"] for badge in page.select("[data-state]")] == ["unsaved", "unsaved", ""]


def test_a_half_filled_question_that_has_closed_or_gone_does_not_block_the_rest(client, questions):
    filled = form_values(client.get(PAGE)) | {"forecast-1-0": "70", "forecast-2-0": "50", "forecast-3-0": "x"}
    resolve(questions[1], "Red")
    delete_question(questions[2], host=host_of(questions[2].tournament))
    page = client.post(PAGE, filled, follow=True)
    assert saved() == [Decimal("0.7")]
    assert len(soup_of(page).select(".notice.warning")) == 2


def test_retyping_what_a_stale_tab_shows_saves_it_and_leaving_it_says_what_stands(client, entrant, questions):
    submit(client, PAGE, {"forecast-1-0": "60"})
    stale = form_values(client.get(PAGE))
    forecast(entrant, questions[0], 0.11)
    assert "11%" in soup_of(client.post(PAGE, stale, follow=True)).select_one(".notice.warning").text
    client.post(PAGE, stale | {"retyped": "1 "})
    assert saved() == [Decimal(each) for each in ("0.6", "0.11", "0.6")]


@pytest.mark.parametrize("field", ["title", "description"])
def test_an_answer_to_wording_that_has_changed_is_checked_first(client, questions, field):
    filled = form_values(client.get(PAGE)) | {"forecast-1-0": "90"}
    update_question(questions[0], host=host_of(questions[0].tournament), **{field: "Will it stay dry?"})
    asked = client.post(PAGE, filled)
    assert "Will it stay dry?" in text_of(asked) and saved() == []
    client.post(PAGE, form_values(asked))
    assert saved() == [Decimal("0.9")]


def add_many(tournament):
    specs = [QuestionSpec(f"q{number}", "More", Binary()) for number in range(4, 121)]
    add_questions(tournament, specs, host=host_of(tournament))


def test_going_on_skips_nothing_when_questions_have_closed(client, entrant):
    add_many(entrant.tournament)
    filled = form_values(client.get(PAGE)) | {"continue": ""}
    for question in entrant.tournament.questions.all()[3:8]:
        resolve(question, 1)
    assert shown_keys(client.post(PAGE, filled, follow=True)) == [f"q{number}" for number in range(101, 121)]


def test_a_question_is_answered_on_its_own_page_which_then_charts_it(client, entrant):
    add_many(entrant.tournament)
    page = client.get("/t/cup/questions/110/")
    action, values = soup_of(page).select_one("#forecasts")["action"], form_values(page)
    assert "over-time" not in says(page)
    refused = client.post(action, values | {"forecast-110-0": "170"})
    assert form_values(refused)["forecast-110-0"] == "170" and not entrant.forecasts.exists()

    saved = client.post(action, values | {"forecast-110-0": "70"}, follow=True)
    assert saved.redirect_chain == [("/t/cup/questions/110/", 302)] and "over-time" in says(saved)
    assert [each.packed for each in entrant.forecasts.all()] == ["700000"]


def test_what_was_sent_while_signed_out_is_not_shown_to_the_next_person(client, entrant):
    filled = form_values(client.get(PAGE)) | {"forecast-1-0": "83"}
    client.logout()
    client.post(PAGE, filled)
    client.force_login(make_entrant(entrant.tournament).user)
    assert form_values(client.get(PAGE))["forecast-1-0"] == ""


def test_an_upload_is_checked_again_if_its_question_is_reworded_after_the_preview(client, questions):
    preview = previewed(client, f"{PAGE}upload/", "ï»¿question,probability\nq1,0.8\n")
    update_question(questions[0], host=host_of(questions[0].tournament), title="Will it stay dry?")
    again = client.post(preview.redirect_chain[-1][0], form_values(preview))
    assert saved() == []
    client.post(preview.redirect_chain[-1][0], form_values(again))
    assert saved() == [Decimal("0.8")]
