"""Files that the site offers, opened and saved by LibreOffice, and uploaded again."""

import csv
import io
import subprocess

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from competitions.formats.questions.files.outcomes import read_outcomes
from competitions.formats.questions.files.questions import read_questions
from competitions.formats.questions.files.tournament import read_tournament
from competitions.tables.source import Source
from scoring.kinds import Binary, Choice
from tests.factories import (
    NUMERIC,
    body_of,
    client_for,
    forecast,
    host_of,
    in_days,
    make_entrant,
    make_question,
    make_tournament,
    resolve,
)
from tests.servers import program

pytestmark = pytest.mark.django_db

RATES = Choice(("4.00", "0.50%", "3-1"))
SHAPES = {
    "1.1": Binary(),
    "1.10": Binary(),
    "007": RATES,
    "7": NUMERIC,
    "2025-03": Binary(),
    "sure": Binary(),
}
# Commas, double quotes and UTF-8; and, as in Excel, whatever looks like a date or percentage becomes one.
AS_TYPED = "--infilter=CSV:44,34,76,1,,1033,false,true"


@pytest.fixture
def entrant():
    tournament = make_tournament(closes_at=in_days(9))
    for key, shape in SHAPES.items():
        make_question(tournament, key=key, shape=shape)
    return make_entrant(tournament, "007")


def question(entrant, key):
    return entrant.tournament.questions.get(key=key)


def download(user, path):
    return body_of(client_for(user).get(f"/t/cup/{path}.csv"))


def upload(entrant, data):
    """The preview, which is then confirmed."""
    client, file = client_for(entrant.user), SimpleUploadedFile("mine", data)
    preview = client.post("/t/cup/forecast/upload/", {"file": file}, follow=True)
    client.post(preview.redirect_chain[-1][0])
    return preview


def history(entrant):
    return [(each.question.key, each.units) for each in entrant.forecasts.order_by("id")]


def filled_in(template, cells):
    rows = list(csv.reader(io.StringIO(template)))
    for (row, column), text in cells.items():
        rows[row][column] = text
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()


def through_libreoffice(folder, saved_as, **files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8", newline="")
    command = [program("soffice"), f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    command += [AS_TYPED, "--convert-to", saved_as, "--outdir", "out", *(f"{name}.csv" for name in files)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=180)
    return {path.stem: Source(path.name, path.read_bytes()) for path in (folder / "out").iterdir()}


@pytest.mark.parametrize(
    "saved_as", ["csv:Text - txt - csv (StarCalc):44,34,76", "xlsx"], ids=["csv", "xlsx"]
)
@pytest.mark.heavy
def test_the_template_and_the_exports_survive_libreoffice(entrant, tmp_path, saved_as):
    forecast(entrant, question(entrant, "sure"), 1, note="Certain")
    forecast(entrant, question(entrant, "1.1"), 0.333333)
    forecast(entrant, question(entrant, "2025-03"), 0.2)
    template = download(entrant.user, "forecast/template")
    forecast(entrant, question(entrant, "1.1"), 0.4)
    forecast(entrant, question(entrant, "007"), 0.1, 0.2, 0.7)
    resolve(question(entrant, "2025-03"), "yes")
    before = history(entrant)
    host = host_of(entrant.tournament)
    exports = {name: download(host, f"host/export/{name}") for name in ("forecasts", "questions")}
    outcomes = filled_in(exports["questions"], {(2, 2): "no", (3, 2): "'0.50%"})
    typed = {(2, 3): "70", (3, 3): "50", (4, 3): "30%", (5, 3): "20", (6, 4): "50"}

    back = through_libreoffice(
        tmp_path, saved_as, mine=filled_in(template, typed), outcomes=outcomes, **exports
    )

    upload(entrant, back["mine"].data)
    assert history(entrant) == [
        *before,
        ("1.10", (700_000,)),
        ("007", (500_000, 300_000, 200_000)),
        ("7", (500_000,)),
    ]
    resolved = {row.key: row.outcome for row in read_outcomes(back["outcomes"], SHAPES).outcomes}
    assert resolved == {"1.10": "no", "007": "0.50%", "2025-03": "yes"}
    assert {spec.key: spec.shape for spec in read_questions(back["questions"]).questions} == SHAPES
    files = read_tournament(back["forecasts"], back["questions"])
    direct = read_tournament(*(Source(name, text.encode()) for name, text in exports.items()))
    assert (files.forecasters, list(files.forecasts), files.questions) == (
        ["007"],
        list(direct.forecasts),
        direct.questions,
    )


@pytest.mark.parametrize(
    ("cells", "column"),
    [({(8, 5): "80%"}, "saved_so_far"), ({(8, 1): "Question 2", (8, 3): "80%"}, "question")],
)
def test_a_template_filled_in_at_the_wrong_place_is_refused(entrant, cells, column):
    text = filled_in(download(entrant.user, "forecast/template"), {(1, 3): "70"} | cells)
    (problem,) = upload(entrant, text.encode()).context["file_error"].problems
    assert (problem.line, problem.column, history(entrant)) == (9, column, [])


def test_the_preview_takes_an_encoding_and_a_choice_of_columns(entrant):
    preview = upload(entrant, "Вопрос,probability\nsure,0.9\n".encode("cp1251"))
    assert (
        {"columns", "encoding"}
        == preview.context["file_error"].needs
        <= set(preview.context["reading"].fields)
    )
    client_for(entrant.user).post(
        f"{preview.redirect_chain[-1][0]}&encoding=cp1251&columns=question%3DВопрос"
    )
    assert history(entrant) == [("sure", (900_000,))]
