from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import product
from zoneinfo import ZoneInfo

import numpy as np
import pytest

import scoring
from scoring import registry
from scoring.analysis import bootstrap, lookalikes, odds
from scoring.cutoffs import Schedule, standing_at
from scoring.grid import MISSED, SCALE
from scoring.kernels import loaded
from scoring.lab.evaluation import evaluate
from scoring.lottery.draws import award_points
from scoring.sheet import Sheet, SheetQuestion
from scoring.workings import Workings

from .oracle import Oracle, loss
from .sheets import KINDS, assert_same, random_options, random_sheet

START, DAY = datetime(2030, 3, 30, tzinfo=UTC), timedelta(days=1)
BUILT_IN = [mechanism.name for mechanism in registry.BUILT_IN]


def season(seed, checkpoints=4, questions=6, entrants=12, kinds=KINDS):
    """Entrants arrive and update at random, and some questions end early or before any checkpoint."""
    rng, base = np.random.default_rng(seed), random_sheet(seed, questions, entrants, kinds, gaps=0)
    listed, rows, outcomes = [], [], []
    for index, question in enumerate(base.questions):
        one, live = base.take([index]), int(rng.integers(checkpoints + 1)) if index > 1 else checkpoints
        arrivals = rng.integers(-2, checkpoints + 1, entrants) * (np.arange(entrants) > 2)
        for turn in range(live):
            rows.append(np.where(arrivals <= turn, one.forecasts[:, rng.permutation(entrants)], MISSED))
            outcomes.append(one.outcomes)
        listed.append(replace(question, live=live))
    return Sheet(
        tuple(listed), np.vstack(rows).astype(np.int32), np.hstack(outcomes), base.barred, checkpoints
    )


def binary(turns, outcome, checkpoints):
    """One question, from each live checkpoint's forecasts."""
    rows = np.rint(np.nan_to_num(np.array(turns, float) * SCALE, nan=MISSED)).astype(np.int32)
    question = SheetQuestion(live=len(rows))
    return Sheet((question,), rows, np.full(len(rows), outcome * SCALE, np.int32), None, checkpoints)


def by_turn(sheet):
    turns = tuple(replace(question, live=1) for question in sheet.questions for _ in range(question.live))
    return replace(sheet, questions=turns, checkpoints=1)


def test_checkpoints_are_evenly_spaced_in_real_time_and_rounded_down():
    assert Schedule(3, START, START + timedelta(microseconds=10)).times() == [
        START + timedelta(microseconds=step) for step in (3, 6, 10)
    ]
    local = [moment.astimezone(ZoneInfo("Europe/Berlin")) for moment in (START, START + 2 * DAY)]
    assert Schedule(2, *local).times() == [START + DAY, START + 2 * DAY]  # the clocks change between


def test_a_checkpoint_on_the_cutoff_is_live_and_a_forecast_on_a_checkpoint_misses_it():
    moments = Schedule(4, START, START + 4 * DAY).live(START + 3 * DAY)
    history = [("early", START + DAY), ("later", START + 2.5 * DAY), ("late", START + 3 * DAY)]
    assert standing_at(history, moments) == [None, "early", "later"]
    assert standing_at([("imported", None)], moments) == ["imported"] * 3


def test_being_right_early_beats_being_right_at_the_end():
    sheet = binary([[0.9, 0.5], [0.9, 0.5], [0.9, 1]], 1, checkpoints=4)
    assert scoring.score_sheet(sheet, "standard").scores.tolist() == pytest.approx([0.03 / 4, 0.5 / 4])


def expected_loss(reports, hazards, last_chance, divide_by_live=False):
    """Over every way that it can end: Yes after a checkpoint with its hazard, or else at the close."""
    total, still_open = 0.0, 1.0
    endings = [(live, 1, hazard) for live, hazard in enumerate(hazards, 1)]
    for live, outcome, chance in [*endings, (len(reports[0]), 1, last_chance), (len(reports[0]), 0, 1)]:
        sheet = binary(np.transpose(reports)[:live], outcome, len(reports[0]))
        scores = scoring.score_sheet(sheet, "standard").scores
        total += still_open * chance * scores * (len(reports[0]) / live if divide_by_live else 1)
        still_open *= 1 - chance
    return total


@pytest.mark.parametrize(("hazards", "honest"), [((0, 0), (0.2, 0.2, 0.2)), ((0.5, 0.25), (0.7, 0.4, 0.2))])
def test_honesty_is_best_even_if_the_question_can_end_early_only_on_yes(hazards, honest):
    """Honest is the chance of Yes, given that the question is still open at that checkpoint."""
    reports = list(product([step / 20 for step in range(21)], repeat=3))
    losses = expected_loss(reports, hazards, last_chance=0.2)
    assert reports[losses.argmin()] == honest and (losses == losses.min()).sum() == 1
    if any(hazards):  # an average over the time actually open would pay for overstating Yes
        assert reports[expected_loss(reports, hazards, 0.2, divide_by_live=True).argmin()][0] > honest[0]


def test_a_spare_account_at_a_thin_checkpoint_does_not_set_what_absentees_pay():
    nan = np.nan
    sheet = binary([[1, nan, nan, nan, nan, nan], [1, 0.2, 0.2, 0.2, 0.2, nan]], 0, checkpoints=2)
    assert scoring.score_sheet(sheet, "standard", missed="field").scores[1] == pytest.approx(
        (0.25 + 0.04) / 2
    )


@pytest.mark.parametrize("name", BUILT_IN)
def test_forecasts_that_never_change_score_as_if_the_last_counted(name):
    for seed in range(5):
        sheet = random_sheet(seed, kinds=KINDS, gaps=0)
        repeated = sheet.take(np.arange(6).repeat(3))
        lasting = replace(
            repeated, questions=tuple(replace(q, live=3) for q in sheet.questions), checkpoints=3
        )
        once, thrice = (scoring.score_sheet(each, name, **random_options(seed)) for each in (sheet, lasting))
        assert thrice.scores == pytest.approx(once.scores, nan_ok=True, abs=1e-12)


@pytest.mark.parametrize("name", BUILT_IN)
def test_order_and_chunks_change_nothing_and_explanations_add_up(name, monkeypatch):
    for seed in range(6):
        sheet, options = season(seed), random_options(seed)
        result, rng = scoring.score_sheet(sheet, name, **options), np.random.default_rng(seed)
        with monkeypatch.context() as patch:
            patch.setitem(loaded.BLOCK_CELLS, "cpu", 1)
            columns = rng.permutation(12)
            assert_same(
                result, scoring.score_sheet(sheet.take(rng.permutation(6), columns), name, **options), columns
            )
        workings, turns = Workings.from_bytes(result.workings.to_bytes()), Oracle(by_turn(sheet))
        for column in np.flatnonzero(~np.isnan(result.scores))[:5]:
            lines, wanted = workings.explain(column, turns.column(column)), result.scores[column]
            if name == "ftrl":
                wanted = options["eta"] * (6 - result.totals[column] / (4 * scoring.grid.LOSS_SCALE))
            assert sum(line.contribution for line in lines) == pytest.approx(wanted, abs=1e-12)
            assert [len(line.checkpoints) for line in lines] == sheet.live().tolist()


def test_auto_k_is_the_best_over_all_live_checkpoints():
    sheet = season(1, entrants=14, kinds=["binary", "choice"])
    turns, totals = Oracle(by_turn(sheet)), {}
    for k in (percent / 100 for percent in range(1, 101)):
        result = scoring.score_sheet(sheet, "womac", k=k, min_panel=1)
        lines = [result.workings.explain(j, turns.column(j)) for j in np.flatnonzero(result.ranks)]
        totals[k] = sum(
            loss(turn.reference, outcome)
            for own in lines
            for turn, outcome in zip(
                [t for line in own for t in line.checkpoints], turns.outcomes, strict=True
            )
        )
    assert scoring.score_sheet(sheet, "womac", k="auto", min_panel=1).options["k"] == min(
        totals, key=totals.get
    )


def test_a_question_with_no_live_checkpoint_counts_in_the_mean_but_not_towards_coverage():
    one = binary([[0.8, 0.6]] * 2, 1, checkpoints=2)
    sheet = replace(one, questions=(*one.questions, SheetQuestion(live=0)))
    result = scoring.score_sheet(sheet, "standard", min_coverage=1)
    assert (result.scores.tolist(), result.ranks.tolist()) == (pytest.approx([0.02, 0.08]), [1, 2])
    for each in scoring.score_all(sheet.take([1]), {}).values():
        assert isinstance(each, scoring.Refused) or not each.ranks.any()


@pytest.mark.parametrize("questions", [1, 2, 12])
@pytest.mark.parametrize("least_weight", [0.25, None])
def test_a_question_with_no_live_checkpoint_moves_no_rank_weight_or_interval(questions, least_weight):
    for seed in range(4):
        sheet = season(seed, questions=12, entrants=60, kinds=["binary"]).take(range(questions))
        padded = replace(sheet, questions=(*sheet.questions, *[SheetQuestion(live=0)] * 30))
        plain, found = (scoring.score_all(each, {"least_weight": least_weight}) for each in (sheet, padded))
        assert isinstance(found["womac"], scoring.Refused) == (questions == 1)
        assert found["blend"].options == plain["blend"].options
        assert found["blend"].ranks.tolist() == plain["blend"].ranks.tolist()
        shrunk = plain["blend"].scores * questions / (questions + 30)
        assert found["blend"].scores == pytest.approx(shrunk, nan_ok=True)
    one, other = bootstrap(sheet, "blend"), bootstrap(padded, "blend")
    assert (one.worst.tolist(), one.provisional) == (other.worst.tolist(), other.provisional)


def test_what_cannot_score_checkpoints_says_so():
    with pytest.raises(scoring.Refused, match="checkpoints"):
        scoring.score_sheet(season(0, kinds=["binary"]), "blend", learner="linear")
    with pytest.raises(scoring.BadOption, match="times"):
        scoring.score([[0.5]], [1], "standard", checkpoints=5)
    with pytest.raises(scoring.BadOption, match="checkpoints"):
        registry.check_kinds(
            replace(registry.get("standard"), takes_checkpoints=False), {"checkpoints": 2}, []
        )


def test_copies_who_part_at_the_last_checkpoint_are_still_found():
    rows = np.random.default_rng(0).integers(SCALE, size=(30, 1, 20)).repeat(40, 1)
    rows[:, :-1, 1] = rows[:, :-1, 0]
    questions = (SheetQuestion(live=40),) * 30
    sheet = Sheet(questions, rows.reshape(-1, 20).astype(np.int32), np.zeros(1200, np.int32), None, 40)
    assert [group.members for group in lookalikes(sheet)] == [(0, 1)]


def test_intervals_odds_and_experiments_take_a_season():
    sheet = season(2, questions=12, entrants=30)
    ranks, found = scoring.score_sheet(sheet, "blend").ranks, bootstrap(sheet, "blend")
    assert ((found.best <= ranks) & (ranks <= found.worst)).mean() > 0.9
    expected = scoring.score_sheet(sheet, "elf").scores
    assert np.corrcoef(odds(sheet, "elf").chances[ranks > 0], expected[ranks > 0])[0, 1] > 0.9
    assert all(0 < each.average_loss < 1 for each in evaluate(sheet, splits=3, mechanisms=["blend"]).results)


def test_a_point_is_drawn_exactly_where_a_fields_losses_pass_int64():
    entrants, losses = np.arange(1, 60_001), np.random.default_rng(0).integers(2 * SCALE**2, size=60_000)
    once = award_points(b"seed", entrants, [1], [losses])
    assert award_points(b"seed", entrants, [1], [100 * losses], 200 * SCALE**2) == once
