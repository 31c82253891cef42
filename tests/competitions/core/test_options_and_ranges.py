from decimal import Decimal

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from competitions.core.options_and_ranges import check_shape
from scoring.grid import SCALE
from scoring.kinds import Binary, Choice, Numeric
from scoring.kinds.text import BadValue, plain, read_decimal

COLOURS = Choice(("Red", "Green", "Blue"))


def numeric(lower, upper):
    return Numeric(lower=Decimal(lower), upper=Decimal(upper))


def units(shape, *numbers):
    return shape.forecast_units([Decimal(number) for number in numbers])


@pytest.mark.parametrize(
    ("shape", "numbers", "expected"),
    [
        (Binary(), ["0.0000005"], (1,)),
        (Binary(), ["1"], (SCALE,)),
        (COLOURS, ["0.33"] * 3, (333333,) * 3),
        (COLOURS, ["0.985", "0", "0"], (SCALE, 0, 0)),
        (numeric(-10, 30), ["0"], (250000,)),
    ],
)
def test_forecasts_go_on_the_grid(shape, numbers, expected):
    assert units(shape, *numbers) == expected


@pytest.mark.parametrize(
    ("shape", "numbers"),
    [(Binary(), ["1.01"]), (Binary(), ["1", "0"]), (COLOURS, ["0.984", "0", "0"]), (numeric(1, 2), ["0.5"])],
)
def test_bad_forecasts(shape, numbers):
    with pytest.raises(BadValue):
        units(shape, *numbers)


@pytest.mark.parametrize("text", ["", "NaN", "-Infinity", "1e999999999", "one"])
def test_only_finite_numbers_are_read(text):
    with pytest.raises(BadValue):
        read_decimal(text)


def test_outcomes():
    assert Binary().outcome_units(Binary().read_outcome(" TRUE ")) == (SCALE,)
    assert COLOURS.outcome_units(COLOURS.read_outcome("green")) == (0, SCALE, 0)
    assert numeric(0, 10).read_outcome("1.20e1") == "12"
    assert numeric(0, 10).outcome_units("12") == (SCALE,)


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        (Choice(("One",)), "2 to 50 options"),
        (Choice(tuple(map(str, range(51)))), "2 to 50 options"),
        (Choice(("New York", "new  york")), "twice"),
        (Choice(("a", " ")), "empty"),
        (Choice(("a", "b" * 201)), "at most 200"),
        (Choice(("a", "b|c")), "separates options"),
        (Choice(("a", "Annulled")), "annuls"),
        (numeric(1, 1), "less than"),
        (numeric(0, "1e16"), "power of ten"),
        (numeric(0, "1.000000000000001"), "significant digits"),
        (numeric(0, "NaN"), "significant digits"),
    ],
)
def test_shapes_that_a_question_cannot_have(shape, cause):
    with pytest.raises(BadValue, match=cause):
        check_shape(shape)


BOUNDS = st.builds(
    lambda digits, power: Decimal(digits).scaleb(power),
    st.integers(1 - 10**15, 10**15 - 1),
    st.integers(-15, 1),
)


@seed(2023)
@settings(max_examples=150, database=None)
@given(st.lists(BOUNDS, min_size=2, max_size=2, unique=True), st.integers(0, SCALE) | st.just(SCALE))
def test_an_exported_value_reads_back_to_the_same_grid_point(bounds, unit):
    shape = numeric(*sorted(bounds))
    check_shape(shape)
    assert units(shape, *map(plain, shape.numbers([unit]))) == (unit,)


@seed(2023)
@settings(max_examples=100, database=None)
@given(st.lists(st.integers(0, 1000), min_size=2, max_size=50).filter(any))
def test_an_exported_choice_reads_back_to_the_same_grid_points(weights):
    shape = Choice(tuple(map(str, range(len(weights)))))
    stored = units(shape, *(Decimal(weight) / sum(weights) for weight in weights))
    assert shape.forecast_units(shape.numbers(stored)) == stored
