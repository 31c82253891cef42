"""A host's forecasts in time order."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from competitions.shapes import BadValue

from .cells import Cells
from .forecasts import LINE, Assembler, ForecastRow
from .problems import Unclear, counted, quoted
from .source import ReadOptions
from .table import NO_VALUE
from .times import Times
from .values import Values

Reading = datetime | ValueError | None


def is_late(made_at: datetime | None, cutoff: datetime | None) -> bool:
    return made_at is not None and cutoff is not None and made_at >= cutoff


def read_history(cells: Cells, cutoffs: Sequence[datetime | None], options: ReadOptions) -> list[ForecastRow]:
    report = cells.table.report
    values = Values(cells, options)
    assembler = Assembler(cells, values, allow_repeats=True)
    forecasts: list[ForecastRow] = []
    untimed, untimed_line = None, 0
    for forecast, group in assembler.forecasts(_times(cells, cutoffs, options)):
        if forecast.made_at is None:
            untimed, untimed_line = forecast, group[0][LINE]
        elif untimed and untimed[:2] == forecast[:2] and untimed.units != forecast.units:
            cause = f"This entrant has a different forecast on line {untimed_line}, which has no time."
            assembler.refuse(group[0], cause)
        forecasts.append(forecast)
    report.raise_problems()
    if values.scale == "percent" and not options.scale:
        report.note("Probabilities were read as percentages.")
    if assembler.repeats:
        report.note(f"Skipped {counted(assembler.repeats, 'exact repeat')}.")
    return forecasts


def _times(cells: Cells, cutoffs: Sequence[datetime | None], options: ReadOptions) -> list[datetime | None]:
    """One for each of `cells.times`. Cells whose time is refused are reported, and dropped."""
    readings = _readings(cells, options)
    unclear = [text for text, read in zip(cells.times, readings, strict=True) if isinstance(read, Unclear)]
    if unclear:
        day_first, month_first = (_readings(cells, replace(options, date_order=o)) for o in ("dmy", "mdy"))
        if _score_alike(cells, cutoffs, day_first, month_first):
            readings = month_first
            cells.table.report.note(
                f"Dates such as {quoted(unclear[0])} could have the day or the month first. No score depends "
                "on which. They were read month first."
            )
    matrix = cells.matrix()
    refused = np.array([isinstance(read, ValueError) for read in readings], dtype=bool)[matrix[:, Cells.TIME]]
    for line, time in dict(matrix[refused][:, [Cells.LINE, Cells.TIME]].tolist()).items():
        cells.table.report.add(line, cells.time_column, readings[time])
    cells.drop(refused)
    return [read if isinstance(read, datetime) else None for read in readings]


def _readings(cells: Cells, options: ReadOptions) -> list[Reading]:
    times = Times(cells.times, options)

    def read(text: str) -> Reading:
        try:
            return None if text in NO_VALUE else times.read(text)
        except (BadValue, Unclear) as error:
            return error.with_traceback(None)

    return list(map(read, cells.times))


def _score_alike(cells: Cells, cutoffs: Sequence[datetime | None], *both: list[Reading]) -> bool:
    """Whether two readings of the times put each entrant's forecasts in one order, with the same late."""
    if any(isinstance(read, ValueError) for readings in both for read in readings):
        return False
    _, entrant, slot, _, time = cells.matrix().T
    question = np.array([slot.question for slot in cells.slots])[slot]
    limit = np.array([cutoff.timestamp() if cutoff else np.inf for cutoff in cutoffs])[question]
    first, second = (
        np.array([read.timestamp() if isinstance(read, datetime) else -np.inf for read in readings])[time]
        for readings in both
    )
    return np.array_equal(first >= limit, second >= limit) and np.array_equal(
        np.lexsort((first, question, entrant)), np.lexsort((second, question, entrant))
    )
