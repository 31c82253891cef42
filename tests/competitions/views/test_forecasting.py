import csv
import io

import pytest

from competitions.core import limits
from competitions.formats.questions.files.questions import QuestionSpec
from competitions.formats.questions.writing import add_questions, update_question
from competitions.models import Forecast
from scoring.kinds import Binary, Choice
from tests.factories import (
    CHOICE,
    NUMERIC,
    body_of,
    client_for,
    forecast,
    host_of,
    make_entrant,
    make_question,
    make_tournament,
    resolve,
)
from tests.pages import figures_in, form_values, notices, previewed, says, soup_of, submit, text_of
from tests.shared import shared

pytestmark = pytest.mark.django_db

PAGE, UPLOAD = "/t/cup/forecast/", "/t/cup/forecast/upload/"


@pytest.fixture
def tournament():
    tournament = make_tournament()
    for key, shape in {"rain": Binary(), "colour": CHOICE, "amount": NUMERIC}.items():
        make_question(tournament, key=key, title=f"The {key}", shape=shape)
    return tournament


@pytest.fixture
def entrant(tournament):
    return make_entrant(tournament)


@pytest.fixture
def client(entrant):
    return client_for(entrant.user)


def saved():
    return [(each.question.key, each.units) for each in Forecast.objects.order_by("id")]


def test_every_kind_is_saved_and_shown_as_it_was_typed(client):
    typed = {
        "forecast-1-0": "72.5",
        "forecast-2-0": "33",
        "forecast-2-1": "33",
        "forecast-2-2": "33",
        "forecast-3-0": "-12.3",
    }
    page = submit(client, PAGE, typed | {"note-1": "Clouds <b>gathering</b>"})
    assert saved() == [("rain", (725_000,)), ("colour", (333_333,) * 3), ("amount", (188_500,))]
    assert figures_in(notices(page, "status")) == {"3"} and says(page)["progress"].count("3") >= 2
    shown = form_values(page)
    assert (shown["forecast-1-0"], shown["forecast-3-0"], shown["note-1"]) == (
        "72.5",
        "-12.3",
        "Clouds <b>gathering</b>",
    )


def test_untouched_inputs_save_nothing_and_never_undo_a_newer_forecast(client, entrant, tournament):
    submit(client, PAGE, {"forecast-1-0": "10"})
    stale_tab = form_values(client.get(PAGE))
    forecast(entrant, tournament.questions.first(), 0.9)
    client.post(PAGE, stale_tab | {"forecast-3-0": "0"})
    assert saved() == [("rain", (100_000,)), ("rain", (900_000,)), ("amount", (250_000,))]


def test_a_question_that_closes_while_the_page_is_open_is_named_and_the_rest_saved(client, tournament):
    shown = form_values(client.get(PAGE))
    resolve(tournament.questions.first(), 1)
    page = client.post(PAGE, shown | {"forecast-1-0": "99", "forecast-3-0": "50"}, follow=True)
    assert saved() == [("amount", (500_000,))]
    assert "The rain" in soup_of(page).select_one(".notice.warning").text


def test_options_reordered_while_the_page_is_open_are_not_misread(client, tournament):
    shown = form_values(client.get(PAGE))
    reordered = Choice(CHOICE.options[::-1])
    update_question(tournament.questions.get(key="colour"), host=host_of(tournament), shape=reordered)
    page = client.post(PAGE, shown | {"forecast-2-0": "100"})
    assert notices(page, "alert")
    assert saved() == []


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"forecast-1-0": "NaN"}, "is not a number"),
        ({"forecast-1-0": "Infinity"}, "is not a number"),
        ({"forecast-1-0": "150%"}, "150% is out of range"),
        ({"forecast-1-0": "-0.1"}, "-0.1% is out of range"),
        ({"forecast-2-0": "60", "forecast-2-1": "60"}, "add up to 120%"),
        ({"note-1": "No number"}, "needs a forecast"),
    ],
)
def test_one_bad_value_on_the_form_saves_nothing_and_keeps_what_was_typed(client, typed, message):
    page = submit(client, PAGE, {"forecast-3-0": "42"} | typed)
    assert message in text_of(page)
    assert form_values(page)["forecast-3-0"] == "42"
    assert saved() == []


def test_the_template_fills_in_previews_and_confirms_once(client):
    rows = list(csv.reader(io.StringIO(body_of(client.get("/t/cup/forecast/template.csv")))))
    rows[1][3], rows[5][4] = "70%", "12.5"
    preview = previewed(client, UPLOAD, "\n".join(map(",".join, rows)))
    assert "The rain 70% 70%" in text_of(preview)
    assert saved() == []
    address = preview.redirect_chain[-1][0]
    assert "gone" in says(
        client_for(make_entrant(preview.context["tournament"]).user).post(address, follow=True)
    )
    client.post(address)
    client.post(address)
    assert saved() == [("rain", (700_000,)), ("amount", (312_500,))]


def test_a_choice_on_the_preview_settles_an_unclear_scale(client, tournament):
    make_question(tournament, key="snow")
    preview = previewed(client, UPLOAD, "question,probability\nrain,0.5\nsnow,40\n")
    assert notices(preview, "alert")
    client.post(f"{preview.redirect_chain[-1][0]}&scale=percent")
    assert saved() == [("rain", (5_000,)), ("snow", (400_000,))]


@pytest.mark.parametrize(
    "row",
    [
        "rain,,NaN,",
        "rain,,inf,",
        "rain,,150%,",
        "rain,,-0.1,",
        "colour,Mauve,1,",
        "amount,,,42",
        "elsewhere,,0.5,",
    ],
)
def test_one_bad_row_in_a_file_is_named_and_saves_nothing(client, row):
    make_question(make_tournament("other"), key="elsewhere")
    preview = previewed(client, UPLOAD, f"question,option,probability,value\namount,,,42\n{row}\n")
    assert "Line 3" in text_of(preview)
    assert notices(client.post(preview.redirect_chain[-1][0]), "alert")
    assert saved() == []


def test_an_oversized_file_is_refused(client):
    assert "10 MB" in text_of(previewed(client, UPLOAD, "x" * (limits.UPLOAD_BYTES + 1)))


def test_a_real_kaggle_entry_is_refused_by_line_then_uploads_once_mended():
    lines = shared("data/kaggle_entry/submission.csv").read_text().splitlines()
    rows = [line.split(",") for line in lines[1:]]
    tournament = make_tournament()
    add_questions(tournament, [QuestionSpec(key, key, Binary()) for key, _ in rows], host=host_of(tournament))
    client = client_for(make_entrant(tournament).user)

    out_of_range = [line for line, (_, pred) in enumerate(rows, start=2) if not 0 <= float(pred) <= 1]
    refusal = previewed(client, UPLOAD, "\n".join(lines))
    assert (len(out_of_range), out_of_range[0]) == (13, 352)
    assert [problem.line for problem in refusal.context["file_error"].problems] == out_of_range
    assert all(f"Line {line}," in text_of(refusal) for line in out_of_range)

    mended = [lines[0], *(f"{key},{min(max(float(pred), 0), 1)}" for key, pred in rows)]
    page = client.post(previewed(client, UPLOAD, "\n".join(mended)).redirect_chain[-1][0], follow=True)
    assert says(page)["progress"].count("2,278") == 2
    assert len(page.context["items"]) == 100 and len(page.content) < 200_000
    found = submit(client, f"{PAGE}?q={rows[-1][0]}", {"forecast-2278-0": "1"})
    assert figures_in(notices(found, "status")) == {"1"} and len(found.context["items"]) == 1
