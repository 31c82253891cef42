from functools import partial

import numpy as np
import pytest
import torch

import scoring
from scoring.grid import LOSS_SCALE
from scoring.kernels import blocks, devices, loaded
from scoring.lab.worlds import World
from scoring.mechanisms import blend
from scoring.sheet import sheet_from_matrix
from scoring.workings import Workings

from .oracle import Oracle
from .sheets import assert_same, star


def contest(seed, luck, questions=30, entrants=40):
    """Everyone shares a mistake. With no luck, outcomes are the truth, as in a quiz."""
    rng = np.random.default_rng(seed)
    truth = rng.uniform(0.2, 0.8, questions) if luck else rng.integers(2, size=questions)
    shared = 0 if luck else (0.5 - truth[:, None]) * rng.uniform(0, 2, (questions, 1))
    errors = shared + rng.normal(0, 0.3, (questions, entrants))
    forecasts = truth[:, None] + errors * rng.uniform(0.1, 1, entrants)
    return sheet_from_matrix(forecasts.clip(0, 1), rng.random(questions) < truth)


def weight(sheet, **options):
    return scoring.score_sheet(sheet, "blend", **options).options["outcome_weight"]


def test_outcomes_count_for_more_where_they_hold_no_luck():
    assert max(weight(contest(seed, luck=True)) for seed in range(5)) < 0.35
    assert min(weight(contest(seed, luck=False)) for seed in range(5)) > 0.45


@pytest.mark.parametrize("missed", ["neutral", "field"])
def test_the_weight_is_the_definitions_with_guests_and_gaps(missed):
    sheet = contest(1, luck=False, questions=12, entrants=25)
    sheet.forecasts[np.random.default_rng(0).random((12, 25)) < 0.15] = -1
    options = {"missed": missed, "min_coverage": 0.8}
    oracle = Oracle(sheet, **options)
    assert 3 < len(oracle.field) < 25
    assert weight(sheet, **options) == float(oracle.outcome_weight()) > 0.25


@pytest.mark.parametrize("entrants", [4, 8, 30])
def test_by_default_a_nearly_perfect_entrant_wins_among_guessers(entrants):
    sheet = star(entrants, questions=8)
    assert scoring.score_sheet(sheet, "blend", least_weight=0.25).ranks[0] > 1
    assert scoring.score_sheet(sheet, "blend").ranks[0] == 1


@pytest.mark.parametrize("missed", ["neutral", "field"])
def test_the_guard_is_the_definitions_with_ties_gaps_and_guests(missed):
    raised = 0
    for seed in range(6):
        sheet = star(32, 5, seed).take(None, [0, *range(32), 3, 5])  # copies, who tie
        sheet.forecasts[np.random.default_rng(seed).random(sheet.forecasts.shape) < 0.06 * (seed % 3)] = -1
        options = {"missed": missed, "min_coverage": 0.8}
        result = scoring.score_sheet(sheet, "blend", **options)
        assert result.options["outcome_weight"] == float(Oracle(sheet, **options).outcome_weight())
        raised += "raised from" in result.workings.account()
    assert raised >= 3


@pytest.mark.parametrize(
    ("entrants", "least"), [(3, 100), (4, 85), (10, 50), (59, 30), (60, 25), (10**5, 25)]
)
def test_a_small_field_has_a_higher_floor(entrants, least):
    assert blend.least_percent("auto", entrants) == least
    assert blend.least_percent(0.4, entrants) == 40


def test_blend_is_the_default():
    sheet = star(8)
    assert scoring.score_sheet(sheet).mechanism == "blend"
    assert scoring.score(sheet.forecasts / 10**6, sheet.outcomes / 10**6).mechanism == "blend"


def test_the_weight_does_not_depend_on_order_threads_or_chunks(monkeypatch):
    sheet, rng = contest(2, luck=False, entrants=20_000), np.random.default_rng(0)
    usual, columns = scoring.score_sheet(sheet, "blend"), rng.permutation(20_000)
    assert usual.options["outcome_weight"] > 0.25
    monkeypatch.setattr(blocks, "EXACT_TERMS", 777)
    monkeypatch.setattr(devices, "THREADED_CELLS", 0)
    monkeypatch.setitem(loaded.BLOCK_CELLS, "cpu", 1)
    before = torch.get_num_threads()
    try:
        for threads in (1, 3):
            torch.set_num_threads(threads)
            assert_same(
                usual, scoring.score_sheet(sheet.take(rng.permutation(30), columns), "blend"), columns
            )
    finally:
        torch.set_num_threads(before)


def test_a_board_whose_weighted_totals_pass_int64_is_ranked_exactly():
    forecasts = np.tile([1.0, 1.0, 1.0, 0.0], (60_000, 1))
    forecasts[0, :2] = 0.999999, 0.999998
    sheet = sheet_from_matrix(forecasts, np.zeros(60_000))
    standard, womac, blend = (
        scoring.score_sheet(sheet, name, least_weight=0.25) for name in ("standard", "womac", "blend")
    )
    percent = round(100 * blend.options["outcome_weight"])
    exact = [
        percent * int(b) + (100 - percent) * int(d)
        for b, d in zip(standard.totals, womac.totals, strict=True)
    ]
    assert max(exact) > 2**63 and percent > 25
    assert blend.totals.tolist() == [total // 100 for total in exact]
    assert blend.ranks.tolist() == [1 + sum(other < own for other in exact) for own in exact]


def test_totals_under_one_unit_apart_are_not_a_tie():
    sheet = sheet_from_matrix(np.random.default_rng(0).integers(4, size=(3, 12)) / 10**6, [0, 0, 0])
    result, exact = (
        each(sheet, outcome_weight=0.01) for each in (partial(scoring.score_sheet, mechanism="blend"), Oracle)
    )
    exact = list(exact.blend().values())
    assert len(set(result.totals)) < len(set(exact))
    assert result.ranks.tolist() == [1 + sum(other < own for other in exact) for own in exact]


@pytest.mark.parametrize(("given", "same_as"), [("100%", "standard"), (0, "womac")])
def test_the_ends_are_its_two_parts(given, same_as):
    sheet = contest(0, luck=True)
    blend = scoring.score_sheet(sheet, "blend", outcome_weight=given)
    assert blend.totals.tolist() == scoring.score_sheet(sheet, same_as).totals.tolist()


@pytest.mark.parametrize("given", ["auto", 0.1])
def test_a_board_too_small_for_panels_is_scored_on_outcomes_alone(given):
    result = scoring.score([[0.2, 0.5], [0.1, 0.3]], [1, 0], "blend", outcome_weight=given)
    assert result.scores.tolist() == pytest.approx([0.325, 0.17]) and result.options["outcome_weight"] == 1
    assert "100%" in result.workings.account()
    assert [line.loss for line in result.workings.explain(1, probabilities=[0.5, 0.3])] == [0.25, 0.09]


@pytest.mark.parametrize("wrong", [25, 0.255, "12.5%", -0.1, "101%", "half", float("nan")])
def test_a_weight_is_a_whole_percentage(wrong):
    with pytest.raises(scoring.BadOption, match="whole percentage"):
        scoring.registry.clean_options({"outcome_weight": wrong})


def test_every_whole_percentage_is_taken_however_it_is_written():
    for percent in range(101):
        for written in (percent / 100, f"{percent}%", percent * 0.01):
            assert (
                scoring.registry.clean_options({"outcome_weight": written})["outcome_weight"] == percent / 100
            )


def test_each_reason_for_a_weight_has_its_own_account_which_survives_storage():
    boards = [(True, {}), (False, {}), (True, {"outcome_weight": 0.25})]
    results = [scoring.score_sheet(contest(0, luck), "blend", **options) for luck, options in boards]
    accounts = [Workings.from_bytes(each.workings.to_bytes()).account() for each in results]
    assert len(set(accounts)) == 3
    for account, result in zip(accounts, results, strict=True):
        assert f"{result.options['outcome_weight']:.0%}" in account


def test_the_account_of_a_small_class_says_where_its_weight_comes_from():
    forecasts = [[0.7, 0.6, 0.75, 1], [0.3, 0.4, 0.2, 0], [0.6, 0.5, 0.65, 0.9]]
    account = scoring.score(forecasts, [1, 0, 1], "blend").workings.account()
    assert account.startswith("Outcomes count for 85% here")
    assert "85% is the least that outcomes can count with 4 ranked entrants" in account
    assert "towards 85%" not in account


def test_losses_by_question_add_up_to_the_score():
    sheet = contest(3, luck=False)
    losses = scoring.question_losses(sheet, "blend")
    assert losses.mean(0) / LOSS_SCALE == pytest.approx(scoring.score_sheet(sheet, "blend").scores, abs=1e-12)


def test_a_higher_least_weight_and_wider_panels_cut_what_copying_gains():
    world, rng, wins = World(), np.random.default_rng(0), np.zeros(2)
    for _ in range(60):
        played = world.draw(rng)
        played.forecasts[:, -1] = np.median(played.forecasts[:, :-1], axis=1)
        wins += [
            played.win_chances("blend", each, rng)[-1] for each in ({}, {"least_weight": "40%", "k": 0.3})
        ]
    assert wins[0] > 2 * wins[1] and wins[0] > 8
