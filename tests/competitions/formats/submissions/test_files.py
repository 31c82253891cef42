import gc
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from competitions.core import limits
from competitions.formats.submissions.files.sample import sample_submission
from competitions.formats.submissions.files.solution import read_solution
from competitions.formats.submissions.files.submission import read_submission
from competitions.tables.problems import FileError
from competitions.tables.source import ReadOptions
from scoring.kinds import Choice, Numeric
from tests.competitions.formats.submissions.worlds import SOLUTION, source

PRICES = Numeric(lower=Decimal(0), upper=Decimal(2000))
PETS = "id,pet,Usage\n1,dog,Public\n2,cat,Public\n3,dog,Private\n"
HOUSES = "id,price,Usage\n1,500,Public\n2,1500.5,Private\n"
CLEAN = "id,won\n1,0.9\n2,0.25\n3,1\n4,0.0000005\n5,0.5\n"


def solution(text=SOLUTION, shape=None):
    return read_solution(source(text), shape)


def cells(text, *solved):
    return read_submission(source(text), solution(*solved)).tolist()


def problems(read, *arguments):
    with pytest.raises(FileError) as caught:
        read(*arguments)
    return [(each.line, each.cause) for each in caught.value.problems]


def test_rows_are_sorted_and_an_ignored_target_is_never_read():
    found = solution(
        "Usage,x\nID,Pred,usage\nb10,1.0e+00,private\nb9,,Private\na,no,PUBLIC\nc,#DIV/0!,Ignored\n"
    )
    assert (found.ids, found.headings) == (["a", "b9", "b10", "c"], ["ID", "Pred"])
    assert (found.scored.kind, found.scored.targets) == ("binary", (0, -1, 1_000_000))


def test_classes_come_from_the_public_rows_alone_unless_they_are_stated():
    assert solution(PETS).scored.options == ("cat", "dog")
    assert problems(solution, PETS + "4,fish,Private")[0][0] == 5
    assert solution(PETS + "4,Fish,Private", Choice(("fish", "dog", "cat"))).scored.targets == (1, 2, 1, 0)
    assert problems(solution, SOLUTION + "6,2,Private")[0][0] == 7


@pytest.mark.parametrize(
    ("text", "shape", "line", "cause"),
    [
        (SOLUTION + "3,1,Public", None, 7, "also on line 4"),
        (SOLUTION + "6,1,Secret", None, 7, "not Public"),
        (SOLUTION + "6,#DIV/0!,Public", None, 7, "yes/no"),
        (SOLUTION + "6,,Public", None, 7, "needs its target"),
        (SOLUTION + ",1,Public", None, 7, "An id"),
        (SOLUTION.replace("Private", "Public"), None, None, "one Private"),
        ("id,won\n1,1", None, 1, "Usage"),
        (HOUSES, None, None, "bounds"),
        (HOUSES + "3,2001,Private", PRICES, 4, "out of range"),
    ],
)
def test_a_bad_solution_is_refused_with_its_line(text, shape, line, cause):
    [(found_line, found)] = problems(solution, text, shape)
    assert found_line == line and cause in found


def test_a_solution_has_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "SOLUTION_ROWS", 4)
    assert problems(solution, SOLUTION)[0][0] == 6


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",0.", ".0,0."),
        "Row,Chance\r\n5,0.5\r\n4,5e-7\r\n3,1.0\r\n2,.25\r\n1,0.9\r\n",
        "id;won\n1;0,9\n2;0,25\n3;1\n4;0,0000005\n5;0,5\n",
        ",id,0\n0,1,0.9\n1,2,0.25\n2,3,1\n3,4,0.0000005\n4,5,0.5\n",
        "won,note,id\n90%,a,1\n25%,b,2\nyes,c,3\n0.00005%,d,4\n0.5,e,5\n",
    ],
)
def test_a_submission_reads_the_same_however_it_is_saved(text):
    assert cells(text) == [900_000, 250_000, 1_000_000, 1]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        *(
            (CLEAN.replace("5,0.5", f"5,{bad}"), 6, "")
            for bad in ("1.01", "-1e-9", "nan", "inf", "", "0_1", "x")
        ),
        (CLEAN + "1,0.5", 7, "also on line 2"),
        (CLEAN + "6,0.5", 7, "no id"),
        (CLEAN.replace("5,0.5\n", ""), None, "“5”"),
        (CLEAN.partition("\n")[2], 1, "header"),
        ("id,a,b\n1,1,1", 1, "which columns"),
    ],
)
def test_a_bad_submission_is_refused_with_its_line_on_an_ignored_row_too(text, line, cause):
    [(found_line, found)] = problems(cells, text)
    assert found_line == line and cause in found


def test_a_class_takes_a_column_each_or_one_label():
    expected = [0, 1_000_000, 1_000_000, 0, 0, 1_000_000]
    assert (
        cells("id,Dog,cat\n1,1,0\n2,0,1\n3,0.995,0", PETS)
        == cells("id,pet\n1,dog\n2,CAT\n3,dog", PETS)
        == expected
    )
    assert problems(cells, "id,dog,cat\n1,1,0\n2,0.5,0.1\n3,1,0", PETS)[0][0] == 3


def test_numbers_keep_to_their_range_and_a_doubtful_thousand_is_asked_about():
    assert cells("id,price\n1,1.25\n2,2000", HOUSES, PRICES) == [625, 1_000_000]
    told = read_submission(
        source("id,price\n1,1.250\n2,0"), solution(HOUSES, PRICES), ReadOptions(decimal="comma")
    )
    assert told.tolist() == [625_000, 0]
    assert "out of range" in problems(cells, "id,price\n1,1\n2,2000.1", HOUSES, PRICES)[0][1]
    assert "decimal mark" in problems(cells, "id;price\n1;1.250\n2;900", HOUSES, PRICES)[0][1]


def test_the_quick_reading_agrees_with_the_careful_one():
    numbers = [*np.random.default_rng(0).random(500).tolist(), *(f"0.{n:06}5" for n in range(0, 10**6, 2003))]
    answers = "id,y,Usage\n" + "".join(
        f"r{n},1,{'Public' if n else 'Private'}\n" for n in range(len(numbers))
    )
    plain = "id,y\n" + "".join(f"r{n},{each}\n" for n, each in enumerate(numbers))
    assert cells(plain, answers) == cells(plain.replace(",", ";").replace(".", ","), answers)


@pytest.mark.parametrize("solved", [(), (PETS,), (HOUSES, PRICES), (SOLUTION.replace("\n1,", "\n=1+1,"),)])
def test_the_sample_is_accepted_as_the_neutral_forecast(solved):
    sample = b"".join(sample_submission(solution(*solved))).decode()
    assert set(cells(sample, *solved)) == {500_000} and "\n=" not in sample


@pytest.mark.parametrize("metric", ["brier", "auc", "accuracy", "rmse"])
@pytest.mark.parametrize("row", ["2,", "2,likely", "9,1", "1,1"])
def test_a_refused_submission_is_freed_without_waiting_for_the_garbage_collector(metric, row):
    solved = read_solution(
        source("id,won,Usage\n1,1,Public\n2,0,Public\n3,1,Private\n4,0,Private\n"), metric=metric
    )
    read_submission(source("id,won\n1,1\n2,0\n3,1\n4,0\n"), solved)  # which indexes its ids
    gc.collect()
    gc.disable()
    try:
        before = pa.total_allocated_bytes()
        with pytest.raises(FileError):
            read_submission(source(f"id,won\n1,1\n{row}\n3,1\n4,0\n"), solved)
        assert pa.total_allocated_bytes() == before
    finally:
        gc.enable()
