"""Keeping private targets out of the data files. Entrants see a file only once it has passed the search."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO

from competitions.core import limits, storage
from competitions.core.conf import setting
from competitions.core.costly_work import COMPUTING
from competitions.core.errors import Invalid, Unavailable
from competitions.jobs.runs import queue_run
from competitions.models import DataFile, Run, Tournament
from competitions.tables.archives import TooLarge, Unpacker
from competitions.tables.problems import listed

from .data_pieces import open_file
from .files.leaks import leak_in
from .files.solution import SolutionFile

State = DataFile.State

ADD_AGAIN = "Take them out, and add the file again."
DELETE_FIRST = "Delete that data file, and then upload the solution."


@dataclass
class Searched:
    """The stored files that have passed the search for a new solution's targets."""

    files: list[int] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def search_at_once(
    tournament: Tournament,
    name: str,
    stream: IO[bytes],
    solution: SolutionFile | None,
    way_out: str = ADD_AGAIN,
) -> list[str] | None:
    """Refuse a file that gives private targets away, or name the parts that could not be read.

    None if that is too much work for a request.
    """
    unpacker = Unpacker(limits.SEARCHED_AT_ONCE_BYTES, limits.SEARCHED_AT_ONCE_WORKBOOKS)
    try:
        with COMPUTING.admit(insisting=True):
            return _search(tournament, unpacker, name, stream, solution, way_out)
    except TooLarge:
        return None


def search_whole(
    tournament: Tournament,
    name: str,
    stream: IO[bytes],
    solution: SolutionFile | None,
    on_progress: Callable[[float], None] = lambda share: None,
) -> list[str]:
    """As `search_at_once`, however long it takes. A file past the limits is refused."""
    megabytes = limits.SEARCHED_TIMES_THE_CAP * setting("DATA_FILE_MEGABYTES")
    unpacker = Unpacker(megabytes * limits.MEGABYTE, limits.SEARCHED_WORKBOOKS, on_progress)
    try:
        return _search(tournament, unpacker, name, stream, solution, ADD_AGAIN)
    except TooLarge:
        message = (
            f"“{name}” is too large to search for private targets. Unpacked, a data file can have "
            f"{megabytes:,} MB, {limits.SEARCHED_FILES:,} files, {limits.SEARCHED_WORKBOOKS} workbooks, and "
            f"archives {limits.SEARCHED_DEPTH} deep. Replace it with several smaller files."
        )
        raise Invalid("too_large", message, item="file") from None


def search_small_files(tournament: Tournament, solution: SolutionFile) -> Searched:
    """Before a solution is saved, refuse it if a file that is quick to search gives it away."""
    searched = Searched()
    small = tournament.data_files.filter(state=State.READY, size__lte=limits.UPLOAD_BYTES)
    for file in small.order_by("name"):
        try:
            with open_file(file) as stream:
                unread = search_at_once(tournament, file.name, stream, solution, DELETE_FIRST)
        except Unavailable:  # its run will say so
            continue
        if unread is not None:
            searched.files.append(file.pk)
            searched.unread += unread
    return searched


def check_other_files(tournament: Tournament, searched: Searched) -> None:
    """As a solution is saved, hide each file that has not passed for it, until a run has searched that."""
    whole = tournament.data_files.filter(state__in=[State.READY, State.CHECKING])
    for file in whole.exclude(pk__in=searched.files):
        queue_check(file)


def queue_check(file: DataFile) -> None:
    """Call it under the tournament's lock. A run that is under way notices a new solution by itself."""
    file.state, file.problem = State.CHECKING, ""
    file.save(update_fields=["state", "problem"])
    runs = file.tournament.runs.filter(kind=Run.Kind.DATA_FILE, arguments={"file": file.pk})
    if not runs.filter(finished_at=None).exists():
        queue_run(Run.Kind.DATA_FILE, file.tournament, file=file.pk)


def mark_ready(file: DataFile, unread: list[str]) -> None:
    file.state, file.problem, file.unread = State.READY, "", unread
    file.save(update_fields=["state", "problem", "unread"])
    file.tournament.data_files.filter(name=file.name, pk__lt=file.pk).delete()


def unread_warning(names: list[str]) -> str:
    return (
        f"The site cannot read {listed(names[:5])}{' and others' * (len(names) > 5)}, so it could not look "
        "there for private targets. Make sure that there are none."
    )


def _search(
    tournament: Tournament,
    unpacker: Unpacker,
    name: str,
    stream: IO[bytes],
    solution: SolutionFile | None,
    way_out: str,
) -> list[str]:
    if tournament.published_at and not tournament.test_set.secret_targets:  # the result shows every target
        return []
    with storage.refusing_faults():
        leak = leak_in(unpacker.tables(name, stream), solution)
    if leak:
        raise Invalid("is_a_solution", f"{leak} Entrants must not get those. {way_out}", item="file")
    return unpacker.unread
