import numpy as np
import pytest

from scoring.lab.evaluation import evaluate
from scoring.lab.selection import select
from scoring.lab.verdicts import of_selection, of_splits
from scoring.lab.worlds import World

COMPARED = ["womac", "blend"]


def verdict_on(world, seed=0, **settings):
    sheet = world.draw(np.random.default_rng(seed)).sheet
    return evaluate(
        sheet, **{"mechanisms": COMPARED, "splits": 25, "train": [world.questions // 2]} | settings
    )


@pytest.mark.parametrize(
    ("means", "choice"),
    [
        ((0.2, 0.4, 0.39), "Blend"),
        ((0.2, 0.4, 0.3), "WOMAC"),
        ((0.5, 0.2, 0.3), "Standard"),
        ((0.3, 0.31, 0.305), None),
        ((-0.4, -0.1, -0.2), None),
    ],
)
def test_it_names_the_best_unless_blend_does_about_as_well(means, choice):
    noise = np.random.default_rng(0).normal(0, 0.005, (3, 100))
    spearman = dict(zip(("Standard", "WOMAC", "Blend"), np.array(means)[:, None] + noise, strict=True))
    verdict = of_splits(spearman, 20, 10)
    assert verdict.choice == choice and ". " not in verdict.sentence
    assert choice is None or f"{spearman[choice].mean():.2f}" in verdict.sentence


def test_more_splits_of_the_same_questions_do_not_make_a_small_lead_clear():
    noise = np.random.default_rng(0).normal(0, 0.1, 10_000)
    assert of_splits({"Standard": np.full(10_000, 0.3), "WOMAC": 0.35 + noise}, 20, 10).choice is None


def test_where_nobody_has_more_skill_it_seldom_names_a_mechanism():
    equals = World(30, 20, best_noise=0.2, worst_noise=0.2)
    assert sum(verdict_on(equals, seed).verdict.choice is not None for seed in range(15)) <= 1


def test_a_real_lead_is_found():
    assert verdict_on(World(200, 40, herding=0), train=[10], test=30, splits=40).verdict.choice in (
        "WOMAC",
        "Blend",
    )


def test_three_entrants_get_no_correlation_and_no_choice():
    found = verdict_on(World(3, 40))
    assert found.verdict.choice is None
    for result in found.results:
        assert (result.pearson, result.spearman, result.spearman_gap) == (None, None, None)
        assert result.winner_loss is not None


@pytest.mark.parametrize("questions", [10, 11, 12, 13])
def test_ten_resolved_questions_are_enough_for_a_verdict(questions):
    found = verdict_on(World(30, questions), train=[])
    assert max(each.train for each in found.results) + found.test == questions
    assert "resolved questions" not in found.verdict.sentence


@pytest.mark.parametrize("settings", [{"splits": 5}, {"train": [4], "test": 3}, {"mechanisms": ["elf"]}])
def test_too_little_to_go_on_gives_no_choice(settings):
    assert verdict_on(World(200, 40, herding=0), **settings).verdict.choice is None


@pytest.mark.parametrize(
    ("world", "trials", "choice"),
    [
        (World(), 40, "Blend"),
        (World(3, 50), 80, "Blend"),
        (World(100, 10, herding=0), 60, "Blend"),
        (World(), 5, None),
        (World(20, 10, best_noise=0.2, worst_noise=0.2), 20, None),
    ],
)
def test_a_simulation_comes_to_a_choice(world, trials, choice):
    selection = select(world, mechanisms=["oracle", "standard", *COMPARED, "ftrl"], trials=trials)
    assert of_selection(selection).choice == choice


def test_a_simulation_never_advises_womac_and_says_why_it_does_well_there():
    world = World(100, 10, herding=0)
    for mechanisms, choice in (["standard", *COMPARED], "Blend"), (["standard", "womac"], None):
        verdict = of_selection(select(world, mechanisms=mechanisms, trials=60))
        assert verdict.choice == choice and "WOMAC reaches" in verdict.sentence
