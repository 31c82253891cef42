import pytest

from competitions.formats.questions.files.questions import read_questions
from competitions.formats.questions.files.upload import UploadedForecast, read_upload
from competitions.tables.source import ReadOptions
from scoring.kinds import Binary
from tests.shared import shared

from .samples import QUESTIONS, places, refusal, rows_of, source

ASKED = [(spec.key, spec.title, spec.shape) for spec in read_questions(source(QUESTIONS)).questions]
HEADER = "question,option,probability\n"


def upload(text, **options):
    return read_upload(source(text), ASKED, ReadOptions(**options))


def test_a_half_filled_template_reads_without_a_note():
    file = upload(
        "question,title,option,probability,value\n7,Visitors,,,2500\nrain,Rain?,,,\n"
        "cup,Cup,Red,50,\ncup,Cup,Green,30%,\ncup,Cup,Blue,20,\ntour,Tour?,,1,\n"
    )
    assert file.forecasts == [
        UploadedForecast("7", (500000,), 2, "2500"),
        UploadedForecast("cup", (500000, 300000, 200000), 4, "Red: 50; Green: 30%; Blue: 20"),
        UploadedForecast("tour", (10000,), 7, "1"),
    ]
    assert (file.scale, file.notes) == ("percent", [])


def old_template(rain, tour, cup=("", "", "")):
    """As 0.1.0 wrote it. Its entrant has saved 100% on `rain`, and Red on `cup`."""
    options = "".join(f"cup,Cup,{each},{p},\n" for each, p in zip(("Red", "Green", "Blue"), cup, strict=True))
    text = f"question,title,option,probability,value\nrain,Rain?,,{rain},\ntour,Tour?,,{tour},\n{options}"
    return read_upload(source(text), ASKED, saved={"rain": (1_000_000,), "cup": (1_000_000, 0, 0)})


@pytest.mark.parametrize(("rain", "tour"), [("1", "0.7"), ("", "70")])
def test_an_old_template_in_one_scale_changes_only_what_was_typed(rain, tour):
    assert [(each.key, each.units) for each in old_template(rain, tour).forecasts] == [("tour", (700_000,))]


@pytest.mark.parametrize(
    "typed", [("1", "70"), ("1", "70%"), ("0.5", "70"), ("", "70", "100"), ("", "70%", "100")], ids=str
)
def test_an_old_template_whose_fractions_stand_beside_percentages_is_refused(typed):
    assert refusal(old_template, *typed).problems


@pytest.mark.parametrize(
    ("rows", "line", "cause"),
    [
        ("rain,,NaN", 2, "not a number"),
        ("rain,,inf", 2, "not a number"),
        ("rain,,150%", 2, "out of range"),
        ("rain,,150", 2, "out of range"),
        ("rain,,-0.1", 2, "out of range"),
        ("cup,Mauve,1", 2, "not one of the options"),
        ("snow,,1", 2, "no question"),
        ("rain,,0.5\nRain,,0.5", 3, "duplicate"),
        ("rain,,", 1, "no forecasts"),
    ],
)
def test_bad_uploads(rows, line, cause):
    (problem,) = refusal(upload, HEADER + rows).problems
    assert problem.line == line
    assert cause in problem.cause


def test_made_at_is_ignored():
    assert upload("question,probability,made_at\nrain,1,never\n").notes == [
        "file.csv: Ignored column: “made_at”."
    ]
    text = "question,probability,made_at\nrain,1,2025-03-01\nrain,0,2025-03-02\n"
    assert "duplicate" in str(refusal(upload, text))


def test_a_file_may_name_one_forecaster_but_not_several():
    text = "forecaster,question,probability\nAnn,rain,1\n"
    assert [forecast.key for forecast in upload(text).forecasts] == ["rain"]
    assert "several forecasters" in str(refusal(upload, text + "Bo,tour,1\n"))


def test_pred_is_always_a_fraction():
    file = upload("ID,Pred\nrain,0.5\n7,500\n", scale="percent")
    assert ([forecast.units for forecast in file.forecasts], file.scale) == (
        [(500000,), (100000,)],
        "fraction",
    )
    error = refusal(upload, "id,pred\nrain,70\ntour,20\n")
    assert (error.total, error.needs) == (2, set())


def test_a_real_kaggle_entry_is_refused_until_its_thirteen_lines_are_mended():
    path = shared("data/kaggle_entry/submission.csv")
    rows = rows_of(path.read_text())[1:]
    asked = [(key, key, Binary()) for key, _ in rows]
    error = refusal(read_upload, path, asked)
    lines = [352, 355, 357, 362, 386, 433, 832, 846, 1343, 1345, 1733, 1796, 2111]
    assert (places(error), error.total) == ([(line, "pred") for line in lines], 13)
    mended = "id,pred\n" + "".join(f"{key},{min(max(float(pred), 0), 1)}\n" for key, pred in rows)
    assert len(read_upload(source(mended), asked).forecasts) == 2278


@pytest.mark.parametrize("written", ["1", "100%"])
def test_a_file_that_only_repeats_what_is_saved_sends_nothing(written):
    text = f"question,title,option,probability,value\nrain,,,{written},\n"
    file = read_upload(source(text), ASKED, saved={"rain": (1_000_000,)})
    assert (file.forecasts, "“rain”" in file.notes[0]) == ([], True)
