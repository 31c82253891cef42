"""One entrant's file of forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass

from competitions import limits
from competitions.shapes import Shape, Units

from .cells import Cells
from .entrants import Entrants
from .forecasts import LINE, Assembler
from .long import lacks_long, long_cells
from .lookup import QuestionLookup
from .problems import listed
from .source import DEFAULTS, Readable, ReadOptions
from .table import read_table
from .values import Values


@dataclass(frozen=True)
class UploadedForecast:
    key: str
    units: Units
    line: int
    as_written: str


@dataclass(frozen=True)
class UploadFile:
    forecasts: list[UploadedForecast]  # in the file's order
    scale: str  # how probabilities without a percent sign were read
    notes: list[str]


def read_upload(
    source: Readable, questions: Sequence[tuple[str, str, Shape]], options: ReadOptions = DEFAULTS
) -> UploadFile:
    table = read_table(source, lacks_long)
    most = limits.BATCH * limits.OPTIONS
    table.limit_rows(most, f"One entrant's file can have at most {most:,} rows.")
    report, lookup = table.report, QuestionLookup(questions)
    entrants = None if table.find("forecaster") is None else Entrants(table)
    cells = Cells(table, lookup)
    long_cells(cells, lookup, entrants, timed=False)
    if entrants and len(entrants.found) > 1:
        names = listed(entrants.labels(), 3)
        raise report.fatal(None, f"This file holds several forecasters ({names}). Upload only your own rows.")
    values = Values(cells, options)
    assembler = Assembler(cells, values, allow_repeats=False)
    forecasts = [
        UploadedForecast(questions[at][0], units, group[0][LINE], assembler.as_written(at, group))
        for (_, at, units, _), group in assembler.forecasts([None])
    ]
    report.raise_problems()
    if not forecasts:
        raise report.fatal(table.line, "There are no forecasts under this header.")
    return UploadFile(sorted(forecasts, key=lambda forecast: forecast.line), values.scale, report.notes)
