"""From bytes to a header and rows of text."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import islice

from bs4 import UnicodeDammit

from competitions import limits

from .problems import Report, listed, quoted
from .source import Readable, load
from .workbook import ZIP_MARK, Rows, read_sheets
from .writing import restore

DELIMITERS = ",;\t|"
HEADER_WITHIN = 100  # rows
NO_VALUE = {"", "NA", "N/A", "n/a", "NULL", "null", "-", "–", "—"}  # as R, databases and people write a gap
INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")

Lacks = Callable[[list[str]], list[str]]  # what a row would need in order to be the header


def folded(text: str) -> str:
    """Text without the differences that nobody means: case, spacing and the style of quotation marks."""
    text = unicodedata.normalize("NFC", INVISIBLE.sub("", text))
    return " ".join(text.translate(PLAIN_QUOTES).casefold().split())


def column_name(heading: str) -> str:
    return folded(heading).replace(" ", "_").replace("-", "_")


def requiring(*columns: tuple[str, ...]) -> Lacks:
    """A header has each of these columns, under any of its names."""

    def lacks(row: list[str]) -> list[str]:
        present = set(map(column_name, row))
        return [f"a {quoted(names[0])} column" for names in columns if present.isdisjoint(names)]

    return lacks


@dataclass
class Table:
    report: Report
    delimiter: str  # empty for a workbook
    line: int  # the header's
    header: list[str]
    body: Rows

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that is present."""
        present = list(map(column_name, self.header))
        for name in filter(present.__contains__, names):
            if present.count(name) > 1:
                raise self.report.fatal(self.line, f"There are two {quoted(name)} columns. Remove one.")
            return present.index(name)
        return None

    def note_ignored(self, used: Collection[int | None]) -> None:
        ignored = [heading for index, heading in enumerate(self.header) if heading and index not in used]
        if ignored:
            self.report.note(f"Ignored column{'s' * (len(ignored) > 1)}: {listed(ignored, 50)}.")

    def rows(self) -> Rows:
        """The rows under the header, each as wide as it. Empty rows and repeats of the header are skipped."""
        width = len(self.header)
        for line, cells in self.body:
            if len(cells) != width:
                if any(cells[width:]):
                    self.report.add(line, "", self._too_wide(cells[width:]))
                    continue
                cells = cells[:width] + [""] * (width - len(cells))
            if cells != self.header:
                yield line, cells

    def _too_wide(self, extra: list[str]) -> str:
        hint = " Put a value that contains a comma in double quotes." if self.delimiter == "," else ""
        return f"{quoted(next(filter(None, extra)))} lies beyond the header's last column.{hint}"


def read_table(source: Readable, lacks: Lacks) -> Table:
    """The table that starts at the first row that can be the header.

    The header's names also tell the delimiter, or the sheet, more surely than any statistics of the text.
    """
    source = load(source)
    report = Report(source.name)
    workbook = source.data.startswith(ZIP_MARK)
    layouts = read_sheets(source.data, report) if workbook else _splittings(source.data, report)
    nearest: list[tuple[int, int, int, list[str]]] = []
    unreadable: list[Unreadable] = []
    for layout, rows in layouts.items():
        try:
            for line, cells in _tidied(islice(rows, HEADER_WITHIN)):
                header = _trimmed(cells)
                if len(header) > limits.COLUMNS:
                    raise report.fatal(line, f"This row has more than {limits.COLUMNS:,} columns.")
                if not (lacking := lacks(header)):
                    if workbook and len(layouts) > 1:
                        report.note(f"Only the sheet {quoted(layout)} was read.")
                    return Table(report, "" if workbook else layout, line, header, _body(rows, report))
                nearest.append((len(lacking), -len(header), line, header))
        except Unreadable as error:
            unreadable.append(error)
    if not nearest:
        raise report.fatal(*unreadable[0].args) if unreadable else report.fatal(None, "This file is empty.")
    *_, line, header = min(nearest)
    needed = " and ".join(lacks(header))
    raise report.fatal(line, f"The header needs {needed}. This line has {listed(header)}.")


class Unreadable(Exception):
    """Text that does not split into cells. The arguments are the line and the cause."""


def _splittings(data: bytes, report: Report) -> dict[str, Rows]:
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise report.fatal(None, "This is not a table that can be read. Save it as CSV (UTF-8) or XLSX.")
    encoded = text.encode(errors="replace")  # StringIO would take four bytes a character, for each delimiter.
    return {delimiter: _split(encoded, delimiter) for delimiter in DELIMITERS}


def _split(encoded: bytes, delimiter: str) -> Rows:
    lines = io.TextIOWrapper(io.BytesIO(encoded), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "A cell is far too long, or" if "limit" in str(error) else "A cell has text after its end, or"
        raise Unreadable(line, f"{cause} a double quote is never closed.") from None


def _tidied(rows: Rows) -> Rows:
    for line, cells in rows:
        cells = [restore(cell.strip()) if "'" in cell else cell.strip() for cell in cells]
        if any(cells):
            yield line, cells


def _body(rows: Rows, report: Report) -> Rows:
    try:
        yield from _tidied(rows)
    except Unreadable as error:
        raise report.fatal(*error.args) from None


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(index for index, cell in enumerate(cells) if cell) + 1]
