"""When a host's forecasts were made."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from competitions.tables.problems import quoted
from competitions.tables.source import ReadOptions
from competitions.tables.texts import Mask
from competitions.tables.time_columns import Moments, TimeColumn
from competitions.tables.times import ORDER_WORDS, which_end

from .cells import Cells

Microseconds = NDArray[np.int64]


def read_times(
    cells: Cells, cutoffs: Microseconds, options: ReadOptions, *, kept: bool, all_matter: bool
) -> Microseconds:
    """A time for each text in `cells.times`. Cells whose time is refused are reported, and dropped.

    Times that are `kept` must be right even if no score depends on them yet: a cutoff can be set later.
    """
    column, table = TimeColumn(cells.times), cells.table
    moments = column.read(options)
    moments.times.note_clock_changes(table.report)
    if moments.unclear.any() and not kept and not all_matter:
        orders = [order for order in ("mdy", "dmy", "ymd") if order in moments.times.orders]
        each = [column.read(replace(options, date_order=order)) for order in orders]
        if each and all(_score_alike(cells, cutoffs, each[0], other) for other in each):
            table.report.note(
                f"Dates such as {quoted(cells.times[moments.unclear.argmax()].as_py())} could be in more "
                f"than one order. No score depends on which. They were read {ORDER_WORDS[orders[0]]} first.",
                "date_order",
            )
            options, moments = replace(options, date_order=orders[0]), each[0]
    refused = moments.refused
    if not options.date_alone and cells.has_cutoffs and column.has_days:
        ends = column.read(replace(options, date_alone="end"))
        refused = refused | _doubtful_days(cells, cutoffs, moments, ends, all_matter)
    if refused.any():
        unread = refused[cells.time]
        for line, time in dict(zip(cells.line[unread].data, cells.time[unread].data, strict=True)).items():
            cause = (
                column.cause(moments, time) if moments.refused[time] else which_end(cells.times[time].as_py())
            )
            table.report.add(line, table.header[cells.time_at or 0], cause)
        cells.drop(unread)
    return moments.at


def _doubtful_days(
    cells: Cells, cutoffs: Microseconds, starts: Moments, ends: Moments, all_matter: bool
) -> Mask:
    """Which texts are a date with no time, on whose day a cutoff may fall."""
    days = ~starts.refused & ~ends.refused & (starts.at < ends.at)
    if all_matter:
        return days
    cutoff, within = cutoffs[cells.of_targets("question")][cells.target], np.zeros_like(days)
    within[cells.time[(starts.at[cells.time] < cutoff) & (cutoff <= ends.at[cells.time])]] = True
    return days & within


def _score_alike(cells: Cells, cutoffs: Microseconds, *both: Moments) -> bool:
    """Whether two readings of the times order each entrant's forecasts alike, and make the same ones late."""
    if any(moments.refused[cells.time].any() for moments in both):
        return False
    question = cells.of_targets("question")[cells.target]
    first, second = (moments.at[cells.time] for moments in both)
    if ((first < cutoffs[question]) != (second < cutoffs[question])).any():
        return False
    one, other = (np.lexsort((each, question, cells.entrant)) for each in (first, second))
    return np.array_equal(one, other)
