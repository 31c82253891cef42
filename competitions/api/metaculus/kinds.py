"""Each kind of question and forecast, as Metaculus has it."""

from collections.abc import Mapping
from decimal import Context, Decimal
from itertools import pairwise
from typing import Any

import numpy as np

from scoring.grid import SCALE, Kept
from scoring.kinds import Shape
from scoring.kinds.curves import MARKS
from scoring.kinds.text import BadValue

from ..answers import READERS
from ..fields import read_number

EDGES = MARKS + 1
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
        },
    }


def read_forecast(shape: Shape, given: Mapping[str, Any]) -> list[Decimal]:
    """The numbers that `Answer.to` takes."""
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
    # One number is scored by its squared error, so the mean is the forecast that the curve stands for.
    share = 1 - sum(low + high for low, high in pairwise(levels)) / Decimal(2 * MARKS)
    return [shape.lower + (shape.upper - shape.lower) * share]


def forecast_values(shape: Shape, forecast: Kept) -> list[float]:
    rows = np.array(shape.rows(forecast)) / SCALE
    if not shape.has_range:
        return rows.tolist() if shape.has_options else [round(1 - rows.item(), 6), rows.item()]
    edges = np.arange(EDGES) / MARKS
    curve = np.interp(edges, edges[1:] - 0.5 / MARKS, rows) if shape.has_points else edges >= rows
    return curve.astype(float).round(6).tolist()


def _read_cdf(given: Any) -> list[Decimal]:
    if type(given) is not list or len(given) != EDGES:
        raise BadValue(f"Give the chance of being at or below each of {EDGES} evenly spaced values.")
    levels = [read_number(each) for each in given]
    if not all(low <= high for low, high in pairwise([Decimal(0), *levels, Decimal(1)])):
        raise BadValue("A CDF runs from 0 to 1, and never falls.")
    return [round(level, 12).normalize() for level in levels]


def _value_at(shape: Shape, edge: int) -> Decimal:
    position = Decimal(edge) / MARKS
    if shape.axis == "log":
        return Context(15).create_decimal(shape.lower * (shape.upper / shape.lower) ** position)
    value = shape.lower + (shape.upper - shape.lower) * position
    return value.to_integral_value() if shape.axis == "dates" else Context(17).create_decimal(value)
