"""A submission's predictions as float64, under any metric but `brier`."""

import numpy as np

from competitions.tables.problems import quoted
from competitions.tables.source import ReadOptions
from competitions.tables.table import Table
from competitions.tables.texts import (
    Places,
)
from scoring.grid import Floats
from scoring.kinds.text import folded
from scoring.metric import Metric
from scoring.metric_solution import adds_up

from .classes import Classes, as_number
from .solution import SolutionFile
from .values import Values, decimal_mark


def float_predictions(
    table: Table, ats: list[int], solution: SolutionFile, options: ReadOptions, rows: Places
) -> Floats:
    """(rows, width)"""
    metric, shape, width = solution.scored.metric, solution.shape, solution.scored.width
    by_class = len(ats) > 1 and not solution.has_several_targets
    if by_class and _names_a_class(metric):
        raise table.report.fatal(table.line, f"This file has a column for each class. {_wanted(metric)}")
    only_class = _class_of_numbers(table.written[ats[0]], solution) if len(ats) == 1 else None
    if len(ats) < width and only_class is None:
        raise table.report.fatal(table.line, f"This file needs a column for each class. {_wanted(metric)}")
    values, faults = Values(table, rows, metric, shape, blanks=False), table.report.total
    given = np.empty((len(rows), len(ats)))
    for place, at in enumerate(ats):
        given[:, place] = _column(values, at, options)
    are_chances = metric.gives == "chances"
    if by_class and are_chances and table.report.total == faults:
        wrong = np.flatnonzero(~adds_up(given))
        causes = (f"The options add up to {100 * given[row].sum():.6g}%, not 100%." for row in wrong)
        table.refuse(rows[wrong], "", causes)
        table.report.raise_problems()
        if shape.kind == "binary":
            given /= given.sum(1, keepdims=True)
    if only_class is not None:
        other = 1 - given if are_chances else -given
        given = np.hstack([other, given] if only_class else [given, other])
    return given[:, -width:]  # of No and Yes, only Yes is kept


def _class_of_numbers(heading: str, solution: SolutionFile) -> int | None:
    """Of two named classes, the one that heads the only column of numbers."""
    is_usual = heading == "0" or [folded(heading)] == list(map(folded, solution.sample_headings[1:]))
    if is_usual or len(solution.shape.options) != 2 or _names_a_class(solution.scored.metric):
        return None
    return Classes(solution.shape).find(heading)


def _column(values: Values, at: int, options: ReadOptions) -> Floats:
    table, metric, texts = values.table, values.metric, values.table.column(at)

    def refuse(row: int, error: ValueError) -> None:
        if mistake := _mistake(metric, text := texts[row].as_py()):  # which the other rows will share
            raise table.report.fatal(int(table.lines[row]), f"{quoted(text)} {mistake}. {_wanted(metric)}")
        table.report.add(int(table.lines[row]), table.written[at], error)

    if _names_a_class(metric):
        return values.labels(texts, refuse)
    if metric.gives == "chances":
        return values.chances(texts, refuse)
    return values.numbers(texts, refuse, decimal_mark(table, texts, options))


def _mistake(metric: Metric, text: str) -> str:
    """What a refused cell shows, if it shows that the file has the wrong kind of prediction."""
    number = as_number(text.removesuffix("%"))
    if number is None or not _names_a_class(metric):
        return ""
    if metric.gives == "grades":
        return "is not a whole grade" * (number != number.to_integral_value())
    return "looks like a chance" * (0 < number < 1 or text.endswith("%"))


def _names_a_class(metric: Metric) -> bool:
    return metric.gives in ("labels", "grades")


def _wanted(metric: Metric) -> str:
    return f"This test set is scored by {metric.title}. {metric.uploads}"
