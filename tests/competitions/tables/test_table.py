import csv
import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from decimal import Decimal

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from competitions.formats.questions.files.outcomes import read_outcomes
from competitions.formats.questions.files.questions import read_questions
from competitions.formats.questions.files.tournament import read_tournament
from competitions.formats.questions.files.upload import read_upload
from competitions.tables.problems import FileError
from scoring.kinds import Binary
from tests.competitions.formats.questions.files.samples import (
    LONG,
    QUESTIONS,
    places,
    refusal,
    rows_of,
    source,
    text_of,
    tournament,
    units,
    workbook,
)


def typed(cell):
    for read in (float, datetime.fromisoformat):
        with suppress(ValueError):
            return read(cell)
    return cell or None


def as_workbook(text):
    return workbook(Notes=[["Read me"]], Data=[[typed(cell) for cell in row] for row in rows_of(text)])


def decimal_commas(text, delimiter):
    rows = [[re.sub(r"(\d)\.(\d)", r"\1,\2", cell) for cell in row] for row in rows_of(text)]
    return text_of(rows, delimiter=delimiter)


def shouted_header(text):
    header, rest = text.split("\n", 1)
    return header.upper().replace("_", " ").replace(",", " , ") + "\n" + rest


SAVED_AS = {
    "semicolons and decimal commas": lambda text: decimal_commas(text, ";"),
    "quoted decimal commas": lambda text: decimal_commas(text, ","),
    "tabs": lambda text: text_of(rows_of(text), delimiter="\t"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "cp1252": lambda text: text.encode("cp1252"),
    "utf-16": lambda text: text_of(rows_of(text), delimiter="\t").encode("utf-16"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "title rows": lambda text: '"Spring" cup; exported, by the host\n\n' + decimal_commas(text, ";"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,,\n \n"),
    "trailing commas": lambda text: text.replace("\n", ",,\n"),
    "short rows": lambda text: re.sub(",+\n", "\n", text),
    "header in capitals": shouted_header,
    "values in capitals": lambda text: text.replace("yes", "YES").replace(",Red,", ",RED,"),
    "repeated header": lambda text: text + text.split("\n")[0],
    "joined exports": lambda text: (
        "\ufeff" + text + "\ufeff" + text_of(rows_of(text)[:1], quoting=csv.QUOTE_ALL)
    ),
    "trailing commas under the header": lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1),
    "reversed columns": lambda text: text_of(row[::-1] for row in rows_of(text)),
    "code fence": lambda text: f"```csv\n{text}```\n",
    "xlsx": as_workbook,
}


def meaning(files):
    return [replace(spec, line=0) for spec in files.questions], files.forecasters, list(files.forecasts)


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_means_the_same_however_it_was_saved(save):
    files = tournament(save(LONG), save(QUESTIONS))
    assert meaning(files) == meaning(tournament(LONG))
    assert files.forecasters == ["Zoë", "O'Neil, Pat", "Sam"]
    assert units(files) == [(750000,), (125000,), (500000, 300000, 200000), (1000000,), (200100,), (0,)]


def test_lines_are_those_of_the_file():
    text = 'Title\n\nquestion,description,outcome\na,"two\nlines",maybe\n\nb,,perhaps\n'
    assert places(refusal(read_questions, source(text))) == [(4, "outcome"), (7, "outcome")]


def test_lines_of_a_workbook_are_its_row_numbers():
    data = workbook(Sheet=[[], [], [None, "question", "outcome"], [], [None, "a", "#DIV/0!"]])
    error = refusal(read_questions, source(data, "q.xlsx"))
    assert str(error).startswith("q.xlsx, line 5, column “outcome”: “#DIV/0!” is not an outcome")


def test_one_workbook_can_hold_both_tables():
    data = workbook(Q=[["question", "outcome"], [7, True]], F=[["Name", 7], ["Ann", 0.7]])
    files = tournament(data, data)
    assert (files.questions[0].key, files.questions[0].outcome, units(files)) == ("7", "yes", [(700000,)])
    assert files.notes == ["q.csv: Only the sheet “Q” was read.", "f.csv: Only the sheet “F” was read."]


@pytest.mark.parametrize("entrant", ["forecaster", "Name"])
def test_long_forecasts_can_come_before_the_questions_in_a_workbook(entrant):
    data = workbook(F=[[entrant, "question", "probability"], ["Ann", "a", 0.7]], Q=[["question"], ["a"]])
    assert units(tournament(data, data)) == [(700000,)]


@pytest.mark.parametrize("percent", ["0.00%", "0.0%;[Red]-0.0%"])
def test_a_percent_cell_on_a_numeric_question_is_refused_as_its_text_is(percent):
    rows = [
        [],
        [None, "Name", "rain", 7],
        [None, "Bo", (0.7, percent), 4.5],
        [None, "Ann", 0.5, (0.045, percent)],
    ]
    error = refusal(tournament, workbook(Notes=[[(1, percent)]], F=rows))
    assert places(error) == [(4, "7")]
    assert "“4.5%” has a percent sign" in str(error)
    data = workbook(Q=[["question", "lower", "upper", "outcome"], ["a", 0, 10, (0.045, percent)]])
    assert places(refusal(read_questions, source(data))) == [(2, "outcome")]


def test_percent_cells_are_probabilities_and_a_literal_sign_scales_nothing():
    rows = [
        ["Name", "rain", 7],
        ["Ann", (0.07, "0%"), (4.5, '0.0"%"')],
        ["Bo", (1, "0%"), (5, r"0\%")],
        ["Cy", 20],
    ]
    assert units(tournament(workbook(F=rows))) == [(70000,), (900,), (1000000,), (1000,), (200000,)]


def test_a_workbooks_number_is_a_number_but_its_text_is_read_like_any_other():
    data = workbook(Q=[["question", "lower", "upper", "outcome"], ["a", "0,5", "2.000", 1.234]])
    (question,) = read_questions(source(data)).questions
    assert (question.shape.lower, question.shape.upper, question.outcome) == (Decimal("0.5"), 2000, "1.234")


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("", None, "empty"),
        ("forecaster,question,probability\n", 1, "no forecasts"),
        ("Cup\nforecaster;question;prob\n", 2, "needs a “probability” column"),
        ("question,probability\nrain,1\n", 1, "needs a “forecaster” column"),
        ("forecaster,question,probability,Probability\n", 1, "two “probability” columns"),
        ("forecaster,question,probability\nAnn,rain,0,5\n", 2, "“5” lies beyond"),
        ("forecaster,question,probability\nAnn,rain,1\nBo;rain;0.5\n", 3, "not separated as"),
        ('forecaster,question,probability\n"Ann,rain,1\nBo,rain,0\n', 2, "never closed"),
        ("name,7,rain\nAnn,1,250,\n", 2, "If “1,250” is one number"),
        ("forecaster,question,probability,comment\nBo,rain,0,2,\n", 2, "If “0,2” is one number"),
        ("forecaster,question,probability,comment\nBo,rain,0,75\n", 2, "If “0,75” is one number"),
        (b"\x89PNG\x00\x00", None, "not a text file"),
        (b"PK\x03\x04 and no more", None, "damaged"),
    ],
)
def test_a_file_that_is_not_the_table_is_refused(content, line, cause):
    (problem,) = refusal(tournament, content).problems
    assert (problem.file, problem.line) == ("f.csv", line)
    assert cause in problem.cause


def test_the_first_fifty_problems_are_listed_in_line_order():
    rows = "".join(f"p{n},rain,often\np{n},snow,1\n" for n in range(40))
    error = refusal(tournament, "forecaster,question,probability\n" + rows)
    assert [problem.line for problem in error.problems] == list(range(2, 52))
    assert error.total == 80
    assert str(error).endswith("30 more problems.")


def test_messages_cannot_steer_a_terminal():
    error = refusal(tournament, "forecaster,question,probability\nAnn,\x1b[2J,1\n")
    assert "\x1b" not in str(error)
    assert "\\x1b[2J" in str(error)


def test_a_missing_file_is_named(tmp_path):
    assert "nowhere.csv: This file cannot be opened" in str(refusal(read_questions, tmp_path / "nowhere.csv"))


ASKED = [(spec.key, spec.title, spec.shape) for spec in read_questions(source(QUESTIONS)).questions]
WIDE = "Timestamp,Name,Email,rain,cup [Red],cup [Green],7\n8/9/2025 9:00,Ann,a@example.com,70,60,40,5\n"
ODD_CELLS = st.sampled_from(
    [
        *(
            "",
            "NaN",
            "-inf",
            "1e999",
            "1e-999",
            "0e99999999999999999999",
            "9" * 500,
            "1,234",
            "1.234",
            "%",
            "()",
        ),
        *(
            "50%",
            "-0",
            "٣",
            "²",
            "annulled",
            "a|a",
            "|",
            "a|b",
            "rain",
            "cup []",
            "value",
            "pred",
            "id",
            "'=",
        ),
        *("8/9/2025", "31/2/25", "0001-01-01", "9999-12-31 23:59-23:00", "2025-03-04 9:00 XYZ", "May 1e999"),
        *("2025-03-04 10:00+99:00", "3 May 99999999999999999999", "@", "a@b", '"', "\n", "\u200b"),
    ]
) | st.text(max_size=6)


def read_every_way(data):
    file = source(data)
    readers = (
        lambda: read_tournament(file, source(QUESTIONS)).sheet(),
        lambda: read_tournament(source(LONG), file).sheet(),
        lambda: read_upload(file, ASKED),
        lambda: read_outcomes(file, {"rain": Binary(), "7": ASKED[2][2]}),
    )
    for read in readers:
        try:
            read()
        except FileError as error:
            assert 1 <= len(error.problems) <= error.total
            assert all(problem.cause and str(problem).startswith("file.csv") for problem in error.problems)


@seed(2023)
@settings(max_examples=200, deadline=None, database=None)
@given(
    st.sampled_from([LONG, WIDE, QUESTIONS, "id,pred\nrain,0.5\n7,12\n"]),
    st.lists(st.tuples(st.integers(0, 8), st.integers(0, 6), ODD_CELLS), min_size=1, max_size=4),
)
def test_odd_cells_are_read_or_refused(text, changes):
    rows = rows_of(text)
    for row, column, cell in changes:
        rows[row % len(rows)][column % len(rows[0])] = cell
    read_every_way(text_of(rows))


@seed(2023)
@settings(max_examples=100, deadline=None, database=None)
@given(st.sampled_from([LONG, WIDE, QUESTIONS, ""]), st.integers(0, 300), st.integers(0, 40), st.binary())
def test_damaged_bytes_are_read_or_refused(text, start, cut, noise):
    data = text.encode()
    read_every_way(data[:start] + noise + data[start + cut :])
