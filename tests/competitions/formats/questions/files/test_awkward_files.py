"""Files that could be misread. Each is refused with a way out, or says what it assumed."""

import pytest

from competitions.formats.questions.files.outcomes import read_outcomes
from competitions.formats.questions.files.questions import read_questions
from competitions.formats.questions.files.tournament import read_tournament
from competitions.formats.questions.files.upload import read_upload
from competitions.tables.source import ReadOptions
from scoring.kinds import Binary
from tests.shared import shared

from .samples import refusal, source, tournament


def read(forecasts, questions="questions.csv", **options):
    path = shared(f"cases/misread/{forecasts}")
    return read_tournament(path, path.with_name(questions), ReadOptions(**options))


@pytest.mark.parametrize(
    ("name", "options", "standing"),
    [
        ("deadline_heading", {"columns": (("closes_at", "close_time"),)}, [600_000, 800_000]),
        ("year_first", {"date_order": "ymd"}, [600_000, 800_000]),
        ("picks_among_percents", {"scale": "percent"}, [900_000, 10_000, 600_000]),
    ],
)
def test_a_file_with_two_readings_is_refused_until_one_is_chosen(name, options, standing):
    assert refusal(read, f"{name}/forecasts.csv").needs == options.keys()
    assert read(f"{name}/forecasts.csv", **options).sheet().forecasts[0].tolist() == standing


@pytest.mark.parametrize(
    ("name", "shown"),
    [("encoding", "cp1252"), ("names_split", "“Ann.”, “Ann”"), ("outcome_out_of_range", "-999")],
)
def test_what_was_assumed_is_said(name, shown):
    assert any(shown in note for note in read(f"{name}/forecasts.csv").notes)


def test_unix_times_are_times():
    assert [f"{each.made_at:%Y-%m-%d}" for each in read("unix_times/forecasts.csv").forecasts] == [
        "2025-03-21",
        "2025-03-22",
    ]


@pytest.mark.parametrize(
    ("forecasts", "questions", "way_out"),
    [
        ("formula/forecasts.xlsx", "questions.csv", "recalculate"),
        ("ods_percent/forecasts.ods", "questions.csv", "XLSX or CSV"),
        ("messages/f_old.xls", "q_numbered.csv", "XLSX or CSV"),
        ("messages/f_wrong_line.csv", "q_numbered.csv", "“worker”"),
        ("messages/f_ok.csv", "q_far_close.csv", "leave the cell empty"),
        ("messages/f_ok.csv", "q_json_options.csv", "Red|Blue"),
        ("messages/f_ok.csv", "q_no_range.csv", "“lower” and “upper”"),
    ],
)
def test_a_refusal_gives_the_way_out(forecasts, questions, way_out):
    assert way_out in str(refusal(read, forecasts, questions))


@pytest.mark.parametrize("time", ["2025-11-02 01:30", "2025-03-09 02:30"])
def test_a_time_that_a_clock_change_repeats_or_skips_is_pointed_out(time):
    forecasts, questions = (
        f"forecaster,question,probability,made_at\nAnn,rain,1,{time}",
        f"question,closes_at\nrain,{time}",
    )
    notes = tournament(forecasts, questions, timezone="America/New_York").notes
    assert sum(f"“{time}”" in note for note in notes) == 2
    assert not any(f"“{time}”" in note for note in tournament(forecasts, questions).notes)


@pytest.mark.parametrize(
    ("reader", "arguments"),
    [(read_upload, [[("rain", "", Binary())]]), (read_outcomes, [{"rain": Binary()}]), (read_questions, [])],
)
def test_a_mistyped_heading_in_a_choice_of_columns_is_refused_at_every_door(reader, arguments):
    file, options = (
        source("question,probability,outcome\nrain,1,yes"),
        ReadOptions(columns=(("ignore", "outcom"),)),
    )
    assert refusal(reader, file, *arguments, options).needs == {"columns"}
