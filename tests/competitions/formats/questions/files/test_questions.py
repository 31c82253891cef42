from datetime import UTC, datetime
from decimal import Decimal

import pytest

from competitions.formats.questions.files.outcomes import OutcomeRow, read_outcomes
from competitions.formats.questions.files.questions import QuestionSpec, read_questions
from competitions.tables.source import ReadOptions
from scoring.kinds import Binary, Numeric

from .samples import LONG, QUESTIONS, places, refusal, source

SHAPES = {spec.key: spec.shape for spec in read_questions(source(QUESTIONS)).questions}


def day(number):
    return datetime(2025, 3, number, tzinfo=UTC)


def test_every_column():
    file = read_questions(
        source(
            "question,title,outcome,lower,upper,opens_at,closes_at,known_at,resolved_at,private,topic,"
            "description,Owner\nt,Lowest,-3.50,-20,1e1,2025-03-01,2025-03-09,2025-03-07,2025-03-08,TRUE,"
            "Weather,At dawn,Ann\n"
        ),
        ReadOptions(date_alone="start"),
    )
    shape = Numeric(lower=Decimal(-20), upper=Decimal(10))
    times = day(1), day(9), day(7), day(8)
    assert file.questions == [
        QuestionSpec("t", "Lowest", shape, "-3.5", False, *times, True, "Weather", "At dawn", 2)
    ]
    assert file.notes == ["file.csv: Ignored column: “Owner”."]


@pytest.mark.parametrize(
    ("outcome", "options", "expected"),
    [
        ("1", "", ("yes", False)),
        ("0.0", "", ("no", False)),
        ("False", "NA", ("no", False)),
        ("", "", (None, False)),
        ("NA", "", (None, False)),
        ("Annulled", "A|B", (None, True)),
        ("o’neil", "Sam | O'Neil", ("O'Neil", False)),
        ("N/A", "Yes|N/A", ("N/A", False)),
    ],
)
def test_outcomes(outcome, options, expected):
    (spec,) = read_questions(source(f"question,outcome,options\nq,{outcome},{options}\n")).questions
    assert (spec.title, spec.outcome, spec.annulled) == ("q", *expected)


@pytest.mark.parametrize(
    ("times", "cutoff"),
    [
        ({}, None),
        ({"closes_at": day(9), "known_at": day(7), "resolved_at": day(8)}, day(7)),
        ({"closes_at": day(5), "known_at": day(7)}, day(5)),
        ({"closes_at": day(9), "resolved_at": day(8)}, day(8)),
    ],
)
def test_the_cutoff_is_the_earliest_end(times, cutoff):
    assert QuestionSpec("q", "q", Binary(), **times).cutoff == cutoff


def test_every_bad_row_is_named_at_once():
    text = f"""question,outcome,options,lower,upper,private,opens_at,closes_at
a,0.5
A,1
,1
b,Mauve,Red|Blue
c,Red,Red|red
d,1,,5
e,1,,5,5
f,1,x|y,0,5
g,1,,,,secret
h,1,,,,,2025-03-02,2025-03-01
{"k" * 201},1
"""
    columns = "outcome question question outcome options lower lower lower private closes_at question"
    assert places(refusal(read_questions, source(text))) == list(enumerate(columns.split(), 2))


def test_forecasts_in_place_of_questions_are_recognised():
    assert "looks like a file of forecasts" in str(refusal(read_questions, source(LONG)))


def test_a_total_row_is_pointed_out():
    assert "Read as a question: “Total”" in read_questions(source("question\na\nTotal\n")).notes[0]


def test_a_file_of_outcomes():
    text = "question,outcome,known_at,source\nRAIN,0,2025-03-07 00:00,The gauge\ncup,annulled\n7,\ntour,NA\n"
    file = read_outcomes(source(text), SHAPES)
    assert file.outcomes == [
        OutcomeRow("rain", "no", False, day(7), "The gauge", 2),
        OutcomeRow("cup", None, True, None, None, 3),
    ]
    assert file.notes == ["file.csv: Skipped 2 rows with no outcome."]


def test_a_questions_file_serves_as_outcomes():
    outcomes = read_outcomes(source(QUESTIONS), SHAPES).outcomes
    assert [(row.key, row.outcome) for row in outcomes] == [("rain", "yes"), ("cup", "Red"), ("7", "1250.5")]


def test_bad_outcomes():
    error = refusal(read_outcomes, source("question,outcome\nsnow,1\nrain,1\nrain,0\ncup,Mauve\n"), SHAPES)
    assert places(error) == [(2, "question"), (4, "question"), (5, "outcome")]
