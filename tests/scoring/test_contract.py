"""What every registered mechanism must do, those of other packages included."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

import scoring
from scoring import registry
from scoring.grid import LOSS_SCALE, MISSED
from scoring.kernels import devices, loaded
from scoring.sheet import sheet_from_matrix
from scoring.workings import Workings

from .oracle import Oracle
from .sheets import assert_same, random_case

NAN = np.nan
EDGES = {
    "no entrants": (np.zeros((3, 0)), [1, 0, 1]),
    "no questions": (np.zeros((0, 4)), []),
    "nothing": (np.zeros((0, 0)), []),
    "one entrant": ([[0.2], [0.9]], [0, 1]),
    "two entrants": ([[0.2, 0.4], [0.9, NAN]], [0, 1]),
    "one question": ([[0.2, 0.4, 0.6, 0.8]], [1]),
    "everyone tied": (np.full((3, 5), 0.3), [1, 0, 1]),
    "certainty": ([[0, 1, 0, 1], [0, 1, 1, 0]], [1, 1]),
    "a question nobody forecast": ([[0.1, 0.5, 0.7], [NAN, NAN, NAN], [0.2, 0.9, 0.4]], [1, 0, 1]),
    "no forecasts": (np.full((3, 4), NAN), [1, 0, 1]),
    "only guests": ([[0.1, NAN, NAN], [NAN, 0.2, NAN], [NAN, NAN, 0.3]], [1, 0, 1]),
}
TOO_SMALL_FOR_WOMAC = set(EDGES) - {"everyone tied", "certainty", "a question nobody forecast"}


@pytest.fixture(params=registry.mechanisms().values(), ids=registry.mechanisms())
def mechanism(request):
    return request.param


def test_it_describes_itself(mechanism):
    assert mechanism.title and mechanism.score_label
    for sentence in (mechanism.summary, mechanism.strength, mechanism.weakness):
        assert sentence.endswith(".") and ". " not in sentence
    for option in mechanism.options:
        assert option.label and option.help
        assert option.parse(json.loads(json.dumps(option.default))) == option.parse(str(option.default))
        assert [option.parse(choice) for choice in option.choices] == list(option.choices)


def test_ranks_follow_scores_and_the_arrays_have_their_types(mechanism):
    for seed in range(10):
        sheet, options = random_case(seed)
        result = scoring.score_sheet(sheet, mechanism.name, **options)
        arrays = result.scores, result.ranks, result.answered, result.guests, result.totals
        assert [array.dtype.name for array in arrays] == ["float64", "int32", "int32", "bool", "int64"]
        assert set(result.options) == {option.name for option in mechanism.options}
        ranked = result.ranks > 0
        assert (ranked == ((result.answered > 0) & ~result.guests)).all()
        assert (np.isfinite(result.scores) == (ranked | (result.guests & mechanism.scores_guests))).all()
        merit = result.scores[ranked] * (1 if mechanism.higher_wins else -1)
        assert result.ranks[ranked].tolist() == [1 + (merit > own).sum() for own in merit]
        for score in result.scores[ranked]:
            assert any(character.isdigit() for character in mechanism.format_score(score))


def test_order_changes_nothing(mechanism):
    for seed in range(10):
        sheet, options = random_case(seed, questions=10, entrants=50)
        rng = np.random.default_rng(seed)
        rows, columns = rng.permutation(10), rng.permutation(50)
        shuffled = scoring.score_sheet(sheet.take(rows, columns), mechanism.name, **options)
        assert_same(scoring.score_sheet(sheet, mechanism.name, **options), shuffled, columns)


@pytest.mark.parametrize("cells", [1, 150])
def test_chunk_size_changes_nothing(mechanism, monkeypatch, cells):
    cases = [random_case(seed, questions=10, entrants=50) for seed in range(5)]
    usual = [scoring.score_sheet(sheet, mechanism.name, device="cpu", **options) for sheet, options in cases]
    monkeypatch.setitem(loaded.BLOCK_CELLS, "cpu", cells)
    for (sheet, options), expected in zip(cases, usual, strict=True):
        result = scoring.score_sheet(sheet, mechanism.name, device="cpu", **options)
        assert_same(expected, result)
        assert expected.workings is None or expected.workings.to_bytes() == result.workings.to_bytes()


def test_thread_count_changes_nothing(mechanism, monkeypatch):
    sheet, options = random_case(1, "logit", entrants=20_000, gaps=0.1)  # large enough for torch to split
    monkeypatch.setattr(devices, "THREADED_CELLS", 0)
    before, results = torch.get_num_threads(), []
    try:
        for threads in (1, 3):
            torch.set_num_threads(threads)
            results.append(scoring.score_sheet(sheet, mechanism.name, **options | {"by_topic": False}))
    finally:
        torch.set_num_threads(before)
    assert_same(*results)


def test_guests_and_empty_columns_change_nobody(mechanism):
    for seed in range(10):
        sheet, options = random_case(seed, gaps=0.5)
        sheet.forecasts[:, -1] = MISSED
        result = scoring.score_sheet(sheet, mechanism.name, **options)
        field = np.flatnonzero(result.ranks)
        assert_same(result, scoring.score_sheet(sheet.take(None, field), mechanism.name, **options), field)


def test_scoring_all_at_once_is_the_same_and_leaves_the_sheet_alone(mechanism):
    for seed in range(4):
        sheet, options = random_case(seed, "logit")
        untouched = replace(sheet, forecasts=sheet.forecasts.copy())
        untouched.forecasts.flags.writeable = False
        together = scoring.score_all(sheet, options)[mechanism.name]
        assert_same(together, scoring.score_sheet(untouched, mechanism.name, **options))
        assert (sheet.forecasts == untouched.forecasts).all()


def test_stored_workings_add_up_to_the_score(mechanism):
    if mechanism.explain is None:
        pytest.skip("it gives no explanations")
    for seed in range(12):
        sheet, options = random_case(seed)
        result, oracle = scoring.score_sheet(sheet, mechanism.name, **options), Oracle(sheet, **options)
        workings = Workings.from_bytes(result.workings.to_bytes())
        for column in oracle.entrants:
            lines = workings.explain(column, oracle.column(column))
            expected = result.scores[column]
            if mechanism.name == "ftrl" and result.ranks[column]:
                expected = options["eta"] * (len(lines) - result.totals[column] / LOSS_SCALE)
            assert len(lines) == len(sheet.questions)
            assert sum(line.contribution for line in lines) == pytest.approx(
                np.nan_to_num(expected), abs=1e-12
            )


@pytest.mark.parametrize("missed", ["neutral", "field"])
def test_edge_cases_give_numbers_or_a_refusal(mechanism, missed):
    refused = set()
    for name, matrix in EDGES.items():
        result = scoring.score_all(sheet_from_matrix(*matrix), {"missed": missed, "min_coverage": 0.5})
        result = result[mechanism.name]
        if isinstance(result, scoring.Refused):
            refused.add(name)
            continue
        field = (result.answered > 0) & ~result.guests
        assert len(result.scores) == np.shape(matrix[0])[1], name
        assert np.isfinite(result.scores[field]).all() and (result.ranks[field] > 0).all(), name
        assert not result.ranks[~field].any(), name
        assert name != "everyone tied" or (result.ranks == 1).all()
        assert (
            result.workings is None
            or Workings.from_bytes(result.workings.to_bytes()).options == result.options
        )
    if mechanism in registry.BUILT_IN:
        assert refused == (TOO_SMALL_FOR_WOMAC if mechanism.name == "womac" else set())
