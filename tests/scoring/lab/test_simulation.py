import json
import math
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import torch

import scoring
from scoring.lab import planner
from scoring.lab.running import generator
from scoring.lab.selection import TARGET, count_wins, questions_needed, select, work_of_trial
from scoring.lab.strategies import STRATEGIES, strategy_gains
from scoring.lab.worlds import MECHANISMS, World


def test_expected_losses_are_those_of_the_drawn_forecasts():
    world = World(4, 5000, worst_noise=0.8)
    drawn = [world.draw(generator(seed)) for seed in range(10)]

    excess = np.mean([(each.forecasts - each.truth[:, None]) ** 2 for each in drawn], axis=(0, 1))

    assert world.excess_losses() == pytest.approx(excess, rel=0.03)
    assert np.mean(drawn[0].outcomes[drawn[0].truth > 0.8]) == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("herding", [0, 0.5, 1])
def test_herding_is_the_correlation_of_errors(herding):
    drawn = World(3, 5000, 0.001, 0.002, herding).draw(generator(0))

    assert np.corrcoef(drawn.forecasts.T - drawn.truth)[0, 2] == pytest.approx(herding, abs=0.05)


def test_less_noisy_references_find_better_winners():
    found = select(World(40, 30), trials=80)

    oracle, standard, womac, blend, elf, ftrl = found.picks
    assert blend.nearly_best.value > standard.nearly_best.value
    assert oracle.best.value > womac.best.value > standard.best.value
    assert womac.nearly_best.value > standard.nearly_best.value + 0.2
    assert 1 / 40 < ftrl.best.value < elf.best.value < 1.2 / 40
    assert ftrl.nearly_best.value == pytest.approx(found.nearly_best / 40, abs=0.01)


def test_among_equals_the_first_column_has_no_advantage():
    found = select(World(5, 4, 0, 0), mechanisms=["oracle", "standard", "womac", "ftrl"], trials=2)

    assert [pick.best.value for pick in found.picks] == pytest.approx([0.2] * 4)
    assert (found.nearly_best, found.picks[0].median_rank) == (5, 3)


def test_elfs_odds_from_expected_losses_match_played_tournaments():
    world = World(4, 60, 0, 0.8)

    (played,) = count_wins(world.draw, ["elf"], {}, 1, 100, 0)

    pick = select(world, mechanisms=["elf"], trials=2).picks[0]
    assert pick.best.value == pytest.approx(played.best.mean(), abs=0.015)
    assert pick.best.value > 0.35


def test_questions_needed_is_the_first_size_that_is_enough():
    world, ask = World(20, 2), {"trials": 40}

    womac, ftrl = questions_needed(world, mechanisms=["womac", "ftrl"], work=1.5e6, **ask)

    at, below = (
        select(replace(world, questions=count), mechanisms=["womac"], **ask).picks[0].nearly_best
        for count in (womac.questions, womac.questions // 2)
    )
    assert womac.enough and womac.nearly_best == at
    assert below.value < TARGET <= at.value
    assert not ftrl.enough and womac.questions < ftrl.questions < 5000


def test_what_strategies_gain():
    found = strategy_gains(World(20, 20), rank=10, mechanisms=["womac", "ftrl"], trials=50)

    gain = {(each.strategy, each.mechanism): each.gain.value for each in found.gains}
    assert gain["honest", "womac"] == gain["honest", "ftrl"] == 0
    assert gain["copy", "womac"] > gain["pool", "womac"] > 0.1
    assert gain["extremise", "ftrl"] < 0 < gain["pool", "ftrl"] < 0.002
    assert gain["accounts", "ftrl"] == pytest.approx(6 / 25 - 1 / 20, abs=0.005)


def test_a_random_entrant_starts_from_one_chance_in_n():
    found = strategy_gains(World(10, 5), mechanisms=["standard", "ftrl"], trials=20)

    assert [(gain.chance.value, gain.chance.error) for gain in found.gains[:2]] == [(0.1, 0)] * 2
    assert found.gains[-1].gain.value == pytest.approx(6 / 15 - 0.1, abs=0.005)


def test_under_standard_the_best_entrant_gains_by_extremising():
    found = strategy_gains(World(30, 10), rank=1, mechanisms=["standard"], trials=100)

    gain = {each.strategy: each.gain for each in found.gains}
    assert gain["extremise"].value > 2 * gain["extremise"].error


@pytest.mark.parametrize(
    ("strategy", "report"), [("extremise", 0.81 / 0.82), ("hedge", 0.8), ("copy", 0.2), ("pool", 0.45)]
)
def test_what_each_strategy_reports(strategy, report):
    reports = STRATEGIES[strategy].reports(np.array([[0.1, 0.9, 0.2, 0.6]]), 1, generator(0))

    assert reports.tolist() == [[pytest.approx(report)]]


def test_a_seed_fixes_the_result_and_global_state_is_left_alone():
    threads, state = torch.get_num_threads(), np.random.get_state()[1].copy()

    first, again, other = (select(World(5, 5), trials=3, seed=seed) for seed in (1, 1, 2))

    assert first == again != other
    assert torch.get_num_threads() == threads and (np.random.get_state()[1] == state).all()


def test_the_largest_plan_takes_fewer_trials_and_reports_its_error():
    found = planner.plan(planner.ENTRANTS[1], planner.QUESTIONS[1])

    selection = found.selection
    assert selection.trials == 20 > planner.SELECTION_WORK / work_of_trial(selection.world, MECHANISMS)
    assert all(pick.best.error > 0 and pick.nearly_best.error > 0 for pick in selection.picks)
    assert len(json.loads(json.dumps(asdict(found), allow_nan=False))["needs"]) == 6


def test_the_largest_field_has_time_for_every_strategy():
    found = planner.plan_strategies(planner.ENTRANTS[1], planner.QUESTIONS[1])

    assert len(json.loads(json.dumps(asdict(found), allow_nan=False))["gains"]) == 36


def test_lotteries_are_nearly_blind_at_a_real_size():
    odds = planner.lottery_odds(1683, 50)

    assert odds.blind < odds.elf_single.value < odds.elf.value < 1.2 * odds.blind
    assert odds.blind < odds.ftrl.value < planner.lottery_odds(1683, 50, eta=0.2).ftrl.value


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: World(2), "entrants must be from 3"),
        (lambda: World(100_000, 5000), "Entrants × questions"),
        (lambda: World(best_noise=0.5), "worst entrant's noise"),
        (lambda: World(herding=math.nan), "Herding"),
        (lambda: select(World(), trials=1), "trials"),
        (lambda: strategy_gains(World(), rank=101), "rank must be from 1 to 100"),
        (lambda: planner.plan(2001, 10), "from 3 to 2,000"),
        (lambda: planner.lottery_odds(10, 501), "from 2 to 500"),
        (lambda: planner.plan(10, 10, eta=1), "eta must be"),
    ],
)
def test_impossible_requests_are_refused(ask, message):
    with pytest.raises(ValueError, match=message):
        ask()


def test_importing_the_lab_loads_nothing_heavy():
    code = (
        "import sys; from scoring.lab import evaluation, online, planner, presets; "
        "print({'torch', 'matplotlib', 'django'} & set(sys.modules))"
    )
    root = Path(scoring.__file__).parents[1]

    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).strip() == "set()"
