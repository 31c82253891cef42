"""What is done for a whole column agrees with what is done for one row or value."""

from contextlib import suppress
from datetime import datetime
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from competitions.formats.questions.files import assembler
from competitions.tables import delimited, texts, time_columns
from competitions.tables.blocks import tidy
from competitions.tables.number_columns import probabilities
from competitions.tables.numerals import read_probability
from competitions.tables.problems import MOST_PROBLEMS, FileError, Report, Unclear
from competitions.tables.source import ReadOptions
from competitions.tables.texts import texts_of
from competitions.tables.time_columns import TimeColumn
from competitions.tables.times import Times
from scoring.cutoffs import microseconds
from scoring.kinds import Choice, Numeric
from scoring.kinds.bulk import added_up, shares_of_range
from scoring.kinds.text import BadValue
from scoring.sheet import to_units
from tests.competitions.formats.questions.files.samples import LONG, refusal, tournament

QUICKLY = settings(max_examples=300, deadline=None, database=None)
STYLES = (
    *(
        "%Y-%m-%d %H:%M",
        "%Y-%m-%dT%H:%M:%S.%f+05:30",
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y-%m-%d",
        "%Y-%m-%d %H.%M+02:00",
    ),
    *(
        "%d.%m.%Y %H:%M:%S",
        "%m/%d/%Y %I:%M:%S %p",
        "%d/%m/%y %H:%M",
        "%b %d, %Y %I:%M %p EST",
        "%Y-%m-%d 24:%M",
    ),
    *("17%m%d%H%M", "17%m%d%H%M.%f", "17%m%d%H%M%S0", "%Y-%m-%d %H:%M pm", "%Y-%m-%d %H:%M:%S.%f789"),
)
NEAR_CLOCK_CHANGES = st.one_of(
    st.datetimes(datetime(2025, month, day), datetime(2025, month, day + 2))  # noqa: DTZ001
    for month, day in ((3, 29), (4, 5), (10, 4), (10, 25))
)


@seed(2023)
@QUICKLY
@given(
    st.lists(st.sampled_from([*',,,;" \n\n\xa0é', "\r\n", '""', "a", "12", "'=", "'007"]), max_size=30),
    st.booleans(),
)
def test_blocks_have_the_rows_and_lines_that_the_csv_module_gives(pieces, guessed):
    text = delimited.Delimited("".join(pieces).encode(), ",", guessed)
    expected = list(text.rows())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_BYTES", 7)
        try:
            rows = [row for block, _ in text.blocks(1, Report("f")) for row in block.rows()]
        except FileError as error:
            assert error.problems[0].line == next(
                line for line, cells in expected if cells == delimited.UNSPLIT
            )
        else:
            assert rows == [
                (line, [tidy(cell, guessed) for cell in cells or [""]]) for line, cells in expected
            ]


@seed(2023)
@QUICKLY
@given(
    st.lists(
        st.builds(datetime.strftime, NEAR_CLOCK_CHANGES, st.sampled_from(STYLES)), min_size=1, max_size=4
    ),
    st.sampled_from(["UTC", "Europe/Berlin", "Australia/Lord_Howe"]),
)
def test_a_column_of_times_is_read_as_each_would_be(written, zone):
    options, column = ReadOptions(zone), TimeColumn(texts_of(written))
    moments, times = column.read(options), Times(written, options)
    for place, text in enumerate(written):
        try:
            assert moments.at[place] == microseconds(times.read(text)) and not moments.refused[place]
        except (BadValue, Unclear) as error:
            assert moments.refused[place] and str(column.cause(moments, place)) == str(error)


@seed(2023)
@QUICKLY
@given(
    st.lists(
        st.lists(st.sampled_from([*"0157.,%+-e ０％", "nan", "inf", "999"]), max_size=6).map("".join),
        max_size=4,
    )
)
def test_a_column_of_probabilities_is_read_as_each_would_be(written):
    for text, number, signed in zip(written, *probabilities(texts_of(written)), strict=True):
        try:
            exact, has_sign = read_probability(text)
        except BadValue:
            assert np.isnan(number) or number == 0  # 1e-999 is too small for a float
        else:
            assert (number, signed) == (float(exact), has_sign)


@pytest.mark.parametrize("digits", [2, 3, 7])
def test_choices_and_ranges_reach_the_grid_points_that_exact_arithmetic_gives(digits):
    rng, checked = np.random.default_rng(digits), 0
    rows = (
        (rng.dirichlet(np.ones(4), 500) * rng.choice([1, 1, 0.985, 1.02], (500, 1))).round(digits).clip(0, 1)
    )
    cases = [(Choice(tuple("abcd")), rows, added_up(rows.ravel(), np.full(500, 4, np.int32)).reshape(-1, 4))]
    for lower, upper in (0, 1), (-20, 20), (1990, 2030):
        values = rng.uniform(lower - 1, upper, (500, 1)).round(digits - 2)
        cases.append(
            (Numeric((), Decimal(lower), Decimal(upper)), values, shares_of_range(values, lower, upper))
        )
    for shape, numbers, shares in cases:
        for row, units in zip(numbers.tolist(), to_units(shares).tolist(), strict=True):
            exact = None
            with suppress(BadValue):
                exact = list(shape.forecast_units([Decimal(repr(each)) for each in row]))
            assert units == exact or units[0] < 0
            checked += units == exact
    assert checked > 1_200


def test_where_the_pieces_are_cut_changes_nothing(monkeypatch):
    whole = list(tournament(LONG).forecasts)
    for module, name in (
        (delimited, "BLOCK_BYTES"),
        (time_columns, "STRETCH"),
        (assembler, "STRETCH"),
        (texts, "SAMPLE"),
    ):
        monkeypatch.setattr(module, name, 2)
    assert list(tournament(LONG).forecasts) == whole


@pytest.mark.parametrize(
    "row", ["p{0},q{0},1,", "p{0},rain,x{0},", "p{0},rain,1,day {0}", "p{0},rain,1,,{0}"]
)
def test_reading_stops_in_a_file_that_is_all_wrong(row):
    rows = "\n".join(map(row.format, range(3 * MOST_PROBLEMS)))
    error = refusal(tournament, f"forecaster,question,probability,made_at\n{rows}")
    assert (error.problems[0].line, error.total) == (2, MOST_PROBLEMS)
    assert str(error).endswith("at least 950 more problems.")


def test_a_wide_header_over_short_rows_is_not_padded():
    header = "name,rain," + ",".join(f"x{at}" for at in range(15)) + "," * 19_000
    assert len(tournament(header + "".join(f"\np{at},1" for at in range(20_000))).forecasts) == 20_000
