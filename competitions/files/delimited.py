"""CSV and its relatives."""

import csv
import io

from bs4 import UnicodeDammit

from .problems import Report
from .workbook import Rows

DELIMITERS = ",;\t|"
UNSPLIT = ["\0"]  # stands for a row that does not split into cells; no real cell holds a NUL
UNSPLIT_CAUSE = "A double quote is misplaced or never closed, or a cell is far too long."


def splittings(data: bytes, report: Report) -> dict[str, Rows]:
    """The rows under each delimiter, split only as they are asked for."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise report.fatal(
            None, "This file has NUL bytes, so it is not plain text. Save it as CSV (UTF-8) or XLSX."
        )
    encoded = text.encode(errors="replace")  # StringIO would take four bytes a character, for each delimiter.
    return {delimiter: _split(encoded, delimiter) for delimiter in DELIMITERS}


def _split(encoded: bytes, delimiter: str) -> Rows:
    lines = io.TextIOWrapper(io.BytesIO(encoded), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            yield line, next(reader)
        except csv.Error:
            yield line, UNSPLIT
        except StopIteration:
            return
