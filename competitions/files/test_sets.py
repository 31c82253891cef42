"""A test set's two files: the host's solution, and an entrant's submission."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from competitions import limits
from competitions.shapes import check_shape
from scoring.grid import MISSED, SCALE
from scoring.kinds import Binary, Choice, Shape
from scoring.kinds.text import NO_WORDS, YES_WORDS, BadValue, folded, plain
from scoring.sheet import to_units
from scoring.solution import Solution

from .numerals import Quantities, read_probability
from .problems import FileError, Unclear, counted, listed, quoted
from .source import DEFAULTS, Readable, ReadOptions
from .table import HEADER_WITHIN, NO_VALUE, Table, read_table

USAGES = PUBLIC, PRIVATE, IGNORED = 0, 1, 2
USAGE_WORDS = dict(zip(("public", "private", "ignored"), USAGES, strict=True))
UNNAMED = ("", "Unnamed: 0")  # the heading of pandas' index
TOO_MANY = f"A test set has at most {limits.SOLUTION_ROWS:,} rows."
STATE_IT = "Give the classes, or the lower and upper bounds of the numbers."


@dataclass(frozen=True, eq=False)
class SolutionFile:
    headings: Sequence[str]  # of the id and the target
    ids: Sequence[str]  # of every row, sorted
    usage: NDArray[np.uint8]
    scored: Solution

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.ids)}


def solution_file(
    headings: Sequence[str],
    ids: Sequence[str],
    usage: NDArray[np.uint8],
    shape: Shape,
    targets: Sequence[int],
) -> SolutionFile:
    """`targets` are of the rows that are not ignored."""
    kept = np.flatnonzero(usage != IGNORED)
    scored = Solution(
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
    source: Readable, shape: Shape | None = None, options: ReadOptions = DEFAULTS
) -> SolutionFile:
    """With no `shape`, the public targets alone suggest one, because entrants are told it."""
    table = read_table(source, _solution_lacks, options)
    table.limit_rows(limits.SOLUTION_ROWS, TOO_MANY)
    id_at, usage_at = _first_column(table), table.find("usage") or 0
    headings = [table.written[id_at] or "id", table.written[id_at + 1] or "target"]
    rows: dict[str, tuple[int, str, int]] = {}
    for line, cells in table.rows():
        name, usage = cells[id_at], USAGE_WORDS.get(cells[usage_at].casefold())
        if not 0 < len(name) <= limits.KEY_LENGTH:
            table.report.add(line, headings[0], f"An id has 1 to {limits.KEY_LENGTH} characters.")
        elif name in rows:
            table.report.add(line, headings[0], f"{quoted(name)} is also on line {rows[name][0]}.")
        elif usage is None:
            table.report.add(line, "Usage", f"{quoted(cells[usage_at])} is not Public, Private or Ignored.")
        else:
            rows[name] = line, cells[id_at + 1], usage
    table.report.raise_problems()
    if not {PUBLIC, PRIVATE} <= {usage for _, _, usage in rows.values()}:
        raise table.report.fatal(None, "A solution needs at least one Public row and one Private row.")
    ids = sorted(rows, key=_in_natural_order)
    scored = [rows[name] for name in ids if rows[name][2] != IGNORED]
    hint = "" if shape else f" The kind of target was taken from the public rows. {STATE_IT}"
    shape = shape or _suggested_shape(
        table, {text for _, text, usage in scored if usage == PUBLIC} - NO_VALUE
    )
    read, targets = _target_reader(table, shape, [row[:2] for row in scored], options), []
    for line, text, usage in scored:
        try:
            targets.append(read(text, usage))
        except (BadValue, Unclear) as error:
            table.report.add(line, headings[1], f"{error}{hint * (usage == PRIVATE)}")
    table.report.raise_problems()
    return solution_file(headings, ids, np.array([rows[name][2] for name in ids], np.uint8), shape, targets)


def is_a_solution(source: Readable) -> bool:
    with suppress(FileError):
        table = read_table(source, _solution_lacks)
        usage_at = table.find("usage") or 0
        usages = {cells[usage_at].casefold() for _, cells in islice(table.rows(), HEADER_WITHIN)}
        return bool(usages) and usages <= USAGE_WORDS.keys()
    return False


def read_submission(
    source: Readable, solution: SolutionFile, options: ReadOptions = DEFAULTS
) -> NDArray[np.int32]:
    """Its cells on the rows that are not ignored. Every row is checked, so nobody learns which those are."""
    shape, places = solution.scored.shape, solution.places
    table = read_table(source, lambda row: _submission_lacks(row, solution), options)
    table.limit_rows(len(places) + limits.COLUMNS, f"This file has far more than {len(places):,} rows.")
    id_at, value_ats = _submission_columns(table, solution)
    lines, texts = [0] * len(places), [[""] * len(places) for _ in value_ats]
    columns, heading = list(zip(texts, value_ats, strict=True)), table.written[id_at]
    for line, cells in table.rows():
        place = places.get(name := cells[id_at])
        if place is None and name.removesuffix(".0").isdecimal():  # ids that went through a column of floats
            place = places.get(name.removesuffix(".0"), places.get(f"{name}.0"))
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
    units, doubtful = _plain_units(texts, shape, table.delimiter == "," and options.decimal != "comma")
    read = _prediction_reader(
        table, shape, list(zip(lines, texts[0], strict=True)) * shape.has_range, options
    )
    for place in doubtful:
        try:
            units[place] = read(tuple(column[place] for column in texts))
        except (BadValue, Unclear) as error:
            table.report.add(lines[place], table.written[value_ats[0]] * (len(texts) == 1), error)
    table.report.raise_problems()
    return units[solution.usage != IGNORED].ravel()


def sample_submission(solution: SolutionFile) -> tuple[list[str], list[list[object]]]:
    """A header, and the neutral forecast on each row."""
    shape = solution.scored.shape
    neutral = shape.numbers(shape.neutral(shape.width)[:, 0].tolist())
    header = [solution.headings[0], *(shape.options or solution.headings[1:])]
    return header, [[name, *neutral] for name in solution.ids]


def _solution_lacks(row: list[str]) -> list[str]:
    return [] if "usage" in map(str.casefold, row[2:]) else ["an id, a target and a “Usage” column"]


def _first_column(table: Table) -> int:
    return int(table.written[0] in UNNAMED and len(table.written) > 2 + (table.find("usage") is not None))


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
    shape = Choice(tuple(sorted(texts)))
    try:
        check_shape(shape)
    except BadValue as error:
        raise table.report.fatal(None, f"The public targets were taken as classes. {error}") from None
    return shape


def _target_reader(
    table: Table, shape: Shape, written: list[tuple[int, str]], options: ReadOptions
) -> Callable[[str, int], int]:
    quantities = Quantities(written, table, options.decimal)

    @cache
    def read(text: str, usage: int) -> int:
        if text in NO_VALUE and text not in shape.options:
            if usage == PUBLIC:
                raise BadValue("A public row needs its target.")
            return MISSED
        if shape.has_range:
            return int(shape.forecast_units([quantities.read(text, shape)])[0])
        label = _label(text, shape)
        return shape.option_index(label) if shape.has_options else shape.outcome_units(label)[0]

    return read


def _label(text: str, shape: Shape) -> str:
    """Programs write 1 as 1.0 or 1e+00."""
    number = None if text in shape.options or text.endswith("%") else _number(text)
    return shape.read_outcome(f"{number:.0f}" if number is not None and number.is_integer() else text)


def _submission_lacks(row: list[str], solution: SolutionFile) -> list[str]:
    named = folded(solution.headings[0]) in map(folded, row)
    classes = solution.scored.options
    is_header = len(row) > 1 and (
        named or (row[0] not in solution.places and (row[1] in classes or _number(row[1]) is None))
    )
    return [] if is_header else ["an id and a prediction, as the sample submission has"]


def _submission_columns(table: Table, solution: SolutionFile) -> tuple[int, list[int]]:
    """By the solution's headings, or else by position. A class is one column, or has one for each."""
    header, (id_name, target_name) = list(map(folded, table.written)), map(folded, solution.headings)
    id_at = header.index(id_name) if id_name in header else _first_column(table)
    others = [at for at, name in enumerate(table.written) if at != id_at and name not in UNNAMED]
    classes = [[at for at in others if header[at] == folded(each)] for each in solution.scored.options]
    if classes and all(len(found) == 1 for found in classes):
        return id_at, [found[0] for found in classes]
    chosen = [at for at in others if header[at] == target_name] or others
    if len(chosen) != 1:
        wanted = listed(sample_submission(solution)[0], limits.OPTIONS + 1)
        raise table.report.fatal(table.line, f"It is not clear which columns to read. Name them {wanted}.")
    return id_at, chosen


def _plain_units(
    texts: list[list[str]], shape: Shape, point_is_decimal: bool
) -> tuple[NDArray[np.int32], Sequence[int]]:
    """All at once, for numbers as programs write them, with the places of rows that need a closer look."""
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
