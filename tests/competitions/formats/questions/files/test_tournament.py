import numpy as np
import pytest

from competitions.formats.questions.files.tournament import read_tournament
from scoring.grid import MISSED
from scoring.sheet import SheetQuestion
from tests.shared import shared

from .samples import LONG, QUESTIONS, places, refusal, tournament, units

HEADER = "forecaster,question,option,probability,value,made_at\n"


def test_the_sheet_holds_standing_forecasts_on_resolved_questions():
    files = tournament(LONG)
    sheet = files.sheet()
    assert sheet.questions == (SheetQuestion(), SheetQuestion("choice", 3), SheetQuestion("numeric"))
    assert sheet.outcomes.tolist() == [1000000, 1000000, 0, 0, 250100]
    assert sheet.forecasts.T.tolist() == [
        [125000, 500000, 300000, 200000, MISSED],
        [MISSED, MISSED, MISSED, MISSED, 200100],  # The forecast at the very instant of the close is late.
        [MISSED] * 5,
    ]
    assert files.notes == ["f.csv: Late, so not counted: 1 forecast made at or after the cutoff."]


def test_an_annulled_question_is_not_on_the_sheet():
    sheet = tournament(LONG, QUESTIONS.replace(",Red,", ",annulled,")).sheet()
    assert [question.kind for question in sheet.questions] == ["binary", "numeric"]


def test_the_last_forecast_in_time_stands_whatever_the_order_of_rows():
    rows = "Ann,rain,,0.9,,2025-03-21\nAnn,rain,,0.5,,2025-03-19\nAnn,rain,,0.1,,2025-03-01\nBo,rain,,0.3,,\n"
    files = tournament(HEADER + rows)
    assert units(files) == [(100000,), (500000,), (900000,), (300000,)]
    assert files.sheet().forecasts[0].tolist() == [500000, 300000]


def test_an_exact_repeat_counts_once():
    files = tournament(HEADER + "Ann,rain,,0.5,,\nAnn,rain,,50%,,\n")
    assert units(files) == [(500000,)]
    assert "f.csv: Skipped 1 exact repeat." in files.notes


def test_choices_are_rescaled_and_completed():
    files = tournament(
        "name,cup [Red],cup [green],Who wins the café’s cup? [Blue]\nAnn,33,33,33\nBo,,60,40\n"
    )
    assert units(files) == [(333333,) * 3, (0, 600000, 400000)]


@pytest.mark.parametrize(
    ("rows", "line", "column", "cause"),
    [
        ("Ann,snow,,0.5,,", 2, "question", "no question “snow”"),
        (",rain,,0.5,,", 2, "forecaster", "entrant is missing"),
        ("A" * 101 + ",rain,,0.5,,", 2, "forecaster", "at most 100 characters"),
        ("Ann,rain,No,0.5,,", 2, "option", "probability of yes"),
        ("Ann,cup,,0.5,,", 2, "option", "needs an option"),
        (
            "Ann,cup,Red,0.5,,\nAnn,cup,Blue,0.4,,",
            2,
            "probability",
            "90%, not 100%. Nothing is given for “Green”",
        ),
        ("Ann,7,,0.5,,", 2, "probability", "in a “value” column"),
        ("Ann,rain,,0.5,5,", 2, "value", "both"),
        ("Ann,rain,,0.5,,\nAnn,rain,,0.6,,", 3, "probability", "on line 2, and there is no time"),
        ("Ann,rain,,0.5,,2025-03-01\nAnn,rain,,0.6,,", 2, "probability", "on line 3, which has no time"),
        ("Ann,rain,,0.5,,2025-03-01\nAnn,rain,,0.6,,2025-03-01", 3, "probability", "the same time"),
    ],
)
def test_bad_rows(rows, line, column, cause):
    error = refusal(tournament, HEADER + rows)
    assert places(error) == [(line, column)]
    assert cause in str(error)


@pytest.mark.parametrize(
    ("header", "column"),
    [("name,cup", "cup"), ("name,rain,Will it rain in Zürich?", "Will it rain in Zürich?")],
)
def test_bad_wide_headings(header, column):
    assert places(refusal(tournament, header + "\nAnn,1\n")) == [(1, column)]


def test_a_title_that_two_questions_share_is_refused():
    error = refusal(tournament, "name,Rain?\nAnn,1\n", "question,title\na,Rain?\nb,Rain?\n")
    assert "fits more than one question" in str(error)


def test_an_address_never_becomes_a_public_name():
    files = tournament(
        "forecaster,rain\nann@example.com,1\nEntrant 1,1\nBo <bo@example.com>,1\ncy@example,1\n"
    )
    assert files.forecasters == ["Entrant 2", "Entrant 1", "Bo", "Entrant 3"]
    assert files.emails == ["ann@example.com", "", "bo@example.com", "cy@example"]
    assert files.labels == ["ann@example.com", "Entrant 1", "Bo <bo@example.com>", "cy@example"]


def test_addresses_tell_namesakes_apart():
    files = tournament(
        "Timestamp,Your name,E-mail,rain\n"
        "2025-03-01,Sam,a@example.com,0.1\n2025-03-01,Sam,b@example.com,0.2\n"
        "2025-03-02,Sammy,A@Example.com,0.3\n2025-03-01,Di,none,0.4\n2025-03-01,Ed,none,0.5\n"
    )
    assert files.forecasters == ["Sam", "Sam (2)", "Di", "Ed"]
    assert files.labels[:2] == ["Sam <a@example.com>", "Sam <b@example.com>"]
    assert files.sheet().forecasts[0].tolist() == [300000, 200000, 400000, 500000]
    assert "f.csv: Several rows were read as one entrant's updates for “Sam”." in files.notes


def test_first_and_last_names_are_joined():
    assert tournament("First name,Last name,rain\nAnn,Li,1\nAnn,Wu,0\n").forecasters == ["Ann Li", "Ann Wu"]


@pytest.mark.parametrize(
    ("header", "first", "second", "names"),
    [
        ("Name,Surname", "Ann,Lee", "Ann,Wu", ["Ann Lee", "Ann Wu"]),
        ("Name,First name", "Lee,Ann", "Lee,Bo", ["Ann Lee", "Bo Lee"]),
        ("Full name,Surname", "Ann Lee,Lee", "Bo Lee,Lee", ["Ann Lee", "Bo Lee"]),
        ("Team name,Name", "Red,Ann", "Red,Bo", ["Ann", "Bo"]),
        ("Team name,Notes", "Red,", "Blue,", ["Red", "Blue"]),
        ("Username,Name", "a@example.com,Sam", "b@example.com,Sam", ["Sam", "Sam (2)"]),
        ("Name,Username", "Sam,sam1", "Sam,sam2", ["sam1", "sam2"]),
        ("Email,Name,Your name", "anonymous,,Ann", "anonymous,,Bo", ["Ann", "Bo"]),
        (
            "Email,Your email,Name",
            "anonymous,a@example.com,Sam",
            "anonymous,b@example.com,Sam",
            ["Sam", "Sam (2)"],
        ),
    ],
)
def test_two_people_stay_two_whatever_columns_name_them(header, first, second, names):
    assert tournament(f"{header},rain\n{first},1\n{second},0\n").forecasters == names


def test_one_name_in_two_teams_is_refused():
    error = refusal(tournament, "Team name,Name,rain,tour\nRed,Sam,1,\nBlue,Sam,,0\n")
    assert "line 3, column “Name”: “Sam” is in two teams" in str(error)


@pytest.mark.parametrize(
    "name", ["Outcome", "ANSWER KEY", "Actual:", "Results", "Resolution", "Average", "name"]
)
def test_a_wide_row_that_is_nobodys_is_refused(name):
    (problem,) = refusal(tournament, f"Name,rain,tour\nAnn,0.7,0.2\n{name},1,0\n").problems
    assert (problem.line, f"“{name}”" in problem.cause) == (3, True)


@pytest.mark.parametrize(
    "time", ["21.03.2025 10:00:00", "2025/03/21 10:00 vorm. MEZ", "21 mars 2025", "Mar 21 2025"]
)
@pytest.mark.parametrize(
    "rest", ["Name,rain\n{},Ann,0.7", "forecaster,question,probability\n{},Ann,rain,0.7"]
)
def test_dates_under_an_unknown_heading_are_refused_until_they_are_dropped(time, rest):
    file = "Zeitstempel," + rest.format(time)
    assert places(refusal(tournament, file)) == [(2, "Zeitstempel")]
    assert units(tournament(file, columns=[("ignore", "zeitstempel")])) == [(700000,)]


def test_a_questions_own_dates_are_not_taken_for_the_forecasts():
    assert units(tournament("name,question,probability,closes_at\nAnn,rain,0.7,2025-03-20\n")) == [(700000,)]


def test_a_typed_name_is_one_entrant_whatever_the_keyboard():
    assert tournament("Name,rain,tour\nZoë O'Neil,1,\nZOË O’Neil,,0\n").forecasters == ["Zoë O'Neil"]


def test_anonymous_responses_are_not_one_entrant():
    assert refusal(tournament, "Email,Name,rain\nanonymous,,1\nanonymous,,1\n").total == 2


def test_spellings_of_a_forecaster_are_merged_only_where_the_site_would_not_allow_both():
    files = tournament("forecaster,rain,tour\nAnn Li,1,\nann\u00a0li,,0\nStrauß,1,\nStrauss,0,\n")
    assert files.forecasters == ["Ann Li", "Strauß", "Strauss"]
    assert "f.csv: One entrant each, though spelt in several ways: “Ann Li”." in files.notes
    assert "f.csv: Different entrants, though their names are alike: “Strauß”, “Strauss”." in files.notes


def real(folder, forecasts="forecasts.csv", questions="questions.csv"):
    return read_tournament(shared(f"data/{folder}/{forecasts}"), shared(f"data/{folder}/{questions}"))


def test_wide_and_long_acx_give_the_same_sheet():
    long, wide = real("acx2023"), real("acx2023", "wide_percent.csv", "wide_questions.csv")
    assert (len(long.forecasts), long.sheet().forecasts.shape) == (150_720, (50, 3292))
    assert wide.forecasters == long.forecasters
    assert np.array_equal(wide.sheet().forecasts, long.sheet().forecasts)
    assert np.array_equal(wide.sheet().outcomes, long.sheet().outcomes)


def test_a_google_form_reads_as_it_was_saved():
    files = real("google_form", "responses.csv")
    assert files.sheet().forecasts.shape == (7, 25)
    assert (files.forecasters[1], files.emails[1]) == ("Entrant 2", "person02@example.com")
    assert files.forecasts[20].made_at.isoformat() == "2025-08-09T15:27:02+00:00"
    assert [note.split(": ", 1)[1] for note in files.notes] == ["Ignored column: “Feedback”."]
