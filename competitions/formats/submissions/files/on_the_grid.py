"""Targets and predictions in grid units, under `brier`."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from competitions.tables.number_columns import Quantities, as_chances, probabilities
from competitions.tables.numerals import read_probability
from competitions.tables.source import ReadOptions
from competitions.tables.table import Table
from competitions.tables.texts import (
    NO_VALUE,
    Codes,
    Mask,
    Places,
    Texts,
    combined,
    compacted,
    factorized,
    read_distinct,
)
from scoring.grid import MISSED, SCALE, Floats
from scoring.kinds import Binary, Shape
from scoring.kinds.bulk import added_up, shares_of_range
from scoring.kinds.text import NO_WORDS, YES_WORDS, BadValue, folded, plain
from scoring.sheet import to_units
from scoring.solution import Cells

from .values import Refuse, decimal_mark


def grid_targets(
    table: Table, rows: Places, shape: Shape, texts: Texts, options: ReadOptions, refuse: Refuse
) -> NDArray[np.int32]:
    """One that is refused gets 0."""
    codes, distinct = factorized(texts.take(rows))
    quantities = Quantities(distinct, codes, table.lines[rows], table, options.decimal)
    units = np.full(len(distinct), MISSED, np.int32)
    if shape.has_range:
        shares = shares_of_range(quantities.floats(), float(shape.lower), float(shape.upper))
        units = to_units(shares[None])[0]
    in_bulk = units.tolist()

    def read(code: int) -> int:
        if in_bulk[code] != MISSED:
            return in_bulk[code]
        if (text := distinct[code].as_py()) in NO_VALUE and text not in shape.options:
            return MISSED
        if shape.has_range:
            return int(shape.forecast_units([quantities.read(text, shape)])[0])
        return label_target(text, shape)

    found = read_distinct(read, range(len(distinct)), codes, lambda at, error: refuse(int(rows[at]), error))
    return np.array([each or 0 for each in found], np.int32)[codes]


def grid_predictions(table: Table, ats: list[int], shape: Shape, options: ReadOptions, among: Mask) -> Cells:
    """(rows, width)"""
    columns, heading = [table.column(at) for at in ats], table.written[ats[0]]
    only_class = _class_of_chances(heading, columns, shape)
    heading *= len(columns) == 1
    if only_class is None:
        return _predictions(table, columns, heading, shape, options, among)
    given = _predictions(table, columns, heading, Binary(), options, among)
    return np.roll(np.hstack([given, SCALE - given]), only_class, axis=1)


def _class_of_chances(heading: str, texts: list[Texts], shape: Shape) -> int | None:
    """Of two classes, the one whose name heads the only column, if that holds chances and not names."""
    classes = list(map(folded, shape.options))
    if len(texts) == 1 and len(classes) == 2 and folded(heading) in classes:
        values = set(pc.unique(texts[0])[:100].to_pylist())
        are_names = all(folded(text) in classes for text in values) and not values <= {"0", "1"}
        return None if are_names else classes.index(folded(heading))
    return None


def _predictions(
    table: Table, columns: list[Texts], heading: str, shape: Shape, options: ReadOptions, among: Mask
) -> NDArray[np.int32]:
    """(rows, width). Only the rows `among` those to check are sure to be read."""
    coded = list(map(compacted, columns))
    decimal = decimal_mark(table, coded[0][1], options) if shape.has_range else None
    quantities = Quantities(coded[0][1], coded[0][0], table.lines, table, decimal)
    shares = _shares(coded, shape, quantities)
    units, odd = to_units(shares), np.flatnonzero(np.isnan(shares[:, 0]) & among)
    codes, firsts = combined(*(codes[odd] for codes, _ in coded))
    found = read_distinct(
        lambda row: _read_row([column[row].as_py() for column in columns], shape, quantities),
        odd[firsts],
        codes,
        lambda place, error: table.report.add(int(table.lines[odd[place]]), heading, error),
    )
    if found and all(found):
        units[odd] = np.array(found)[codes]
    return units


def _shares(coded: list[tuple[Codes, Texts]], shape: Shape, quantities: Quantities) -> Floats:
    """(rows, width), with NaN on each row that must be read alone."""
    rows = len(coded[0][0])
    if shape.has_range:
        return shares_of_range(quantities.floats(), float(shape.lower), float(shape.upper))[coded[0][0], None]
    shares = np.full((rows, shape.width), np.nan)
    for at, (codes, texts) in enumerate(coded if len(coded) == shape.width else ()):
        shares[:, at] = as_chances(*probabilities(texts))[codes]
    return added_up(shares.ravel(), np.full(rows, shape.width, np.int32)).reshape(shares.shape)


def _read_row(texts: list[str], shape: Shape, quantities: Quantities) -> Sequence[int]:
    first = texts[0]
    if any(text in NO_VALUE and text not in shape.options for text in texts):
        raise BadValue("Every row needs a prediction.")
    if shape.has_range:
        return shape.forecast_units([quantities.read(first, shape)])
    if len(texts) < shape.width or (len(texts) == 1 and first.casefold() in YES_WORDS | NO_WORDS):
        return shape.outcome_units(read_label(first, shape))
    numbers = [number.scaleb(-2) if sign else number for number, sign in map(read_probability, texts)]
    if wrong := [number for number in numbers if not 0 <= number <= 1]:
        raise BadValue(f"{plain(wrong[0])} is out of range: a probability must be from 0 to 1.")
    return shape.forecast_units(numbers)


def label_target(text: str, shape: Shape) -> int:
    """The stored target for a class's name, or for yes or no."""
    label = read_label(text, shape)
    return shape.option_index(label) if shape.has_options else shape.outcome_units(label)[0]


def _number(text: str) -> float | None:
    with suppress(BadValue):
        return float(read_probability(text)[0])
    return None


def read_label(text: str, shape: Shape) -> str:
    """Read a class's name, or yes or no, allowing for programs that write 1 as 1.0 or 1e+00."""
    number = None if text in shape.options or text.endswith("%") else _number(text)
    return shape.read_outcome(f"{number:.0f}" if number is not None and number.is_integer() else text)
