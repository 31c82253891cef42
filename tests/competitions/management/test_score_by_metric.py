"""No test here may use the database: pytest-django would fail it."""

import io
import json
import shutil

import pandas as pd
import pytest
from django.core.management import CommandError
from sklearn.metrics import log_loss, roc_auc_score

from tests.shared import shared

from .test_score import run

SOLUTION = "id,pet,Usage\n1,cat,Public\n2,dog,Public\n3,dog,Private\n4,fish,Private\n5,?,Ignored\n"
GIVEN = {"ann": "cat dog dog fish cat", "bo": "cat dog dog dog dog", "cy": "cat cat dog fish cat"}


def scores(*arguments):
    return {each["forecaster"]: each["score"] for each in entries(*arguments)}


def entries(*arguments):
    return json.loads(run(*arguments, "--format=json")[0])["entries"]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "class").mkdir()
    (folder / "answers.csv").write_text(SOLUTION)
    for name, pets in GIVEN.items():
        lines = (f"{n},{pet}\n" for n, pet in enumerate(pets.split(), 1))
        (folder / f"{name}.csv").write_text("id,pet\n" + "".join(lines))
    return folder


def test_a_folder_a_zip_and_one_file_are_ranked(folder):
    (folder / "report.pdf").write_text("")
    given = folder / "answers.csv", "--metric=accuracy"
    found = entries(folder, *given)
    assert [tuple(each.values()) for each in found] == [
        ("ann", 1, 1, 4),
        ("bo", 2, 0.75, 4),
        ("cy", 2, 0.75, 4),
    ]
    assert entries(shutil.make_archive(folder, "zip", folder), *given) == found
    assert scores(folder / "cy.csv", *given, "--only=public") == {"cy": 0.5}
    table, notes = run(folder, *given, "--only=private")
    assert table.startswith("Accuracy, 2 rows: higher is better") and "0.500000" in table
    assert "“answers.csv”, “report.pdf”" in notes


def test_a_refused_file_fails_the_command_and_the_others_are_still_ranked(folder):
    (folder / "bo.csv").write_text((folder / "bo.csv").read_text().replace("4,dog", "4,cow"))
    given, out = (folder, folder / "answers.csv", "--metric=f1"), io.StringIO()
    with pytest.raises(CommandError, match=r"bo.csv, line 5, column “pet”: “cow”"):
        run(*given, "--format=csv", stdout=out)
    assert [line.split(",")[0] for line in out.getvalue().split()] == ["forecaster", "ann", "cy"]
    assert set(scores(*given, "--classes=cat|dog|fish|cow")) == set(GIVEN)


def test_a_solution_with_no_usage_says_what_it_needs(tmp_path):
    (solution := tmp_path / "s.csv").write_text("id,y\n1,ham\n2,spam\n3,spam\n")
    (given := tmp_path / "ann.csv").write_text("id,y\n1,0\n2,5\n3,-1\n")
    with pytest.raises(CommandError, match="add --yes CLASS"):
        run(given, solution, "--metric=auc")
    assert scores(given, solution, "--metric=auc", "--yes=spam") == {"ann": 0.5}
    with pytest.raises(CommandError, match="no public row"):
        run(given, solution, "--metric=auc", "--yes=spam", "--only=public")


def test_only_brier_takes_other_mechanisms(folder):
    given = folder, folder / "answers.csv", "--mechanism=blend"
    assert entries(*given, "--metric=brier")[0]["forecaster"] == "ann"
    with pytest.raises(CommandError, match="only --metric brier"):
        run(*given, "--metric=f1")


def test_every_case_matches_scikit_learn():
    cases = shared("cases/metrics")
    for case in json.loads((cases / "expected.json").read_text()):
        files = cases / case["case"] / "submissions", cases / case["case"] / "solution.csv"
        for scope in "public", "private":
            found = scores(*files, "--metric", case["metric"], "--only", scope)
            assert found == pytest.approx(case[scope], rel=1e-9, abs=1e-12), case


@pytest.mark.parametrize(
    ("metric", "expected"),
    [("brier", [0.159372, 0.177030, 0.193181]), ("log_loss", [0.481517, 0.525099, 0.565495])],
)
def test_march_mania(metric, expected):
    folder, out = shared("data/march_mania"), io.StringIO()
    with pytest.raises(CommandError, match=r"(?s)1 file.*submission_2.csv, line.*out of range"):
        run(
            folder, folder / "solution.csv", "--metric", metric, "--only=private", "--format=json", stdout=out
        )
    assert [each["score"] for each in json.loads(out.getvalue())["entries"]] == pytest.approx(
        expected, abs=1e-6
    )


def test_an_authorship_contest_matches_scikit_learn(tmp_path):
    data = shared("data/pan20_authorship")
    truth = pd.read_csv(data / "questions.csv", index_col="question").outcome
    given = pd.read_csv(data / "forecasts.csv").pivot(
        index="question", columns="forecaster", values="probability"
    )
    for name, chances in (given := given.loc[truth.index].fillna(0.5)).items():
        chances.rename("prediction").to_csv(tmp_path / f"{name}.csv.gz")
    for metric, score in ("auc", roc_auc_score), ("log_loss", clipped_log_loss):
        expected = {name: score(truth, chances) for name, chances in given.items()}
        assert scores(tmp_path, data / "questions.csv", "--metric", metric) == pytest.approx(
            expected, rel=1e-9
        )


def clipped_log_loss(truth, chances):
    of_the_target = chances.where(truth == 1, 1 - chances).clip(1e-15, 1 - 1e-15)
    return log_loss([1] * len(truth), of_the_target, labels=[0, 1])
