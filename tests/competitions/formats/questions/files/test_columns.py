"""Headings that are not ours, and columns that must not go unread."""

import pytest

from competitions.formats.questions.files.outcomes import read_outcomes
from competitions.formats.questions.files.questions import read_questions
from competitions.tables.columns import read_column_choice
from competitions.tables.source import ReadOptions
from scoring.kinds import Binary

from .samples import places, refusal, source, tournament, units

LATE_UPDATE = "forecaster,made_at,rain\nAnn,2025-03-21 10:00,0.6\nAnn,2025-03-23 10:00,0.99\n"


def columns(*texts):
    return tuple(map(read_column_choice, texts))


@pytest.mark.parametrize(
    ("heading", "time"),
    [
        ("close_time", "2025-03-22 12:00"),
        ("Frist", "22.03.2025 12:00"),
        ("Until", "March 22nd, 2025 12:00"),
        ("t", "1742644800"),
        ("Deadline", "45738.5"),
    ],
)
def test_a_close_under_another_heading_is_mapped_or_dropped_but_never_ignored(heading, time):
    questions = f'question,outcome,{heading}\nrain,yes,"{time}"\n'
    error = refusal(tournament, LATE_UPDATE, questions)
    assert (places(error), error.needs) == ([(2, heading)], {"columns"})
    for name, standing in ("closes_at", 600000), ("ignore", 990000):
        files = tournament(LATE_UPDATE, questions, columns=columns(f"{name}={heading}"))
        assert files.sheet().forecasts.tolist() == [[standing]]


def test_unread_times_are_found_wherever_they_are():
    far_down = "question,due\n" + "".join(f"q{n},\n" for n in range(200)) + "last,22 March\n"
    assert places(refusal(read_questions, source(far_down))) == [(202, "due")]
    outcomes = source("question,outcome,when\nrain,1,2025-03-22 12:00\n")
    assert refusal(read_outcomes, outcomes, {"rain": Binary()}).needs == {"columns"}
    for heading in ("edited", "closes_at"):
        forecasts = f"forecaster,timestamp,{heading},rain\nAnn,2025-03-01,2025-03-25,1\n"
        assert places(refusal(tournament, forecasts, "question\nrain\n")) == [(2, heading)]


def test_numbers_that_are_not_times_are_only_noted():
    files = tournament("forecaster,rain,postcode,response_time\nAnn,1,45738,12.5\n")
    assert "Ignored columns: “postcode”, “response_time”" in files.notes[0]


def test_each_file_takes_the_choices_that_are_meant_for_it():
    chosen = columns("forecaster=worker", "question=ID", "title=question", "probability=p", "outcome=p")
    files = tournament(
        "worker,question,p\nw1,a,0.6\nworker,question,p\n", "id,question,p\na,Rain?,N\n", columns=chosen
    )
    (spec,) = files.questions
    assert (spec.key, spec.title, spec.outcome) == ("a", "Rain?", "no")
    assert (files.forecasters, units(files)) == (["w1"], [(600000,)])


def test_a_chosen_column_replaces_the_one_with_that_name():
    file = read_questions(source("question,code\nRain?,a\n"), ReadOptions(columns=columns("question=code")))
    assert file.questions[0].key == "a"


def test_a_mistyped_choice_is_refused():
    assert "headed “wen”" in str(refusal(tournament, LATE_UPDATE, columns=columns("made_at=wen")))
    for text in ("made_at", "when=made_at"):
        with pytest.raises(ValueError, match="NAME=HEADING"):
            read_column_choice(text)


@pytest.mark.parametrize(
    ("forecasts", "line", "way_out"),
    [
        ("My cup\nworker,task,forecast\nw1,7,0.6\nw1,rain,0.3\n", 2, "which column is which"),
        ("question,Ann\n7,0.9\nrain,0.2\n", 1, "a “forecaster” column and a “probability” column"),
    ],
)
def test_an_unknown_header_is_blamed_on_its_own_line(forecasts, line, way_out):
    error = refusal(tournament, forecasts)
    assert (places(error), error.needs) == ([(line, "")], {"columns"})
    assert way_out in str(error)


@pytest.mark.parametrize(
    ("questions", "way_out"),
    [
        ("question,closes_at\na,9999-01-01\n", "leave the cell empty"),
        ('question,options\na,"[""Red"",""Blue""]"\n', "Red|Blue"),
        ("question,outcome\na,117\n", "“lower” and “upper”"),
    ],
)
def test_a_refused_question_is_told_the_way_out(questions, way_out):
    assert way_out in str(refusal(read_questions, source(questions)))


@pytest.mark.parametrize("key", ["Q1", "rain"])
@pytest.mark.parametrize("ids", ["", ",".join(['"{""ImportId"":""x""}"'] * 6) + "\n"])
def test_a_qualtrics_export_reads_by_either_of_its_headers(key, ids):
    export = (
        "StartDate,EndDate,RecordedDate,RecipientEmail,Name,Q1\n"
        f"Start Date,End Date,Recorded Date,Recipient Email,Your name,Rain?\n{ids}"
        "2025-03-01 09:00:00,2025-03-01 09:05:00,2025-03-01 09:05:01,a@example.com,Ann,70\n"
    )
    files = tournament(export, f"question,title\n{key},Rain?\n")
    assert (files.forecasters, files.emails, units(files)) == (["Ann"], ["a@example.com"], [(700000,)])
    assert files.forecasts[0].made_at.isoformat() == "2025-03-01T09:05:01+00:00"
