"""An entrant's submission to a test set."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from competitions.core import limits
from competitions.tables.header import read_table
from competitions.tables.number_columns import Quantities, as_chances, probabilities
from competitions.tables.numerals import read_probability
from competitions.tables.problems import counted, listed, quoted
from competitions.tables.source import DEFAULTS, Readable, ReadOptions, load
from competitions.tables.table import Table
from competitions.tables.texts import (
    NO_VALUE,
    Codes,
    Mask,
    Places,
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
from scoring.metric import Metric
from scoring.metric_solution import MetricSolution, adds_up
from scoring.sheet import to_units
from scoring.solution import Cells, ScoredSolution

from .classes import as_number
from .columns import could_head_a_submission, submission_columns
from .ids import refuse_repeats
from .sample import as_written, neutral_row
from .sizes import submission_bytes
from .solution import IGNORED, SolutionFile, read_label
from .values import Values


def read_submission(source: Readable, solution: SolutionFile, options: ReadOptions = DEFAULTS) -> Cells:
    """A submission's predictions for the rows that are not ignored, as `solution.scored` takes them.

    Every row is checked, so that nobody learns which those are.
    """
    scored, count = solution.scored, len(solution.ids)
    source = load(source, submission_bytes(solution))
    table = read_table(source, lambda row: _submission_lacks(row, solution), options)
    table.limit_rows(count + limits.COLUMNS, f"This file has far more than {count:,} rows.")
    id_at, value_ats = submission_columns(
        table,
        solution.headings,
        solution.sample_headings,
        solution.shape,
        several=solution.has_several_targets,
    )
    places = _places(table, id_at, solution)
    if isinstance(scored, ScoredSolution):
        given = _on_the_grid(table, value_ats, scored.shape, options, places >= 0)
    else:
        given = _as_floats(table, value_ats, scored, solution.shape, options, np.flatnonzero(places >= 0))
    table.report.raise_problems()
    rows = np.empty(count, np.intp)
    rows[places] = np.arange(count)
    return given.take(rows[solution.usage != IGNORED], axis=0).ravel()


def _submission_lacks(row: list[str], solution: SolutionFile) -> list[str]:
    is_header = could_head_a_submission(row, solution.headings, solution.shape)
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


def _decimal_mark(table: Table, texts: Texts, options: ReadOptions) -> str | None:
    """A program wrote this file, so between commas a point is its decimal mark."""
    return options.decimal or (
        "point" if table.delimiter == "," and not containing(texts, ",").any() else None
    )


def _as_floats(
    table: Table, ats: list[int], scored: MetricSolution, shape: Shape, options: ReadOptions, rows: Places
) -> Floats:
    """(rows, width), under any metric but `brier`."""
    metric, values = scored.metric, Values(table, rows, scored.metric, shape, blanks=False)
    by_class, names_a_class = len(ats) > scored.columns, metric.gives in ("labels", "grades")
    if by_class and names_a_class:
        raise table.report.fatal(table.line, f"This file has a column for each class. {_wanted(metric)}")
    # Of two classes, the one whose name heads the only column of numbers.
    heading = table.written[ats[0]]
    is_for_a_class = len(ats) == 1 and scored.classes == 2 and heading != "0" and not names_a_class
    only_class = values.classes.find(heading) if is_for_a_class and shape.options else None
    if len(ats) < scored.width and only_class is None:
        raise table.report.fatal(table.line, f"This file needs a column for each class. {_wanted(metric)}")

    def refuse(at: int, texts: Texts, row: int, error: ValueError) -> None:
        line, text = int(table.lines[row]), texts[row].as_py()
        number = as_number(text.removesuffix("%"))
        if names_a_class and number is not None and number != number.to_integral_value():
            what = "is not a whole grade" if metric.gives == "grades" else "looks like a chance"
            if metric.gives == "grades" or 0 < number < 1 or text.endswith("%"):
                raise table.report.fatal(line, f"{quoted(text)} {what}. {_wanted(metric)}")
        table.report.add(line, table.written[at], error)

    given, faults = np.empty((len(rows), len(ats))), table.report.total
    for place, at in enumerate(ats):
        texts = table.column(at)
        if names_a_class:
            given[:, place] = values.labels(texts, partial(refuse, at, texts))
        elif metric.gives == "chances":
            given[:, place] = values.chances(texts, partial(refuse, at, texts))
        else:
            given[:, place] = values.numbers(
                texts, partial(refuse, at, texts), _decimal_mark(table, texts, options)
            )
    if by_class and metric.gives == "chances" and table.report.total == faults:
        wrong = np.flatnonzero(~adds_up(given))
        causes = (f"The options add up to {100 * given[row].sum():.6g}%, not 100%." for row in wrong)
        table.refuse(rows[wrong], "", causes)
    if by_class and scored.kind == "binary":
        totals = given.sum(1, keepdims=True).clip(0.5) if metric.gives == "chances" else 1
        return given[:, 1:] / totals
    if only_class is None:
        return given
    other = 1 - given if metric.gives == "chances" else -given
    return np.hstack([other, given] if only_class else [given, other])[:, -scored.width :]


def _wanted(metric: Metric) -> str:
    return f"This test set is scored by {metric.title}. {metric.uploads}"


def _on_the_grid(table: Table, ats: list[int], shape: Shape, options: ReadOptions, among: Mask) -> Cells:
    """(rows, width), under `brier`."""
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
    decimal = _decimal_mark(table, coded[0][1], options) if shape.has_range else None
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


def sample_submission(solution: SolutionFile) -> tuple[list[str], list[list[object]]]:
    """Until data_files.py takes the pieces of sample.py."""
    neutral = neutral_row(solution)
    header: list = list(map(as_written, solution.sample_headings))
    return header, [[as_written(name), *neutral] for name in solution.ids]
