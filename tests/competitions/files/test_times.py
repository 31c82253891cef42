from datetime import datetime

import pytest

from competitions.files import ReadOptions, read_questions

from .samples import places, refusal, source, text_of, tournament, units


def closes(*texts, **options):
    file = source(text_of([("question", "closes_at"), *enumerate(texts)]))
    return [spec.closes_at for spec in read_questions(file, ReadOptions(**options)).questions]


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
        "45722.5",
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
    assert refusal(tournament, "name,timestamp,rain,tour\n" + rows).needs == {"date_order"}


def test_forecast_dates_are_only_noted_where_no_score_does():
    files = tournament("name,timestamp,rain\nAnn,1/2/2025 10:00,0.9\nAnn,1/2/2025 9:00,0.1\n")
    assert units(files) == [(100000,), (900000,)]
    assert any("No score depends" in note for note in files.notes)


def test_a_bad_time_in_a_wide_row_is_one_problem():
    error = refusal(tournament, "name,Timestamp,rain,tour\nAnn,noon,0.1,0.2\nAnn,dusk,0.3,0.4\n")
    assert places(error) == [(2, "Timestamp"), (3, "Timestamp")]
