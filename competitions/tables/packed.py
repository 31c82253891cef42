"""Files that are not plain text: compressed tables, and workbooks of each kind."""

import gzip
import io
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
    except (OSError, EOFError, RuntimeError, UnicodeError, zipfile.BadZipFile, zlib.error):
        raise report.fatal(None, DAMAGED) from None
    return data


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
