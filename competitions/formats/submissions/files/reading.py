"""A test set's two files: the host's solution, and an entrant's submission."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from competitions.core import limits
from competitions.core.options_and_ranges import check_shape
from competitions.tables.numerals import Quantities, read_probability
from competitions.tables.problems import Unclear, counted, listed, quoted
from competitions.tables.source import DEFAULTS, Readable, ReadOptions
from competitions.tables.table import NO_VALUE, Table, read_table
from scoring.grid import MISSED, SCALE
from scoring.kinds import Binary, Choice, Shape
from scoring.kinds.text import NO_WORDS, YES_WORDS, BadValue, folded, plain
from scoring.sheet import to_units
from scoring.solution import ScoredSolution

from .columns import could_head_a_submission, hot_place, solution_columns, solution_lacks, submission_columns
from .ids import NUMBER, Ids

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
    body = list(table.rows())
    columns = solution_columns(table, body, shape, dict(options.columns), earlier)
    headings = [table.written[columns.id] or "id", *(table.written[at] or "target" for at in columns.targets)]
    rows: dict[str, tuple[int, str, int]] = {}
    for line, cells in body:
        name, usage = cells[columns.id], USAGE_WORDS.get(cells[columns.usage].casefold())
        if not 0 < len(name) <= limits.KEY_LENGTH:
            table.report.add(line, headings[0], f"An id has 1 to {limits.KEY_LENGTH} characters.")
        elif name in rows:
            table.report.add(line, headings[0], f"{quoted(name)} is also on line {rows[name][0]}.")
        elif usage is None:
            cause = f"{quoted(cells[columns.usage])} is not Public, Private or Ignored."
            table.report.add(line, "Usage", cause)
        elif len(columns.targets) == 1 or usage == IGNORED:
            rows[name] = line, cells[columns.targets[0]], usage
        elif (hot := hot_place([cells[at] for at in columns.targets])) is None:
            table.report.add(line, "", "A row needs 1 under its class, and 0 under each of the others.")
        else:
            rows[name] = line, headings[1 + hot] if hot >= 0 else "", usage
    table.report.raise_problems()
    if not earlier and not {PUBLIC, PRIVATE} <= {usage for _, _, usage in rows.values()}:
        raise table.report.fatal(None, "A solution needs at least one Public row and one Private row.")
    ids = sorted(rows, key=_in_natural_order)
    scored = [rows[name] for name in ids if rows[name][2] != IGNORED]
    hint = "" if shape else f" The kind of target was taken from the public rows. {STATE_IT}"
    if shape is None and len(columns.targets) > 1:
        shape = _classes(table, headings[1:], "The columns")
    shape = shape or _suggested_shape(
        table, {text for _, text, usage in scored if usage == PUBLIC} - NO_VALUE
    )
    read, targets = _target_reader(table, shape, [row[:2] for row in scored], options), []
    for line, text, usage in scored:
        try:
            targets.append(read(text))
        except (BadValue, Unclear) as error:
            table.report.add(line, headings[1], f"{error}{hint * (usage == PRIVATE)}")
        else:
            if targets[-1] == MISSED and usage == PUBLIC and not earlier:
                table.report.add(line, headings[1], "A public row needs its target.")
    table.report.raise_problems()
    return solution_file(headings, ids, np.array([rows[name][2] for name in ids], np.uint8), shape, targets)


def label_target(text: str, shape: Shape) -> int:
    """The stored target for a class's name, or for yes or no."""
    label = _label(text, shape)
    return shape.option_index(label) if shape.has_options else shape.outcome_units(label)[0]


def read_submission(
    source: Readable, solution: SolutionFile, options: ReadOptions = DEFAULTS
) -> NDArray[np.int32]:
    """A submission's predictions for the rows that are not ignored.

    Every row is checked, so that nobody learns which those are.
    """
    shape, count = solution.scored.shape, len(solution.ids)
    table = read_table(source, lambda row: _submission_lacks(row, solution), options)
    table.limit_rows(count + limits.COLUMNS, f"This file has far more than {count:,} rows.")
    id_at, value_ats = submission_columns(table, solution.headings, shape)
    lines, texts = [0] * count, [[""] * count for _ in value_ats]
    columns, heading = list(zip(texts, value_ats, strict=True)), table.written[id_at]
    find = solution.places.find
    for line, cells in table.rows():
        place = find(cells[id_at])
        if place is None:
            table.report.add(line, heading, f"There is no id {quoted(cells[id_at])} in this test set.")
        elif lines[place]:
            table.report.add(line, heading, f"{quoted(cells[id_at])} is also on line {lines[place]}.")
        else:
            lines[place] = line
            for column, at in columns:
                column[place] = cells[at]
    if 0 in lines:
        missing = [name for name, line in zip(solution.ids, lines, strict=True) if not line]
        raise table.report.fatal(None, f"This file lacks {counted(len(missing), 'id')}: {listed(missing)}.")
    only_class = _class_of_chances(table.written[value_ats[0]], texts, shape)
    given = shape if only_class is None else Binary()
    units, doubtful = _plain_units(texts, given, table.delimiter == "," and options.decimal != "comma")
    read = _prediction_reader(
        table, given, list(zip(lines, texts[0], strict=True)) * shape.has_range, options
    )
    for place in doubtful:
        try:
            units[place] = read(tuple(column[place] for column in texts))
        except (BadValue, Unclear) as error:
            table.report.add(lines[place], table.written[value_ats[0]] * (len(texts) == 1), error)
    table.report.raise_problems()
    if only_class is not None:
        units = np.roll(np.hstack([units, SCALE - units]), only_class, axis=1)
    return units[solution.usage != IGNORED].ravel()


def sample_submission(solution: SolutionFile) -> tuple[list[str], list[list[object]]]:
    """A header, and the neutral forecast on each row."""
    shape = solution.scored.shape
    neutral = shape.numbers(shape.neutral(shape.width)[:, 0].tolist())
    header = [solution.headings[0], *(shape.options or solution.headings[1:])]
    return list(map(_as_written, header)), [[_as_written(name), *neutral] for name in solution.ids]


def _as_written(text: str) -> Any:
    """An id or heading as a cell of the sample.

    A negative number goes as a number: as text it would get the apostrophe that guards against formulas, and
    match no id in a program.
    """
    is_negative = text.startswith("-") and NUMBER.fullmatch(text) and plain(Decimal(text)) == text
    return Decimal(text) if is_negative else text


def _in_natural_order(name: str) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name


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


def _target_reader(
    table: Table, shape: Shape, written: list[tuple[int, str]], options: ReadOptions
) -> Callable[[str], int]:
    quantities = Quantities(written, table, options.decimal)

    @cache
    def read(text: str) -> int:
        if text in NO_VALUE and text not in shape.options:
            return MISSED
        if shape.has_range:
            return int(shape.forecast_units([quantities.read(text, shape)])[0])
        return label_target(text, shape)

    return read


def _label(text: str, shape: Shape) -> str:
    """Read a class's name, or yes or no, allowing for programs that write 1 as 1.0 or 1e+00."""
    number = None if text in shape.options or text.endswith("%") else _number(text)
    return shape.read_outcome(f"{number:.0f}" if number is not None and number.is_integer() else text)


def _submission_lacks(row: list[str], solution: SolutionFile) -> list[str]:
    is_header = could_head_a_submission(row, solution.headings, solution.scored.shape)
    named = folded(solution.headings[0]) in map(folded, row)
    if is_header and (named or solution.places.find(row[0]) is None):
        return []
    return [f"{quoted(solution.headings[0])} and a prediction, as the sample submission has"]


def _class_of_chances(heading: str, texts: list[list[str]], shape: Shape) -> int | None:
    """Of two classes, the one whose name heads the only column, if that holds chances and not names."""
    classes = list(map(folded, shape.options))
    if len(texts) == 1 and len(classes) == 2 and folded(heading) in classes:
        values = set(texts[0])
        are_names = all(folded(text) in classes for text in values) and not values <= {"0", "1"}
        return None if are_names else classes.index(folded(heading))
    return None


def _plain_units(
    texts: list[list[str]], shape: Shape, point_is_decimal: bool
) -> tuple[NDArray[np.int32], Sequence[int]]:
    """Convert plainly written numbers in bulk. Also returns the rows that must be read one by one."""
    rows = len(texts[0])
    one_by_one = np.zeros((rows, shape.width), np.int32), range(rows)
    may_group_thousands = shape.has_range and not point_is_decimal
    if len(texts) != shape.width or may_group_thousands or any("_" in "".join(each) for each in texts):
        return one_by_one
    try:
        numbers = np.array([list(map(float, column)) for column in texts]).T
    except ValueError:
        return one_by_one
    lower, upper = float(shape.lower), float(shape.upper)
    good: NDArray[Any] = np.all((numbers >= lower) & (numbers <= upper), axis=1)
    shares = np.where(good[:, None], (numbers.clip(lower, upper) - lower) / (upper - lower), 0).clip(0, 1)
    if shape.has_options:
        good &= abs(shares.sum(1) - 1) < shape.width / (2 * SCALE)
    return to_units(shares), np.flatnonzero(~good).tolist()


def _prediction_reader(
    table: Table, shape: Shape, written: list[tuple[int, str]], options: ReadOptions
) -> Callable[[tuple[str, ...]], Sequence[int]]:
    quantities = Quantities(written, table, options.decimal)

    @cache
    def read(texts: tuple[str, ...]) -> Sequence[int]:
        first = texts[0]
        if any(text in NO_VALUE and text not in shape.options for text in texts):
            raise BadValue("Every row needs a prediction.")
        if shape.has_range:
            return shape.forecast_units([quantities.read(first, shape)])
        if len(texts) < shape.width or (len(texts) == 1 and first.casefold() in YES_WORDS | NO_WORDS):
            return shape.outcome_units(_label(first, shape))
        numbers = [number.scaleb(-2) if sign else number for number, sign in map(read_probability, texts)]
        if wrong := [number for number in numbers if not 0 <= number <= 1]:
            raise BadValue(f"{plain(wrong[0])} is out of range: a probability must be from 0 to 1.")
        return shape.forecast_units(numbers)

    return read
