"""Which column is read as what, through the API and the console."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.factories import body_of, client_for, host_of, make_entrant
from tests.pages import faults, says, submit, text_of
from tests.shared import shared

from .worlds import API, CSV, make_test_set

pytestmark = pytest.mark.django_db

TUTORED = "id,tutor,passed,Usage\n1,1,0,Public\n2,1,1,Public\n3,0,0,Private\n4,0,1,Private\n"
MAIL = "id,kind,Usage\n1,spam,Public\n2,ham,Public\n3,ham,Private\n"
PETS = (
    "id,cat,dog,fox,Usage\n1,1,0,0,Public\n2,0,1.0,0,Public\n3,0,0,1,Private\n4,,,,Private\n5,9,9,9,Ignored\n"
)


def put(cup, text, query=""):
    return client_for(host_of(cup)).put(f"{API}solution/{query}", text, **CSV).json()


def sent(cup, text):
    return client_for(make_entrant(cup).user).post(API + "submissions/", text, **CSV).json()


def test_a_column_for_each_class_is_read_as_classes():
    cup = make_test_set()
    read = put(cup, PETS)
    assert (read["kind"], read["options"], read["blank"]) == ("choice", ["cat", "dog", "fox"], 1)
    wrong_on_one = "id,cat,dog,fox\n1,1,0,0\n2,0,0,1\n3,0,1,0\n4,0,0,1\n5,0,0,1\n"
    assert sent(cup, wrong_on_one)["public_score"] == 0.5
    assert put(cup, PETS.replace("3,0,0,1", "3,0,1,1"))["faults"][0]["item"] == "line 4"


def test_any_other_extra_column_is_asked_about_in_the_api():
    cup = make_test_set()
    for query in "", "?target=pased", "?target=id&id=id":
        assert put(cup, TUTORED, query).get("code") == "bad_file"
    assert "“tutor”, “passed”" in put(cup, TUTORED)["message"]
    read = put(cup, TUTORED, "?target=Passed")
    assert (read["id_column"], read["target_columns"]) == ("id", ["passed"])
    assert read["examples"][0] == {"id": "1", "target": "0", "usage": "Public"}
    assert sent(cup, "id,passed\n1,0\n2,1\n3,0\n4,0\n")["public_score"] == 0


def test_the_console_asks_too_and_then_names_the_column_and_shows_rows():
    client = client_for(host_of(make_test_set()))

    def upload(**typed):
        file = SimpleUploadedFile("solution.csv", TUTORED.encode())
        return submit(client, "/t/cup/host/test-set/", {"file": file} | typed)

    assert faults(upload()) == {"file": ["bad_file"]}
    page = upload(target="passed")
    assert says(page)["target-column"] == "passed" and "1 0 Public 2 1 Public 3 0 Private" in text_of(page)


@pytest.mark.parametrize(
    ("header", "row", "ids"),
    [
        ("Usage,won,id", "{usage},{won},{n}", "id"),
        ("won,game,Usage", "{won},{n},{usage}", "game"),
        ("won,Usage,GameId", "{won},{usage},{n}", "GameId"),
        (",game,won,Usage", "9{n},{n},{won},{usage}", "game"),
        (",won,Usage", "{n},{won},{usage}", "id"),
    ],
)
def test_a_solutions_columns_can_be_in_any_order(header, row, ids):
    cup = make_test_set()
    rows = (row.format(n=n, won=n % 2, usage="Public" if n < 3 else "Private") for n in range(1, 5))
    read = put(cup, "\n".join([header, *rows]))
    assert (read.get("id_column"), read.get("target_columns")) == (ids, ["won"])
    assert sent(cup, f"{ids},won\n1,0.8\n2,0.3\n3,0\n4,0")["public_score"] == 0.065


@pytest.mark.parametrize(
    "header",
    ["id,attendance", ",won", "Unnamed: 0,won", "index,won", '"","x"', "id,won_before", "won,attendance"],
)
def test_a_column_that_may_not_hold_predictions_or_ids_is_refused_with_the_headings_to_use(header):
    answer = sent(make_test_set(), f"{header}\n1,0.8\n2,0.3\n3,0\n4,0\n5,0")
    assert answer.get("code") == "bad_file" and "“id”, “won”" in answer["message"]


@pytest.mark.parametrize("header", ["ID,Won", "id,pred", "game,Probability", "id,y_pred", "id,predicted won"])
def test_the_samples_heading_or_a_usual_one_is_scored(header):
    assert sent(make_test_set(), f"{header}\n1,0.8\n2,0.3\n3,0\n4,0\n5,0")["public_score"] == 0.065


@pytest.mark.parametrize("case", ["exponent_ids", "lost_zeros"])
def test_the_real_files_with_rewritten_ids_are_scored(case):
    folder = shared(f"cases/test_sets/{case}")
    cup = make_test_set(solution=(folder / "solution.csv").read_text())
    assert sent(cup, (folder / "submission.csv").read_text()).get("public_score") == 0.065


def test_an_id_in_another_form_is_found_unless_it_fits_two():
    cup = make_test_set(solution="id,y,Usage\n007,1,Public\n300000,0,Public\n01,1,Private\n001,0,Private\n")
    assert sent(cup, "id,y\n7,0.8\n3e+05,0.3\n01,0\n001,0").get("public_score") == 0.065
    assert "no id “1”" in sent(cup, "id,y\n7,0.8\n3e+05,0.3\n1,0\n001,0")["faults"][1]["message"]


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("id;ham;spam\n1;0,2;0,8\n2;0,7;0,3\n3;1;0", 0.065),
        ("id,spam\n1,0.8\n2,0.3\n3,0", 0.065),
        ("id,Ham\n1,20%\n2,0.7\n3,1", 0.065),
        ("id,ham\n1,1\n2,1\n3,0", 0.5),
        ("id,spam\n1,spam\n2,ham\n3,ham", 0),
    ],
)
def test_two_classes_take_decimal_commas_or_the_chances_of_one(text, score):
    assert sent(make_test_set(solution=MAIL), text).get("public_score") == score


def test_chances_with_only_row_numbers_beside_them_are_refused_for_lack_of_ids():
    cup = make_test_set()
    put(cup, "id,y,Usage\n0,0,Public\n1,1,Public\n2,2,Private\n", "?options=0|1|2")
    rows = "0,0.8,0.1,0.1\n1,0,1,0\n2,0,0,1\n"
    assert "column of ids" in sent(cup, ",0,1,2\n" + rows)["message"]
    assert sent(cup, "id,0,1,2\n" + rows)["public_score"] == 0.015


def test_the_sample_writes_a_negative_id_as_it_is_and_guards_a_formula():
    cup = make_test_set(solution="id,y,Usage\n-12,1,Public\n-1+1,0,Private\n")
    sample = body_of(client_for(host_of(cup)).get(API + "sample-submission.csv"))
    assert sorted(sample.splitlines()[1:]) == ["'-1+1,0.5", "-12,0.5"]
    assert sent(cup, sample)["public_score"] == 0.25
