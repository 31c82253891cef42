"""A script that turns a workbook on standard input into lines of JSON. `workbook.py` runs it.

It prints each visible sheet's name, then `[row number, cells]` for each row that is not empty.
"""

import io
import json
import sys
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

TOO_LARGE = 3  # exit status


def cell_value(value: object) -> str | float:
    match value:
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


def records(data: bytes, most_cells: int) -> Iterator[object]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet or about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        if sheet.end is None:
            continue
        most_cells -= (sheet.end[0] + 1) * sheet.width
        if most_cells < 0:
            sys.exit(TOO_LARGE)
        yield about.name
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        for number, row in enumerate(rows, 1):
            if row.count("") < len(row):
                yield number, list(map(cell_value, row))


def main(most_bytes: int, most_cells: int, most_memory: int) -> None:
    with suppress(ImportError, ValueError):  # Windows and macOS have no such limit.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (most_memory, most_memory))
    data = sys.stdin.buffer.read()
    check_archive(data, most_bytes)
    for record in records(data, most_cells):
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
