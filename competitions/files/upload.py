"""One entrant's file of forecasts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from competitions import limits
from scoring.grid import SCALE, Kept
from scoring.kinds import Shape
from scoring.kinds.text import BadValue, read_decimal

from .cells import Cells
from .columns import FORECAST_COLUMNS, SAVED_COLUMN, column_name
from .entrants import Entrants
from .forecasts import LINE, Assembler
from .long import lacks_long, long_cells
from .lookup import QuestionLookup
from .problems import Unclear, counted, listed, quoted
from .source import DEFAULTS, Readable, ReadOptions
from .table import NO_VALUE, Table, read_table
from .values import Values

TEMPLATE_COLUMNS = ["question", "title", "option", "probability", "value", SAVED_COLUMN]
SAVED_PREFIX = "Saved: "  # keeps a spreadsheet from taking the cell for a number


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


def read_upload(
    source: Readable,
    questions: Sequence[tuple[str, str, Shape]],
    options: ReadOptions = DEFAULTS,
    saved: Mapping[str, Kept] | None = None,
) -> UploadFile:
    """`saved` has the entrant's latest forecasts, by key. Those that the file only repeats are left out."""
    saved = saved or {}
    table = read_table(source, lacks_long, options, FORECAST_COLUMNS)
    most = limits.BATCH * limits.OPTIONS
    table.limit_rows(most, f"One entrant's file can have at most {most:,} rows.")
    report, lookup = table.report, QuestionLookup(questions)
    entrants = None if table.find("forecaster") is None else Entrants(table)
    _refuse_typing_over_saved(table)
    cells = Cells(table, lookup)
    long_cells(cells, lookup, entrants, timed=False)
    if entrants and len(entrants.found) > 1:
        names = listed(entrants.labels(), 3)
        raise report.fatal(None, f"This file holds several forecasters ({names}). Upload only your own rows.")
    prefilled = list(map(column_name, table.header)) == TEMPLATE_COLUMNS[:-1] and options.scale != "percent"
    same = _drop_untouched(cells, saved) if prefilled else []
    values = Values(cells, options)
    assembler = Assembler(cells, values, allow_repeats=False)
    forecasts = [
        UploadedForecast(
            questions[at][0],
            units,
            group[0][LINE],
            assembler.as_written(at, group),
            assembler.reasoning(group),
        )
        for (_, at, units, _), group in assembler.forecasts([None])
    ]
    for forecast in forecasts if prefilled and values.scale == "percent" else ():
        if forecast.as_written == "1" and forecast.key in saved and forecast.units == (SCALE // 100,):
            cause = "“1” could be 1%, or the 100% that an older template came with. Write 1% or 100%."
            report.add(forecast.line, "probability", Unclear(cause, "scale"))
    report.raise_problems()
    repeats = {
        each.key: None for each in forecasts if each.units == saved.get(each.key) and not each.reasoning
    }
    same, changed = [*same, *repeats], [each for each in forecasts if each.key not in repeats]
    if same:
        report.note(f"Already saved, so not sent again: {counted(len(same), 'forecast')}, on {listed(same)}.")
    elif not changed:
        raise report.fatal(table.line, "There are no forecasts under this header.")
    return UploadFile(sorted(changed, key=lambda forecast: forecast.line), values.scale, report.notes)


def _refuse_typing_over_saved(table: Table) -> None:
    if (at := table.find(SAVED_COLUMN)) is None:
        return
    for line, row in table.first_rows(limits.BATCH * limits.OPTIONS):
        if at < len(row) and row[at] not in NO_VALUE and not row[at].startswith(SAVED_PREFIX):
            cause = f"This column is not read. Move {quoted(row[at])} to “probability” or “value”."
            table.report.add(line, table.header[at], cause)


def _drop_untouched(cells: Cells, saved: Mapping[str, Kept]) -> list[str]:
    """Older templates came filled in with fractions. Beside a typed 70, their 1 would be read as 1%."""
    targets, texts = list(cells.targets), list(cells.numbers)
    written: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
    for _, _, target, number, _ in cells.matrix().tolist():
        written[targets[target].question].append((targets[target].option, texts[number]))
    untouched = []
    for at, options in written.items():
        key, _, shape = cells.questions[at]
        with suppress(BadValue):
            numbers = [read_decimal(text) for _, text in sorted(options)]
            if key in saved and tuple(numbers) == shape.numbers(saved[key]):
                untouched.append(at)
    questions = np.array([target.question for target in targets], dtype=np.int32)
    cells.drop(np.isin(questions[cells.matrix()[:, Cells.TARGET]], untouched))
    return [cells.questions[at].key for at in untouched]
