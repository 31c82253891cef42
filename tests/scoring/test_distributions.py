import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from scoring.grid import LOSS_SCALE, SCALE
from scoring.kinds import Distribution
from scoring.kinds.text import BadValue, pack, read_date, unpack

LINEAR = Distribution(lower=Decimal(0), upper=Decimal(200))  # mark t is at t − ½
LOG = Distribution(lower=Decimal(1), upper=Decimal(10_000), axis="log")


def kept(*numbers, shape=LINEAR):
    return shape.forecast_units([Decimal(str(number)) for number in numbers])


def level_at(x, points):
    """Straight from the definition. `points` are (position, level), in order."""
    if x < points[0][0]:
        line = points[:2]
    elif x >= points[-1][0]:
        line = points[-2:]
    else:
        last = max(index for index, point in enumerate(points) if point[0] <= x)
        line = points[last : last + 2]
    (x0, y0), (x1, y1) = line
    return int(x >= x0) if x0 == x1 else min(max(y0 + (y1 - y0) * (x - x0) / (x1 - x0), 0), 1)


def test_curves_are_the_definitions_with_steps_flats_and_points_outside_the_range():
    rng = np.random.default_rng(0)
    for _ in range(150):
        count = rng.integers(2, 7)
        levels = np.sort(rng.choice([0, 1, 1, 2, 5, 5, 9, 10], count)) / 10
        values = np.sort(rng.choice([-900, -3, 0.5, 0.5, 17.25, 100.5, 100.5, 101, 199.5, 200, 1e6], count))
        if levels[0] == levels[-1]:
            continue
        forecast = kept(*np.column_stack([levels, values]).flat)
        points = [(Fraction(value), Fraction(level)) for level, value in LINEAR.points(forecast)]
        wanted = [level_at(mark + Fraction(1, 2), points) for mark in range(200)]
        assert list(LINEAR.rows(forecast)) == [math.floor(each * SCALE + Fraction(1, 2)) for each in wanted]


def test_a_log_axis_is_a_linear_one_of_logarithms():
    curve = LOG.rows(kept(0.1, 10, 0.5, 100, 0.9, 1000, shape=LOG))
    assert curve == pytest.approx(LINEAR.rows(kept(0.1, 50, 0.5, 100, 0.9, 150)), abs=1)
    assert LOG.outcome_units("100") == LINEAR.outcome_units("100")


def test_an_outcome_on_a_mark_is_reached_there():
    assert LINEAR.outcome_units("100.5").index(SCALE) == LINEAR.outcome_units("99.6").index(SCALE) == 100
    assert set(LINEAR.outcome_units("-5")) == {SCALE} and set(LINEAR.outcome_units("199.6")) == {0}


def test_the_loss_of_a_sure_forecast_is_its_distance_as_a_share_of_the_range():
    assert LINEAR.loss(LINEAR.rows(kept(0.1, 50, 0.9, 50)), LINEAR.outcome_units("80")) == 0.15 * LOSS_SCALE
    assert LINEAR.loss(None, LINEAR.outcome_units("100")) / LOSS_SCALE == pytest.approx(1 / 12, abs=1e-5)


def test_the_chances_of_every_outcome_add_up_to_one():
    curve = LINEAR.rows(kept(0.2, -10, 0.5, 60, 0.7, 230))
    assert sum(LINEAR.chance(curve, LINEAR.outcome_units(str(gap))) for gap in range(201)) == SCALE


def test_points_are_kept_as_typed_in_order_and_once():
    forecast = kept(0.9, "7.10", 0.1, "1e-3", 0.9, 7.1, 0.5, 0.30000000000000004)
    assert pack(forecast) == "0.1,0.001,0.5,0.30000000000000004,0.9,7.1"
    assert unpack(pack(forecast)) == forecast


@pytest.mark.parametrize(
    ("numbers", "named"),
    [
        ((0.5, 1, 0.5, 1), "not 1"),
        ((0.5, 1, 0.5, 2), "two different quantiles"),
        ((0.1, 5, 0.9, 4), "out of order"),
        ((10, 1, 90, 2), "not a quantile"),
        ((0.1, 0, 0.9, 2), "log axis"),
        ((0.1, 1, 0.9, "1e31"), "too many digits"),
        ([number for step in range(202) for number in (step / 1000, step + 1)], "not 202"),
    ],
)
def test_impossible_points_are_refused(numbers, named):
    with pytest.raises(BadValue, match=named):
        kept(*numbers, shape=LOG)


def test_dates_are_read_shown_and_placed():
    shape = Distribution(
        lower=read_date("2030-01-01"), upper=read_date("2030-07-20"), axis="dates"
    )  # 200 days
    forecast = kept(0.1, read_date("2030-02-20"), 0.9, read_date("2030-05-31"), shape=shape)
    assert shape.rows(forecast) == LINEAR.rows(kept(0.1, 50, 0.9, 150))
    assert shape.as_json(forecast, float) == {"quantiles": {"0.1": "2030-02-20", "0.9": "2030-05-31"}}
    assert shape.rows_text(shape.rows(forecast)) == "10%: 2030-02-20 · 50%: 2030-04-11 · 90%: 2030-05-31"
    assert shape.outcome_units(shape.read_outcome("2030-04-11")) == LINEAR.outcome_units("100")
