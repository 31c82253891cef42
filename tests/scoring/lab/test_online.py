import json
import math
from dataclasses import asdict, replace

import numpy as np
import pytest

from scoring.grid import MISSED, SCALE
from scoring.lab.online import Unresolved, crowd_forecast
from scoring.sheet import Sheet, SheetQuestion

BINARY, NUMERIC, CHOICE = SheetQuestion(), SheetQuestion("numeric"), SheetQuestion("choice", 3)


def units(values):
    values = np.asarray(values, float)
    return np.where(np.isnan(values), MISSED, np.round(values * SCALE)).astype(np.int32)


def binary(forecasts, outcomes):
    return Sheet((BINARY,) * len(outcomes), units(forecasts), units(outcomes))


def in_turn(sheet, **more):
    times = np.arange(len(sheet.questions))
    return crowd_forecast(sheet, times + 0.5, times, **more)


@pytest.mark.parametrize(("questions", "equal_weights_break"), [(100, False), (1000, True), (10_000, True)])
def test_regret_stays_under_the_bound_that_equal_weights_break(questions, equal_weights_break):
    rng, entrants = np.random.default_rng(0), 20
    outcomes = rng.integers(2, size=questions)
    errors = rng.uniform(0.4, 0.7, (questions, entrants))
    errors[:, 7] = rng.uniform(0, 0.2, questions)  # one good entrant in a misleading crowd

    curve = in_turn(binary(np.abs(outcomes[:, None] - errors), outcomes)).curve

    bound = 2 * math.sqrt(questions * math.log(entrants))
    assert all(point.regret <= point.bound < bound for point in curve)
    assert (curve[-1].equal_weights > bound) == equal_weights_break


def test_weights_are_the_softmax_of_records():
    crowd = in_turn(binary([[1, 0], [0.8, 0.2]], [1, 1]))

    eta = math.sqrt(math.log(2) / 2)
    second = (0.8 + 0.2 * math.exp(-eta)) / (1 + math.exp(-eta))
    assert crowd.eta == pytest.approx(eta)
    assert crowd.forecasts == [(500_000,), (round(second * SCALE),)]
    assert [point.regret for point in crowd.curve] == pytest.approx(
        [0.25, 0.25 + (1 - second) ** 2 - 0.04], abs=1e-6
    )
    assert crowd.curve[-1].equal_weights == pytest.approx(0.46)


@pytest.mark.parametrize(("cutoff", "weighted"), [(4, False), (5, False), (6, True)])
def test_only_outcomes_known_strictly_before_the_cutoff_count(cutoff, weighted):
    crowd = crowd_forecast(binary([[0.8, 0.2], [1, 0]], [1, 1]), [9, 5], [cutoff, 0])

    assert (crowd.forecasts[0] != (500_000,)) == weighted
    assert [point.question for point in crowd.curve] == [1, 0]


def test_an_outcome_never_weights_its_own_question():
    assert crowd_forecast(binary([[1, 0]], [1]), [1], [5]).forecasts == [(500_000,)]


def test_every_kind_is_averaged_over_those_who_answered():
    nan = math.nan
    forecasts = [[0.2, 0.4, nan], [0.6, nan, 0.2], [0.3, nan, 0.1], [0.1, nan, 0.7], [nan, nan, nan]]
    sheet = Sheet((NUMERIC, CHOICE, BINARY), units(forecasts), units([0.35, 0, 0, 1, 1]))

    crowd = crowd_forecast(sheet, [1, 1, 1], [0, 0, 0])

    assert crowd.forecasts == [(300_000,), (400_000, 200_000, 400_000), None]
    assert crowd.curve[1].regret == pytest.approx((0.05**2 + 0.28) - (0.15**2 + 0.07))
    assert json.loads(json.dumps(asdict(crowd), allow_nan=False))["forecasts"][2] is None


def test_an_unresolved_question_uses_the_record_at_its_cutoff_and_changes_nothing_else():
    sheet = binary([[1, 0, math.nan]], [1])
    forecasts = units([[0.9, 0.1, 0.5]])

    crowd = in_turn(sheet, unresolved=[Unresolved(forecasts, 3), Unresolved(forecasts, 0)])

    weights = np.exp(-crowd.eta * np.array([0, 1, 0.25]))
    assert crowd.unresolved == [(round(np.average(forecasts[0], weights=weights)),), (500_000,)]
    assert replace(crowd, unresolved=[]) == in_turn(sheet)


def test_barred_entrants_take_no_part():
    sheet = binary([[0.7, 0.2, 1], [0.6, 0.3, 0]], [1, 0])

    barred = in_turn(replace(sheet, barred=np.array([False, False, True])))

    assert barred == in_turn(replace(sheet, forecasts=sheet.forecasts[:, :2]))


def test_before_any_resolution_the_crowd_is_the_plain_mean():
    sheet = Sheet((), np.empty((0, 2), np.int32), np.empty(0, np.int32))

    crowd = crowd_forecast(sheet, [], [], [Unresolved(units([[0.2, 0.6]]), 0)])

    assert (crowd.unresolved, crowd.curve) == ([(400_000,)], [])


@pytest.mark.parametrize(("lag", "missed"), [(30, 0), (600, 0), (0, 0.7), (30, 0.4)])
def test_the_bound_allows_for_late_outcomes_and_missed_questions(lag, missed):
    rng, questions = np.random.default_rng(1), 600
    forecasts = np.zeros((questions, 5))
    forecasts[:, 0] = np.where(rng.random(questions) < missed, math.nan, 1)
    times = np.arange(questions)

    curve = crowd_forecast(binary(forecasts, np.ones(questions)), times + lag + 0.5, times).curve

    assert all(point.regret <= point.bound for point in curve)
    assert curve[-1].regret > math.sqrt(questions * math.log(5))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], [0]), "one resolution time"),
        (([math.nan], [0]), "must be a number"),
        (([1], [0], [Unresolved(units([[0.5]]), 0)]), "one column for each entrant"),
    ],
)
def test_impossible_requests_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        crowd_forecast(binary([[1, 0]], [1]), *arguments)
