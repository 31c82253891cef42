"""A host's forecasts in time order."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from competitions.tables.problems import Unclear, counted, quoted
from competitions.tables.source import ReadOptions
from competitions.tables.table import NO_VALUE
from competitions.tables.times import ORDER_WORDS, Times, which_end
from scoring.kinds.text import BadValue

from .cells import Cells
from .forecasts import LINE, Assembler, ForecastRow
from .values import Values

Reading = datetime | ValueError | None
INSTANT = timedelta(microseconds=1)


def read_history(
    cells: Cells, cutoffs: Sequence[datetime | None], options: ReadOptions, *, kept: bool, checkpoints: int
) -> tuple[list[ForecastRow], dict[int, str]]:
    """The forecasts, and their reasoning by each forecast's index.

    Times that are `kept` must be right even if no score depends on them yet: a cutoff can be set later.
    """
    report = cells.table.report
    values = Values(cells, options)
    assembler = Assembler(cells, values, allow_repeats=True)
    forecasts: list[ForecastRow] = []
    reasoning: dict[int, str] = {}
    untimed, untimed_line = None, 0
    for forecast, group in assembler.forecasts(_times(cells, cutoffs, options, kept, checkpoints > 1)):
        if forecast.made_at is None:
            untimed, untimed_line = forecast, group[0][LINE]
        elif untimed and untimed[:2] == forecast[:2] and untimed.units != forecast.units:
            cause = f"This entrant has a different forecast on line {untimed_line}, which has no time."
            assembler.refuse(group[0], cause)
        if cells.reasoning and (text := assembler.reasoning(group)):
            reasoning[len(forecasts)] = text
        forecasts.append(forecast)
    report.raise_problems()
    if values.scale == "percent" and not options.scale:
        report.note("Probabilities were read as percentages.")
    if assembler.repeats:
        report.note(f"Skipped {counted(assembler.repeats, 'exact repeat')}.")
    return forecasts, reasoning


def _times(
    cells: Cells, cutoffs: Sequence[datetime | None], options: ReadOptions, kept: bool, all_matter: bool
) -> list[datetime | None]:
    """A time for each text in `cells.times`. Cells whose time is refused are reported, and dropped."""
    readings = _readings(cells, options, note=True)
    unclear = [text for text, read in zip(cells.times, readings, strict=True) if isinstance(read, Unclear)]
    if unclear and not kept and not all_matter:
        orders = [order for order in ("mdy", "dmy", "ymd") if order in Times(cells.times, options).orders]
        each = [_readings(cells, replace(options, date_order=order)) for order in orders]
        if each and all(_score_alike(cells, cutoffs, each[0], other) for other in each):
            options, readings = replace(options, date_order=orders[0]), each[0]
            cells.table.report.note(
                f"Dates such as {quoted(unclear[0])} could be in more than one order. No score depends on "
                f"which. They were read {ORDER_WORDS[orders[0]]} first.",
                "date_order",
            )
    if not options.date_alone and any(cutoffs) and not all(":" in text for text in cells.times if text):
        ends = _readings(cells, replace(options, date_alone="end"))
        readings = _ask_about_days(cells, cutoffs, readings, ends, all_matter)
    matrix = cells.matrix()
    refused = np.array([isinstance(read, ValueError) for read in readings], dtype=bool)[matrix[:, Cells.TIME]]
    for line, time in dict(matrix[refused][:, [Cells.LINE, Cells.TIME]].tolist()).items():
        cells.table.report.add(line, cells.time_column, readings[time])
    cells.drop(refused)
    return [read if isinstance(read, datetime) else None for read in readings]


def _readings(cells: Cells, options: ReadOptions, *, note: bool = False) -> list[Reading]:
    times = Times(cells.times, options)

    def read(text: str) -> Reading:
        if text in NO_VALUE:
            return None
        try:
            start = times.read(text)
            # A day's last instant, which is in time for a close at the end of that day.
            return (
                max(start, times.read(text, day_end=True) - INSTANT) if options.date_alone == "end" else start
            )
        except (BadValue, Unclear) as error:
            return error.with_traceback(None)

    readings = list(map(read, cells.times))
    if note:
        times.note_clock_changes(cells.table.report)
    return readings


def _ask_about_days(
    cells: Cells,
    cutoffs: Sequence[datetime | None],
    starts: list[Reading],
    ends: list[Reading],
    all_matter: bool,
) -> list[Reading]:
    """A copy of `starts` in which a date with no time is `Unclear`, if a cutoff may fall within that day."""
    readings, texts = list(starts), list(cells.times)
    questions = [target.question for target in cells.targets]
    for target, time in np.unique(cells.matrix()[:, [Cells.TARGET, Cells.TIME]], axis=0).tolist():
        start, end, cutoff = starts[time], ends[time], cutoffs[questions[target]]
        if not isinstance(start, datetime) or not isinstance(end, datetime):
            continue
        if start < end if all_matter else cutoff and start < cutoff <= end:
            readings[time] = which_end(texts[time])
    return readings


def _score_alike(cells: Cells, cutoffs: Sequence[datetime | None], *both: list[Reading]) -> bool:
    """Whether two readings of the times order each entrant's forecasts alike, and make the same ones late."""
    if any(isinstance(read, ValueError) for readings in both for read in readings):
        return False
    _, entrant, target, _, time = cells.matrix().T
    question = np.array([target.question for target in cells.targets])[target]
    limit = np.array([cutoff.timestamp() if cutoff else np.inf for cutoff in cutoffs])[question]
    first, second = (
        np.array([read.timestamp() if isinstance(read, datetime) else -np.inf for read in readings])[time]
        for readings in both
    )
    return np.array_equal(first >= limit, second >= limit) and np.array_equal(
        np.lexsort((first, question, entrant)), np.lexsort((second, question, entrant))
    )
