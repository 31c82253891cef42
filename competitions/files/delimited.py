"""CSV and its relatives."""

import csv
import io
import re

from bs4 import UnicodeDammit

from .problems import Report, quoted
from .workbook import Rows

DELIMITERS = ",;\t|"
UNSPLIT = ["\0"]  # stands for a row that does not split into cells; no real cell holds a NUL
UNSPLIT_CAUSE = "A double quote is misplaced or never closed, or a cell is far too long."
UTF8_LETTER = re.compile(rb"[\xc2-\xc5\xd0\xd1][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xef\xbb\xbf")


def splittings(data: bytes, report: Report) -> dict[str, Rows]:
    """The rows under each delimiter, split only as they are asked for."""
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    text = (decoded.unicode_markup or "").replace("\n\ufeff", "\n")  # Joined files each bring their own mark.
    if "\0" in text:
        raise report.fatal(None, "This is not a text file: it has NUL bytes. Save it as CSV (UTF-8) or XLSX.")
    if decoded.contains_replacement_characters or not (decoded.original_encoding or "").startswith("utf"):
        _refuse_garbled(data, report)
    encoded = text.encode(errors="replace")  # StringIO would take four bytes a character, for each delimiter.
    return {delimiter: _split(encoded, delimiter) for delimiter in DELIMITERS}


def _refuse_garbled(data: bytes, report: Report) -> None:
    """One stray byte in UTF-8 would turn every José in it into JosÃ©."""
    if not UTF8_LETTER.search(data):
        return
    for line, written in enumerate(io.BytesIO(data), 1):
        before, stray, after = written.decode(errors="replace").strip().partition("\ufffd")
        if stray:
            near = quoted(before[-20:] + stray + after[:20])
            raise report.fatal(
                line, f"{near} is not UTF-8, as other text here is. Retype it, and save as UTF-8."
            )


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
