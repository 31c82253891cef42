"""Every table in a file of any kind, however it is packed, within the limits."""

import bz2
import gzip
import io
import lzma
import mimetypes
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import IO, Any

from competitions.core import limits

from .blocks import Rows
from .delimited import splittings
from .header import HEADER_WITHIN
from .json_tables import json_tables
from .packed import BOUNDED_METHODS, GZIP_MARK, XLSX_MEMBER, ZIP_MARK
from .parquet import parquet_rows
from .problems import Report
from .source import Source
from .workbook import read_sheets

COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    GZIP_MARK: gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ\0": lzma.open,
}
DAMAGE = (
    *(OSError, EOFError, RuntimeError, ValueError),  # ValueError includes FileError
    *(zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error),
)
MEDIA = ("image/", "audio/", "video/", "font/")
JSON_MARKS = (b"{", b"[")
XML_MARK = b"<"
PARQUET_MARK = b"PAR1"
LEAST_BYTES = 1_000  # the least that a file counts for, so that very many empty ones are bounded too


class TooLarge(Exception):
    """Unpacking the file would pass a limit."""


class Unpacker:
    """Finds the tables in a file, and names each by a path such as `data.zip/test.csv`.

    `unread` lists the parts that might hold a table but could not be read.
    """

    def __init__(self) -> None:
        self.unread: list[str] = []
        self._bytes_left, self._workbooks_left = limits.SEARCHED_BYTES, limits.SEARCHED_WORKBOOKS

    def tables(self, file: Source, depth: int = 0) -> Iterator[tuple[str, Rows]]:
        if depth > limits.SEARCHED_DEPTH:
            raise TooLarge
        try:
            if (members := self._members(file)) is not None:
                for member in members:
                    yield from self.tables(member, depth + 1)
            elif file.data.startswith(ZIP_MARK):
                sheets = read_sheets(file.data, Report(file.name), set(), hidden_too=True)
                yield from ((f"{file.name}/{sheet.name}", sheet.rows()) for sheet in sheets)
            elif file.data.startswith(PARQUET_MARK) and file.data.endswith(PARQUET_MARK):
                yield file.name, parquet_rows(file.data, self._spend)
            elif (start := file.data.removeprefix(b"\xef\xbb\xbf").lstrip()[:1]) in JSON_MARKS:
                yield from ((file.name, rows) for rows in json_tables(file.data, self._spend))
            elif start == XML_MARK:
                self.unread.append(file.name)
            elif not (_is_media(file) or "/__MACOSX/" in file.name):
                yield from ((file.name, rows) for rows in _layouts(file))
        except DAMAGE:
            self.unread.append(file.name)

    def _members(self, file: Source) -> Iterator[Source] | None:
        """The files inside an archive or a compressed file. None for any other file, including a workbook."""
        stream = io.BytesIO(file.data)
        if file.data[257:262] == b"ustar":
            return self._in_tar(file.name, stream)
        for mark, opener in COMPRESSED.items():
            if file.data.startswith(mark):
                return iter([self._unpacked(file.name, opener(stream))])
        if not file.data.startswith(ZIP_MARK):
            return None
        archive = zipfile.ZipFile(stream)
        if XLSX_MEMBER not in archive.namelist():
            return self._in_zip(file.name, archive)
        self._workbooks_left -= 1
        self._spend(sum(each.file_size for each in archive.infolist()))
        return None

    def _in_tar(self, name: str, stream: io.BytesIO) -> Iterator[Source]:
        with tarfile.open(fileobj=stream, mode="r:", errors="replace") as archive:
            self._bytes_left += len(stream.getvalue())  # its members are about to be counted
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    yield self._unpacked(f"{name}/{member.name}", content)

    def _in_zip(self, name: str, archive: zipfile.ZipFile) -> Iterator[Source]:
        for member in archive.infolist():
            path = f"{name}/{member.filename}"
            try:
                if member.compress_type not in BOUNDED_METHODS:
                    raise zipfile.BadZipFile
                yield self._unpacked(path, archive.open(member))
            except DAMAGE:  # this member may have a password, and the next one none
                self.unread.append(path)

    def _unpacked(self, name: str, content: IO[bytes]) -> Source:
        data = content.read(self._bytes_left + 1)
        self._spend(max(len(data), LEAST_BYTES))
        return Source(name, data)

    def _spend(self, size: int) -> None:
        self._bytes_left -= size
        if self._bytes_left < 0 or self._workbooks_left < 0:
            raise TooLarge


def _is_media(file: Source) -> bool:
    """Whether the file is a picture, sound, video or font. It must be binary too, as a name could mislead."""
    return b"\0" in file.data and (mimetypes.guess_type(file.name)[0] or "").startswith(MEDIA)


def _layouts(file: Source) -> Iterator[Rows]:
    """The file's rows under each delimiter that splits most of its first lines, or else split at spaces."""
    splits = False
    for text in splittings(file.data, None, Report(file.name)):
        rows = text.rows()
        first = list(islice(rows, HEADER_WITHIN))
        if sum(len(cells) > 1 for _, cells in first) > sum(len(cells) == 1 for _, cells in first):
            splits = True
            yield chain(first, rows)
    if not splits:
        yield ((line, " ".join(cells).replace('"', "").split()) for line, cells in chain(first, rows))
