"""How hosts add and delete data files. A large one arrives in pieces, and is then checked in a run."""

import io
from datetime import timedelta
from typing import IO

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from competitions.core import limits, storage
from competitions.core.conf import setting
from competitions.core.errors import Conflict, Invalid
from competitions.core.locks import take_lock
from competitions.models import DataFile, Tournament, User
from competitions.people.host_actions import ANY_STAGE, host_action
from competitions.tables.source import Source

from .data_pieces import attach, new_piece
from .secrecy import mark_ready, queue_check, search_at_once, search_whole
from .solutions import solution_to_guard

State = DataFile.State

RESERVED = '/\\<>:"|?*'  # characters that some system forbids in a file's name
KEPT_UNFINISHED = timedelta(days=1)


def add_file(tournament: Tournament, source: Source, *, host: User | None) -> DataFile:
    """Add a file that came in one request. If searching it would take long, a run does that."""
    return add_stream(tournament, source.name, io.BytesIO(source.data), host=host, patient=False)


def add_stream(
    tournament: Tournament, name: str, stream: IO[bytes], *, host: User | None, patient: bool
) -> DataFile:
    """Search a whole file, and store it. A `patient` caller waits for any search."""
    name, size = name.strip(), stream.seek(0, io.SEEK_END)
    _check(name, size)
    storage.require_room(size)
    searched_for = tournament.test_set.solution_id
    solution = solution_to_guard(tournament)
    unread = (search_whole if patient else search_at_once)(tournament, name, stream, solution)
    stream.seek(0)
    with (
        new_piece(storage.chunks(stream), size) as piece,
        host_action(tournament, by=host, action="add data file", stages=ANY_STAGE) as entry,
    ):
        entry.details = {"file": name}
        file = _create(tournament, name, size, received=size)
        attach(piece, file)
        if unread is None or tournament.test_set.solution_id != searched_for:
            queue_check(file)
        else:
            mark_ready(file, unread)
        return file


def begin_upload(tournament: Tournament, name: str, size: int, version: str, *, host: User) -> DataFile:
    """Start an upload in pieces, or find the unfinished one with this name, size and version."""
    name = name.strip()
    with host_action(tournament, by=host, action="begin data upload", stages=ANY_STAGE) as entry:
        same = tournament.data_files.filter(name=name, size=size, version=version, state=State.UPLOADING)
        if version and (begun := same.first()):
            entry.action = ""
            return begun
        _check(name, size)
        storage.require_room(2 * size)  # for the pieces, and then the whole
        entry.details = {"file": name}
        return _create(tournament, name, size, version=version, state=State.UPLOADING)


def add_piece(tournament: Tournament, pk: int, part: range, stream: IO[bytes], *, host: User) -> DataFile:
    """Store the next part of an upload. One that has already arrived changes nothing."""
    file, offset, end = file_of(tournament, pk), part.start, part.stop
    if end > file.size or (end < file.size and len(part) < limits.LEAST_PIECE_BYTES):
        least = limits.LEAST_PIECE_BYTES // limits.MEGABYTE
        message = f"The file has {file.size:,} bytes, and each piece but the last has at least {least} MB."
        raise Invalid("bad_piece", message, item="file")
    if not _is_next(file, offset, end):
        return file
    with (
        new_piece(storage.chunks(stream), len(part)) as piece,
        host_action(tournament, by=host, action="", stages=ANY_STAGE) as entry,
    ):
        file = file_of(tournament, pk)
        if _is_next(file, offset, end):  # a retry may have overtaken this request
            attach(piece, file, offset)
            file.received, file.added_at = end, timezone.now()
            file.save(update_fields=["received", "added_at"])
            if end == file.size:
                entry.action, entry.details = "add data file", {"file": file.name}
                queue_check(file)
        return file


def delete_file(tournament: Tournament, pk: int, *, host: User) -> None:
    with host_action(tournament, by=host, action="delete data file", stages=ANY_STAGE) as entry:
        file = file_of(tournament, pk)
        entry.details = {"file": file.name}
        file.delete()


def file_of(tournament: Tournament, pk: int) -> DataFile:
    file = tournament.data_files.filter(pk=pk).first()
    if file is None:
        raise Http404("No such file. It may have been deleted or replaced.")
    return file


def discard_abandoned_uploads() -> None:
    abandoned = DataFile.objects.filter(state=State.UPLOADING, added_at__lt=timezone.now() - KEPT_UNFINISHED)
    for tournament in Tournament.objects.filter(pk__in=abandoned.values("tournament")):
        with transaction.atomic():
            take_lock(tournament)
            abandoned.filter(tournament=tournament).delete()


def _is_next(file: DataFile, offset: int, end: int) -> bool:
    if offset != file.received < end:
        raise Conflict("wrong_offset", f"The next piece starts at {file.received}.", item="offset")
    return offset == file.received


def _check(name: str, size: int) -> None:
    if not 0 < len(name) <= limits.KEY_LENGTH or not name.isprintable() or set(name) & set(RESERVED):
        message = f"A file's name has 1 to {limits.KEY_LENGTH} characters, and none of {RESERVED}"
        raise Invalid("bad_name", message, item="file")
    if size > (most := setting("DATA_FILE_MEGABYTES")) * limits.MEGABYTE:
        raise Invalid("too_large", f"On this site, a data file can be at most {most:,} MB.", item="file")


def _create(tournament: Tournament, name: str, size: int, **fields: object) -> DataFile:
    """Earlier attempts under this name are dropped. The file in use stays until the new one has passed."""
    if tournament.data_files.exclude(name=name).values("name").distinct().count() >= limits.DATA_FILES:
        raise Conflict("full", f"A tournament takes at most {limits.DATA_FILES} files.", item="file")
    same = tournament.data_files.filter(name=name)
    in_use = (
        same.filter(state__in=[State.READY, State.CHECKING]).order_by("pk").values_list("pk", flat=True)[:1]
    )
    same.exclude(pk__in=list(in_use)).delete()
    return tournament.data_files.create(name=name, size=size, **fields)
