"""From bytes to a header and rows of text."""

import re
import string
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from statistics import mode
from typing import Any

from competitions.core import limits

from .columns import column_name, renamed
from .delimited import UNSPLIT, UNSPLIT_CAUSE, splittings
from .packed import ZIP_MARK
from .problems import FileError, Problem, Report, Unclear, listed, quoted
from .source import DEFAULTS, Readable, ReadOptions, load
from .workbook import Rows, read_sheets
from .writing import restore

HEADER_WITHIN = 100  # rows
NO_VALUE = {"", "NA", "N/A", "n/a", "NULL", "null", "-", "–", "—"}  # as R, databases and people write a gap
SUMMARY_WORDS = {"total", "sum", "average", "mean", "median"}
RUN_TOGETHER = re.compile(r"[,;\t|]\.?\d")  # Such a row would otherwise pass for one with no forecast.
SPLIT_NUMBER = re.compile(r"[-+$€£]{0,2}\d+,(?:\d+%?|\d{3}\.\d+)")
CODE_FENCE = "```"  # around a table pasted from a chat
UNCALCULATED = (
    "The formula in cell {} has no saved value. Open the workbook in a spreadsheet, recalculate it "
    "(Ctrl+Shift+F9 in LibreOffice) and save it."
)

Lacks = Callable[[list[str]], list[str]]  # what a row would need in order to be the header


def requiring(*columns: tuple[str, ...]) -> Lacks:
    """A test for a header row, which lists the columns that a row lacks. Any of a column's names will do."""

    def lacks(row: list[str]) -> list[str]:
        present = set(map(column_name, row))
        return [f"a {quoted(names[0])} column" for names in columns if present.isdisjoint(names)]

    return lacks


class ShortRow(list[str]):
    """A row whose cells past its end read as empty. Padding every row to a wide header would be slow."""

    def __getitem__(self, index: Any) -> Any:
        return super().__getitem__(index) if index < len(self) else ""


@dataclass
class Table:
    report: Report
    delimiter: str  # empty for a workbook
    line: int  # the header's
    header: list[str]  # under the names that the user chose
    written: list[str]  # the header as the file has it
    written_width: int  # of the header, with any empty cells at its end
    body: Rows
    stored_numbers: set[str]  # cells, of the rows read so far, that a workbook holds as numbers
    guessed: bool  # whether its encoding is a guess, which can make two names look like one

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that is present."""
        present = list(map(column_name, self.header))
        for name in filter(present.__contains__, names):
            if present.count(name) > 1:
                raise self.report.fatal(self.line, f"There are two {quoted(name)} columns. Remove one.")
            return present.index(name)
        return None

    def note_ignored(self, used: Collection[int | None]) -> None:
        ignored = [heading for index, heading in enumerate(self.written) if heading and index not in used]
        if ignored:
            self.report.note(f"Ignored column{'s' * (len(ignored) > 1)}: {listed(ignored, 50)}.")

    def note_summaries(self, names: Iterable[str], taken_for: str) -> None:
        if summaries := [name for name in names if name.casefold() in SUMMARY_WORDS]:
            self.report.note(
                f"Read as {taken_for}: {listed(summaries)}. If that row is a summary, remove it."
            )

    def first_rows(self, count: int = HEADER_WITHIN) -> list[tuple[int, list[str]]]:
        """The first rows, without using them up: `rows` still gives them."""
        first = list(islice(self.body, count))
        self.body = chain(first, self.body)
        return first

    def rows(self) -> Rows:
        """The rows under the header. Empty rows and repeats of the header are skipped."""
        width, usual_width = len(self.header), self._usual_width()
        for line, cells in self.body:
            if cells == UNSPLIT:
                raise self.report.fatal(line, UNSPLIT_CAUSE)
            if len(cells) > width and any(cells[width:]):
                self.report.add(line, "", self._too_wide(cells[width:]))
            elif len(cells) > usual_width and (number := self._split_number(cells)):
                cause = (
                    f"This row has more cells than the header. If {quoted(number)} is one number, put it in "
                    "double quotes. If not, remove the extra commas at the row's end."
                )
                self.report.add(line, "", cause)
            elif len(cells) == 1 < width and RUN_TOGETHER.search(cells[0]):
                self.report.add(line, "", "This row's cells are not separated as the header's are.")
            elif cells[0] != CODE_FENCE and (cells[0] != self.written[0] or cells[:width] != self.written):
                yield line, cells if len(cells) >= width else ShortRow(cells)

    def limit_rows(self, most: int, cause: str) -> None:
        def limited(rows: Rows) -> Rows:
            yield from islice(rows, most)
            for line, _ in rows:
                raise FileError([Problem(self.report.file, line, "", cause)])

        self.body = limited(self.body)

    def skip_qualtrics_headers(self) -> None:
        """Skip what Qualtrics puts under the header: a row of labels and, in newer exports, one of ids."""
        for count, (_, cells) in reversed(list(enumerate(self.first_rows(2), 1))):
            if cells[0].startswith('{"ImportId"') or [self.written[0], cells[0]] == [
                "StartDate",
                "Start Date",
            ]:
                self.body = islice(self.body, count, None)
                return

    def _usual_width(self) -> int:
        """How many cells a row may have. Some programs end every row but the header with a comma."""
        rows = [cells for _, cells in self.first_rows()]
        if len(set(map(len, rows))) == 1 and sum(not self._split_number(row) for row in rows) > len(rows) / 2:
            return max(len(rows[0]), self.written_width)
        return self.written_width

    def _split_number(self, cells: list[str]) -> str | None:
        pairs = map(",".join, pairwise(cells)) if self.delimiter == "," else ()
        return next(filter(SPLIT_NUMBER.fullmatch, pairs), None)

    def _too_wide(self, extra: list[str]) -> str:
        hint = " Put a value that contains a comma in double quotes." if self.delimiter == "," else ""
        return f"{quoted(next(filter(None, extra)))} lies beyond the header's last column.{hint}"


def read_table(
    source: Readable, lacks: Lacks, options: ReadOptions = DEFAULTS, names: Collection[str] = ()
) -> Table:
    """The table that starts at the first row that can be the header. `options.columns` can give it `names`.

    The header's names also tell the delimiter, or the sheet, more surely than any statistics of the text.
    """
    source = load(source)
    report = Report(source.name)
    stored: set[str] = set()
    uncalculated: dict[str, str] = {}
    guessed = False
    if workbook := source.data.startswith(ZIP_MARK):
        layouts, uncalculated = read_sheets(source.data, report, stored)
    else:
        layouts, guessed = splittings(source.data, options.encoding, report)
    nearest: list[tuple[bool, int, int, int, list[str]]] = []
    for layout, rows in layouts.items():
        tried = []
        for line, cells in _tidied(islice(rows, HEADER_WITHIN), guessed):
            written = _trimmed(cells)
            if len(written) > limits.COLUMNS:
                raise report.fatal(line, f"This row has more than {limits.COLUMNS:,} columns.")
            header = renamed(written, options.columns, names)
            if not lacks(header):
                if layout in uncalculated:
                    raise report.fatal(None, UNCALCULATED.format(uncalculated[layout]))
                if workbook and len(layouts) > 1:
                    report.note(f"Only the sheet {quoted(layout)} was read.")
                delimiter, body = "" if workbook else layout, _tidied(rows, guessed)
                table = Table(report, delimiter, line, header, written, len(cells), body, stored, guessed)
                table.skip_qualtrics_headers()
                return table
            tried.append((line, header))
        if tried:
            line, header = _likely_header(tried)
            nearest.append((header == UNSPLIT, len(lacks(header)), -len(header), line, header))
    if uncalculated:
        raise report.fatal(None, UNCALCULATED.format(*uncalculated.values()))
    if not nearest:
        raise report.fatal(None, f"This file is empty, or its first {HEADER_WITHIN} rows are.")
    unsplit, _, _, line, header = min(nearest)
    way_out = "Rename its headings, or say which column is which." if names else "Rename its headings."
    cause = f"The header needs {' and '.join(lacks(header))}. This line has {listed(header)}. {way_out}"
    raise report.fatal(line, UNSPLIT_CAUSE if unsplit else Unclear(cause, "columns"))


def _likely_header(rows: list[tuple[int, list[str]]]) -> tuple[int, list[str]]:
    """The first row that is as wide as most. Titles above it are narrower."""
    width = mode([len(cells) for _, cells in rows if len(cells) > 1] or [1])
    return next(row for row in rows if len(row[1]) >= width)


def _tidied(rows: Rows, guessed: bool) -> Rows:
    strip = _strip_guessed if guessed else str.strip
    for line, cells in rows:
        if any(cells):
            cells = [restore(strip(cell)) if "'" in cell else strip(cell) for cell in cells]
            if any(cells):
                yield line, cells


def _strip_guessed(cell: str) -> str:
    """Strip a cell whose encoding was guessed.

    A no-break space stays beside non-ASCII text, because it may be a name's last letter, read wrongly.
    """
    return cell.strip() if cell.strip().isascii() else cell.strip(string.whitespace)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(index for index, cell in enumerate(cells) if cell) + 1]
