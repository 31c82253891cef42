import math
import sys
from dataclasses import replace

import numpy as np
import pytest

from scoring import BadOption, metrics
from scoring.errors import Invalid
from scoring.grid import MISSED, SCALE
from scoring.metric import Targets

from .solutions import CASES, World, solution_of

FLOAT_CASES = [case for case in CASES if case[0] != "brier"]
LARGEST = sys.float_info.max


def score(metric, kind, targets, predictions, **more):
    return solution_of(metric, kind, targets, **more).score(np.array(predictions, float).ravel(), "all")


def by_scikit_learn(metric, kind, classes, truth, given):
    known, scale = pytest.importorskip("sklearn.metrics"), np.arange(classes)
    match metric:
        case "log_loss":
            chances = given / given.sum(1, keepdims=True) if kind == "choice" else np.c_[1 - given, given]
            return known.log_loss(truth, chances.clip(1e-15, 1 - 1e-15), labels=scale)
        case "f1" if kind == "choice":
            return known.f1_score(truth, given, labels=np.unique(truth), average="macro", zero_division=0)
        case "f1":
            return known.f1_score(truth, given, zero_division=0)
        case "kappa":
            return known.cohen_kappa_score(truth, given, labels=scale, weights="quadratic")
    return {
        "auc": known.roc_auc_score,
        "accuracy": known.accuracy_score,
        "rmse": known.root_mean_squared_error,
        "mae": known.mean_absolute_error,
        "rmsle": known.root_mean_squared_log_error,
    }[metric](truth, given)


@pytest.mark.parametrize(("metric", "kind"), FLOAT_CASES)
def test_scores_agree_with_scikit_learn(metric, kind):
    for seed in range(8):
        by_class, rows = (metric, kind) == ("log_loss", "choice"), 60 + 41 * seed
        columns = 1 if by_class else 1 + seed % 3
        world = World(metric, kind, rows, columns, classes=3 + seed**2, seed=seed)  # many go unused
        given, solution = world.submission(noise=0.3 * 2**seed).reshape(rows, -1), world.solution
        if by_class:
            given = (given * world.rng.uniform(0.986, 1.014, (rows, 1))).clip(max=1)
        elif seed % 2 and solution.metric.gives in ("chances", "scores"):
            given = given.round(1)  # ties, and chances of 0 and 1
        elif kind == "numeric":
            unit = 10.0 ** (3 * seed - 9)
            solution, given = replace(solution, targets=solution.targets * unit), given * unit
        assert solution.possible(given.ravel()).all()
        for scope, chosen in solution.rows.items():
            pairs = zip(
                solution.targets[chosen].T, [given[chosen]] if by_class else given[chosen].T, strict=True
            )
            expected = np.mean([by_scikit_learn(metric, kind, world.classes, *pair) for pair in pairs])
            tolerance = 1e-12 if kind == "choice" else 0
            assert solution.score(given.ravel(), scope) == pytest.approx(expected, rel=1e-9, abs=tolerance)


@pytest.mark.parametrize(
    ("metric", "kind", "targets", "predictions", "expected"),
    [
        ("log_loss", "binary", [1, 0], [0, 0.5], (15 * math.log(10) + math.log(2)) / 2),
        ("log_loss", "choice", [0], [0.33, 0.33, 0.33, 0], math.log(3)),
        ("auc", "binary", [0, 0, 1, 1], [-1e300, 0.0, -0.0, 5e-324], 3.5 / 4),
        ("auc", "binary", [1, 1, np.nan], [1, 2, 3], 0.5),
        ("accuracy", "choice", [[0, 1], [2, 3]], [[0, 1], [2, 0]], 0.75),
        ("f1", "binary", [0, 0], [0, 0], 0),
        ("f1", "choice", [0, 0, 1], [0, 3, 1], (2 / 3 + 1) / 2),
        ("kappa", "choice", [2, 2], [2, 2], 0),
        ("kappa", "choice", [0, 3], [3, 0], -1),
        ("rmse", "numeric", [0, 0], [3e200, -4e200], 12.5**0.5 * 1e200),
        ("rmse", "numeric", [0], [1e-200], 1e-200),
        ("mae", "numeric", [0, 0, 0], [LARGEST, -LARGEST, LARGEST], LARGEST),
        ("mae", "numeric", [-LARGEST], [LARGEST], LARGEST),
        ("rmsle", "numeric", [0], [1e-18], 1e-18),
        ("rmsle", "numeric", [0], [LARGEST], math.log(LARGEST)),
    ],
)
def test_known_scores(metric, kind, targets, predictions, expected):
    assert score(metric, kind, targets, predictions) == pytest.approx(expected, rel=1e-14, abs=0)


@pytest.mark.parametrize(("metric", "kind"), FLOAT_CASES)
def test_the_order_of_the_rows_changes_no_bit(metric, kind):
    world = World(metric, kind, rows=999)
    given, order = world.submission().reshape(999, -1), world.rng.permutation(999)
    assert score(metric, kind, world.truth, given) == score(metric, kind, world.truth[order], given[order])


def test_equal_counts_of_mistakes_tie_whichever_columns_they_are_in():
    wrong = [np.c_[np.arange(7) < first, np.arange(7) < 6 - first] for first in range(7)]
    assert {score("accuracy", "binary", np.zeros((7, 2)), each) for each in wrong} == {8 / 14}


def test_scores_have_the_same_bits_on_every_machine():
    """Published bundles rest on these. To change one, raise `scoring.VERSION` and keep the old."""
    steps = np.arange(1, 1001)
    shares, grades = steps * 7919 % 1009 / 1009, steps**2 % 7 % 4
    found = [
        score("log_loss", "binary", grades % 2, shares),
        score("log_loss", "choice", grades, np.c_[shares, 1 - shares, shares, 1 - shares] / 2.01),
        score("f1", "choice", grades, steps % 3),
        *(score(metric, "numeric", grades * 1.1, shares * 9) for metric in ("rmse", "mae", "rmsle")),
    ]
    assert found == [
        1.0003202532852267,
        1.686804272948904,
        0.3308151317802872,
        4.5029749251015225,
        3.7555086223984144,
        1.2747660423429836,
    ]


@pytest.mark.parametrize("name", ["auc", "rmse"])
def test_a_loss_key_keeps_the_order_and_every_bit_of_a_score(name):
    metric = metrics.get(name)
    scores = [-LARGEST, -1.0, -5e-324, 0.0, 5e-324, 0.3, math.nextafter(0.3, 1), LARGEST]
    keys = [metric.key_of(each) for each in scores]
    assert keys == sorted(set(keys), reverse=metric.higher_wins) and MISSED not in keys
    assert metric.score_of(np.array(keys)).tolist() == scores == [metric.score_of(key) for key in keys]
    assert metric.key_of(-0.0) == 0 and repr(metric.score_of(0)) == "0.0"
    assert metric.key_of(math.nan) == metric.key_of(math.inf) == metric.key_of(-math.inf) == max(keys)


@pytest.mark.parametrize("kind", ["binary", "choice", "numeric"])
def test_briers_formula_is_what_the_grid_computes(kind):
    world = World("brier", kind)
    solution, given = world.solution, world.submission()
    targets = Targets(kind, world.classes, solution.target_array / (1 if kind == "choice" else SCALE))
    expected = solution.metric.score(targets, given.reshape(90, -1).squeeze() / SCALE)
    assert solution.score(given, "all") == pytest.approx(float(expected), rel=1e-9)


@pytest.mark.parametrize(("metric", "kind"), CASES)
def test_a_blank_target_is_not_scored_and_no_rows_score_alike(metric, kind):
    world = World(metric, kind)
    given, targets = world.submission(), np.where(np.arange(90)[:, None] % 3, world.truth, np.nan)
    blanked = solution_of(metric, kind, targets)
    assert blanked.loss_key(given, "all") == world.solution.loss_key(given, "private")
    assert blanked.public_loss(given) == 0 and blanked.target_text(0) == ""


@pytest.mark.parametrize(
    ("metric", "kind", "fit", "unfit"),
    [
        ("log_loss", "binary", [0, 1], [-1e-9, 1.01, np.nan]),
        (
            "log_loss",
            "choice",
            [0.5, 0.485, 0, 0, 0.255, 0.255, 0.255, 0.255],
            [0.5, 0.48, 0, 0, 1.01, 0, 0, 0],
        ),
        ("auc", "binary", [-LARGEST], [np.inf, np.nan]),
        ("f1", "choice", [0, 3], [-1, 0.5, 4, np.nan]),
        ("rmsle", "numeric", [0], [-1e-9, np.inf]),
    ],
)
def test_what_a_metric_takes(metric, kind, fit, unfit):
    solution = solution_of(metric, kind, [0])
    assert (
        solution.possible(np.array(fit, float)).all() and not solution.possible(np.array(unfit, float)).any()
    )


@pytest.mark.parametrize(
    ("metric", "kind", "targets", "classes", "said"),
    [
        ("auc", "binary", [1, 0, 1, 1], 2, "the public rows have only one."),
        (
            "auc",
            "binary",
            [[0, 0], [0, 1], [1, 1], [1, 1]],
            2,
            "private rows have only one in target column 2",
        ),
        ("auc", "choice", [0, 1], 3, "AUC needs targets that are yes or no"),
        ("accuracy", "choice", [0, 1], 10_001, "2 to 10,000 classes"),
        ("log_loss", "choice", [[0, 1]], 3, "must each be yes or no"),
        ("rmse", "numeric", [[0, np.nan]], 0, "all of its targets, or none"),
        ("rmse", "numeric", [[0] * 10_001], 0, "at most 10,000 target columns"),
        ("rmsle", "numeric", [-1], 0, "impossible target"),
        ("kappa", "choice", [3], 3, "impossible target"),
    ],
)
def test_a_solution_that_its_metric_cannot_score_is_refused(metric, kind, targets, classes, said):
    with pytest.raises(Invalid, match=said):
        solution_of(metric, kind, targets, classes).check()


def test_auc_waits_for_blank_targets_and_needs_no_public_rows():
    solution_of("auc", "binary", [1, np.nan], private=[True, True]).check()


def test_the_metrics_by_name():
    assert " ".join(metrics.all_metrics()).startswith("brier log_loss auc accuracy f1 kappa rmse mae rmsle")
    with pytest.raises(BadOption, match=r"no metric 'r2'\. Choose from brier, log_loss"):
        metrics.get("r2")
