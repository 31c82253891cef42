import numpy as np
import pytest

import scoring
from scoring.learners import LEARNERS
from scoring.workings import Workings

from .oracle import Oracle
from .sheets import random_case, random_options, random_sheet


def assert_matches(result, expected, field):
    assert np.flatnonzero(~np.isnan(result.scores)).tolist() == sorted(expected)
    for column, score in expected.items():
        assert result.scores[column] == pytest.approx(float(score), rel=1e-12, abs=1e-10)
    assert np.flatnonzero(result.ranks).tolist() == field


@pytest.mark.parametrize("name", ["standard", "womac", "blend", "elf", "ftrl", "peer_log"])
def test_scores_and_ranks(name):
    sign = -1 if scoring.registry.get(name).higher_wins else 1
    for seed in range(60):
        sheet, options = random_case(seed)
        oracle, result = Oracle(sheet, **options), scoring.score_sheet(sheet, name, **options)
        expected = oracle.scores(name)
        assert_matches(result, expected, oracle.field)
        assert result.answered.tolist() == oracle.answered
        assert np.flatnonzero(result.guests).tolist() == sorted(set(oracle.entrants) - set(oracle.field))
        if name != "peer_log":  # whose oracle has float noise where there are ties
            for j in oracle.field:
                assert result.ranks[j] == 1 + sum(
                    sign * expected[i] < sign * expected[j] for i in oracle.field
                )


def test_losses_against_outcomes_are_the_same_integers():
    for seed in range(30):
        sheet, options = random_case(seed)
        assert (
            scoring.question_losses(sheet, "standard", **options).tolist()
            == Oracle(sheet, **options).losses()
        )


@pytest.mark.parametrize("learner", LEARNERS)
def test_references_panels_and_losses_are_the_same_integers(learner):
    for seed in range(12 if LEARNERS[learner].fitted else 25):
        sheet, options = random_case(seed, learner)
        oracle = Oracle(sheet, **options)
        references = oracle.references()
        assert scoring.question_losses(sheet, "womac", **options).tolist() == oracle.losses(references)
        workings = Workings.from_bytes(scoring.score_sheet(sheet, "womac", **options).workings.to_bytes())
        for j in oracle.columns:
            for i, line in enumerate(workings.explain(j, oracle.column(j))):
                assert line.reference == references[i][j]
                assert line.panel_size == (len(oracle.panel(i, j, options["k"])) or None)


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_leaving_out_hopeless_entrants_changes_nothing(gaps):
    """Many questions spread the totals, so that most of the field is never considered for a seat."""
    for seed in range(4):
        sheet = random_sheet(seed, questions=30, entrants=24, gaps=0, steps=1 + seed % 2)
        first_rows = sheet.widths().cumsum() - sheet.widths()
        missed = np.random.default_rng(seed).random((30, 24)) < gaps
        sheet.forecasts[missed.repeat(sheet.widths(), 0)] = -1
        assert ((sheet.forecasts[first_rows] < 0) == missed).all()
        oracle = Oracle(sheet, k=0.1, min_panel=1)
        losses = scoring.question_losses(sheet, "womac", k=0.1, min_panel=1)
        assert losses.tolist() == oracle.losses(oracle.references())


@pytest.mark.parametrize(("learner", "cases"), [("mean", 10), ("logit", 6), ("linear", 1), ("logistic", 1)])
def test_auto_k(learner, cases):
    for seed in range(cases):
        sheet = random_sheet(seed, questions=4, entrants=9, kinds=LEARNERS[learner].kinds[:3])
        options = random_options(seed, learner=learner, k="auto", min_panel=1 + seed % 2)
        result, k = scoring.score_sheet(sheet, "womac", **options), Oracle(sheet, **options).k()
        assert result.options["k"] == k
        oracle = Oracle(sheet, **options | {"k": k})
        assert_matches(result, oracle.womac(), oracle.field)
