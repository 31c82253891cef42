"""A script that turns a workbook on standard input into lines of JSON. `workbook.py` runs it.

It prints an object about each sheet, then `[row number, cells]` for each row that is not empty.
A number that the sheet shows as a percentage is in a list of its own.
"""

import io
import json
import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from xml.etree import ElementTree
from xml.parsers import expat

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

TOO_LARGE = 3  # exit status
STYLES = "xl/styles.xml"
PERCENT_FORMATS = {"9": "0%", "10": "0.00%"}  # built in, so no workbook spells them out
FORMULA_TAG = re.compile(rb"[<:]f[\s>/]")
LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # in a number format, where a percent sign scales nothing


def cell_value(value: object, percent: int) -> str | float | list[float]:
    match value:
        case float() if percent:
            return [value]
        case float() if value.is_integer():
            return str(int(value))  # The key 7 arrives as 7.0.
        case float():
            return value
        case date():
            return value.isoformat()
        case CellError():
            return value.value
    return str(value).replace("\0", "")  # PostgreSQL cannot store one.


def check_archive(data: bytes, most_bytes: int) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > most_bytes:
            sys.exit(TOO_LARGE)
        if archive.testzip():  # A member that understates its size fails its checksum.
            sys.exit(1)


def percent_styles(archive: zipfile.ZipFile) -> set[str]:
    if STYLES not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read(STYLES))
    codes = PERCENT_FORMATS | {
        custom.attrib["numFmtId"]: custom.get("formatCode", "")
        for custom in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(index) for index, code in enumerate(used) if "%" in LITERAL.sub("", code)}


def sheet_path(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return "xl/" + target.removeprefix("/").removeprefix("xl/")


def styled_cells(archive: zipfile.ZipFile, name: str, styles: set[str]) -> dict[int, int]:
    """For each row number, a bit for each column that has one of these styles. calamine gives no formats."""
    found: dict[int, int] = defaultdict(int)
    row = column = 0

    def visit(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column
        tag = tag.rpartition(":")[2]
        if tag == "row":
            row, column = int(attributes.get("r", row + 1)), 0
        elif tag == "c":
            column = column_number(attributes.get("r", "").rstrip("0123456789")) or column + 1
            if attributes.get("s", "0") in styles:
                found[row] |= 1 << (column - 1)

    parser = expat.ParserCreate()
    parser.StartElementHandler = visit
    with archive.open(sheet_path(archive, name)) as sheet:
        parser.ParseFile(sheet)
    return found


def uncalculated_cell(archive: zipfile.ZipFile, name: str) -> str | None:
    """The first formula with no saved value. Some writers save 0, and ask for a calculation on opening."""
    sheet = archive.read(sheet_path(archive, name))
    if not FORMULA_TAG.search(sheet):
        return None
    calculation = ElementTree.fromstring(archive.read("xl/workbook.xml")).find("{*}calcPr")
    put_off = calculation is not None and calculation.get("fullCalcOnLoad") in ("1", "true")
    for _, element in ElementTree.iterparse(io.BytesIO(sheet)):
        tag = element.tag.rpartition("}")[2]
        if tag == "c" and element.find("{*}f") is not None:
            value = element.findtext("{*}v")
            if (not value and element.get("t") != "str") or (put_off and value in (None, "", "0")):
                return element.get("r", "?")
        elif tag == "row":
            element.clear()
    return None


@cache
def column_number(letters: str) -> int:
    return sum((int(letter, 36) - 9) * 26**place for place, letter in enumerate(reversed(letters)))


def records(data: bytes, most_cells: int, hidden_too: bool) -> Iterator[object]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    styles = percent_styles(archive)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or not (
            hidden_too or about.visible == SheetVisibleEnum.Visible
        ):
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        if sheet.start is None or sheet.end is None:
            continue
        most_cells -= (sheet.end[0] + 1) * sheet.width
        if most_cells < 0:
            sys.exit(TOO_LARGE)
        yield {"name": about.name, "uncalculated": uncalculated_cell(archive, about.name)}
        percents = styled_cells(archive, about.name, styles) if styles else {}
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        for number, row in enumerate(rows, 1):
            if row.count("") < len(row):
                bits = percents.get(number, 0) >> sheet.start[1]  # Rows start at the first column in use.
                yield number, [cell_value(value, bits >> at & 1) for at, value in enumerate(row)]


def main(most_bytes: int, most_cells: int, most_memory: int, hidden_too: int) -> None:
    with suppress(ImportError, ValueError):  # Windows and macOS have no such limit.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (most_memory, most_memory))
    data = sys.stdin.buffer.read()
    check_archive(data, most_bytes)
    for record in records(data, most_cells, bool(hidden_too)):
        most_bytes -= sys.stdout.write(json.dumps(record) + "\n")
        if most_bytes < 0:
            sys.exit(TOO_LARGE)


if __name__ == "__main__":
    try:
        main(*map(int, sys.argv[1:]))
    except CalamineError as error:
        sys.exit(TOO_LARGE if "limit exceeded" in str(error) else 1)
    except MemoryError:
        sys.exit(TOO_LARGE)
