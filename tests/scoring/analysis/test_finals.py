"""Rank intervals and the look-alike review of a test set, under every metric."""

from dataclasses import replace

import numpy as np
import pytest

from scoring import metrics
from scoring.analysis import bootstrap, bootstrap_finals, compare_finals, finals_resampling
from scoring.analysis.resampling import draw_lots
from scoring.finals import Finals, rank_finals
from scoring.metric import Targets

from ..solutions import CASES, World, solution_of


def intervals(solution, made, barred=()):
    finals, entrants = Finals(made), np.arange(max(made) + 1)
    ranks = rank_finals(solution, "all", finals, entrants, barred).scores.ranks
    return bootstrap_finals(solution, "all", finals, entrants, ranks)


@pytest.mark.parametrize(("metric", "kind"), CASES)
def test_a_clear_winner_is_called_and_equals_are_not(metric, kind):
    world = World(metric, kind, rows=1500)
    equals = {entrant: [world.submission(1)] for entrant in range(1, 9)}
    close = intervals(world.solution, equals)
    assert close.too_close_to_call and (close.worst - close.best)[1:].min() > 0
    more = {9: [world.submission(2), world.submission(0.3)], 10: [world.submission(0)]}
    clear = intervals(world.solution, equals | more, barred=[10])
    assert not clear.too_close_to_call and not clear.provisional
    assert [each[9:].tolist() for each in (clear.best, clear.worst, clear.leads)] == [[1, 0]] * 3


@pytest.mark.parametrize(
    ("metric", "kind", "rows", "classes"),
    [(*case, 300, 4) for case in CASES if case[0] != "brier"]
    + [("auc", "binary", 4000, 2), ("f1", "choice", 600, 400)],
)
def test_a_gap_varies_as_much_over_resamples_as_over_fresh_test_sets(metric, kind, rows, classes):
    world = World(metric, kind, 30 * rows, classes=classes)
    metric, rng = world.solution.metric, world.rng
    (targets, one), (_, other) = (next(world.solution.columns_of(world.submission(), "all")) for _ in "ab")
    lots, counts = draw_lots(rows, 400, rng)

    def means(values):
        return counts @ np.bincount(lots, values) / (counts @ np.bincount(lots))

    def gap(score, chosen, *more):
        some = Targets(kind, targets.classes, targets.values[chosen])
        return score(some, one[chosen], *more) - score(some, other[chosen], *more)

    quick = gap(metric.resampled, np.arange(rows), means)
    afresh = [float(gap(metric.score, rng.integers(30 * rows, size=rows))) for _ in range(400)]
    assert quick.std() == pytest.approx(np.std(afresh), rel=0.2)
    assert quick.mean() == pytest.approx(float(gap(metric.score, np.arange(rows))), abs=quick.std() / 4)


def test_each_resample_takes_an_entrants_best_final_again():
    halves = np.arange(40) % 2.0
    found = intervals(
        solution_of("mae", "numeric", np.zeros(40)), {1: [halves, 1 - halves], 2: [halves * 0 + 0.501]}
    )
    assert found.leads.tolist() == [0, 1, 0]


def test_equal_finals_share_the_lead_and_an_empty_field_has_none():
    world = World("auc", "binary", rows=4)
    same = [world.submission()]
    found = intervals(world.solution, {1: same, 2: same})
    assert found.leads.tolist() == [0, 0.5, 0.5] and found.too_close_to_call and found.provisional
    assert not intervals(world.solution, {1: same}, barred=[1]).too_close_to_call


def test_smaller_samples_stand_in_for_a_metric_that_has_only_a_score(monkeypatch):
    world = World("rmse", "numeric", rows=6000)
    made = {entrant: [world.submission(1 + entrant / 150)] for entrant in range(12)}
    quick = intervals(world.solution, made)
    plain = replace(world.solution.metric, resampled=None)
    monkeypatch.setattr(metrics, "get", lambda name: plain)
    monkeypatch.setattr(finals_resampling, "RESCORED_CELLS", 0)
    slow = intervals(world.solution, made)
    assert (quick.resamples, slow.resamples) == (1000, 200)
    assert abs(quick.best - slow.best).max() <= 1 and abs(quick.worst - slow.worst).max() <= 1


def test_a_sheet_of_many_rows_is_resampled_by_lot_as_finals_are():
    world = World("brier", "binary", rows=6000)
    made = {entrant: [world.submission(1 + entrant / 100)] for entrant in range(8)}
    sheet = world.solution.sheet(
        "all", np.column_stack([each[0] for each in made.values()]), np.zeros(8, bool)
    )
    by_sheet, by_finals = bootstrap(sheet, "standard", device="cpu"), intervals(world.solution, made)
    assert np.array_equal([by_sheet.best, by_sheet.worst], [by_finals.best, by_finals.worst])
    assert by_sheet.usual.shape == (6000,) and (by_sheet.worst > by_sheet.best).any()


def field(world):
    """Each entrant's two finals differ on one row, as an honest entrant's may."""
    firsts = {entrant: world.submission() for entrant in range(10, 30)}
    return {entrant: [first, nudged(world, first)] for entrant, first in firsts.items()}


def nudged(world, final):
    return np.r_[world.submission()[: world.solution.width], final[world.solution.width :]]


@pytest.mark.parametrize(
    ("metric", "kind", "columns", "classes"),
    [(*case, 1, 4) for case in CASES]
    + [("accuracy", "choice", 2, 10_000), ("auc", "binary", 120, 2), ("rmse", "numeric", 3, 0)],
)
def test_a_copy_of_any_final_is_found_and_nobody_else(metric, kind, columns, classes):
    world = World(metric, kind, rows=400, columns=columns, classes=classes)
    made = field(world)
    assert compare_finals(world.solution, Finals(made)).groups == []
    made[77] = [world.submission(), nudged(world, made[12][1])]
    found = compare_finals(world.solution, Finals(made))
    assert [group.members for group in found.groups] == [(12, 77)] and found.unjudged == 0


def test_a_copy_on_another_scale_is_found_under_auc():
    world = World("auc", "binary", rows=400)
    made = field(world)
    made[77] = [np.log(made[12][0]) * 1e9]
    assert [group.members for group in compare_finals(world.solution, Finals(made)).groups] == [(12, 77)]


def test_one_entrants_wild_numbers_make_nobody_look_alike():
    world = World("rmse", "numeric", rows=400)
    made = field(world) | {77: [world.submission() * 1e300]}
    assert compare_finals(world.solution, Finals(made)).groups == []
    assert intervals(world.solution, made).best[77] == 21
