"""Known values and properties of the mechanisms that score against outcomes."""

import hashlib
import math

import numpy as np
import pytest

import scoring
from scoring import logs, portable, registry
from scoring.grid import LOSS_SCALE, SCALE
from scoring.sheet import sheet_from_matrix

from .oracle import Oracle
from .sheets import random_case, random_sheet


def test_standard_is_the_brier_score_and_ties_share_a_rank():
    result = scoring.score([[0.9, 0.7, 0.9, 0.1], [0.1, 0.1, 0.3, np.nan]], [1, 0], "standard")
    assert result.scores.tolist() == [0.01, 0.05, 0.05, 0.53]
    assert result.ranks.tolist() == [1, 2, 2, 4]


def test_coverage_is_counted_exactly():
    forecasts = np.where(np.arange(100)[:, None] < [6, 7, 100], 0.5, np.nan)
    result = scoring.score(forecasts, np.ones(100), "standard", min_coverage=0.07)
    assert result.guests.tolist() == [True, False, False]


def test_totals_stay_exact_beyond_a_float():
    forecasts = np.zeros((10_000, 2))
    forecasts[0] = 1, 0.999999
    result = scoring.score(forecasts, np.ones(10_000), "standard")
    assert result.totals.tolist() == [9_999 * LOSS_SCALE, 9_999 * LOSS_SCALE + 2]
    assert result.ranks.tolist() == [1, 2]


def test_elf_survives_a_board_whose_loss_overflows_int64():
    forecasts = np.zeros((50, 100_000), np.float32)
    forecasts[:, 0] = 1
    result = scoring.score(forecasts, np.ones(50), "elf")
    assert sum(result.totals.tolist()) > 2**63
    assert result.scores[0] == pytest.approx(2 * 50 / 100_000, rel=1e-12)


def test_each_elf_lottery_has_chances_that_sum_to_one():
    for seed in range(15):
        sheet, options = random_case(seed)
        result, oracle = scoring.score_sheet(sheet, "elf", **options), Oracle(sheet, **options)
        lines = [result.workings.explain(column, oracle.column(column)) for column in oracle.entrants]
        chances = np.array([[line.chance for line in row] for row in lines])
        assert chances.min() >= 0 and chances.sum(0) == pytest.approx(1, abs=1e-12)
        points = 1 if options["lotteries"] == "single" else len(sheet.questions)
        assert np.nansum(result.scores) == pytest.approx(points, abs=1e-12)


@pytest.mark.parametrize(("name", "score"), [("elf", 2), ("ftrl", 1), ("peer_log", 0)])
def test_a_lone_entrant(name, score):
    result = scoring.score([[0.2], [0.4]], [1, 1], name)
    assert result.scores.tolist() == [score]
    assert result.workings.explain(0, [(200_000,), (400_000,)])[0].chance == (1 if name == "elf" else None)


def test_ftrl_ranks_entrants_whose_chances_underflow():
    result = scoring.score(np.tile([1, 0.05, 0], (5_000, 1)), np.ones(5_000), "ftrl", eta=0.24)
    assert result.scores.tolist() == [1, 0, 0]
    assert result.ranks.tolist() == [1, 2, 3]


def test_peer_log_floors_a_certain_miss():
    result = scoring.score([[0, 1, np.nan], [np.nan, np.nan, 0.3]], [1, 1], "peer_log")
    assert result.scores == pytest.approx([math.log(0.001) / 2, -math.log(0.001) / 2, 0], abs=1e-10)


def test_peer_log_ties_the_same_chances_on_other_questions():
    forecasts = [[0.3, 0.8, 0.11, 0.57], [0.8, 0.3, 0.93, 0.42]]
    result = scoring.score(forecasts, [1, 1], "peer_log")
    assert result.totals[0] == result.totals[1]


def test_peer_log_refuses_a_board_of_numbers():
    with pytest.raises(scoring.Refused, match="binary or choice"):
        scoring.score_sheet(random_sheet(0, kinds=["numeric"]), "peer_log")


def test_question_losses_needs_a_mechanism_that_has_them():
    with pytest.raises(scoring.BadOption, match="ELF does not charge"):
        scoring.question_losses(random_sheet(0), "elf")
    assert scoring.question_losses(sheet_from_matrix(np.zeros((0, 3)), []), "standard").shape == (0, 3)


@pytest.mark.parametrize(("column", "forecasts"), [(2, [(1,)]), (-1, [(1,)]), (0, []), (0, [(1, 2)])])
def test_explaining_another_board_is_an_error(column, forecasts):
    with pytest.raises(ValueError, match="board"):
        scoring.score([[0.2, 0.4]], [1], "standard").workings.explain(column, forecasts)


@pytest.mark.parametrize(
    ("name", "score", "text"),
    [
        ("standard", 0.123456, "0.1235"),
        ("peer_log", -1e-9, "0.0000"),
        ("elf", 0.02378262, "0.023783"),
        ("elf", 0.5, "0.50000"),
        ("elf", 12.5, "12.500"),
        ("elf", 0, "0.0000"),
        ("ftrl", 0.000462212, "0.04622%"),
        ("ftrl", 1, "100.00%"),
        ("ftrl", 0, "<0.000001%"),
    ],
)
def test_format_score(name, score, text):
    assert registry.get(name).format_score(score) == text


def test_portable_functions_agree_with_numpy():
    values = np.random.default_rng(0).uniform(-50, 50, 10_000)
    np.testing.assert_allclose(portable.exp(values), np.exp(values), rtol=1e-14)
    np.testing.assert_allclose(portable.log(np.exp(values)), values, rtol=1e-15, atol=1e-15)


def test_log_odds_lead_back_to_their_grid_point():
    points = np.arange(logs.FLOOR, SCALE - logs.FLOOR + 1)
    assert (np.searchsorted(logs.log_odds_steps(), logs.log_odds_table()[points], "right") == points).all()


def test_the_version_names_these_exact_bits():
    """If this fails, published results would no longer reproduce: undo the change or raise VERSION."""
    cells = np.arange(1, 12 * 40 + 1).reshape(12, 40)
    sheet = sheet_from_matrix(np.where(cells % 11, cells**3 % 1009 / 1008, np.nan), np.arange(12) % 3 == 0)
    digests = {"blend": hashlib.sha256(), "the rest": hashlib.sha256()}
    for learner in registry.all_options()["learner"].choices:
        for name, result in scoring.score_all(sheet, {"learner": learner, "least_weight": 0.25}).items():
            if registry.get(name) in registry.BUILT_IN:
                bits = result.scores.astype("<f8").tobytes() + result.totals.astype("<i8").tobytes()
                digests.get(name, digests["the rest"]).update(bits)
    found = {name: digest.hexdigest()[:16] for name, digest in digests.items()}
    assert (scoring.VERSION, found) == (2, {"blend": "26df621a6bb997c5", "the rest": "ddfea4679fbe7d9f"})
