import json
import math
from dataclasses import asdict, replace

import numpy as np
import pytest

import scoring
from scoring.grid import SCALE
from scoring.lab.evaluation import evaluate, sizes
from scoring.lab.running import generator
from scoring.lab.splits import held_out_losses
from scoring.lab.worlds import World
from scoring.sheet import Sheet, SheetQuestion, sheet_from_matrix

NAN = math.nan


@pytest.fixture(scope="module")
def simulated():
    return World(30, 24).draw(generator(0))


def plain_ranks(values):
    return [(values < value).sum() + ((values == value).sum() + 1) / 2 for value in values]


def test_it_agrees_with_a_plain_loop():
    rng = generator(5)
    forecasts, outcomes = rng.integers(0, 5, (12, 15)) / 4, rng.integers(2, size=12)  # many ties
    expected = {name: [] for name in ("standard", "womac", "ftrl", "peer_log")}
    for index in range(6):
        order = generator(9, index).permutation(12)
        test, train = order[:3], order[3:7]
        loss = ((forecasts[test] - outcomes[test, None]) ** 2).mean(axis=0)
        for name, rows in expected.items():
            scores = scoring.score(forecasts[train], outcomes[train], name)
            signed = scores.scores * (-1 if name in ("ftrl", "peer_log") else 1)
            pearson = np.corrcoef(signed, loss)[0, 1]
            spearman = np.corrcoef(plain_ranks(signed), plain_ranks(loss))[0, 1]
            wins = scores.scores if name == "ftrl" else scores.ranks == 1
            rows.append([pearson, spearman, np.average(loss, weights=wins), loss.mean()])

    sheet = sheet_from_matrix(forecasts, outcomes)
    results = evaluate(sheet, train=[4], test=3, splits=6, seed=9, mechanisms=list(expected)).results

    for result, rows in zip(results, expected.values(), strict=True):
        found = [result.pearson, result.spearman, result.winner_loss, result.average_loss]
        assert found == pytest.approx(np.mean(rows, axis=0))
    gaps = (np.array(expected["womac"]) - expected["standard"]).T
    for gap, differences in zip((results[1].pearson_gap, results[1].spearman_gap), gaps, strict=False):
        assert [*asdict(gap).values()] == pytest.approx(
            [differences.mean(), differences.std(), (differences > 0).mean()]
        )


def test_held_out_loss_is_relative_to_those_who_answered():
    easy, hard, alone = [0.0, 0.2, NAN, NAN], [NAN, 0.7, 0.5, NAN], [NAN, NAN, NAN, 0.0]

    losses = held_out_losses(np.array([easy, hard, alone]))

    assert losses == pytest.approx([0.25, 0.45, 0.25, NAN], nan_ok=True)


def test_sweeps_vary_only_womac_and_leave_the_splits_alone(simulated):
    ask = {"train": [6, 12], "test": 4, "splits": 4, "mechanisms": ["womac"]}
    seen = []

    swept = evaluate(
        simulated.sheet,
        **ask,
        ks=["5%", 0.05, "auto"],
        learners=["mean", "logit"],
        field_sizes=[30, 12],
        progress=lambda *step: seen.append(step),
    )

    rows = {(result.entrants, result.train, result.label): result for result in swept.results}
    assert len(rows) == len(swept.results) == 2 * 2 * 5
    plain = evaluate(simulated.sheet, **ask | {"train": [12]}).results[1]
    assert replace(rows[30, 12, "WOMAC, k=0.05, learner=mean"], label="WOMAC") == plain
    assert len({result.pearson for result in swept.results if result.options.get("k") != "auto"}) == 12
    chosen = list(rows[30, 12, "WOMAC, k=auto, learner=mean"].chosen_k.values())
    assert chosen == sorted(chosen) and 0.01 <= chosen[0] < chosen[-1] <= 1
    assert plain.chosen_k is None
    assert seen == [(done, 8) for done in range(1, 9)]


def test_empty_and_barred_columns_change_nothing(simulated):
    extra = np.column_stack([np.full(24, NAN), simulated.outcomes, simulated.forecasts])
    padded = replace(sheet_from_matrix(extra, simulated.outcomes), barred=np.arange(32) == 1)

    assert evaluate(padded, splits=2) == evaluate(simulated.sheet, splits=2)


def test_choice_questions_are_split_whole(simulated):
    sheet = simulated.sheet
    two_options = Sheet(
        (SheetQuestion("choice", 2),) * 24,
        np.stack([sheet.forecasts, SCALE - sheet.forecasts], axis=1).reshape(48, -1),
        np.stack([sheet.outcomes, SCALE - sheet.outcomes], axis=1).ravel(),
    )

    assert evaluate(two_options, splits=2, mechanisms=["elf"]) == evaluate(
        sheet, splits=2, mechanisms=["elf"]
    )


def test_what_is_undefined_is_none():
    found = evaluate(sheet_from_matrix(np.full((6, 4), 0.5), [0, 1] * 3), splits=2)

    womac = json.loads(json.dumps(asdict(found), allow_nan=False))["results"][1]
    assert (womac["pearson"], womac["spearman_gap"], womac["winner_loss"]) == (None, None, 0.25)


def test_splits_with_too_few_entrants_are_left_out(simulated):
    forecasts = simulated.forecasts[:8, :4].copy()
    forecasts[3:, 1:] = NAN

    results = evaluate(sheet_from_matrix(forecasts, simulated.outcomes[:8]), train=[2], splits=20).results

    assert 0 < results[0].splits == results[1].splits < 20


@pytest.mark.parametrize(
    ("questions", "expected"),
    [(3, ([2], 1)), (10, ([5, 7], 3)), (18, ([5, 10, 12], 6)), (500, (list(range(5, 41, 5)), 10))],
)
def test_default_sizes_fit_the_tournament(questions, expected):
    assert sizes(questions) == expected


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        ({"train": [20], "test": 10}, "leaves 14, so each training size must be from 2 to 14"),
        ({"train": [1]}, "must be from 2"),
        ({"test": 0}, "held-out questions must be from 1 to 22"),
        ({"splits": 0}, "splits must be"),
        ({"seed": -1}, "seed must be"),
        ({"field_sizes": [31]}, "field size must be from 3 to 30"),
        ({"mechanisms": ["best"]}, "no mechanism"),
        ({"ks": [2]}, "k must be"),
        ({"splits": 10_000, "field_sizes": range(3, 31), "ks": [0.1, 0.2]}, "over 2,000,000 boards"),
    ],
)
def test_impossible_requests_are_refused(simulated, ask, message):
    with pytest.raises(ValueError, match=message):
        evaluate(simulated.sheet, **ask)


@pytest.mark.parametrize(
    ("forecasts", "outcomes", "message"),
    [
        (np.full((2, 5), 0.5), [0, 1], "at least 3 resolved questions"),
        (np.full((4, 2), 0.5), [0] * 4, "at least 3 entrants"),
        (np.where(np.eye(4), 0.5, NAN), [0] * 4, "No split had 3"),
        (np.full((4, 4), 0.5), [0.3] * 4, "cannot score numeric"),
    ],
)
def test_impossible_tournaments_are_refused(forecasts, outcomes, message):
    with pytest.raises(ValueError, match=message):
        evaluate(sheet_from_matrix(forecasts, outcomes), splits=3, learners=["logit"])
