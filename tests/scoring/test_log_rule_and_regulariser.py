import hashlib
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import scoring
from scoring.analysis import bootstrap, odds
from scoring.analysis.chances import pool_of
from scoring.grid import LOSS_SCALE, SCALE
from scoring.lab.planner import best_entrants_chance
from scoring.lab.selection import select
from scoring.lab.worlds import World
from scoring.logs import log_loss_table
from scoring.lottery.draws import draw_quadratic
from scoring.sheet import sheet_from_matrix
from scoring.workings import Workings
from tests.results import by_the_book

from .oracle import Oracle, SeasonOracle, log_loss
from .sheets import assert_same, random_options, random_sheet, star
from .test_against_oracle import assert_matches
from .test_checkpoints import season

CHANCES = ["binary", "choice"]
LOG, QUADRATIC = {"rule": "log"}, {"regulariser": "quadratic"}


@pytest.mark.parametrize("checkpoints", [False, True])
@pytest.mark.parametrize(
    ("name", "chosen"),
    [("standard", LOG), ("elf", LOG), ("ftrl", LOG), ("ftrl", QUADRATIC), ("ftrl", LOG | QUADRATIC)],
)
def test_scores_ranks_and_explanations_match_the_oracle(name, chosen, checkpoints):
    for seed in range(15):
        sheet = season(seed, kinds=CHANCES) if checkpoints else random_sheet(seed, kinds=CHANCES)
        options = random_options(seed) | chosen
        oracle = (SeasonOracle if checkpoints else Oracle)(sheet, **options)
        result, losses = scoring.score_sheet(sheet, name, **options), oracle.losses()
        assert_matches(result, oracle.scores(name), oracle.field)
        totals = [sum(row[j] for row in losses) for j in oracle.field]
        assert result.ranks[oracle.field].tolist() == [1 + sum(t < own for t in totals) for own in totals]
        workings = Workings.from_bytes(result.workings.to_bytes())
        for j in oracle.entrants:  # guests too
            explained = [line.loss for line in workings.explain(j, oracle.column(j))]
            assert explained == pytest.approx([float(row[j] / LOSS_SCALE) for row in losses], abs=1e-12)


def test_the_table_is_the_formula_and_the_same_on_every_machine():
    table, chances = log_loss_table(), np.arange(SCALE + 1) / SCALE
    assert abs(table / LOSS_SCALE - np.log(chances.clip(0.001)) / np.log(0.001)).max() < 1e-9
    assert table[SCALE] == 0 and table[0] == table[1000] <= LOSS_SCALE and (np.diff(table[1000:]) < 0).all()
    assert all(table[units] == log_loss((units,), (SCALE,)) for units in range(0, SCALE, 4999))
    assert hashlib.sha256(table.astype("<i8").tobytes()).hexdigest()[:16] == "83cc3d558c85048f"


def test_equal_products_of_chances_tie_exactly():
    for first, second in ((0.9, 0.4), (0.6, 0.6)), ((0.35, 0.66), (0.55, 0.42)), ((0, 1), (0.01, 0.1)):
        forecasts = np.transpose([first, second])
        assert scoring.score(forecasts, [1, 1], "standard", rule="log").ranks.tolist() == [1, 1]


@pytest.mark.parametrize(("belief", "best"), [(0.7, 0.7), (0.003, 0.003), (0.0025, 0)])
def test_honesty_is_best_from_three_in_a_thousand(belief, best):
    table = log_loss_table()
    assert (belief * table + (1 - belief) * table[::-1]).argmin() / SCALE == pytest.approx(best, abs=2e-5)


@pytest.mark.parametrize("kind", ["numeric", "distribution"])
def test_the_log_rule_refuses_numbers_where_it_applies(kind):
    results = scoring.score_all(random_sheet(0, kinds=[kind, "binary"]), LOG)
    refused = {name for name, result in results.items() if isinstance(result, scoring.Refused)}
    assert refused == {"standard", "elf", "ftrl"} and kind in str(results["standard"])


def test_other_mechanisms_and_blends_guard_do_not_change():
    guarded = star(30, questions=8)
    assert "raised_from" in scoring.score_sheet(guarded, "blend").workings.details
    for seed, sheet in enumerate(
        [guarded, random_sheet(1, kinds=CHANCES, gaps=0.2), season(2, kinds=CHANCES)]
    ):
        options = {"missed": "field"} if seed else {}
        usual, found = (scoring.score_all(sheet, options | each) for each in ({}, LOG | QUADRATIC))
        for name in ("womac", "blend", "peer_log"):
            assert_same(usual[name], found[name])
            assert usual[name].workings.to_bytes() == found[name].workings.to_bytes()
        assert (
            scoring.question_losses(sheet, "blend", **options)
            == scoring.question_losses(sheet, "blend", **options, **LOG)
        ).all()


def test_intervals_and_odds_follow_the_rule():
    """The first is nearer on average, but makes one sure miss."""
    sheet = sheet_from_matrix([[0, 0.5], *[[1, 0.6]] * 9], [1] * 10)
    (brier, log) = (bootstrap(sheet, "standard", rule=rule).leads[0] for rule in ("brier", "log"))
    assert brier > 0.6 > 0.45 > log
    assert odds(sheet, "elf").chances[0] > 0.5 > odds(sheet, "elf", **LOG).chances[0]


def test_a_lottery_that_takes_no_rule_is_given_the_losses_of_its_totals():
    sheet = random_sheet(0, kinds=CHANCES)
    plugin_like = replace(scoring.score_sheet(sheet, "elf"), options={})
    pool = pool_of(sheet, plugin_like, LOG, np.arange(12), range(6))
    assert sum(pool.losses()).tolist() == pool.totals.tolist()


def test_simulations_follow_the_rule():
    brier, log = (
        best_entrants_chance(3, 20, "elf", {"lotteries": "single"} | each).value for each in ({}, LOG)
    )
    oracle = [select(World(5, 5), mechanisms=["oracle"], options=each, trials=5) for each in ({}, LOG)]
    assert log != brier and log == pytest.approx(brier, abs=0.02) and oracle[0] == oracle[1]


def test_a_quadratic_draw_follows_its_chances_and_those_with_none_follow_by_total():
    totals = {
        1: 0,
        2: 2 * LOSS_SCALE,
        4: 30 * LOSS_SCALE,
        7: 3 * LOSS_SCALE,
        8: 3 * LOSS_SCALE,
        9: 4 * LOSS_SCALE,
    }
    entrants, losses, orders = np.array(list(totals)), np.array(list(totals.values())), Counter()
    for seed in range(300):
        randomness = seed.to_bytes(32, "big")
        order = draw_quadratic(randomness, entrants, losses, Fraction("0.24"), 6, LOSS_SCALE)
        assert order == by_the_book.quadratic(randomness, totals, "0.24") and order[4:] == [9, 4]
        assert draw_quadratic(randomness, entrants, losses, Fraction("0.24"), 2, LOSS_SCALE) == order[:2]
        orders[order[0]] += 1
    assert [orders[each] / 300 for each in (1, 2, 7, 8)] == pytest.approx([0.73, 0.25, 0.01, 0.01], abs=0.06)


def test_a_quadratic_chance_can_be_all_nothing_or_from_the_tiniest_rate():
    forecasts = np.tile([1, 0.1, 0], (6, 1))
    result = scoring.score(forecasts, [1] * 6, "ftrl", eta=0.24, **QUADRATIC)
    assert (result.scores.tolist(), result.ranks.tolist()) == ([1, 0, 0], [1, 2, 3])
    assert scoring.score(forecasts, [1] * 6, "ftrl", eta=1e-320, **QUADRATIC).scores.tolist() == [1 / 3] * 3
    assert len(draw_quadratic(bytes(32), np.arange(3), result.totals, Fraction("1e-320"), 3, LOSS_SCALE)) == 3
