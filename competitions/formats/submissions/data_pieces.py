"""The bytes of data files: storing them, reading them and deleting them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import IO
from uuid import uuid4

from django.db.models import QuerySet
from django.utils import timezone

from competitions.core import storage
from competitions.core.errors import Unavailable
from competitions.models import DataFile, DataPiece

LONGEST_WRITE = timedelta(days=1)


@contextmanager
def new_piece(content: Iterable[bytes], size: int) -> Iterator[DataPiece]:
    """Store that many bytes, outside any lock. They are deleted again unless the block calls `attach`."""
    storage.require_room(size)
    piece = DataPiece.objects.create(key=uuid4().hex, kept_until=timezone.now() + LONGEST_WRITE)
    try:
        if storage.write(piece.key, content) != size:
            raise Unavailable("cut_short", "The file changed or was cut short as it was read. Add it again.")
        yield piece
    finally:
        unused = DataPiece.objects.filter(pk=piece.pk, file=None)
        with suppress(Unavailable):  # a later chore will do it
            _discard(unused)


def attach(piece: DataPiece, file: DataFile, start: int = 0) -> None:
    piece.file, piece.start, piece.kept_until = file, start, None
    piece.save(force_update=True)


def keys_of(file: DataFile) -> list[str]:
    return list(file.pieces.order_by("start").values_list("key", flat=True))


def whole_key(file: DataFile) -> str:
    """The key of a file that has been joined up."""
    keys = keys_of(file)
    if len(keys) != 1:  # it has just been deleted
        raise storage.Missing
    return keys[0]


def open_file(file: DataFile) -> IO[bytes]:
    return storage.open_stored(whole_key(file))


def discard_unwanted_pieces() -> None:
    _discard(DataPiece.objects.filter(file=None).exclude(kept_until__gt=timezone.now()))


def _discard(pieces: QuerySet[DataPiece]) -> None:
    for piece in pieces:
        storage.delete(piece.key)
        piece.delete()
