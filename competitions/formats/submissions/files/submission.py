"""An entrant's submission to a test set, and the sample of one."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from competitions.core import limits
from competitions.tables.header import read_table
from competitions.tables.number_columns import Quantities, as_chances, probabilities
from competitions.tables.numerals import read_probability
from competitions.tables.problems import counted, listed, quoted
from competitions.tables.source import DEFAULTS, Readable, ReadOptions
from competitions.tables.table import Table
from competitions.tables.texts import (
    NO_VALUE,
    Codes,
    Mask,
    Texts,
    combined,
    compacted,
    containing,
    factorized,
    read_distinct,
)
from scoring.grid import SCALE, Floats
from scoring.kinds import Binary, Shape
from scoring.kinds.bulk import added_up, shares_of_range
from scoring.kinds.text import NO_WORDS, YES_WORDS, BadValue, folded, plain
from scoring.sheet import to_units

from .columns import could_head_a_submission, submission_columns
from .ids import NUMBER, refuse_repeats
from .solution import IGNORED, SolutionFile, read_label


def read_submission(
    source: Readable, solution: SolutionFile, options: ReadOptions = DEFAULTS
) -> NDArray[np.int32]:
    """A submission's predictions for the rows that are not ignored.

    Every row is checked, so that nobody learns which those are.
    """
    shape, count = solution.scored.shape, len(solution.ids)
    table = read_table(source, lambda row: _submission_lacks(row, solution), options)
    table.limit_rows(count + limits.COLUMNS, f"This file has far more than {count:,} rows.")
    id_at, value_ats = submission_columns(table, solution.headings, shape)
    places = _places(table, id_at, solution)
    columns = [table.column(at) for at in value_ats]
    only_class = _class_of_chances(table.written[value_ats[0]], columns, shape)
    heading = table.written[value_ats[0]] * (len(columns) == 1)
    given = _predictions(
        table, columns, heading, shape if only_class is None else Binary(), options, places >= 0
    )
    table.report.raise_problems()
    if only_class is not None:
        given = np.roll(np.hstack([given, SCALE - given]), only_class, axis=1)
    rows = np.empty(count, np.intp)
    rows[places] = np.arange(count)
    return given.take(rows[solution.usage != IGNORED], axis=0).ravel()


def sample_submission(solution: SolutionFile) -> tuple[list[str], list[list[object]]]:
    """A header, and the neutral forecast on each row."""
    shape = solution.scored.shape
    neutral = shape.numbers(shape.neutral(shape.width)[:, 0].tolist())
    header = [solution.headings[0], *(shape.options or solution.headings[1:])]
    return list(map(_as_written, header)), [[_as_written(name), *neutral] for name in solution.ids]


def _as_written(text: str) -> Any:
    """An id or heading as a cell of the sample.

    A negative number goes as a number: as text it would get the apostrophe that guards against formulas, and
    match no id in a program.
    """
    is_negative = text.startswith("-") and NUMBER.fullmatch(text) and plain(Decimal(text)) == text
    return Decimal(text) if is_negative else text


def _submission_lacks(row: list[str], solution: SolutionFile) -> list[str]:
    is_header = could_head_a_submission(row, solution.headings, solution.scored.shape)
    named = folded(solution.headings[0]) in map(folded, row)
    if is_header and (named or solution.places.find(row[0]) is None):
        return []
    return [f"{quoted(solution.headings[0])} and a prediction, as the sample submission has"]


def _places(table: Table, at: int, solution: SolutionFile) -> Codes:
    """Each row's place in the solution, or −1 if it is refused. Raises if any id has no row."""
    ids, heading = table.column(at), table.written[at]
    places = solution.places.find_all(ids)
    unknown = np.flatnonzero(places < 0)
    table.refuse(
        unknown, heading, (f"There is no id {quoted(ids[row].as_py())} in this test set." for row in unknown)
    )
    uses = np.bincount(places + 1, minlength=len(solution.ids) + 1)[1:]
    if uses.max() > 1:
        places[refuse_repeats(table, ids, factorized(places)[0], heading, among=places >= 0)] = -1
    if missing := [solution.ids[place] for place in np.flatnonzero(uses == 0).tolist()]:
        raise table.report.fatal(None, f"This file lacks {counted(len(missing), 'id')}: {listed(missing)}.")
    return places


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
    # A program wrote this file, so between commas a point is its decimal mark.
    is_plain = shape.has_range and table.delimiter == "," and not containing(coded[0][1], ",").any()
    decimal = options.decimal or ("point" if is_plain else None)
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
