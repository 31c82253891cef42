from dataclasses import replace

import numpy as np
import pytest

import scoring
from scoring import registry
from scoring.grid import MISSED, SCALE
from scoring.kernels import auto_k, loaded
from scoring.kernels.devices import CPU
from scoring.learners import LEARNERS
from scoring.sheet import rows_of, sheet_from_matrix

from .oracle import Oracle
from .sheets import assert_same, random_case, random_sheet


def references(sheet, options, columns):
    workings, oracle = scoring.score_sheet(sheet, "womac", **options).workings, Oracle(sheet)
    return [[line.reference for line in workings.explain(j, oracle.column(j))] for j in columns]


def skilled(seed, questions, entrants):
    rng = np.random.default_rng(seed)
    chances = rng.random((questions, 1))
    noise = rng.normal(size=(questions, entrants)) * rng.uniform(0, 0.4, entrants)
    return (chances + noise).clip(0, 1), (rng.random(questions) < chances[:, 0]) * 1.0


def best_k_by_trying(sheet, percentages, **options):
    options = registry.clean_options(options)
    ready, shares = loaded.LoadedSheet(sheet, options, CPU), [percent / 100 for percent in percentages]
    return min(shares, key=lambda k: int(auto_k._exact_losses(ready, options | {"k": k}).sum()))


def test_a_worked_example():
    # Records for the first question come from the second, where the order is 0, 1, 2; and the other way
    # round it is 2, 1, 0. With one seat, each entrant is compared with the best of the other two.
    result = scoring.score([[0.2, 0.5, 0.9], [0.1, 0.3, 0.7]], [1, 0], "womac", min_panel=1)
    assert result.scores == pytest.approx(
        [(0.3**2 + 0.6**2) / 2, (0.3**2 + 0.4**2) / 2, (0.7**2 + 0.4**2) / 2]
    )
    assert result.ranks.tolist() == [2, 1, 3]


@pytest.mark.parametrize("learner", LEARNERS)
def test_own_forecasts_never_move_own_references(learner):
    for seed in range(12):
        sheet, options = random_case(seed, learner)
        column, before = seed, references(sheet, options, [seed])
        others = random_case(seed, learner)[0].forecasts
        # The truth puts the entrant on every panel, and a neighbour's forecasts put them in a tie.
        for values in (
            sheet.outcomes,
            np.where(others[:, column - 1] < 0, sheet.outcomes, others[:, column - 1]),
        ):
            forecasts = sheet.forecasts.copy()
            forecasts[:, column] = np.where(forecasts[:, column] == MISSED, MISSED, values)
            assert references(replace(sheet, forecasts=forecasts), options, [column]) == before


@pytest.mark.parametrize("learner", LEARNERS)
def test_an_outcome_never_moves_its_own_references(learner):
    moved_elsewhere = 0
    for seed in range(12):
        sheet, options = random_case(seed, learner)
        question, outcomes = seed % 3, sheet.outcomes.copy()
        rows = rows_of(np.array([question]), sheet.widths())
        outcomes[rows] = SCALE - outcomes[rows] if len(rows) == 1 else np.roll(outcomes[rows], 1)
        before = references(sheet, options, range(12))
        after = references(replace(sheet, outcomes=outcomes), options, range(12))
        assert [lines[question] for lines in after] == [lines[question] for lines in before]
        moved_elsewhere += after != before
    assert moved_elsewhere


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("k", [0.2, "auto"])
def test_no_learner_depends_on_order_or_chunks(learner, k, monkeypatch):
    for seed in range(3):
        sheet, options = random_case(seed, learner, questions=8, entrants=40)
        expected = scoring.score_sheet(sheet, "womac", **options | {"k": k})
        rng = np.random.default_rng(seed)
        rows, columns = rng.permutation(8), rng.permutation(40)
        with monkeypatch.context() as patch:
            patch.setitem(loaded.BLOCK_CELLS, "cpu", 100)
            patch.setattr("scoring.regression.CHUNK_CELLS", 40)
            assert_same(
                expected,
                scoring.score_sheet(sheet.take(rows, columns), "womac", **options | {"k": k}),
                columns,
            )


@pytest.mark.parametrize("k", [0.07, "0.07", "7%", 0.07000000000000002])
def test_seven_percent_of_a_hundred_peers_is_seven(k):
    forecasts = np.linspace(0, 1, 101)[None].repeat(2, 0)
    workings = scoring.score(forecasts, [1, 1], "womac", k=k, min_panel=1).workings
    assert [line.panel_size for line in workings.explain(0, [(0,), (0,)])] == [7, 7]


def test_by_topic_is_one_board_a_topic():
    sheet = random_sheet(2, questions=15, entrants=20, gaps=0)
    topics = np.array([question.topic for question in sheet.questions])
    parts = [
        scoring.score_sheet(sheet.take(np.flatnonzero(topics == topic)), "womac").totals
        for topic in set(topics)
    ]
    assert len(parts) == 3
    assert (scoring.score_sheet(sheet, "womac", by_topic=True).totals == sum(parts)).all()
    assert (scoring.score_sheet(sheet, "womac").totals != sum(parts)).any()


@pytest.mark.parametrize("learner", ["mean", "logit"])
@pytest.mark.parametrize("spread", [1, 1e-5])
def test_auto_k_discards_no_better_k_in_a_large_field(learner, spread):
    """Where forecasts differ by a few grid units, rounding decides which k is best."""
    forecasts, outcomes = skilled(4, 4, 300)
    forecasts[np.random.default_rng(0).random(forecasts.shape) < 0.1] = np.nan
    sheet = sheet_from_matrix(0.4 + (forecasts - 0.4) * spread, outcomes)
    chosen = scoring.score_sheet(sheet, "womac", k="auto", learner=learner).options["k"]
    assert chosen == best_k_by_trying(sheet, range(1, 101), learner=learner)


@pytest.mark.parametrize("learner", ["mean", "logit"])
def test_auto_k_discards_no_better_k_in_a_tiny_field(learner):
    """Here each insider's reference lies far from the others'."""
    percentages = [1, 21, 26, 41, 51, 61, 76, 81]  # where four or five peers gain a seat
    for seed in range(50):
        sheet, options = sheet_from_matrix(*skilled(seed, 3, 5)), {"learner": learner, "min_panel": 1}
        chosen = scoring.score_sheet(sheet, "womac", k="auto", **options).options["k"]
        assert chosen == best_k_by_trying(sheet, percentages, **options)


def test_auto_k_takes_the_smallest_on_a_tie():
    assert scoring.score(np.full((3, 40), 0.3), [1, 0, 1], "womac", k="auto").options["k"] == 0.01


@pytest.mark.parametrize("wrong", [0, 0.5, 1])
def test_the_logistic_fit_survives_a_panel_that_is_sure_and_wrong(wrong):
    rng = np.random.default_rng(0)
    outcomes = rng.integers(0, 2, 25)
    sheet = sheet_from_matrix(outcomes[:, None] ^ (rng.random((25, 4)) < wrong), outcomes)
    oracle = Oracle(sheet, learner="logistic")
    losses = scoring.question_losses(sheet, "womac", learner="logistic")
    assert losses.tolist() == oracle.losses(oracle.references())


def test_refusals_say_why():
    with pytest.raises(
        scoring.Refused, match=r"at least 3 ranked entrants and 2 resolved questions.*has 2 and 3"
    ):
        scoring.score(np.full((3, 2), 0.5), [1, 0, 1], "womac")
    sheet = random_sheet(0, kinds=["choice"])
    results = scoring.score_all(sheet, {"learner": "logit"})
    assert "logit learner cannot score choice questions" in str(results["womac"])
    assert results["standard"].ranks.any()


def test_workings_do_not_grow_with_the_field():
    result = scoring.score(*skilled(0, 20, 20_000), "womac")
    assert len(result.workings.to_bytes()) < 5_000


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("cells", [1, 3_000, 2**20])
def test_totals_found_by_shifting_are_the_sums_of_each_loss(monkeypatch, gaps, cells):
    """A few entrants are far ahead, so that the panels' blocks are joined."""
    monkeypatch.setitem(loaded.BLOCK_CELLS, "cpu", cells)
    rng = np.random.default_rng(0)
    outcomes = rng.integers(2, size=90)
    forecasts = abs(outcomes[:, None] - rng.random((90, 400)) * np.where(np.arange(400) % 9, 1, 0.1))
    forecasts[:, 360:][rng.random((90, 40)) < gaps * np.linspace(0, 4, 40)] = np.nan
    sheet, options = sheet_from_matrix(forecasts, outcomes), {"k": 0.02, "min_panel": 1, "min_coverage": 0.5}
    scores = scoring.score_sheet(sheet, "womac", **options)
    each = scoring.question_losses(sheet, "womac", **options)
    assert (scores.totals == np.where(np.isnan(scores.scores), 0, each.sum(0))).all()
    monkeypatch.setattr(loaded.LoadedSheet, "stretches", lambda self, columns: self.blocks)
    assert (each == scoring.question_losses(sheet, "womac", **options)).all()


def test_the_largest_losses_add_up_exactly():
    """Their sums are far past 2⁵³, along a row and down a column."""
    for questions, entrants in (12_001, 3), (2, 12_001):
        sheet = sheet_from_matrix(np.full((questions, entrants), 0.999999), np.zeros(questions))
        results = scoring.score_all(sheet, {})
        assert set(results["standard"].totals.tolist()) == {2 * 999_999**2 * questions}
        assert set(results["elf"].workings.details["field_sums"].tolist()) == {2 * 999_999**2 * entrants}
        assert not scoring.score_sheet(sheet, "womac").totals.any()
