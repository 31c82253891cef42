"""Stored zip files, written and read a piece at a time."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

from django.db.models import QuerySet

from ..core.limits import MEGABYTE
from ..models import Archive, ArchivePiece, Result, Tournament

PIECE_BYTES = 4 * MEGABYTE

CHUNK_BYTES = MEGABYTE


@contextmanager
def new_archive(tournament: Tournament, write: Callable[[IO[bytes]], object]) -> Iterator[Archive]:
    """Store a zip file, for the block to give to a seal or a result. It is deleted if the block fails.

    Call it in no transaction. It can be gigabytes, and on SQLite every other write would wait for all of it.
    """
    with TemporaryFile() as file:
        write(file)
        archive = Archive.objects.create(tournament=tournament, size=file.seek(0, io.SEEK_END))
        try:
            file.seek(0)
            for start in range(0, archive.size, PIECE_BYTES):
                archive.pieces.create(start=start, data=file.read(PIECE_BYTES))
            yield archive
        except Exception:
            _unused(tournament).filter(pk=archive.pk).delete()
            raise
    _unused(tournament).filter(pk__lt=archive.pk).delete()  # left by a process that died


def _unused(tournament: Tournament) -> QuerySet[Archive]:
    unsealed = Archive.objects.filter(tournament=tournament).exclude(pk__in=tournament.seals.values("inputs"))
    return unsealed.exclude(pk__in=tournament.results.values("bundle"))


def open_archive(archive_id: int) -> IO[bytes]:
    return io.BufferedReader(_Pieces(Archive.objects.get(pk=archive_id)))


class _Pieces(io.RawIOBase):
    def __init__(self, archive: Archive) -> None:
        self.archive, self.position = archive, 0
        self.start = 0
        self.piece: bytes | memoryview = b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = offset + {io.SEEK_CUR: self.position, io.SEEK_END: self.archive.size}.get(whence, 0)
        return self.position

    def readinto(self, buffer: Any) -> int:
        if self.position >= self.archive.size:
            return 0
        if not 0 <= self.position - self.start < len(self.piece):
            before = ArchivePiece.objects.filter(archive=self.archive, start__lte=self.position)
            self.start, self.piece = before.values_list("start", "data").latest("start")
        found = memoryview(self.piece)[self.position - self.start :][: len(buffer)]
        buffer[: len(found)] = found
        self.position += len(found)
        return len(found)


def archived(archive_id: int) -> bytes:
    whole = io.BytesIO()  # joining the chunks would hold everything twice
    whole.writelines(_chunks(archive_id))
    return whole.getvalue()


def bundle_chunks(result: Result) -> Iterator[bytes]:
    """A result's bundle in chunks, so that many downloads of a large one do not each hold all of it."""
    return _chunks(result.bundle_id)


def _chunks(archive_id: int) -> Iterator[bytes]:
    with open_archive(archive_id) as file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
