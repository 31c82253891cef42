"""The run that joins a data file's pieces, and searches it for private targets."""

import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from competitions.core import storage
from competitions.core.errors import Invalid, Unavailable
from competitions.core.locks import lock_row
from competitions.jobs.runs import MAX_ATTEMPTS, LostLease, finishing, keep_lease, postpone
from competitions.models import DataFile, Run

from .data_pieces import attach, discard_unwanted_pieces, keys_of, new_piece, open_file
from .secrecy import mark_ready, queue_check, search_whole
from .solutions import solution_to_guard

PAUSE_EVERY_SECONDS = 2
FAILED = "Its check failed. Retry that on the page of runs."


class Deleted(Exception):
    """A host deleted or replaced the file meanwhile."""


def check_data_file(run: Run, make_way: Callable[[], None]) -> None:
    """`make_way` does the worker's other work, since this can take minutes."""
    wanted = DataFile.objects.filter(pk=run.arguments["file"], state=DataFile.State.CHECKING)
    paused_at = time.monotonic()

    def pause(progress: float) -> None:
        nonlocal paused_at
        if time.monotonic() - paused_at >= PAUSE_EVERY_SECONDS:
            keep_lease(run, progress)
            if not wanted.exists():
                raise Deleted
            make_way()
            paused_at = time.monotonic()

    file, unread, problem = wanted.select_related("tournament__test_set").first(), [], ""
    try:
        if file is None:
            raise Deleted
        wanted.update(problem="")
        _join(run, file, pause)
        solution = solution_to_guard(file.tournament)
        with open_file(file) as stream:
            unread = search_whole(file.tournament, file.name, stream, solution, pause)
    except Deleted:
        pass
    except Invalid as refusal:
        problem = refusal.message
    except Unavailable as fault:  # such as a full disk. What has arrived is kept.
        wanted.update(problem=fault.message)
        return postpone(run, fault.message, timezone.now() + timedelta(minutes=min(run.attempts, 60)))
    except Exception as error:
        if run.attempts >= MAX_ATTEMPTS and not isinstance(error, LostLease):
            wanted.update(problem=FAILED)
        raise
    with finishing(run):
        if not (file and run.tournament and wanted.exists()):
            return
        if run.tournament.test_set.solution_id != file.tournament.test_set.solution_id:
            queue_check(file)
        elif problem:
            wanted.update(state=DataFile.State.REFUSED, problem=problem)
        else:
            mark_ready(file, unread)


def _join(run: Run, file: DataFile, pause: Callable[[float], None]) -> None:
    """Store the pieces as one file. They are deleted only once that is safe."""
    keys = keys_of(file)
    if len(keys) < 2:
        return
    if sum(storage.size_of(key) or 0 for key in keys) != file.size:
        raise storage.Missing

    def content() -> Iterator[bytes]:
        for key in keys:
            pause(0)
            with storage.open_stored(key) as piece:
                yield from storage.chunks(piece)

    with new_piece(content(), file.size) as whole, transaction.atomic():
        lock_row(file.tournament)
        keep_lease(run)
        if not file.pieces.update(file=None):
            raise Deleted
        attach(whole, file)
    discard_unwanted_pieces()
