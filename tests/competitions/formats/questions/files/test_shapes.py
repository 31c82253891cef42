"""The shapes beside long and wide, through the commands and the browser's import."""

import csv
import io
import json
import os
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from competitions.core import limits
from competitions.formats.questions.files.tournament import read_tournament
from competitions.management import reporting
from competitions.models import Forecast, Tournament
from competitions.tables.source import ReadOptions
from tests.competitions.formats.questions.files.samples import (
    places,
    refusal,
    source,
    tournament,
    units,
    workbook,
)
from tests.competitions.management.test_score import run
from tests.factories import client_for, make_user, work
from tests.pages import submit
from tests.shared import shared

BRIER = [("m1", 0.025), ("m2", 0.205), ("m3", 0.565)]
ODD_HEADINGS = ["forecaster=who", "question=item", "probability=p", "outcome=truth"]
TWO = "question,outcome\na,1\nb,0\n"
HUB = "round,place,output_type,output_type_id,value\n"
PLACES = (
    "place,outcome,lower,upper,kind,options\nXA,11,0,100,distribution,\nXB,20,0,100,,\nXC,up,,,,up|down\n"
)


def layout(*names):
    return [shared(f"cases/layouts/{name}") for name in names]


def ranking(*arguments):
    out, notes = run(*arguments, "--mechanism=standard", "--format=json")
    return [(each["forecaster"], pytest.approx(each["score"])) for each in json.loads(out)["entries"]], notes


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def alone(text, **options):
    return read_tournament(source(text, "f.csv"), None, ReadOptions(**options))


@pytest.mark.parametrize(
    ("names", "columns", "said"),
    [
        (
            ["file_per_entrant", "file_per_entrant/questions.csv"],
            [],
            "3 files were read as those of 3 entrants",
        ),
        (["file_per_entrant"], [], "The questions were read from “questions.csv”"),
        (
            ["column_per_entrant/forecasts.csv", "column_per_entrant/questions.csv"],
            [],
            "Ignored column: “truth”",
        ),
        (["column_per_entrant/forecasts.csv"], [], "“truth” was read as the outcomes"),
        (
            ["column_per_entrant/forecasts.csv"],
            ["question=id", "outcome=truth"],
            "each column as one of 3 entrants",
        ),
        (["outcome_on_every_row/forecasts.csv"], ODD_HEADINGS, "outcomes of 2 questions were read"),
    ],
)
def test_three_shapes_give_the_same_scores_and_say_how_they_were_read(names, columns, said):
    scores, notes = ranking(*layout(*names), *(f"--column={each}" for each in columns))
    assert scores == BRIER and said in notes


@pytest.mark.parametrize(
    ("folder", "flags"), [("hard_class_labels", []), ("numeric_without_bounds", ["--range", "-5", "5"])]
)
def test_classes_with_no_probability_and_numbers_with_one_range(folder, flags):
    scores, _ = ranking(*layout(f"{folder}/forecasts.csv", f"{folder}/questions.csv"), *flags)
    assert [name for name, _ in scores] == ["m1", "m2", "m3"]


def test_numbers_with_no_range_ask_for_one_and_a_bad_range_is_refused():
    paths = layout("numeric_without_bounds/forecasts.csv", "numeric_without_bounds/questions.csv")
    with pytest.raises(CommandError, match="--range LOW HIGH"):
        run(*paths)
    with pytest.raises(CommandError, match="must be less than"):
        run(*paths, "--range", "5", "1")


@pytest.mark.parametrize("given", ["", "/2030-01-07-teamA-model.csv"])
@pytest.mark.parametrize("columns", [(), (("question", "location+horizon"),)])
def test_a_hubs_file_is_one_entrant_with_two_distributions(given, columns):
    paths = layout(f"hub_composite_key{given}", "hub_composite_key/questions.csv")
    files = read_tournament(*paths, ReadOptions(columns=columns))
    assert (files.forecasters, [each.key for each in files.questions]) == (
        ["2030-01-07-teamA-model"],
        ["XA/1", "XA/2"],
    )
    assert [each[1::2] for each in units(files)] == [(5, 10, 15), (4, 12, 20)]
    assert "1 row of “median”" in " ".join(files.notes)


@pytest.mark.django_db
def test_a_sites_limit_on_questions_is_not_a_commands():
    paths = layout("over_5000_items/forecasts.csv", "over_5000_items/questions.csv")
    assert ranking(*paths)[0][0][0] == "m1"
    with pytest.raises(CommandError, match="at most 5,000 questions"):
        call_command("import_tournament", "large", *paths)


@pytest.mark.parametrize(
    ("name", "kind"),
    [("json_forecasts/forecasts.json", "JSON"), ("binary_array/forecasts.npy", "a NumPy array")],
)
def test_other_kinds_of_file_are_named(name, kind):
    with pytest.raises(CommandError, match=f"This is {kind},") as caught:
        run(*layout(name, "binary_array/questions.csv"))
    assert "encoding" not in str(caught.value) and "quote" not in str(caught.value)


def test_each_entrants_file_has_its_own_scale_and_format():
    files = tournament(
        zipped(
            {
                "class/Zoë.csv": "id,pred,extra\na,0.9,x\nb,0.25,x\n",
                "class/bo.v2.csv": "question;probability;extra\nb;12,5;x\n",
                "class/cy.xlsx": workbook(Sheet=[["question", "probability"], ["a", 0.5]]),
                "class/README.md": "Hello",
                "class/.DS_Store": "\0",
                "__MACOSX/class/._Zoë.csv": "\0",
            }
        ),
        TWO,
    )
    assert files.forecasters == ["Zoë", "bo.v2", "cy"]
    assert files.sheet().forecasts.tolist() == [[900_000, -1, 500_000], [250_000, 125_000, -1]]
    assert files.notes[:3:2] == [
        "f.csv: Left out, as not forecasts: “class/README.md”.",
        "f.csv: In “Zoë.csv”, “bo.v2.csv”: Ignored column: “extra”.",
    ]


def test_a_folder_of_ones_own_names_the_entrant_and_its_files_must_agree():
    files = {
        "all/ann/1.csv": "id,pred\na,0.9",
        "all/ann/2.csv": "id,pred\nb,0.1\na,0.9",
        "all/bo/1.csv": "id,pred\na,1",
    }
    read = tournament(zipped(files), TWO)
    assert (read.forecasters, units(read)) == (["ann", "bo"], [(900_000,), (100_000,), (1_000_000,)])
    error = refusal(tournament, zipped(files | {"all/ann/3.csv": "id,pred\nb,0.2"}), TWO)
    assert str(error).startswith("f.csv/all/ann/3.csv: f.csv/all/ann/2.csv has a different forecast on “b”")


def test_the_problems_of_all_files_are_listed_and_nobody_is_dropped():
    error = refusal(
        tournament, zipped({"a.csv": "id,pred\na,2", "b.csv": "id,pred\n\nc,1", "c.csv": "id,pred\na,1"}), TWO
    )
    assert [(each.file, each.line) for each in error.problems] == [("f.csv/a.csv", 2), ("f.csv/b.csv", 3)]
    assert "b.json: This is JSON" in str(
        refusal(tournament, zipped({"a.csv": "id,pred\na,1", "b.json": '{"a": 1}'}), TWO)
    )


def test_a_zip_is_measured_before_it_is_read(monkeypatch):
    files = {f"{name}.csv": "\n" * (limits.UPLOAD_BYTES // 2) for name in "abc"}
    assert "larger than the limit of 10 MB" in str(refusal(tournament, zipped(files), TWO))
    monkeypatch.setattr(limits, "ZIPPED_FILES", 2)
    assert "at most 2 files" in str(refusal(tournament, zipped(files), TWO))


def test_outcomes_in_several_files_must_agree():
    files = {"a.csv": "id,pred,outcome\nx,0.9,1\n", "b.csv": "id,pred,outcome\ny,0.2,0\nx,0.5,"}
    assert [(each.key, each.outcome) for each in alone(zipped(files)).questions] == [
        ("x", "yes"),
        ("y", "no"),
    ]
    error = refusal(alone, zipped(files | {"b.csv": files["b.csv"] + "0"}))
    assert (
        str(error) == "f.csv/b.csv, line 3, column “outcome”: "
        "“0” differs from “1” on line 2 of f.csv/a.csv, for the same question."
    )


def test_a_forecasts_own_rows_can_say_all_that_a_file_of_questions_does():
    files = alone(
        "name,question,option,quantile,probability,value,outcome,lower,upper,closes_at,made_at\n"
        "Ann,cup,Red,,0.6,,Red,,,2025-03-20 12:00,2025-03-01 09:00\n"
        "Ann,cup,Blue,,0.4,,,,,,2025-03-01 09:00\n"
        "Bo,cup,blue,,1,,Red,,,,2025-03-21 09:00\n"
        "Bo,gate,,0.1,,5,7,0,10,,\nBo,gate,,0.9,,8,7,0,10,,\n"
    )
    cup, gate = files.questions
    assert (cup.shape.options, cup.outcome, gate.shape.kind, gate.line) == (
        ("Red", "Blue"),
        "Red",
        "distribution",
        5,
    )
    assert files.sheet().forecasts[:2].tolist() == [[600_000, -1], [400_000, -1]]


def test_a_bad_outcome_is_blamed_on_its_own_line():
    assert places(refusal(alone, "name,question,probability,outcome\nAnn,a,1,1\nBo,a,1,1\nAnn,b,1,7\n")) == [
        (4, "outcome")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "id,label,m1,m2\na,oak,oak,elm\nb,elm,Elm,oak\n",
        "forecaster,id,pred,outcome\nm1,a,oak,oak\nm1,b,elm,elm\nm2,a,elm,\nm2,b,oak,\n",
        "forecaster,id,option,outcome\nm1,a,oak,oak\nm1,b,elm,elm\nm2,a,elm,\nm2,b,oak,\n",
    ],
)
def test_a_class_alone_is_a_sure_forecast_in_any_shape(text):
    files = alone(text)
    assert files.questions[0].shape.options == ("elm", "oak")
    assert (files.sheet().forecasts // 10**6).tolist() == [[0, 1], [1, 0], [1, 0], [0, 1]]


def test_a_forms_single_choice_and_a_yes_or_no_are_sure_forecasts():
    assert units(tournament("Name,cup,rain\nAnn,Green,1\n", scale="percent")) == [(10_000,), (0, 10**6, 0)]
    assert units(tournament("name,question,option\nAnn,rain,No\nBo,rain,true\n")) == [(0,), (10**6,)]
    assert places(refusal(tournament, "Name,cup\nAnn,Green\nBo,Pink\n")) == [(3, "cup")]


def test_an_option_is_not_sure_beside_a_column_that_may_hold_its_probability():
    text = "name,question,option,confidence\nAnn,cup,Red,0.8\n"
    assert "“probability=confidence”" in str(refusal(tournament, text))
    assert units(tournament(text, columns=(("ignore", "confidence"),))) == [(10**6, 0, 0)]


def test_a_long_file_with_other_headings_is_not_taken_for_a_tall_one():
    error = refusal(tournament, "id,who,p\na,1,0.9\nb,1,0.2\na,2,0.4\n", TWO)
    assert places(error) == [(4, "")] and error.needs == {"columns"}


def test_a_tall_file_names_the_entrants_column_and_never_scores_the_outcomes():
    assert places(refusal(tournament, "id,m1,m2\na,0.9,often\nb,0.1,0.2\n", TWO)) == [(2, "m2")]
    assert places(refusal(tournament, "id,m1,M1\na,0.9,0.8\n", TWO)) == [(1, "M1")]
    files = tournament("id,won,m1,m2\na,1,0.9,\nb,0,,0.2\n", TWO, columns=(("outcome", "won"),))
    assert (files.forecasters, files.sheet().forecasts.tolist()) == (
        ["m1", "m2"],
        [[900_000, -1], [-1, 200_000]],
    )


def test_a_sheet_of_questions_with_remarks_is_not_a_tall_table():
    data = workbook(Q=[["question", "why", "who"], ["a", "x", "y"]], F=[["Name", "a"], ["Ann", 0.7]])
    assert units(tournament(data, data)) == [(700_000,)]


def test_each_kind_of_question_takes_its_own_rows_of_a_hub():
    rows = "XA,quantile,0.1,5 XA,quantile,0.9,9 XA,mean,,7 XB,median,,30 XB,mean,,40 "
    rows += "XC,pmf,up,0.25\nXC,pmf,down,0.75"
    files = tournament("model_id," + HUB + "".join(f"m,1,{row}\n" for row in rows.split()), PLACES)
    assert files.forecasters == ["m"] and units(files)[1:] == [(300_000,), (250_000, 750_000)]
    assert "2 rows of “mean”" in " ".join(files.notes)


def test_two_rounds_of_a_hub_are_never_joined_into_one_distribution():
    error = refusal(
        tournament, HUB + "1,XA,quantile,0.1,5\n1,XA,quantile,0.9,9\n2,XA,quantile,0.5,7\n", PLACES
    )
    assert places(error) == [(4, "round")]


def test_a_long_read_shows_its_progress(tmp_path, monkeypatch):
    (path := tmp_path / "f.csv").write_text("id,outcome,m1,m2\na,1,0.9,0.6\n")
    assert "Reading" not in run(path)[1]
    monkeypatch.setattr(reporting, "SLOW_SECONDS", -1)
    assert "Reading: 100%" in run(path)[1]


def test_evaluate_takes_a_folder(tmp_path):
    for name, lean in ("a", 0.1), ("b", 0.2), ("c", 0.4), ("d", 0.45):
        rows = "".join(f"{at},{abs(at % 2 - lean)},{at % 2}\n" for at in range(12))
        (tmp_path / f"{name}.csv").write_text("id,pred,outcome\n" + rows)
    out = io.StringIO()
    call_command(
        "evaluate", tmp_path, "--train=5", "--splits=3", "--format=csv", stdout=out, stderr=io.StringIO()
    )
    standard = next(csv.DictReader(io.StringIO(out.getvalue())))
    assert (standard["entrants"], float(standard["winner_loss"])) == ("4", pytest.approx(0.01))


@pytest.mark.django_db
def test_the_command_imports_a_folder():
    call_command(
        "import_tournament", "models", *layout("file_per_entrant"), stdout=io.StringIO(), stderr=io.StringIO()
    )
    assert Tournament.objects.get().questions.exclude(resolution=None).count() == 2
    assert Forecast.objects.filter(entrant__name="m3").count() == 2


@pytest.mark.django_db
def test_the_browser_imports_a_zip_of_numbers_once_it_has_their_range():
    host = client_for(make_user(may_host=True))
    data = zipped(
        {f"{name}.csv": f"id,pred,outcome\na,{guess},2.5\n" for name, guess in (("m1", 2), ("m2", -1))}
    )
    address = host.post("/import/", {"forecasts": SimpleUploadedFile("models.zip", data)}).url
    assert host.get(address).context["file_error"].needs == {"range"}
    assert "lowest" in host.get(address + "&lowest=5&highest=1").context["reading"].errors
    submit(host, address + "&lowest=-5&highest=5", {})
    work()
    assert list(Forecast.objects.order_by("id").values_list("entrant__name", "packed")) == [
        ("m1", "700000"),
        ("m2", "400000"),
    ]


def test_two_models_that_forecast_different_targets_are_not_ranked_together():
    files = {
        name: f"{HUB}{name[0]},XA,quantile,0.1,5\n{name[0]},XA,quantile,0.9,9" for name in ("a.csv", "b.csv")
    }
    assert "“b” differs from “a” on line 2 of f.csv/a.csv" in str(refusal(tournament, zipped(files), PLACES))
    assert tournament(zipped(files), PLACES, columns=(("ignore", "round"),)).forecasters == ["a", "b"]


def test_a_hubs_model_id_names_its_files_and_the_older_layout_is_read():
    header = "model_id,place,type,quantile,value\n"
    files = {
        "1-m.csv": header + "m,XB,point,NA,30",
        "2-m.csv": header + "m,XA,quantile,0.1,5\nm,XA,quantile,0.9,9",
    }
    read = tournament(zipped(files), PLACES)
    assert (read.forecasters, len(read.forecasts), units(read)[1]) == (["m"], 2, (300_000,))


def test_a_hubs_chance_of_no_is_never_read_as_that_of_yes():
    header = "id,output_type,output_type_id,value\n"
    assert units(tournament(header + "a,pmf,N,0.9\na,pmf,Y,0.1", TWO)) == [(100_000,)]
    assert places(refusal(tournament, header + "a,pmf,decrease,0.9", TWO)) == [(2, "output_type_id")]
    assert "whose “kind” is distribution" in str(refusal(tournament, header + "a,quantile,0.5,9", TWO))


def test_only_the_file_of_questions_itself_is_skipped_and_an_answer_key_is_pointed_out():
    files = {
        "ann/q.csv": "id,pred\na,0.9",
        "key/p.csv": "id,pred\na,1\nb,0",
        "all.csv": TWO,
        "README.txt": "Hi",
    }
    read = tournament(zipped(files), TWO)
    assert read.forecasters == ["ann", "key"]
    assert "Exactly right on every question: “key”" in " ".join(read.notes)


def test_a_files_name_need_not_be_unicode(tmp_path):
    for name in b"Jos\xe9.csv", b"ann.csv":
        (tmp_path / os.fsdecode(name)).write_text("id,pred\na,0.9")
    assert read_tournament(tmp_path, source(TWO)).forecasters == ["Jos\ufffd", "ann"]


def test_the_files_of_a_zip_share_the_limit_on_numbers(monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 900)
    files = {f"{at}.csv": "id,option\na,c1" for at in range(37)}
    options = "|".join(f"c{at}" for at in range(50))
    assert "more numbers here" in str(refusal(tournament, zipped(files), f"question,options\na,{options}"))


def test_ids_that_differ_in_case_are_never_merged_and_titles_that_are_get_a_note():
    assert places(refusal(alone, "name,id,pred,outcome\nx,aB,0.1,1\ny,Ab,0.9,1\n")) == [(3, "question")]
    assert "other spellings of questions: “rain”" in " ".join(
        alone("name,question,pred\nx,Rain,1\ny,rain,0").notes
    )


def test_whole_numbers_beside_an_index_are_classes_unless_there_is_a_range():
    text = ",y_test,m1,m2\n7,2.0,2,1\n3,0.0,0,3\n"
    first = alone(text).questions[0]
    assert (first.key, first.outcome, first.shape.options) == ("7", "2", tuple("0123"))
    assert units(alone(text, range=("0", "4")))[0] == (500_000,)
    assert refusal(alone, text.replace(",3\n", ",2.5\n")).needs >= {"range"}
