import math
import statistics
from dataclasses import replace

import numpy as np
import pytest

import scoring
from scoring import crowd
from scoring.grid import MISSED, SCALE
from scoring.lab.crowd_evaluation import evaluate_crowd
from scoring.sheet import sheet_from_matrix

from .pretend_gpu import PretendGpu
from .sheets import KINDS, random_sheet
from .test_devices import needs_gpu, pretend  # noqa: F401

NAN = math.nan


def listed(sheet):
    """Each question as (kind, {entrant: forecast}, outcome), in grid units."""
    for question, end in zip(sheet.questions, sheet.widths().cumsum(), strict=True):
        rows = slice(end - question.width, end)
        given = {who: each for who, each in enumerate(sheet.forecasts[rows].T.tolist()) if each[0] != MISSED}
        yield question.kind, given, sheet.outcomes[rows].tolist()


def loss(kind, forecast, outcome):
    squares = sum((said - happened) ** 2 for said, happened in zip(forecast, outcome, strict=True))
    return (squares + 50) // 100 if kind == "distribution" else squares * (1 if kind == "choice" else 2)


def plain_places(questions, field, entrants):
    records = [0] * entrants
    for kind, given, outcome in questions:
        losses = {who: loss(kind, forecast, outcome) for who, forecast in given.items()}
        for who, own in losses.items():
            records[who] += own - (sum(losses.values()) + len(losses) // 2) // len(losses)
    rivals = [records[who] for who in field]
    return [sum(each < own for each in rivals) + (rivals.count(own) - 1) / 2 for own in records]


def plain_pools(kind, given, places, field):
    """The median, and then each of three averages at each half-life, as docs/crowd.md has them."""
    rows = list(zip(*given.values(), strict=True))
    median = [math.floor(statistics.median(row) + 0.5) for row in rows]
    if kind == "choice":
        median = median if any(median) else list(map(sum, rows))
        median = [(2 * SCALE * each + sum(median)) // (2 * sum(median)) for each in median]
    pools = [median]
    for power in None, 1, 2:
        for share in math.inf, 0.3, 0.1, 0.03, 0.01:
            weights = [0.5 ** (places[who] / max(share * field, 1)) for who in given]
            chances = [[each / SCALE + 0.005 for each in row] for row in rows]
            if power is None or kind == "numeric":
                pools.append([statistics.fmean(row, weights) for row in rows])
            elif kind == "choice":
                raw = [math.exp(power * statistics.fmean(map(math.log, row), weights)) for row in chances]
                raw = [max(0, each / sum(raw) * (1 + 0.005 * len(raw)) - 0.005) for each in raw]
                pools.append([SCALE * each / sum(raw) for each in raw])
            else:
                means = [
                    statistics.fmean([math.log(p / (1.01 - p)) for p in row], weights) for row in chances
                ]
                raw = [1.01 / (1 + math.exp(-power * each)) - 0.005 for each in means]
                pools.append([SCALE * min(max(each, 0), 1) for each in raw])
    return pools


def plain_crowd(known, asked):
    entrants = asked.forecasts.shape[1]
    resolved = sorted(listed(known), key=lambda each: (each[0], len(each[2])))
    field = {who for _, given, _ in resolved for who in given}
    totals, count = [0] * 16, 0
    for place, (kind, given, outcome) in enumerate(resolved):
        if given:
            others = [each for at, each in enumerate(resolved) if at % 10 != place % 10]
            pools = plain_pools(kind, given, plain_places(others, field, entrants), len(field))
            totals = [total + loss(kind, pool, outcome) for total, pool in zip(totals, pools, strict=True)]
            count += 1
    mix = [math.exp(-0.3 * count * (total - min(totals)) / max(min(totals), 1)) for total in totals]
    mix = [count / (count + 6) * each / sum(mix) for each in mix]
    mix[0] += 6 / (count + 6)
    for kind, given, outcome in listed(asked):
        if not given:
            yield from [MISSED] * len(outcome)
            continue
        pools = plain_pools(kind, given, plain_places(resolved, field, entrants), len(field))
        yield from (np.dot(mix, row) for row in zip(*pools, strict=True))


def split(seed, **sizes):
    """Resolved questions, and four open ones on which the last entrant is new."""
    sheet = replace(random_sheet(seed, kinds=KINDS[: 3 + (seed % 4 == 0)], **sizes), barred=None)
    count, entrants = len(sheet.questions), sheet.forecasts.shape[1]
    return sheet.take(range(count - 4), range(entrants - 1)), sheet.take(range(count - 4, count))


def pooled(known, asked, device="cpu"):
    return crowd.pool(crowd.learn(known, device=device), asked.questions, asked.forecasts, device=device)


@pytest.mark.parametrize("seed", range(24))
def test_it_matches_plain_loops_for_every_kind(seed):
    known, asked = split(seed, questions=5 + seed, entrants=4 + seed % 7 * 3)
    assert pooled(known, asked).crowd == pytest.approx(list(plain_crowd(known, asked)), abs=0.51)


@pytest.mark.parametrize("seed", range(0, 40, 4))
def test_it_is_a_forecast_that_an_entrant_could_have_given(seed):
    known, asked = split(seed, questions=20, gaps=0)
    rows = pooled(known, asked).crowd
    for question, end in zip(asked.questions, asked.widths().cumsum(), strict=True):
        own = rows[end - question.width : end]
        assert question.maths.possible(own[:, None]).all()
        assert question.kind != "distribution" or (np.diff(own) >= 0).all()


def test_two_who_have_been_right_outweigh_five_who_have_been_wrong():
    outcomes = np.arange(20) % 2
    past = abs(outcomes[:, None] - np.array([0.1] * 2 + [0.7] * 5))
    forecasts = np.vstack([past, [0.9] * 2 + [0.3] * 5])
    assert scoring.crowd_forecast(forecasts, [*outcomes, NAN])[-1] > 0.8
    assert scoring.crowd_forecast(forecasts, [NAN] * 21)[-1] == 0.3


def test_a_resolved_question_is_weighted_by_the_others_and_an_unanswered_one_has_no_forecast():
    forecasts = [[0.9, 0.2, 0.1], [NAN] * 3, [NAN] * 3]
    found = scoring.crowd_forecast(forecasts, [1, 0, NAN])
    assert found[0] == 0.2 and np.isnan(found[1:]).all()


def test_numbers_are_averaged_as_they_are_even_where_an_outcome_is_at_an_end():
    found = scoring.crowd_forecast([[0.9] * 3] * 30, [1] * 28 + [0.95, NAN])
    assert found[-1] == 0.9 < scoring.crowd_forecast([[0.9] * 3] * 30, [1] * 29 + [NAN])[-1]


def test_a_data_frame_gives_a_series_by_question():
    pd = pytest.importorskip("pandas")
    rows = [(who, key, p) for who, p in [("a", 0.9), ("b", 0.3), ("c", 0.2)] for key in ("past", "open")]
    frame = pd.DataFrame(rows, columns=["forecaster", "question", "probability"])
    found = scoring.crowd_forecast(frame, {"open": None, "past": 1})
    assert found["open"] == scoring.crowd_forecast([[0.9, 0.3, 0.2]] * 2, [1, NAN])[1] > 0.3


@pytest.mark.parametrize(
    ("forecasts", "outcomes", "message"),
    [([[0.5]], [1, 0], "shapes"), ([[50]], [NAN], "from 0 to 1"), ([[0.5]], [2], r"outcomes\[0\]")],
)
def test_bad_input_is_named(forecasts, outcomes, message):
    with pytest.raises(ValueError, match=message):
        scoring.crowd_forecast(forecasts, outcomes)


def test_no_kernel_mixes_devices(pretend):  # noqa: F811
    known, asked = split(4, questions=10, gaps=0.3)
    with PretendGpu() as gpu:
        elsewhere = pooled(known, asked, "auto")
    assert gpu.operations and elsewhere.crowd == pytest.approx(pooled(known, asked).crowd, abs=1)


@needs_gpu
def test_cuda_gives_the_same_crowd_to_a_millionth():
    for seed in range(5):
        known, asked = split(seed, questions=40, entrants=500)
        assert pooled(known, asked, "cuda").crowd == pytest.approx(pooled(known, asked).crowd, abs=1)


def test_an_evaluation_scores_each_pool_on_questions_that_it_did_not_learn_from():
    forecasts, outcomes = np.tile([0.9, 0.4, 0.2], (30, 1)), np.ones(30)
    found = evaluate_crowd(sheet_from_matrix(forecasts, outcomes), splits=3, options={"min_panel": 1})
    assert (found.test, [each.train for each in found.results]) == (10, [3, 10, 20])
    for each in found.results:
        said = scoring.crowd_forecast(forecasts[: each.train + 1], [1] * each.train + [NAN])[-1]
        expected = (1 - said) ** 2, 0.6**2, 0.5**2, 0.1**2, 1
        assert (each.crowd, each.median, each.mean, each.panel, each.ahead) == pytest.approx(expected)
