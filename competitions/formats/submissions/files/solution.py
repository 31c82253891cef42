"""The host's solution to a test set."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from competitions.core import limits
from competitions.core.options_and_ranges import check_shape
from competitions.tables.header import read_table
from competitions.tables.number_columns import Quantities
from competitions.tables.numerals import read_probability
from competitions.tables.problems import quoted
from competitions.tables.source import DEFAULTS, Readable, ReadOptions
from competitions.tables.table import Table
from competitions.tables.texts import (
    NO_VALUE,
    Codes,
    Mask,
    Texts,
    as_numpy,
    factorized,
    lengths,
    read_distinct,
    texts_of,
)
from scoring.grid import MISSED, SCALE
from scoring.kinds import Binary, Choice, Shape
from scoring.kinds.bulk import shares_of_range
from scoring.kinds.text import NO_WORDS, YES_WORDS, BadValue
from scoring.sheet import to_units
from scoring.solution import ScoredSolution

from .columns import BLANK, NOT_ONE_HOT, hot_places, solution_columns, solution_lacks
from .ids import Ids, natural_order, refuse_repeats

USAGES = PUBLIC, PRIVATE, IGNORED = 0, 1, 2
USAGE_NAMES = "Public", "Private", "Ignored"
USAGE_WORDS = dict(zip(map(str.casefold, USAGE_NAMES), USAGES, strict=True))
TOO_MANY = f"A test set has at most {limits.SOLUTION_ROWS:,} rows."
STATE_IT = "Give the classes, or the lower and upper bounds of the numbers."


@dataclass(frozen=True, eq=False)
class SolutionFile:
    headings: Sequence[str]  # of the id, and of the target or else of each class
    ids: Sequence[str]  # of every row, sorted
    usage: NDArray[np.uint8]
    scored: ScoredSolution

    @cached_property
    def places(self) -> Ids:
        return Ids(self.ids)

    @cached_property
    def targets(self) -> NDArray[np.int32]:
        """Every row's target. One that is blank or ignored has MISSED."""
        targets = np.full(len(self.ids), MISSED, np.int32)
        targets[self.usage != IGNORED] = self.scored.target_array
        return targets

    def target_text(self, place: int) -> str:
        shape, target = self.scored.shape, int(self.targets[place])
        if target == MISSED:
            return ""
        if shape.has_range:
            return shape.forecast_text([target])
        return shape.options[target] if shape.has_options else str(target // SCALE)


def solution_file(
    headings: Sequence[str],
    ids: Sequence[str],
    usage: NDArray[np.uint8],
    shape: Shape,
    targets: Sequence[int],
) -> SolutionFile:
    """Build a solution from its parts. `targets` covers only the rows that are not ignored."""
    kept = np.flatnonzero(usage != IGNORED)
    scored = ScoredSolution(
        kind=shape.kind,  # type: ignore[arg-type]
        options=shape.options,
        lower=shape.lower,
        upper=shape.upper,
        ids=tuple(ids[place] for place in kept.tolist()),
        private=tuple((usage[kept] == PRIVATE).tolist()),
        targets=tuple(targets),
    )
    return SolutionFile(headings, ids, usage, scored)


def read_solution(
    source: Readable, shape: Shape | None = None, options: ReadOptions = DEFAULTS, earlier: Sequence[str] = ()
) -> SolutionFile:
    """Read a solution. With no `shape`, only the public targets suggest one, because entrants are told it.

    `earlier` has the headings of a solution that this file amends. A public target can then be blank too.
    """
    table = read_table(source, solution_lacks, options)
    table.limit_rows(limits.SOLUTION_ROWS, TOO_MANY)
    columns = solution_columns(table, shape, dict(options.columns), earlier)
    headings = [table.written[columns.id] or "id", *(table.written[at] or "target" for at in columns.targets)]
    ids, texts = table.column(columns.id), table.column(columns.targets[0])
    usage = _usages(table, columns.usage, _sound_ids(table, ids, headings[0]))
    scored = usage < IGNORED
    if columns.targets[1:]:
        hot = hot_places([table.column(at) for at in columns.targets])
        cause = "A row needs 1 under its class, and 0 under each of the others."
        table.refuse(np.flatnonzero(scored & (hot == NOT_ONE_HOT)), "", repeat(cause))
        texts = texts_of(["", *headings[1:]]).take((hot - BLANK).clip(0))
    table.report.raise_problems()
    if not earlier and not ((usage == PUBLIC).any() and (usage == PRIVATE).any()):
        raise table.report.fatal(None, "A solution needs at least one Public row and one Private row.")
    hint = "" if shape else f" The kind of target was taken from the public rows. {STATE_IT}"
    if shape is None and len(columns.targets) > 1:
        shape = _classes(table, headings[1:], "The columns")
    shape = shape or _suggested_shape(
        table, set(pc.unique(texts.filter(usage == PUBLIC)).to_pylist()) - NO_VALUE
    )
    rows, targets = np.flatnonzero(scored), np.full(len(table), MISSED, np.int32)

    def refuse(place: int, error: ValueError) -> None:
        row = rows[place]
        table.report.add(int(table.lines[row]), headings[1], f"{error}{hint * int(usage[row] == PRIVATE)}")

    targets[rows] = _targets(table, shape, texts.take(rows), table.lines[rows], options, refuse)
    blank = (targets == MISSED) & (usage == PUBLIC) & (not earlier)
    table.refuse(np.flatnonzero(blank), headings[1], repeat("A public row needs its target."))
    table.report.raise_problems()
    order = natural_order(ids)
    in_order = targets[order][scored[order]].tolist()
    return solution_file(headings, ids.take(order).to_pylist(), usage[order], shape, in_order)


def label_target(text: str, shape: Shape) -> int:
    """The stored target for a class's name, or for yes or no."""
    label = read_label(text, shape)
    return shape.option_index(label) if shape.has_options else shape.outcome_units(label)[0]


def _sound_ids(table: Table, ids: Texts, heading: str) -> Mask:
    sizes = lengths(ids)
    unfit = (sizes == 0) | (sizes > limits.KEY_LENGTH)
    table.refuse(np.flatnonzero(unfit), heading, repeat(f"An id has 1 to {limits.KEY_LENGTH} characters."))
    return ~(unfit | refuse_repeats(table, ids, factorized(ids)[0], heading, among=~unfit))


def _usages(table: Table, at: int, among: Mask) -> NDArray[np.uint8]:
    """A row that is not `among` those to check, or is refused, has a number past the usages."""
    texts = table.column(at)
    found = pc.index_in(pc.utf8_lower(texts), value_set=texts_of(USAGE_WORDS)).fill_null(len(USAGES))
    wrong = np.flatnonzero(among & (as_numpy(found) == len(USAGES)))
    causes = (f"{quoted(texts[row].as_py())} is not Public, Private or Ignored." for row in wrong)
    table.refuse(wrong, "Usage", causes)
    return np.where(among, as_numpy(found), len(USAGES)).astype(np.uint8)


def _targets(
    table: Table,
    shape: Shape,
    texts: Texts,
    lines: Codes,
    options: ReadOptions,
    refuse: Callable[[int, ValueError], None],
) -> NDArray[np.int32]:
    """One that is refused gets 0."""
    codes, distinct = factorized(texts)
    quantities = Quantities(distinct, codes, lines, table, options.decimal)
    units = np.full(len(distinct), MISSED, np.int32)
    if shape.has_range:
        units = to_units(shares_of_range(quantities.floats(), float(shape.lower), float(shape.upper))[None])[
            0
        ]
    in_bulk = units.tolist()

    def read(code: int) -> int:
        if in_bulk[code] != MISSED:
            return in_bulk[code]
        if (text := distinct[code].as_py()) in NO_VALUE and text not in shape.options:
            return MISSED
        if shape.has_range:
            return int(shape.forecast_units([quantities.read(text, shape)])[0])
        return label_target(text, shape)

    return np.array(
        [each or 0 for each in read_distinct(read, range(len(distinct)), codes, refuse)], np.int32
    )[codes]


def _number(text: str) -> float | None:
    with suppress(BadValue):
        return float(read_probability(text)[0])
    return None


def _suggested_shape(table: Table, texts: set[str]) -> Shape:
    numbers = set(map(_number, texts)) - {None}
    if all(text.casefold() in YES_WORDS | NO_WORDS for text in texts) or (numbers and numbers <= {0, 1}):
        return Binary()  # and any stray word is refused with its line
    if numbers:
        raise table.report.fatal(None, f"The targets are not all 0 or 1. {STATE_IT}")
    return _classes(table, sorted(texts), "The public targets")


def _classes(table: Table, names: Sequence[str], origin: str) -> Shape:
    shape = Choice(tuple(names))
    try:
        check_shape(shape)
    except BadValue as error:
        raise table.report.fatal(None, f"{origin} were taken as classes. {error}") from None
    return shape


def read_label(text: str, shape: Shape) -> str:
    """Read a class's name, or yes or no, allowing for programs that write 1 as 1.0 or 1e+00."""
    number = None if text in shape.options or text.endswith("%") else _number(text)
    return shape.read_outcome(f"{number:.0f}" if number is not None and number.is_integer() else text)
