"""One entrant's file of forecasts."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import repeat

import numpy as np

from competitions.core import limits
from competitions.tables.columns import FORECAST_COLUMNS, SAVED_COLUMN, check_column_choices, column_name
from competitions.tables.header import read_table
from competitions.tables.problems import Unclear, counted, listed, quoted
from competitions.tables.source import DEFAULTS, Readable, ReadOptions
from competitions.tables.table import Table
from competitions.tables.texts import NO_VALUE, has_value, matching
from scoring.cutoffs import NO_TIME
from scoring.grid import SCALE, Kept
from scoring.kinds import Distribution, Shape
from scoring.kinds.distribution import USUAL_LEVELS
from scoring.kinds.text import plain

from .assembler import Assembler
from .cells import Cells
from .entrant_columns import EntrantColumns
from .long import RowTargets, lacks_long, long_cells
from .lookup import QuestionLookup
from .shapes import refuse_several
from .values import Values

TEMPLATE_COLUMNS = ["question", "title", "option", "probability", "value", SAVED_COLUMN]
SAVED_PREFIX = "Saved: "  # keeps a spreadsheet from taking the cell for a number
VERSION = re.compile(r"\(Version ([0-9]{1,9})\)$")  # ends that cell once the question's details have changed


@dataclass(frozen=True)
class UploadedForecast:
    key: str
    units: Kept
    line: int
    as_written: str
    reasoning: str = ""


@dataclass(frozen=True)
class UploadFile:
    forecasts: list[UploadedForecast]  # in the file's order
    scale: str  # how probabilities without a percent sign were read
    notes: list[str]
    titles: dict[str, str]  # by key, where the file has a title
    versions: dict[str, int]  # by key, if the file is a template


def read_upload(
    source: Readable,
    questions: Sequence[tuple[str, str, Shape]],
    options: ReadOptions = DEFAULTS,
    saved: Mapping[str, Kept] | None = None,
    again: Collection[str] = (),
) -> UploadFile:
    """Read one entrant's file.

    `saved` has their latest forecasts, by key. Repeats of those are left out, unless their key is in `again`.
    """
    saved = saved or {}
    table = read_table(source, lacks_long, options, FORECAST_COLUMNS)
    most = limits.BATCH * limits.OPTIONS
    table.limit_rows(most, f"One entrant's file can have at most {most:,} rows.")
    report, lookup = table.report, QuestionLookup(questions)
    check_column_choices(report, options.columns, table.written)
    entrants = None if table.find("forecaster") is None else EntrantColumns(table)
    _refuse_typing_over_saved(table)
    cells = Cells(table, lookup)
    long_cells(cells, RowTargets(table, lookup), entrants, timed=False)
    if entrants:
        refuse_several(table, entrants.found, "Upload only your own rows.")
    values = Values(cells, options)
    assembler = Assembler(cells, values, allow_repeats=False)
    assembler.kept_points = _kept_points(cells, lookup, saved)
    _refuse_lone_reasoning(cells)
    history = assembler.history(np.array([NO_TIME]), most)
    forecasts = [
        UploadedForecast(
            questions[at][0], units, int(cells.line[group[0]]), assembler.as_written(group), reasoning
        )
        for (_, at, units, _, reasoning), group in zip(
            history, assembler.groups(np.arange(len(history))), strict=True
        )
    ]
    # Older templates lack the last column, and came filled in with fractions.
    prefilled = list(map(column_name, table.header)) == TEMPLATE_COLUMNS[:-1] and options.scale != "percent"
    for forecast in forecasts if prefilled and values.scale == "percent" else ():
        if forecast.as_written == "1" and forecast.key in saved and forecast.units == (SCALE // 100,):
            cause = "“1” could be 1%, or the 100% that an older template came with. Write 1% or 100%."
            report.add(forecast.line, "probability", Unclear(cause, "scale"))
    report.raise_problems()
    repeats = {
        each.key: None
        for each in forecasts
        if each.units == saved.get(each.key) and not each.reasoning and each.key not in again
    }
    same, changed = list(repeats), [each for each in forecasts if each.key not in repeats]
    if same:
        report.note(f"Already saved, so not sent again: {counted(len(same), 'forecast')}, on {listed(same)}.")
    elif not changed:
        raise report.fatal(table.line, "There are no forecasts under this header.")
    if kept := [questions[at][0] for at in assembler.kept_points]:
        report.note(f"Where a value was left empty, the saved one stays: {listed(kept)}.")
    keys, rows = [each.key for each in changed], np.searchsorted(table.lines, [each.line for each in changed])
    titles, versions = (
        dict(zip(keys, table.column(at).take(rows).to_pylist(), strict=True)) if at is not None else {}
        for at in (table.find("title"), table.find(SAVED_COLUMN))
    )
    return UploadFile(
        sorted(changed, key=lambda forecast: forecast.line),
        values.scale,
        list(report.notes),
        {key: title for key, title in titles.items() if title not in (*NO_VALUE, key)},
        {key: int(found[1]) if (found := VERSION.search(text)) else 1 for key, text in versions.items()},
    )


def saved_cell(number: str, version: int) -> str:
    """The template's cell for a saved forecast. Its version shows later if the question has changed since."""
    return " ".join(filter(None, [number and SAVED_PREFIX + number, f"(Version {version})" * (version > 1)]))


def _kept_points(cells: Cells, lookup: QuestionLookup, saved: Mapping[str, Kept]) -> dict[int, list[Decimal]]:
    """Where some of a distribution's rows are filled in, the empty ones keep their saved values."""
    targets = RowTargets(cells.table, lookup)
    kept: dict[int, list[Decimal]] = defaultdict(list)
    given = {(target.question, target.level) for target in cells.targets}
    answered = {question for question, _ in given}
    for line, row in cells.table.rows(cells.blank_rows):
        point = targets.blank_point(row)
        if not point or point.question not in answered or (point.question, point.level) in given:
            continue
        key, _, shape = cells.questions[point.question]
        assert isinstance(shape, Distribution) and point.level is not None
        known = {}
        if key in saved:
            known = dict(
                [*zip(USUAL_LEVELS, shape.usual_values(saved[key]), strict=True), *shape.points(saved[key])]
            )
        if point.level in known:
            kept[point.question] += point.level, known[point.level]
        else:
            cause = (
                f"The quantile {plain(point.level)} of {quoted(key)} is empty. Fill it in, or remove the row."
            )
            cells.table.report.add(line, point.column, cause)
    return kept


def _refuse_lone_reasoning(cells: Cells) -> None:
    lone = cells.blank_rows & has_value(cells.table.column(cells.table.find("reasoning")))
    cells.table.refuse(np.flatnonzero(lone), "reasoning", repeat("Reasoning needs a forecast on its row."))


def _refuse_typing_over_saved(table: Table) -> None:
    if (at := table.find(SAVED_COLUMN)) is None:
        return
    texts = table.column(at)
    typed = np.flatnonzero(has_value(texts) & ~matching(texts, f"{SAVED_PREFIX}.*|{VERSION.pattern}"))
    way_out = "This column is not read. Move {} to “probability” or “value”."
    table.refuse(typed, table.header[at], (way_out.format(quoted(texts[row].as_py())) for row in typed))
