"""Each kind of question and forecast, as Metaculus has it."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from decimal import Context, Decimal
from itertools import accumulate
from typing import Any

import numpy as np

from scoring.grid import SCALE, Kept
from scoring.kinds import Shape
from scoring.kinds.curves import MARKS
from scoring.kinds.text import BadValue

from ..answers import READERS
from ..fields import read_number

EDGES = MARKS + 1
ROUNDING = Decimal("1e-6")  # the error in a client's floats that is tolerated in a CDF
FIELDS = {
    "binary": "probability_yes",
    "choice": "probability_yes_per_category",
    "numeric": "continuous_cdf",
    "distribution": "continuous_cdf",
}


def type_of(shape: Shape) -> str:
    if shape.has_range:
        return "date" if shape.axis == "dates" else "numeric"
    return "multiple_choice" if shape.has_options else "binary"


def shape_json(shape: Shape) -> dict[str, Any]:
    lower, upper = (float(bound) if shape.has_range else None for bound in (shape.lower, shape.upper))
    return {
        "type": type_of(shape),
        "options": list(shape.options) or None,
        "group_variable": "",
        "unit": shape.unit,
        "open_lower_bound": shape.has_points,
        "open_upper_bound": shape.has_points,
        "scaling": {
            "range_min": lower,
            "range_max": upper,
            "nominal_min": lower,
            "nominal_max": upper,
            "zero_point": 0 if shape.axis == "log" else None,
            "inbound_outcome_count": MARKS if shape.has_range else None,
            "continuous_range": _edge_values(shape) if shape.has_range else None,
        },
    }


def read_forecast(shape: Shape, given: Mapping[str, Any]) -> list[Decimal]:
    """Read a forecast in Metaculus' form, as the numbers that `Answer.to` takes."""
    field = FIELDS[shape.kind]
    if {name for name in FIELDS.values() if given.get(name) is not None} != {field}:
        raise BadValue(f"This is a {type_of(shape)} question: give “{field}”, and no other forecast.")
    if shape.has_options:
        return list(READERS["choice"](shape, given[field]))
    if not shape.has_range:
        return [read_number(given[field])]
    levels = _read_cdf(given[field])
    if shape.has_points:
        return [number for edge, level in enumerate(levels) for number in (level, _value_at(shape, edge))]
    # Not the mean: the client stretches a curve's tails to the bounds, which drags that to mid-range.
    return [shape.lower + (shape.upper - shape.lower) * _median_edge(levels) / MARKS]


def forecast_values(shape: Shape, forecast: Kept) -> list[float]:
    rows = np.array(shape.rows(forecast)) / SCALE
    if not shape.has_range:
        return rows.tolist() if shape.has_options else [round(1 - rows.item(), 6), rows.item()]
    edges = np.arange(EDGES) / MARKS
    if shape.has_points:
        curve = np.interp(edges, edges[1:] - 0.5 / MARKS, rows)
    else:
        curve = np.clip(0.5 + (edges - rows) * MARKS / 2, 0, 1)  # a steep one, with the number as its median
    # The client drops a question if a curve of its own is flat anywhere.
    return (curve + (edges - curve) * 1e-7).round(12).tolist()


def _read_cdf(given: Any) -> list[Decimal]:
    if type(given) is not list or len(given) != EDGES:
        raise BadValue(f"Give the chance of being at or below each of {EDGES} evenly spaced values.")
    levels = [Decimal(0), *map(read_number, given), Decimal(1)]
    rising = list(accumulate(levels, max))
    if any(level < highest - ROUNDING for level, highest in zip(levels, rising, strict=True)):
        raise BadValue("A CDF runs from 0 to 1, and never falls.")
    return [round(min(level, Decimal(1)), 12).normalize() for level in rising[1:-1]]


def _median_edge(levels: list[Decimal]) -> Decimal:
    """Where the curve crosses a half, or the middle of its stretch at a half."""
    half = Decimal("0.5")
    first, beyond = bisect_left(levels, half), bisect_right(levels, half)
    if first < beyond:
        return Decimal(first + beyond - 1) / 2
    if first in (0, EDGES):
        return Decimal(min(first, MARKS))
    return first - (levels[first] - half) / (levels[first] - levels[first - 1])


def _edge_values(shape: Shape) -> list[float]:
    spaced = np.geomspace if shape.axis == "log" else np.linspace
    return spaced(float(shape.lower), float(shape.upper), EDGES).tolist()


def _value_at(shape: Shape, edge: int) -> Decimal:
    position = Decimal(edge) / MARKS
    if shape.axis == "log":
        return Context(15).create_decimal(shape.lower * (shape.upper / shape.lower) ** position)
    value = shape.lower + (shape.upper - shape.lower) * position
    return value.to_integral_value() if shape.axis == "dates" else Context(17).create_decimal(value)
