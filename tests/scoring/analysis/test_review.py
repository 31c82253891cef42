from dataclasses import replace

import numpy as np
import pytest

from scoring.analysis import compare_entrants, likeness, lookalikes
from scoring.grid import MISSED, SCALE
from scoring.sheet import Sheet, SheetQuestion

from .sheets import binary_sheet, real_sheet, simulated

POINT = SCALE // 100


def with_copies(sheet, column, count=5, seed=0):
    """The sheet with copies of one entrant added, each forecast moved by up to two points."""
    original = sheet.forecasts[:, [column]]
    moves = np.random.default_rng(seed).integers(-2, 3, (len(original), count)) * POINT
    copies = np.where(original == MISSED, MISSED, (original + moves).clip(0, SCALE))
    size = sheet.forecasts.shape[1]
    planted = replace(sheet, forecasts=np.hstack([sheet.forecasts, copies]).astype(np.int32))
    return planted, (column, *range(size, size + count))


def flagged(sheet):
    return [group.members for group in lookalikes(sheet)]


def test_acx_complete_has_at_most_two_groups_and_planted_copies_are_flagged():
    sheet = real_sheet("acx2023", "forecasts_complete.csv")
    natural = flagged(sheet)
    assert len(natural) <= 2
    for column in 0, 400, 800, 1200, 1600:
        planted, members = with_copies(sheet, column, seed=column)
        assert sorted(flagged(planted)) == sorted([*natural, members])


@pytest.mark.parametrize(
    ("folder", "most"), [("acx2023", 2), ("gjp2011", 1), ("science_quiz", 3), ("groceries", 0)]
)
def test_real_fields_have_few_groups_yet_a_copy_is_flagged(folder, most):
    sheet = real_sheet(folder)
    assert len(flagged(sheet)) <= most
    column = int((sheet.forecasts != MISSED).sum(0).argmax())
    copied = replace(sheet, forecasts=np.hstack([sheet.forecasts, sheet.forecasts[:, [column]]]))
    assert (column, sheet.forecasts.shape[1]) in flagged(copied)


@pytest.mark.parametrize("questions", [12, 20, 50])
def test_in_a_class_of_25_copies_are_flagged_and_nobody_else(questions):
    for seed in range(20):
        sheet = binary_sheet(simulated(questions, 25, seed))
        assert flagged(sheet) == []
        planted, members = with_copies(sheet, seed, seed=seed)
        assert flagged(planted) == [members]


def test_copies_that_outnumber_the_class_do_not_hide_each_other():
    planted, members = with_copies(binary_sheet(simulated(20, 25)), 3, count=40)
    assert flagged(planted) == [members]


def test_the_evidence_is_the_pair_s_shared_answers_and_distance():
    forecasts = simulated(30, 40)
    forecasts[:, 7] = forecasts[:, 2] + 0.01
    forecasts[:4, 7] = forecasts[4:6, 2] = np.nan
    forecasts[6:9, [2, 7]] = 0.5
    (group,) = lookalikes(binary_sheet(forecasts))
    assert (group.members, group.shared, group.distance) == ((2, 7), 21, pytest.approx(0.01))
    assert 0.15 < group.usual < 0.3


def test_choice_and_numeric_questions_count_by_their_losses():
    rng = np.random.default_rng(0)
    rows = [rng.multinomial(90, rng.dirichlet([1, 1, 1], 30)).T + np.c_[[10, 0, 0]] for _ in range(6)]
    units = np.vstack([*rows, rng.integers(0, 99, (6, 30))]) * POINT
    units[:, 9] = units[:, 4] + POINT * np.array([-2, 2, 0] * 6 + [2] * 6)
    units[:18, [0, 1]], units[18:, [0, 1]] = 333_333, 500_000  # both left every default
    questions = (SheetQuestion("choice", 3),) * 6 + (SheetQuestion("numeric"),) * 6
    (group,) = lookalikes(Sheet(questions, units.astype(np.int32), np.zeros(24, np.int32)))
    assert (group.members, group.shared, group.distance) == ((4, 9), 12, pytest.approx(0.02))


def test_defaults_and_a_few_shared_answers_are_not_evidence():
    forecasts = simulated(40, 30)
    forecasts[:, :4] = 0.5
    forecasts[:5, 2:4] = 0.99  # the same on five easy questions, and defaults elsewhere
    forecasts[:, 5] = forecasts[:, 4]
    forecasts[:17, 4] = forecasts[23:, 5] = np.nan  # the same on the six that both answered
    forecasts[:, 6:8] = np.nan
    assert flagged(binary_sheet(forecasts)) == []


@pytest.mark.parametrize("shape", [(0, 0), (10, 0), (10, 1), (1, 5)])
def test_too_little_to_compare_gives_no_groups(shape):
    assert flagged(binary_sheet(np.full(shape, 0.7))) == []


@pytest.mark.parametrize("questions", [4, 7, 8])
def test_exact_copies_are_found_in_a_short_tournament(questions):
    for seed in range(10):
        forecasts = simulated(questions, 25, seed)
        forecasts[0, 3] = 0.5  # a neutral answer is no evidence, which leaves fewer still
        forecasts[:, [8, 9]] = forecasts[:, [3]]
        assert flagged(binary_sheet(forecasts)) == [(3, 8, 9)]


def test_those_who_answered_too_little_are_counted_as_unjudged():
    forecasts = simulated(20, 25)
    forecasts[5:, :2], forecasts[5:, 2], forecasts[:, 3] = np.nan, 0.5, np.nan
    assert compare_entrants(binary_sheet(forecasts)).unjudged == 3
    assert compare_entrants(binary_sheet(simulated(1, 25))).unjudged == 25


def test_where_strangers_match_by_chance_nobody_is_accused():
    crowd = np.random.default_rng(0).integers(1, 10, (3, 500)) / 10
    found = compare_entrants(binary_sheet(crowd))
    assert (found.groups, found.unjudged) == ([], 500)


def test_a_field_of_identical_entrants_is_one_group():
    assert flagged(binary_sheet(np.full((10, 2100), 0.7))) == [tuple(range(2100))]


def test_a_field_too_large_for_every_pair_still_finds_copies_with_gaps(monkeypatch):
    monkeypatch.setattr(likeness, "EVERY_PAIR", 1_000)
    monkeypatch.setattr(likeness, "NEIGHBOURHOOD", 500)
    forecasts = simulated(40, 2_000)
    rng = np.random.default_rng(1)
    copies = (forecasts[:, :20] + rng.integers(-2, 3, (40, 20)) / 100).clip(0, 1)
    forecasts[:, -20:] = np.where(rng.random(copies.shape) < 0.1, np.nan, copies)
    assert sorted(flagged(binary_sheet(forecasts))) == [(i, forecasts.shape[1] - 20 + i) for i in range(20)]


def test_the_review_does_not_depend_on_how_much_of_the_sheet_it_takes_at_a_time(monkeypatch):
    rng = np.random.default_rng(0)
    kinds = (SheetQuestion(), SheetQuestion("choice", 2)) * 15
    yes = rng.integers(1, 1_000_000, (30, 60))
    yes[:, -1] = yes[:, 0] + 1
    rows = [
        row for each, given in zip(kinds, yes, strict=True) for row in (given, 10**6 - given)[: each.width]
    ]
    sheet = Sheet(kinds, np.array(rows, np.int32), np.zeros(len(rows), np.int32))
    [whole] = lookalikes(sheet)
    monkeypatch.setattr(likeness, "CELLS", 500)
    [in_parts] = lookalikes(sheet)
    assert whole.members == in_parts.members == (0, 59) and whole.usual == pytest.approx(in_parts.usual, 1e-4)
