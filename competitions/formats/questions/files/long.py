"""The long form: one row a number."""

from contextlib import suppress
from decimal import Decimal

from competitions.tables.columns import SAVED_COLUMN, column_name
from competitions.tables.numerals import read_probability
from competitions.tables.problems import quoted
from competitions.tables.table import NO_VALUE, SPLIT_NUMBER, Table, requiring
from scoring.kinds.text import BadValue

from .cells import Cells, Target, option_index
from .entrants import Entrants
from .lookup import Asked, QuestionLookup

QUESTION_NAMES = ("question", "id")
NUMBER_NAMES = ("probability", "value", "pred")
COMMENT_NAMES = ("comment", "comments", "notes", "rationale", "reason", "reasoning")
lacks_long = requiring(QUESTION_NAMES, NUMBER_NAMES)


class BadCell(Exception):
    """A cell that cannot be read. The arguments are its column and the cause."""


def long_cells(cells: Cells, lookup: QuestionLookup, entrants: Entrants | None, *, timed: bool) -> None:
    """Read a long table's rows into `cells`. Without `entrants`, the rows are all one person's."""
    table = cells.table
    targets = RowTargets(table, lookup)
    reasoning_at = table.find("reasoning")
    used = {*targets.columns, reasoning_at, *(entrants.columns if entrants else ())}
    time_at = cells.find_time(used) if timed else None
    if not timed:
        table.note_ignored({*used, table.find(SAVED_COLUMN)})
    for line, row in table.rows():
        filled = [at for at in targets.numbers_at if row[at] not in NO_VALUE]
        if not filled:
            cells.skipped += 1
            if not timed:
                cells.blanks.append((line, row))
            continue
        try:
            target = targets.read(row, filled)
        except BadCell as error:
            table.report.add(line, *error.args)
            continue
        if reasoning_at is not None and row[reasoning_at] not in NO_VALUE:
            cells.reasoning[line] = row[reasoning_at]
        entrant = entrants.index(line, row) if entrants else 0
        if entrant is not None:
            time = cells.times["" if time_at is None else row[time_at]]
            cells.flat.extend((line, entrant, cells.targets[target], cells.numbers[row[filled[0]]], time))


class RowTargets:
    """Says what each row is a forecast of."""

    def __init__(self, table: Table, lookup: QuestionLookup) -> None:
        self._header, self._lookup = table.header, lookup
        self._question_at, self._option_at = table.find(*QUESTION_NAMES) or 0, table.find("option")
        self.numbers_at = [at for name in NUMBER_NAMES if (at := table.find(name)) is not None]
        self._title_at, self._level_at = table.find("title"), table.find("quantile")
        self.columns = [self._question_at, self._title_at, self._option_at, self._level_at, *self.numbers_at]
        comments = (at for at, heading in enumerate(table.header) if column_name(heading) in COMMENT_NAMES)
        self._before_comment = {at - 1 for at in comments if table.delimiter == ","}
        self._known: dict[tuple[str, str, str, str, int], Target] = {}

    def read(self, row: list[str], filled: list[int]) -> Target:
        if len(filled) > 1:
            first, second = (self._header[at] for at in filled[:2])
            raise BadCell(second, f"This row has both a {quoted(first)} and a {quoted(second)}.")
        at = filled[0]
        if at in self._before_comment and SPLIT_NUMBER.fullmatch(both := f"{row[at]},{row[at + 1]}"):
            cause = f"If {quoted(both)} is one number, put it in double quotes. If not, reword the comment."
            raise BadCell(self._header[at], cause)
        title = "" if self._title_at is None else row[self._title_at]
        option = "" if self._option_at is None else row[self._option_at]
        key = row[self._question_at], title, option, "" if self._level_at is None else row[self._level_at], at
        if key not in self._known:
            self._known[key] = self._target(*key)
        return self._known[key]

    def blank_point(self, row: list[str]) -> Target | None:
        """The point of a distribution that a row with no number stands for, if it does."""
        with suppress(BadCell):
            for at in self.numbers_at if self._level_at is not None and row[self._level_at] else ():
                if column_name(self._header[at]) != "probability":
                    return self.read(row, [at])
        return None

    def _target(self, named: str, title: str, option: str, level: str, number_at: int) -> Target:
        try:
            question = self._lookup.index_beside(named, title)
        except BadValue as error:
            raise BadCell(self._header[self._question_at], error) from None
        asked, column = self._lookup.questions[question], self._header[number_at]
        right = "value" if asked.shape.has_range else "probability"
        if column_name(column) not in (right, "pred"):
            raise BadCell(column, f"Question {quoted(asked.key)} takes its forecast in a “{right}” column.")
        try:
            target = Target(question, option_index(self._lookup, question, option), column)
        except BadValue as error:
            raise BadCell("option", error) from None
        try:
            return target._replace(level=_level(asked, level))
        except BadValue as error:
            raise BadCell("quantile", error) from None


def _level(asked: Asked, text: str) -> Decimal | None:
    if (text in NO_VALUE) == asked.shape.has_points:
        needs = (
            "is a distribution, so it needs a “quantile” beside each value"
            if asked.shape.has_points
            else "takes no quantile"
        )
        raise BadValue(f"Question {quoted(asked.key)} {needs}.")
    if not asked.shape.has_points:
        return None
    number, has_sign = read_probability(text)
    if not 0 <= number <= (100 if has_sign else 1):
        raise BadValue(f"{quoted(text)} is not a quantile. Write one as 0.9 or 90%.")
    return number.scaleb(-2) if has_sign else number
