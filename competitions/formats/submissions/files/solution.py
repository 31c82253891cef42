"""The host's solution to a test set."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress, repeat
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from competitions.core import limits
from competitions.tables.header import read_table
from competitions.tables.problems import Unclear, listed, quoted
from competitions.tables.source import DEFAULTS, Readable, ReadOptions, load
from competitions.tables.table import Table
from competitions.tables.texts import (
    NO_VALUE,
    Mask,
    Texts,
    as_numpy,
    differing,
    factorized,
    lengths,
    one_by_one,
    texts_of,
)
from scoring import metrics
from scoring.errors import Invalid
from scoring.grid import MISSED
from scoring.kinds import KINDS, Binary, Shape
from scoring.kinds.text import BadValue
from scoring.limits import CLASSES
from scoring.metric import Metric
from scoring.metric_solution import AnySolution, MetricSolution
from scoring.metrics import BRIER
from scoring.solution import ScoredSolution

from .columns import BLANK, NOT_ONE_HOT, hot_places, offline_solution_lacks, solution_columns, solution_lacks
from .ids import Ids, natural_order, refuse_repeats
from .kinds import fitted_shape, how_to_state, suggested_shape, taken_as_classes
from .on_the_grid import grid_targets
from .values import float_targets

USAGES = PUBLIC, PRIVATE, IGNORED = 0, 1, 2
USAGE_NAMES = "Public", "Private", "Ignored"
USAGE_WORDS = dict(zip(map(str.casefold, USAGE_NAMES), USAGES, strict=True))
TOO_MANY = f"A test set has at most {limits.SOLUTION_ROWS:,} rows."


@dataclass(frozen=True, eq=False)
class SolutionFile:
    headings: Sequence[str]  # of the id, and of each target or else of each class
    ids: Sequence[str]  # of every row, sorted
    usage: NDArray[np.uint8]
    scored: AnySolution

    @cached_property
    def places(self) -> Ids:
        return Ids(self.ids)

    @cached_property
    def shape(self) -> Shape:
        """Its kind of target, as `read_solution` and `solution_file` take it."""
        scored = self.scored
        return scored.shape if isinstance(scored, ScoredSolution) else KINDS[scored.kind](scored.options)

    @property
    def has_several_targets(self) -> bool:
        return isinstance(self.scored, MetricSolution) and self.scored.columns > 1

    @property
    def sample_headings(self) -> list[str]:
        if self.shape.has_options and self.scored.metric.gives == "chances":
            return [self.headings[0], *self.shape.options]
        is_one_hot = len(self.headings) > 2 and not self.has_several_targets
        return [self.headings[0], "target"] if is_one_hot else list(self.headings)

    @cached_property
    def targets(self) -> NDArray[Any]:
        """Every row's. One that is blank or ignored is MISSED, or under another metric a row of NaN."""
        scored = self.scored
        given, blank = (
            (scored.target_array, MISSED) if isinstance(scored, ScoredSolution) else (scored.targets, np.nan)
        )
        targets = np.full((len(self.ids), *given.shape[1:]), blank, given.dtype)
        targets[self.usage != IGNORED] = given
        return targets

    def target_text(self, place: int) -> str:
        if self.usage[place] == IGNORED:
            return ""
        return self.scored_target_text(int(np.count_nonzero(self.usage[:place] != IGNORED)))

    def scored_target_text(self, row: int) -> str:
        """`row` counts only those that are not ignored."""
        text = self.scored.target_text(row)
        is_yes_or_no = self.shape == Binary()
        return text.replace("Yes", "1").replace("No", "0") if is_yes_or_no else text


def solution_file(
    headings: Sequence[str],
    ids: Sequence[str],
    usage: NDArray[np.uint8],
    shape: Shape,
    targets: ArrayLike,
    metric: str = BRIER,
) -> SolutionFile:
    """Build a solution from its parts. `targets` covers only the rows that are not ignored, row after row."""
    kept = usage != IGNORED
    shared: dict[str, Any] = {
        "kind": shape.kind,
        "options": shape.options,
        "ids": tuple(ids if kept.all() else compress(ids, kept.tolist())),
        "private": tuple((usage[kept] == PRIVATE).tolist()),
    }
    if metric == BRIER:
        units = tuple(np.ravel(targets).tolist())
        return SolutionFile(
            headings,
            ids,
            usage,
            ScoredSolution(lower=shape.lower, upper=shape.upper, targets=units, **shared),
        )
    columns = np.asarray(targets, np.float64).reshape(max(len(shared["ids"]), 1), -1)
    return SolutionFile(headings, ids, usage, MetricSolution(metric_name=metric, targets=columns, **shared))


def read_solution(
    source: Readable,
    shape: Shape | None = None,
    options: ReadOptions = DEFAULTS,
    earlier: Sequence[str] = (),
    metric: str = BRIER,
    yes: str = "",
    *,
    offline: bool = False,
) -> SolutionFile:
    """Read a solution. With no `shape`, only the public targets suggest one, because entrants are told it.

    `earlier` has the headings of a solution that this file amends. A public target can then be blank too.
    `yes` names one of two classes. `offline`, nobody is told anything: every target suggests the shape, and
    rows with no usage are all private.
    """
    rule = metrics.get(metric)
    lacks = offline_solution_lacks if offline else solution_lacks
    table = read_table(load(source, limits.TEST_SET_FILE_BYTES), lacks, options)
    table.limit_rows(limits.SOLUTION_ROWS, TOO_MANY)
    usage = _usages(table)
    scored = usage < IGNORED
    told = scored if offline else usage == PUBLIC
    columns = solution_columns(table, rule, shape, dict(options.columns), earlier, told)
    headings = [table.written[columns.id] or "id", *(table.written[at] or "target" for at in columns.targets)]
    ids, texts = table.column(columns.id), [table.column(at) for at in columns.targets]
    sorted_ids = ids.take(order := natural_order(ids))
    _refuse_unsound_rows(table, ids, sorted_ids, headings[0], usage)
    if columns.are_classes:
        texts = [_class_names(table, texts, headings[1:], scored)]
    table.report.raise_problems()
    if not scored.any() or not (earlier or offline or (usage == PRIVATE).any()):
        raise table.report.fatal(None, "A solution needs at least one Private row.")
    hint = f" The kind of target was taken from the public rows. {how_to_state(rule)}"
    hint *= not (shape or offline or rule.gives == "numbers")
    doubt = ""
    if texts[1:] and not earlier and "target" not in dict(options.columns):
        doubt = f" Each of {listed(headings[1:])} was taken as a target. If that is wrong, say which are."
    try:
        if shape:
            shape = fitted_shape(rule, shape, yes)
        elif columns.are_classes:
            shape = taken_as_classes(rule, headings[1:], "The columns", yes)
        else:
            seen = {text for each in texts for text in _distinct(each.filter(told), rule)} - NO_VALUE
            shape = suggested_shape(rule, seen, "The targets" if offline else "The public targets", yes)
    except (BadValue, Unclear) as error:
        raise table.report.fatal(None, Unclear(f"{error}{doubt}", "columns") if doubt else error) from None

    def refuse(heading: str, row: int, error: ValueError) -> None:
        more = hint * int(usage[row] == PRIVATE) + doubt
        table.report.add(int(table.lines[row]), heading, f"{error}{more}" if more else error)

    rows = np.flatnonzero(scored)
    read = grid_targets if metric == BRIER else partial(float_targets, rule)
    targets = np.column_stack(
        [
            read(table, rows, shape, each, options, partial(refuse, heading))
            for heading, each in zip(headings[1:], texts, strict=False)
        ]
    )
    blank = targets == MISSED if metric == BRIER else np.isnan(targets)
    needed = (usage[rows] == PUBLIC) & (not earlier)
    for heading, lacking in zip(headings[1:], blank.T, strict=False):
        table.refuse(rows[lacking & needed], heading, repeat("A public row needs its target."))
    partly = blank.any(1) & ~blank.all(1) & ~needed
    table.refuse(rows[partly], "", repeat("A row needs all of its targets, or none."))
    table.report.raise_problems()
    in_order = targets[(scored.cumsum() - 1)[order[scored[order]]]]
    file = solution_file(headings, as_numpy(sorted_ids).tolist(), usage[order], shape, in_order, metric)
    # With one target column, all else that it checks is known by now, and checking is slow.
    if isinstance(file.scored, MetricSolution) and not earlier and (rule.needs_both_classes or texts[1:]):
        try:
            file.scored.check()
        except Invalid as error:
            raise table.report.fatal(None, str(error)) from None
    return file


def _usages(table: Table) -> NDArray[np.uint8]:
    """A row with no known usage has a number past the usages."""
    if (at := table.find("usage")) is None:
        return np.full(len(table), PRIVATE, np.uint8)
    codes, distinct = factorized(table.pieces(at))
    found = pc.index_in(pc.utf8_lower(distinct), value_set=texts_of(USAGE_WORDS)).fill_null(len(USAGES))
    return as_numpy(found).astype(np.uint8)[codes]


def _refuse_unsound_rows(
    table: Table, ids: Texts, sorted_ids: Texts, heading: str, usage: NDArray[np.uint8]
) -> None:
    sizes = lengths(ids)
    unfit = (sizes == 0) | (sizes > limits.KEY_LENGTH)
    table.refuse(np.flatnonzero(unfit), heading, repeat(f"An id has 1 to {limits.KEY_LENGTH} characters."))
    if not differing(sorted_ids[1:], sorted_ids[:-1]).all():
        unfit |= refuse_repeats(table, ids, factorized(ids)[0], heading, among=~unfit)
    if (wrong := np.flatnonzero(~unfit & (usage == len(USAGES)))).size:
        texts = one_by_one(table.column(table.find("usage")).take(wrong))
        table.refuse(wrong, "Usage", (f"{quoted(text)} is not Public, Private or Ignored." for text in texts))


def _class_names(table: Table, columns: list[Texts], names: Sequence[str], scored: Mask) -> Texts:
    """Each row's class, from a column for each."""
    hot = hot_places(columns)
    cause = "A row needs 1 under its class, and 0 under each of the others."
    table.refuse(np.flatnonzero(scored & (hot == NOT_ONE_HOT)), "", repeat(cause))
    return texts_of(["", *names]).take((hot - BLANK).clip(0))


def _distinct(texts: Texts, metric: Metric) -> list[str]:
    """Enough of them to tell the kind of target."""
    return [] if metric.gives == "numbers" else pc.unique(texts)[: 3 * CLASSES].to_pylist()
