"""From a file to a table, by finding its header."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from statistics import mode

from competitions.core import limits

from .blocks import Block, Rows, tidy
from .columns import column_name, joined_columns, renamed
from .delimited import UNSPLIT, UNSPLIT_CAUSE, Delimited, splittings
from .packed import ZIP_MARK, refuse_binary_data, refuse_structured_text
from .problems import FileError, Report, Unclear, listed, quoted
from .source import DEFAULTS, Readable, ReadOptions, load
from .table import Table
from .workbook import Worksheet, read_sheets

HEADER_WITHIN = 100  # rows
UNCALCULATED = (
    "The formula in cell {} has no saved value. Open the workbook in a spreadsheet, recalculate it "
    "(Ctrl+Shift+F9 in LibreOffice) and save it."
)

Lacks = Callable[[list[str]], list[str]]  # what a row would need in order to be the header
Layout = Delimited | Worksheet
Progress = Callable[[float], None]  # takes the share that has been read


def requiring(*columns: tuple[str, ...]) -> Lacks:
    """A test for a header row, which lists the columns that a row lacks. Any of a column's names will do."""

    def lacks(row: list[str]) -> list[str]:
        present = set(map(column_name, row))
        return [f"a {quoted(names[0])} column" for names in columns if present.isdisjoint(names)]

    return lacks


def read_table(
    source: Readable,
    lacks: Lacks,
    options: ReadOptions = DEFAULTS,
    names: Collection[str] = (),
    *,
    or_else: Callable[[list[str]], bool] = lambda header: False,
    progress: Progress = lambda share: None,
) -> Table:
    """The table that starts at the first row that can be the header. `options.columns` can give it `names`.

    The header's names also tell the delimiter, or the sheet, more surely than any statistics of the text. A
    header that only passes `or_else` gives way to one on another sheet.
    """
    source = load(source)
    report, stored = Report(source.name), set[str]()
    layouts: list[Layout] = []
    if source.data.startswith(ZIP_MARK):
        layouts += read_sheets(source.data, report, stored)
    else:
        refuse_binary_data(source.data, report)
        layouts += splittings(source.data, options.encoding, report)

    def table_at(layout: Layout, line: int, cells: list[str]) -> Table:
        if isinstance(layout, Worksheet) and layout.uncalculated:
            raise report.fatal(None, UNCALCULATED.format(layout.uncalculated))
        if isinstance(layout, Worksheet) and len(layouts) > 1:
            report.note(f"Only the sheet {quoted(layout.name)} was read.")
        written, body = _trimmed(cells), _body(layout.blocks(line, report), progress)
        header = list(renamed(written, options.columns, names))
        parts = joined_columns(written, options.columns, names)
        return Table(
            report, layout.delimiter, line, header, written, len(cells), body, stored, layout.guessed, parts
        )

    passed: dict[int, list[tuple[int, list[str]]]] = {}
    second_best = []
    for place, layout in enumerate(layouts):
        for line, cells in _top(layout):
            if len(written := _trimmed(cells)) > limits.COLUMNS:
                raise report.fatal(line, f"This row has more than {limits.COLUMNS:,} columns.")
            header = renamed(written, options.columns, names)
            if not lacks(header):
                return table_at(layout, line, cells)
            if or_else(header):
                second_best.append((layout, line, cells))
                break
            passed.setdefault(place, []).append((line, header))
    if second_best:
        return table_at(*second_best[0])
    for layout in layouts:
        if isinstance(layout, Delimited):
            refuse_structured_text(layout.data, report)
        elif layout.uncalculated:
            raise report.fatal(None, UNCALCULATED.format(layout.uncalculated))
    raise _no_header(report, passed, lacks, can_choose=bool(names))


def headings_of(source: Readable, options: ReadOptions) -> list[str]:
    """The file's headings, for a host to choose among. Empty if the file cannot be read that far."""
    with suppress(FileError):
        table = read_table(source, lambda row: [] if sum(map(bool, row)) > 1 else ["two columns"], options)
        return [heading for heading in table.written if heading]
    return []


def _top(layout: Layout) -> Rows:
    for line, cells in islice(layout.rows(), HEADER_WITHIN):
        if any(cells := [tidy(cell, layout.guessed) for cell in cells]):
            yield line, cells


def _body(blocks: Iterator[tuple[Block, float]], progress: Progress) -> Iterator[Block]:
    for count, (block, share) in enumerate(blocks):
        progress(share)
        yield block if count else block.only(slice(1, None))  # the first row is the header


def _no_header(
    report: Report, passed: Mapping[int, list[tuple[int, list[str]]]], lacks: Lacks, *, can_choose: bool
) -> FileError:
    if not passed:
        return report.fatal(None, f"This file is empty, or its first {HEADER_WITHIN} rows are.")
    unsplit, _, _, line, header = min(
        (header == UNSPLIT, len(lacks(header)), -len(header), line, header)
        for line, header in map(_likely_header, passed.values())
    )
    way_out = "Rename its headings, or say which column is which." if can_choose else "Rename its headings."
    cause = f"The header needs {' and '.join(lacks(header))}. This line has {listed(header)}. {way_out}"
    return report.fatal(line, UNSPLIT_CAUSE if unsplit else Unclear(cause, "columns"))


def _likely_header(rows: list[tuple[int, list[str]]]) -> tuple[int, list[str]]:
    """The first row that is as wide as most. Titles above it are narrower."""
    width = mode([len(cells) for _, cells in rows if len(cells) > 1] or [1])
    return next(row for row in rows if len(row[1]) >= width)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(index for index, cell in enumerate(cells) if cell) + 1]
