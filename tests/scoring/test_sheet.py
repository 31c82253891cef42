from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import torch

import scoring
from scoring.grid import MISSED, SCALE, to_grid
from scoring.sheet import sheet_from_matrix

from .oracle import Oracle
from .sheets import random_sheet

FORECASTS = [[0.25, np.nan, 1.0], [0.0, 0.5, 0.75]]


@pytest.mark.parametrize(
    "forecasts",
    [
        FORECASTS,
        [[0.25, None, 1], [0, 0.5, 0.75]],
        np.array(FORECASTS, np.float16),
        np.asfortranarray(FORECASTS),
        np.ma.masked_equal(np.nan_to_num(FORECASTS, nan=0.1), 0.1),
        torch.tensor(FORECASTS, requires_grad=True),
        torch.tensor(FORECASTS, dtype=torch.bfloat16),
    ],
)
def test_arrays_tensors_and_lists_give_one_sheet(forecasts):
    sheet = sheet_from_matrix(forecasts, torch.tensor([True, False]))
    assert sheet.forecasts.tolist() == [[250_000, MISSED, SCALE], [0, 500_000, 750_000]]
    assert sheet.outcomes.tolist() == [SCALE, 0]


def test_an_outcome_between_0_and_1_is_numeric():
    assert [question.kind for question in sheet_from_matrix(FORECASTS, [1, 0.4]).questions] == [
        "binary",
        "numeric",
    ]


def test_every_written_half_rounds_up():
    halves = (10 * np.arange(SCALE) + 5) / 10**7
    assert (sheet_from_matrix(halves[None], [1]).forecasts[0] == np.arange(1, SCALE + 1)).all()
    assert sheet_from_matrix([[1 / 3, 0.49999949]], [1]).forecasts.tolist() == [
        [to_grid(Fraction(1, 3)), 499_999]
    ]


@pytest.mark.parametrize(
    ("forecasts", "outcomes", "message"),
    [
        ([[0.5, 70]], [1], r"forecasts\[0, 1\] is 70"),
        ([[0.5], [-1]], [1, 0], r"forecasts\[1, 0\] is -1"),
        ([[np.nan, np.inf]], [1], r"forecasts\[0, 1\] is inf"),
        (np.append(np.zeros(79_999), 2).reshape(2, -1), [1, 1], r"forecasts\[1, 39999\] is 2"),
        ([[0.5], [0.5]], [1, np.nan], r"outcomes\[1\] is nan"),
        ([[0.5]], [2], r"outcomes\[0\] is 2"),
        ([[0.5, 0.5]], [1, 0], r"shapes \(1, 2\) and \(2,\)"),
        ([0.5, 0.5], [1, 0], "questions × entrants"),
        ([[0.5], [0.5, 0.1]], [1, 0], "rows of equal length"),
        ([["likely"]], [1], "must be numbers"),
    ],
)
def test_a_bad_matrix_is_named(forecasts, outcomes, message):
    with pytest.raises(ValueError, match=message):
        scoring.score(forecasts, outcomes)


def test_a_malformed_sheet_is_an_error():
    sheet = random_sheet(0)
    for change in (
        {"forecasts": sheet.forecasts[1:]},
        {"forecasts": sheet.forecasts - 2},
        {"forecasts": sheet.forecasts / SCALE},
        {"outcomes": sheet.outcomes + SCALE + 1},
        {"barred": np.zeros(1, bool)},
    ):
        with pytest.raises(ValueError, match=r"sheet|rows"):
            scoring.score_sheet(replace(sheet, **change))


def test_take_keeps_a_choice_questions_rows_together():
    sheet = replace(random_sheet(1, kinds=["choice", "binary"]), barred=np.arange(12) == 7)
    taken = sheet.take([4, 0, 0], [7, 2])
    assert taken.questions == tuple(sheet.questions[i] for i in (4, 0, 0))
    assert Oracle(taken).forecasts == [[Oracle(sheet).forecasts[i][j] for j in (7, 2)] for i in (4, 0, 0)]
    assert Oracle(taken).outcomes == [Oracle(sheet).outcomes[i] for i in (4, 0, 0)]
    assert taken.barred.tolist() == [True, False]
    assert sheet.take([], []).forecasts.shape == (0, 0)
