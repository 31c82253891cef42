"""Files that are not plain text: compressed tables, and workbooks of each kind."""

import gzip
import io
import re
import zipfile
import zlib
from typing import IO

from competitions.core import limits

from .problems import Report

ZIP_MARK = b"PK\x03\x04"
GZIP_MARK = b"\x1f\x8b"
XLS_MARK = b"\xd0\xcf\x11\xe0"
XLSX_MEMBER = "xl/workbook.xml"
# Which of their cells show a percentage, or a formula with no value, cannot be told from here.
OTHER_WORKBOOKS = {"content.xml": "an ODS", "xl/workbook.bin": "an XLSB", "Index/Document.iwa": "a Numbers"}
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile expands the others without limit
DAMAGE = OSError, EOFError, RuntimeError, UnicodeError, zipfile.BadZipFile, zlib.error
BINARY_DATA = {
    b"\x93NUMPY": "a NumPy array",
    b"PAR1\x15": "a Parquet file",
    b"ARROW1\0": "a Feather file",
    b"\x89HDF": "an HDF5 file",
    b"\x80\x04\x95": "a Python pickle",
    b"\x80\x05\x95": "a Python pickle",
    b"X\n\0": "an R data file",
    b"RDX3\n": "an R data file",
    b"SQLite format 3\0": "an SQLite database",
    b"%PDF-": "a PDF",
}
STRUCTURED_TEXT = {rb'\s*(?:\{\s*["}]|\[\s*[-\d"\[\]{])': "JSON", rb"\s*<[?!A-Za-z]": "HTML or XML"}
NOT_A_TABLE = "This is {}, which cannot be read. Save the table as CSV or XLSX."
DAMAGED = "This file is damaged, or has a password. Save it again as XLSX or CSV."


def unpacked(data: bytes, most: int, report: Report) -> bytes:
    """The text or XLSX workbook that the file is, or that it holds compressed."""
    try:
        if packed := _compressed_file(data, report):
            data = packed.read(most + 1)
            if len(data) > most:
                limit = f"{most // limits.MEGABYTE:,} MB"
                raise report.fatal(None, f"Unpacked, this file is larger than the limit of {limit}.")
            if _compressed_file(data, report):
                raise report.fatal(None, "This file is compressed twice. Unpack it first.")
    except DAMAGE:
        raise report.fatal(None, DAMAGED) from None
    return data


def refuse_binary_data(data: bytes, report: Report) -> None:
    for mark, kind in BINARY_DATA.items():
        if data.startswith(mark):
            raise report.fatal(None, NOT_A_TABLE.format(kind))


def refuse_structured_text(text: bytes, report: Report) -> None:
    """For a text with no header, since a table's title could begin as these do."""
    for start, kind in STRUCTURED_TEXT.items():
        if re.match(start, text):
            raise Report(report.file).fatal(None, NOT_A_TABLE.format(kind))


def _compressed_file(data: bytes, report: Report) -> IO[bytes] | gzip.GzipFile | None:
    if data.startswith(XLS_MARK):
        raise report.fatal(None, "This is an XLS workbook, or one with a password. Save it as XLSX or CSV.")
    if data.startswith(GZIP_MARK):
        return gzip.GzipFile(fileobj=io.BytesIO(data))
    if not data.startswith(ZIP_MARK):
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    names = [name for name in archive.namelist() if not name.startswith("__MACOSX/") and name[-1:] != "/"]
    if XLSX_MEMBER in names:
        return None
    for member, kind in OTHER_WORKBOOKS.items():
        if member in names:
            raise report.fatal(None, f"This is {kind} workbook. Save it as XLSX or CSV.")
    if len(names) != 1 or archive.getinfo(names[0]).compress_type not in BOUNDED_METHODS:
        raise report.fatal(None, "This is not a plain ZIP of one file. Unpack it, and give the table itself.")
    return archive.open(names[0])
