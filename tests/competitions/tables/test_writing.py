import re
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from competitions.tables.writing import as_text, neutralise, restore, write_csv
from tests.competitions.formats.questions.files.samples import tournament


def written(header, *rows):
    return "".join(write_csv(header, rows))


def test_each_type_of_cell():
    row = [
        -3,
        -1e-7,
        Decimal("-1.50E+3"),
        float("nan"),
        None,
        True,
        datetime(2025, 3, 4, tzinfo=UTC),
        "=1",
        "a,b",
    ]
    assert written(["@x", "é"], row) == (
        "\ufeff'@x,é\r\n-3,-0.0000001,-1500,,,yes,2025-03-04T00:00:00.000000+00:00,'=1,\"a,b\"\r\n"
    )


@seed(2023)
@settings(max_examples=300, database=None)
@given(st.text("'\" =+-@;\t\r\na", max_size=8))
def test_no_cell_starts_a_formula_and_the_guard_comes_off_exactly(text):
    guarded = neutralise(text)
    assert not guarded.startswith(("\t", "\r"))
    assert not any(cell.lstrip('" ').startswith(tuple("=+-@")) for cell in re.split("[;\t\r\n]", guarded))
    assert restore(guarded) == text


@pytest.mark.parametrize("text", ["=1+1", "'=1+1", "''-x", "'t Hart", "@sam", "-5", 'a;=b, "c"', "Zoë 🐇"])
def test_an_export_reads_back_the_same(text):
    questions = written(["question", "title", "options", "outcome"], [text, text, f"{text}|other", text])
    forecasts = written(["forecaster", "question", "option", "probability"], [text, text, text, 1])
    files = tournament(forecasts, questions)
    (spec,) = files.questions
    assert [*files.forecasters, spec.key, spec.title, spec.shape.options[0], spec.outcome] == [text] * 5


@pytest.mark.parametrize("text", ["1.10", "007", "0.50%", "3-1", "1e5", "Mar 25", "TRUE", "'007", "1" * 16])
def test_text_that_a_spreadsheet_would_respell_is_marked(text):
    assert (as_text(text), restore(as_text(text))) == (f"'{text}", text)


@pytest.mark.parametrize("text", ["7", "q1", "2017_1112_1116", "market1", "May", "'90s", "-5", ""])
def test_other_text_is_left_as_it_is(text):
    assert as_text(text) == text == restore(neutralise(text))
