import re
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from competitions.formats.submissions.files.ids import Ids, natural_order
from competitions.formats.submissions.files.sample import sample_submission
from competitions.formats.submissions.files.solution import read_solution
from competitions.formats.submissions.files.submission import read_submission
from competitions.tables.problems import FileError
from competitions.tables.source import ReadOptions
from competitions.tables.texts import texts_of
from scoring.kinds import Binary, Choice, Numeric
from tests.competitions.formats.submissions.worlds import source

YES_NO, PETS, TWO_PETS = "0 1 1 0", "cat dog fish dog cat cat", "cat dog dog cat"
GRADES, PRICES = "1 4 2 2", "10 2500.5 0 7"
ONE_HOT, TAGS = "1,0,0 0,1,0 0,0,1 0,1,0", "1,1,0 0,0,1 0,1,0 1,0,1"


def solved(metric, targets, shape=None, heading="y", target="", **stated):
    """The first half of the targets are public."""
    rows = targets.split(" ")
    lines = (f"{n},{each},{'Public' if n < len(rows) / 2 else 'Private'}\n" for n, each in enumerate(rows))
    options = ReadOptions(columns=(("target", target),) * bool(target))
    return read_solution(
        source(f"id,{heading},Usage\n" + "".join(lines)), shape, options, (), metric, **stated
    )


def read(solution, predictions, heading="y"):
    lines = [f"{n},{each}\n" for n, each in enumerate(predictions.split(" "))]
    return read_submission(source(f"id,{heading}\n" + "".join(reversed(lines))), solution).tolist()


def refusal(reader, *arguments, **options):
    with pytest.raises(FileError) as caught:
        reader(*arguments, **options)
    [problem] = caught.value.problems
    return problem.line, problem.cause


def between(lower, upper):
    return Numeric(lower=Decimal(lower), upper=Decimal(upper))


@pytest.mark.parametrize(
    ("metric", "targets", "stated", "shape", "read_as"),
    [
        ("auc", "False 1.0 yes 0", {}, Binary(), [0, 1, 1, 0]),
        ("f1", YES_NO, {"shape": Choice(("1", "0"))}, Binary(), [0, 1, 1, 0]),
        ("f1", YES_NO, {"yes": "0"}, Binary(("1", "0")), [1, 0, 0, 1]),
        ("auc", TWO_PETS, {"yes": "Cat"}, Binary(("dog", "cat")), [1, 0, 0, 1]),
        ("accuracy", TWO_PETS, {}, Choice(("cat", "dog")), [0, 1, 1, 0]),
        ("accuracy", "10 2.0 True 1 2 10", {}, Choice(("1", "2", "10")), [2, 1, 0, 0, 1, 2]),
        ("accuracy", "007 010 7 010", {}, Choice(("007", "010")), [0, 1, 0, 1]),
        ("accuracy", "a A a a", {"shape": Choice(("A", "a"))}, Choice(("A", "a")), [1, 0, 1, 1]),
        ("kappa", GRADES, {}, Choice(tuple("1234")), [0, 3, 1, 1]),
        ("kappa", GRADES, {"shape": between(0, 5)}, Choice(tuple("012345")), [1, 4, 2, 2]),
        ("kappa", "lo hi", {"shape": Choice(("lo", "mid", "hi"))}, Choice(("lo", "mid", "hi")), [0, 2]),
        ("rmse", "-1e300 0.1 $5 1", {}, Numeric(), [-1e300, 0.1, 5, 1]),
        ("log_loss", ONE_HOT, {"heading": "a,b,c"}, Choice(tuple("abc")), [0, 1, 2, 1]),
        ("mae", "1,2,3 4,5,6", {"heading": "a,b,c", "target": "c|a"}, Numeric(), [3, 1, 6, 4]),
        ("f1", "1,0 0,1", {"heading": "a,b", "target": "a|b"}, Binary(), [1, 0, 0, 1]),
    ],
)
def test_the_kind_of_target_is_stated_or_comes_from_the_public_rows(metric, targets, stated, shape, read_as):
    solution = solved(metric, targets, **stated)
    assert (solution.shape, solution.scored.targets.ravel().tolist()) == (shape, read_as)


@pytest.mark.parametrize(
    ("metric", "targets", "stated", "line", "cause"),
    [
        ("auc", "0 1 1 1", {}, None, "private rows have only one"),
        ("auc", "0 0 1 0", {}, None, "public rows have only one"),
        ("auc", TWO_PETS, {}, None, "which class is Yes"),
        ("f1", TWO_PETS, {"yes": "fish"}, None, "cannot be Yes"),
        ("auc", PETS, {}, None, "two classes"),
        ("accuracy", "cat dog cat fish", {}, 5, "taken from the public rows. Give the classes"),
        ("accuracy", "0 1 2 0", {}, 4, "taken from the public rows"),
        ("accuracy", "cat Cat dog cat cat cat", {}, None, "twice"),
        ("accuracy", "0.5 1.5 0.5 0.5", {}, None, "not whole"),
        ("accuracy", YES_NO, {"shape": between(0, 10_000)}, None, "10,000"),
        ("kappa", "1 2 3 1", {}, 4, "lowest and highest grade"),
        ("kappa", "lo hi lo hi", {}, None, "in order"),
        ("rmsle", "1 -2 3 4", {}, 3, "below 0"),
        ("rmse", "1 2 inf 4", {}, 4, "not a number"),
        ("rmse", "1  3 4", {}, 3, "needs its target"),
        ("rmse", PRICES, {"shape": Choice(("a", "b"))}, None, "no classes"),
        ("rmse", "1,2 3,", {"heading": "a,b"}, 3, "all of its targets"),
        ("rmse", "1,2 3,4", {"heading": "rooms,target"}, 1, "Say which column"),
        ("rmse", "1,2 x,4", {"heading": "street,price"}, 3, "“street”, “price” was taken as a target"),
        ("f1", "1,0,0 1,1,0", {"heading": "a,b,c"}, 3, "0 under each of the others"),
    ],
)
def test_a_solution_that_does_not_suit_its_metric_is_refused(metric, targets, stated, line, cause):
    found_line, found = refusal(solved, metric, targets, **stated)
    assert found_line == line and cause in found


def test_a_solution_with_no_rows_is_refused():
    assert "one Private row" in refusal(read_solution, source("id,y,Usage\n"), metric="rmse")[1]


def test_offline_a_row_with_a_decimal_comma_is_not_the_header():
    solution = read_solution(source("id;y\na;1,5\nb;2,25\n"), metric="mae", offline=True)
    assert solution.scored.targets.tolist() == [[1.5], [2.25]]


def test_offline_every_row_shows_the_classes():
    assert solved("accuracy", "cat dog cat fish", offline=True).shape.options == ("cat", "dog", "fish")


def test_private_targets_can_all_be_blank_with_no_public_rows():
    solution = read_solution(source("id,y,Usage\n1,,Private\n2,,Private\n3,-1,Ignored"), metric="auc")
    assert solution.shape == Binary() and np.isnan(solution.targets).all()


def test_ten_thousand_classes_are_read():
    names = " ".join(f"c{n}" for n in range(10_000))
    solution = solved("f1", f"{names} {names}")
    assert solution.scored.score(np.array(read(solution, f"{names} {names}".upper())), "private") == 1


@pytest.mark.parametrize(
    ("metric", "targets", "predictions", "read_as"),
    [
        ("log_loss", YES_NO, "2.6580125924154267e-221 93% True 0", [2.6580125924154267e-221, 0.93, 1, 0]),
        ("auc", YES_NO, "-1.5 1e300 5e-324 1.250", [-1.5, 1e300, 5e-324, 1.25]),
        ("accuracy", YES_NO, "1 1.0 True 0.000000000000000000e+00", [1, 1, 1, 0]),
        ("accuracy", "1 2 1 2", "True 2.0 1 2e0", [0, 1, 0, 1]),
        ("kappa", GRADES, "3 3.0 1 4", [2, 2, 0, 3]),
        ("rmse", PRICES, '-0.1 "1,234.5" 0.30000000000000004 0', [-0.1, 1234.5, 0.1 + 0.2, 0]),
    ],
)
def test_predictions_keep_every_digit(metric, targets, predictions, read_as):
    assert read(solved(metric, targets), predictions) == read_as


@pytest.mark.parametrize("metric", ["log_loss", "auc", "accuracy", "kappa", "rmse"])
@pytest.mark.parametrize("bad", ["nan", "NaN", "inf", "-inf", "1e999", "1e350", "", "NA", "x"])
def test_what_is_not_a_finite_number_is_refused_with_its_line(metric, bad):
    assert refusal(read, solved(metric, YES_NO), f"0 {bad} 1 1")[0] == 4


@pytest.mark.parametrize(
    ("metric", "targets", "predictions", "heading", "line", "cause"),
    [
        (
            "accuracy",
            YES_NO,
            "0.2 0.9 0.8 0.1",
            "y",
            2,
            "looks like a chance. This test set is scored by Acc",
        ),
        ("f1", PETS, " ".join(["0.2,0.3,0.5"] * 6), "cat,dog,fish", 1, "not its chance"),
        ("f1", PETS, "cat cat cat cat cat cow", "y", 2, "“cow” is not one of"),
        ("kappa", GRADES, "1 2.4 2.6 3", "y", 3, "not a whole grade"),
        ("kappa", GRADES, "1 5 2 3", "y", 4, "“5” is not one of"),
        ("rmsle", PRICES, "1 2 -1e-9 4", "y", 3, "below 0"),
        ("log_loss", YES_NO, "0 1.01 1 1", "y", 4, "from 0 to 1"),
        ("log_loss", PETS, PETS, "y", 1, "a column for each class"),
        ("log_loss", PETS, "0.5,0.1,0.1" + " 0.33,0.33,0.33" * 5, "cat,dog,fish", 7, "add up to 70%"),
    ],
)
def test_a_submission_of_the_wrong_kind_is_told_why(metric, targets, predictions, heading, line, cause):
    found_line, found = refusal(read, solved(metric, targets), predictions, heading)
    assert found_line == line and cause in found


def test_a_column_that_is_headed_by_a_class_is_for_that_class():
    chances, scores = (solved(metric, TWO_PETS, yes="dog") for metric in ("log_loss", "auc"))
    for heading in "y", "Dog":
        assert read(chances, "0.25 dog 1 cat", heading) == [0.25, 1, 1, 0]
    assert read(chances, "0.75 0 0 1", "cat") == [0.25, 1, 1, 0]
    assert read(chances, "0.25,0.75 1,0 0.995,0 0,1", "dog,cat") == [0.25, 1, 1, 0]
    assert read(scores, "3 -2 1 4", "cat") == [-3, 2, -1, -4]
    assert read(solved("auc", TWO_PETS, heading="cat", yes="dog"), "3 -2 1 4", "cat") == [3, -2, 1, 4]


def test_several_targets_are_found_by_their_headings():
    solution = solved("auc", TAGS, heading="a,b,c")
    assert read(solution, "3,1,2 6,4,5 9,7,8 12,10,11", "c,a,B") == list(range(1, 13))
    assert "“a”, “b”, “c”" in refusal(read, solution, "1 2 3 4", "prediction")[1]


@pytest.mark.parametrize(
    ("metric", "targets", "stated", "start"),
    [
        ("log_loss", PETS, {}, "id,cat,dog,fish\r\n0,0.333333,0.333333,0.333333\r\n"),
        ("auc", TAGS, {"heading": "a,b,c"}, "id,a,b,c\r\n0,0.5,0.5,0.5\r\n"),
        ("accuracy", ONE_HOT, {"heading": "a,b,c"}, "id,target\r\n0,a\r\n"),
        ("f1", TWO_PETS, {"yes": "cat"}, "id,y\r\n0,dog\r\n"),
        ("f1", '"=a,b" z z z', {"yes": "z"}, 'id,y\r\n0,"\'=a,b"\r\n'),
        ("kappa", "-2 2 0 0", {}, "id,y\r\n0,-2\r\n"),
        ("rmsle", PRICES, {}, "id,y\r\n0,0\r\n"),
    ],
)
def test_the_sample_is_a_submission(metric, targets, stated, start):
    solution = solved(metric, targets, **stated)
    sample = b"".join(sample_submission(solution)).decode()
    assert sample.removeprefix("\ufeff").startswith(start)
    assert solution.scored.possible(read_submission(source(sample), solution)).all()


@given(st.lists(st.text("0019a_ é\n", min_size=1, max_size=6), min_size=1, max_size=8, unique=True))
def test_ids_are_sorted_as_stored_solutions_have_them(ids):
    def key(name):
        return [int(part) if at % 2 else part for at, part in enumerate(re.split("([0-9]+)", name))], name

    assert [ids[place] for place in natural_order(texts_of(ids))] == sorted(ids, key=key)


SEVENS = "7", "007", "7.0", "+7.", "7e0", "7.000000000000000000e+00", "7.0000000000000000001"
HUGE = "9007199254740992", "9007199254740993", "9007199254740993.0", "1e999", "2e999"
NUMBERS = st.sampled_from([*SEVENS, *HUGE, "0", "-0", "1e-999", "x", "1e+05", "100000"])


@given(st.lists(NUMBERS, min_size=1, max_size=5, unique=True), st.lists(NUMBERS, min_size=1, max_size=5))
@example(["3", "04", "6"], ["6", "4", "5", "2", "7", "0", "99", "03"])
def test_ids_are_found_in_bulk_as_they_are_one_by_one(names, texts):
    alone = map(Ids(names).find, texts)
    assert Ids(names).find_all(texts_of(texts)).tolist() == [-1 if each is None else each for each in alone]
