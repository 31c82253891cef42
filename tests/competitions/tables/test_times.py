from datetime import datetime

import pytest

from competitions.formats.questions.files.questions import read_questions
from competitions.tables.source import ReadOptions
from tests.competitions.formats.questions.files.samples import (
    places,
    refusal,
    source,
    text_of,
    tournament,
    units,
)


def closes(*texts, **options):
    file = source(text_of([("question", "closes_at"), *enumerate(texts)]))
    return [
        spec.closes_at for spec in read_questions(file, ReadOptions(date_alone="start", **options)).questions
    ]


def utc(text):
    return datetime.fromisoformat(text + "Z")


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        ("2025-07-28", "UTC", "2025-07-28 00:00"),
        ("2025-07-28T23:56:29.000001+02:00", "Asia/Tokyo", "2025-07-28 21:56:29.000001"),
        ("2025-03-30 01:30", "Europe/Berlin", "2025-03-30 00:30"),
        ("2025-03-30 03:30", "Europe/Berlin", "2025-03-30 01:30"),
        ("2025-10-26 02:30", "Europe/Berlin", "2025-10-26 00:30"),
        ("7/28/2025 9:05:01", "UTC", "2025-07-28 09:05:01"),
        ("28/7/25, 9:05\u202fpm", "UTC", "2025-07-28 21:05"),
        ("Mon 28-07-2025", "UTC", "2025-07-28 00:00"),
        ("8.9.2025 10.15", "UTC", "2025-09-08 10:15"),
        ("5/5/2025", "UTC", "2025-05-05 00:00"),
        ("2025/07/28 11:56:29 PM GMT+2", "UTC", "2025-07-28 21:56:29"),
        ("2025/07/28 11:00:00 AM GMT+5:30", "UTC", "2025-07-28 05:30"),
        ("2025/07/08 1:00:00 PM EST", "UTC", "2025-07-08 18:00"),
        ("2025/07/08 1:00:00 PM BST", "Europe/London", "2025-07-08 12:00"),
        ("2025-07-08 13:00 UTC", "Asia/Tokyo", "2025-07-08 13:00"),
        ("2025-03-21 24:00", "Europe/Berlin", "2025-03-21 23:00"),
        ("2025-03-21T24:00:00Z", "Europe/Berlin", "2025-03-22 00:00"),
        ("2025-03-21 10:24:00", "UTC", "2025-03-21 10:24"),
        ("1742551200", "Asia/Tokyo", "2025-03-21 10:00"),
        ("1742551200.25", "UTC", "2025-03-21 10:00:00.25"),
        ("1742551200250", "UTC", "2025-03-21 10:00:00.25"),
        ("45737.4166666667", "Europe/Berlin", "2025-03-21 09:00"),
        ("45737,5", "UTC", "2025-03-21 12:00"),
        ("8 September 2025", "UTC", "2025-09-08 00:00"),
        ("Sep 8, 2025 5pm", "America/New_York", "2025-09-08 21:00"),
    ],
)
def test_ways_to_write_a_time(text, zone, expected):
    assert closes(text, timezone=zone) == [utc(expected)]


@pytest.mark.parametrize(
    "text",
    [
        "soon",
        "2025",
        "May 2025",
        "8 May",
        "10:30",
        "1.74255E+12",
        "2025-03-21 24:30",
        "31/2/2025",
        "2025-13-01",
        "2025-07-08 13:00 IST",
    ],
)
def test_what_is_not_a_whole_time_is_refused(text):
    error = refusal(closes, text)
    assert (places(error), error.needs) == ([(2, "closes_at")], set())


def test_other_dates_or_the_option_settle_day_and_month():
    assert closes("8/9/2025", "7/28/2025")[0] == utc("2025-08-09 00:00")
    assert closes("8/9/2025", "28/7/2025")[0] == utc("2025-09-08 00:00")
    assert closes("8/9/2025", date_order="dmy") == [utc("2025-09-08 00:00")]
    assert "with the day first" in str(refusal(closes, "7/28/2025", date_order="dmy"))


@pytest.mark.parametrize("texts", [["8/9/2025"], ["Sat 8/9/2025 9:00 UTC"], ["8/9/25", "7/28/25", "28/7/25"]])
def test_day_and_month_are_never_guessed(texts):
    error = refusal(closes, *texts)
    assert (places(error), error.needs) == ([(2, "closes_at")], {"date_order"})


@pytest.mark.parametrize(
    "rows", ["Ann,3/4/2025,0.1,\n", "Ann,1/2/2025,,0.1\nAnn,2/1/2025,,0.9\n"], ids=["lateness", "order"]
)
def test_forecast_dates_are_asked_about_where_a_score_depends_on_them(rows):
    assert refusal(tournament, "forecaster,timestamp,rain,tour\n" + rows).needs == {"date_order"}


def test_forecast_dates_are_only_noted_where_no_score_does():
    files = tournament("forecaster,timestamp,rain\nAnn,1/2/2025 10:00,0.9\nAnn,1/2/2025 9:00,0.1\n")
    assert units(files) == [(100000,), (900000,)]
    assert any("No score depends" in note for note in files.notes)


def test_a_bad_time_in_a_wide_row_is_one_problem():
    error = refusal(tournament, "forecaster,Timestamp,rain,tour\nAnn,noon,0.1,0.2\nAnn,dusk,0.3,0.4\n")
    assert places(error) == [(2, "Timestamp"), (3, "Timestamp")]


UPDATES = "forecaster,made_at,rain\nAnn,{},0.6\nAnn,{},0.99\n"


@pytest.mark.parametrize("mark", "-/.")
def test_a_short_year_is_never_taken_for_the_day(mark):
    file = UPDATES.format("25-03-19 10:00", "25-03-23 10:00").replace("-", mark)
    assert refusal(tournament, file).needs == {"date_order"}
    assert tournament(file, date_order="ymd").sheet().forecasts[0].tolist() == [600000]
    assert refusal(closes, "25-03-23".replace("-", mark)).needs == {"date_order"}


def test_a_date_that_cannot_start_with_its_year_settles_the_rest():
    assert closes("25-02-23", "25-02-30", date_order="dmy")[0] == utc("2023-02-25 00:00")
    assert closes("25-02-23", "25-02-30")[0] == utc("2023-02-25 00:00")


@pytest.mark.parametrize("column", ["closes_at", "known_at", "resolved_at"])
@pytest.mark.parametrize("day", ["2025-03-20", "20 March 2025", "45736"])
def test_a_cutoff_with_no_time_is_asked_about_only_if_forecasts_were_made_that_day(column, day):
    questions = f"question,outcome,{column}\nrain,Y,{day}\n"
    file = UPDATES.format("2025-03-19 10:00", "2025-03-20 23:59")
    error = refusal(tournament, file, questions)
    assert (places(error), error.needs) == ([(2, column)], {"date_alone"})
    for end, standing in ("start", 600000), ("end", 990000):
        assert tournament(file, questions, date_alone=end).sheet().forecasts.tolist() == [[standing]]
    later = UPDATES.format("2025-03-19 10:00", "2025-03-21 00:00")
    assert tournament(later, questions).sheet().forecasts.tolist() == [[600000]]


def test_a_new_questions_close_needs_its_time():
    file = source("question,opens_at,closes_at\na,2025-03-01,2025-03-30\nb,,2025-03-30 00:00\n")
    assert places(refusal(read_questions, file)) == [(2, "closes_at")]
    first, second = read_questions(file, ReadOptions("Europe/Berlin", date_alone="end")).questions
    assert (first.opens_at, first.closes_at) == (utc("2025-02-28 23:00"), utc("2025-03-30 22:00"))
    assert second.closes_at == utc("2025-03-29 23:00")


def test_a_forecast_with_no_time_on_the_day_of_its_cutoff_is_asked_about():
    file = UPDATES.format("2025-03-19", "2025-03-20")
    error = refusal(tournament, file)
    assert (places(error), error.needs) == ([(3, "made_at")], {"date_alone"})
    assert tournament(file, date_alone="end").sheet().forecasts[0].tolist() == [600000]
