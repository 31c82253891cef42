"""CSV and its relatives."""

import csv
import io
import re
from itertools import islice

from bs4 import UnicodeDammit

from .problems import Report, Unclear, listed
from .workbook import Rows

DELIMITERS = ",;\t|"
UNSPLIT = ["\0"]  # stands for a row that does not split into cells; no real cell holds a NUL
UNSPLIT_CAUSE = "A double quote is misplaced or never closed, or a cell is far too long."
BEYOND_ASCII = re.compile(r'[^,;\t|"\r\n]{0,40}[^\0-\x7f][^,;\t|"\r\n]{0,40}')


def splittings(data: bytes, encoding: str | None, report: Report) -> tuple[dict[str, Rows], bool]:
    """The rows under each delimiter, split as they are asked for; and whether the encoding is a guess."""
    # One choice serves both of a tournament's files, of which only one may be in an old encoding.
    tried = [encoding] if encoding and encoding.startswith("utf") else ["utf-8", encoding or "cp1252"]
    decoded = UnicodeDammit(data, user_encodings=tried)
    text = (decoded.unicode_markup or "").replace("\n\ufeff", "\n")  # Joined files each bring their own mark.
    if "\0" in text:
        cause = "This is not a text file: it has NUL bytes. Save it as CSV (UTF-8) or XLSX."
        raise report.fatal(None, Unclear(cause, "encoding"))
    used = decoded.original_encoding or "utf-8"
    unicode = used.startswith("utf") and not decoded.contains_replacement_characters
    if not unicode:
        report.note(
            f"This file is not Unicode. It was read as {used}, which gives {listed(_samples(text))}. "
            "If that is garbled, say which encoding it has.",
            "encoding",
        )
    encoded = text.encode(errors="replace")  # StringIO would take four bytes a character, for each delimiter.
    rows = {delimiter: _split(encoded, delimiter) for delimiter in DELIMITERS}
    return rows, not unicode and used != encoding


def _samples(text: str) -> list[str]:
    """A few cells that depend on the encoding. The header is searched last, since names show it better."""
    header, *body = re.split("[\r\n]", text)
    lines = islice((line for line in (*body, header) if not line.isascii()), 100)
    return list(dict.fromkeys(cell for line in lines for cell in BEYOND_ASCII.findall(line[:5000])))[:3]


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
