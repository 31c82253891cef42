"""Every table in a file of any kind and size, however it is packed. It is read as a stream, within limits."""

import bz2
import codecs
import gzip
import io
import lzma
import mimetypes
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, cast

from bs4.dammit import EncodingDetector

from competitions.core import limits, storage

from .blocks import Rows
from .delimited import DELIMITERS, split_rows
from .header import HEADER_WITHIN
from .json_tables import json_tables
from .packed import BOUNDED_METHODS, GZIP_MARK, XLSX_MEMBER, ZIP_MARK
from .parquet import parquet_rows
from .problems import Report, printable
from .workbook import read_sheets

Tables = Iterator[tuple[str, Rows]]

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
MARK_BYTES = 4096  # enough to tell what a file is
HEAD_BYTES = limits.MEGABYTE  # enough to tell a text's encoding and delimiter. It is also the longest line.
LISTING_BYTES = 64 * limits.MEGABYTE  # of a zip's list of files, which is held whole
LEAST_BYTES = 1_000  # the least that a file counts for, since even an empty one takes time
UNREAD_NAMES = 100


class TooLarge(Exception):
    """Unpacking the file would pass a limit."""


@dataclass
class Part:
    """A file, or a member of an archive. `head` has been read from `rest`."""

    name: str
    rest: IO[bytes]
    on_disk: bool = False  # so it can be read again
    head: bytes = b""

    def peek(self, size: int) -> bytes:
        self.head += self.rest.read(max(size - len(self.head), 0))
        return self.head

    def stream(self) -> IO[bytes]:
        """All of it, once."""
        head = io.BytesIO(self.head)
        return io.BufferedReader(_Reader(lambda size: head.read(size) or self.rest.read(size)), 2**16)


class Unpacker:
    """Finds the tables in a file, and names each by a path such as `data.zip/test.csv`.

    Read each table's rows before asking for the next. `unread` lists the first few parts that might hold a
    table but could not be read.
    """

    def __init__(
        self, most_bytes: int, most_workbooks: int, on_progress: Callable[[float], None] = lambda share: None
    ) -> None:
        self.unread: list[str] = []
        self._bytes_left, self._workbooks_left = most_bytes, most_workbooks
        self._files_left, self._on_progress = limits.SEARCHED_FILES, on_progress

    def tables(self, name: str, file: IO[bytes]) -> Tables:
        """Raises `TooLarge`, or a refusal if the disk fails: that is no reason to leave a part unread."""
        self._file, self._size = file, file.seek(0, io.SEEK_END)
        file.seek(0)
        return self._tables(Part(name, self._from_disk(file), on_disk=True), 0)

    def _tables(self, part: Part, depth: int) -> Tables:
        self._files_left -= 1
        self._spend(LEAST_BYTES)
        if depth > limits.SEARCHED_DEPTH:
            raise TooLarge
        with self._noting_damage(part.name):
            head = part.peek(MARK_BYTES)
            if head[257:262] == b"ustar":
                yield from self._in_tar(part, depth)
            elif opener := next((each for mark, each in COMPRESSED.items() if head.startswith(mark)), None):
                yield from self._tables(Part(part.name, self._counted(opener(part.stream()))), depth + 1)
            elif head.startswith(ZIP_MARK):
                yield from self._in_zip(part, depth)
            elif not (_is_media(part) or "/__MACOSX/" in part.name):
                for rows in self._layouts(part):
                    yield part.name, self._as_far_as_readable(part.name, rows)

    def _in_tar(self, part: Part, depth: int) -> Tables:
        with tarfile.open(fileobj=part.stream(), mode="r|", errors="replace", bufsize=2**16) as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]
                name = f"{part.name}/{member.name}"
                if member.issparse():  # its holes could be of any size
                    self._note_unread(name)
                elif member.isfile() and (content := archive.extractfile(member)):
                    yield from self._tables(Part(name, content), depth + 1)

    def _in_zip(self, part: Part, depth: int) -> Tables:
        with self._seekable(part) as file, zipfile.ZipFile(file) as archive:
            if XLSX_MEMBER in archive.namelist():
                yield from self._in_workbook(
                    part.name, file, sum(each.file_size for each in archive.filelist)
                )
                return
            for member in archive.infolist():
                name = f"{part.name}/{member.filename}"
                with self._noting_damage(name):  # this member may have a password, and the next one none
                    if member.compress_type not in BOUNDED_METHODS:
                        raise zipfile.BadZipFile
                    with archive.open(member) as content:
                        yield from self._tables(Part(name, self._counted(content)), depth + 1)

    def _in_workbook(self, name: str, file: IO[bytes], unpacked_bytes: int) -> Tables:
        self._workbooks_left -= 1
        self._spend(unpacked_bytes)
        if max(unpacked_bytes, file.seek(0, io.SEEK_END)) > limits.UNPACKED_WORKBOOK_BYTES:
            raise ValueError("The workbook is too large to read.")
        file.seek(0)
        sheets = read_sheets(b"".join(storage.chunks(file)), Report(name), set(), hidden_too=True)
        yield from ((f"{name}/{sheet.name}", sheet.rows()) for sheet in sheets)

    def _layouts(self, part: Part) -> Iterator[Rows]:
        """The rows of a file that is no archive, in each way that they might be read."""
        start = part.head.removeprefix(codecs.BOM_UTF8).lstrip()[:1]
        if part.head.startswith(PARQUET_MARK):
            with self._seekable(part, most=None) as file:
                yield parquet_rows(file, self._spend)
        elif start in JSON_MARKS:
            yield from json_tables(part.stream(), self._spend)
        elif start == XML_MARK:
            self._note_unread(part.name)
        else:
            yield from self._text_layouts(part)

    def _text_layouts(self, part: Part) -> Iterator[Rows]:
        """Under each delimiter that splits most of the first lines, or else split at spaces."""
        encoding = _encoding(part.peek(HEAD_BYTES))
        fitting = [each for each in DELIMITERS if _splits(_lines(io.BytesIO(part.head), encoding), each)]
        if not fitting:
            rows = (
                line.replace('"', "").replace("|", " ").split() for line in _lines(part.stream(), encoding)
            )
            yield enumerate(rows, 1)
        elif len(fitting) == 1:
            yield split_rows(_lines(part.stream(), encoding), fitting[0])
        else:
            with self._seekable(part) as file:
                for delimiter in fitting:
                    file.seek(0)
                    yield split_rows(_lines(Part(part.name, file).stream(), encoding), delimiter)

    @contextmanager
    def _seekable(self, part: Part, most: int | None = LISTING_BYTES) -> Iterator[IO[bytes]]:
        """The part as a file that refuses to give more than `most` bytes at once."""
        with tempfile.SpooledTemporaryFile(storage.CHUNK_BYTES) as copy:
            for chunk in () if part.on_disk else storage.chunks(part.stream()):
                storage.require_room(len(chunk), Path(tempfile.gettempdir()))
                with storage.refusing_faults():
                    copy.write(chunk)
            file = self._file if part.on_disk else copy
            file.seek(0)
            yield self._from_disk(file, most)

    def _from_disk(self, file: IO[bytes], most: int | None = None) -> IO[bytes]:
        def read(size: int) -> bytes:
            if most and size > most:
                raise TooLarge
            with storage.refusing_faults():
                data = file.read(size)
            self._spend(len(data))
            return data

        return cast(IO[bytes], _Reader(read, file.seek))

    def _counted(self, unpacking: IO[bytes]) -> IO[bytes]:
        def read(size: int) -> bytes:
            data = unpacking.read(size)
            self._spend(len(data))
            return data

        return cast(IO[bytes], _Reader(read))

    def _spend(self, size: int) -> None:
        self._bytes_left -= size
        if min(self._bytes_left, self._workbooks_left, self._files_left) < 0:
            raise TooLarge
        self._on_progress(self._file.tell() / max(self._size, 1))

    def _as_far_as_readable(self, name: str, rows: Rows) -> Rows:
        with self._noting_damage(name):
            yield from rows

    @contextmanager
    def _noting_damage(self, name: str) -> Iterator[None]:
        try:
            yield
        except DAMAGE:
            self._note_unread(name)

    def _note_unread(self, name: str) -> None:
        name = printable(name)[: limits.URL_LENGTH].encode(errors="replace").decode()
        if len(self.unread) < UNREAD_NAMES and name not in self.unread:
            self.unread.append(name)


class _Reader(io.RawIOBase):
    """A file made of functions."""

    def __init__(self, read: Callable[[int], bytes], seek: Callable[[int, int], int] | None = None) -> None:
        self._read, self._seek = read, seek

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        return self.readall() if size < 0 else self._read(size)

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seekable(self) -> bool:
        return self._seek is not None

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._seek(offset, whence) if self._seek else super().seek(offset, whence)


def _is_media(part: Part) -> bool:
    """Whether the file is a picture, sound, video or font. It must be binary too, as a name could mislead."""
    return b"\0" in part.head and (mimetypes.guess_type(part.name)[0] or "").startswith(MEDIA)


def _encoding(head: bytes) -> str:
    if marked := EncodingDetector.strip_byte_order_mark(head)[1]:
        return marked
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeError:
        return "cp1252"
    return "utf-8"


def _lines(stream: IO[bytes], encoding: str) -> Iterator[str]:
    text = io.TextIOWrapper(stream, encoding, errors="replace", newline="")
    for line in iter(partial(text.readline, HEAD_BYTES), ""):
        if "\0" in line:
            raise ValueError("This is not text.")
        yield line.removeprefix("\ufeff")


def _splits(lines: Iterator[str], delimiter: str) -> bool:
    widths = [len(cells) for _, cells in islice(split_rows(lines, delimiter), HEADER_WITHIN)]
    return sum(width > 1 for width in widths) > widths.count(1)
