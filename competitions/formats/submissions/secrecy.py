"""Keeping private targets out of the data files."""

from competitions.core import limits
from competitions.core.costly_work import COMPUTING
from competitions.core.errors import Invalid
from competitions.models import Tournament
from competitions.tables.archives import TooLarge
from competitions.tables.problems import listed
from competitions.tables.source import Source

from .files.leaks import search_for_targets
from .files.solution import SolutionFile


def require_no_targets(
    tournament: Tournament, file: Source, solution: SolutionFile | None, way_out: str
) -> list[str]:
    """Refuse a file that gives private targets away, and return the names of any parts that were unreadable.

    Nothing is searched once the result is published, since it shows every target.
    """
    if tournament.published_at:
        return []
    try:
        with COMPUTING.admit(insisting=True):
            found = search_for_targets(file, solution)
    except TooLarge:
        message = (
            f"“{file.name}” is too large to search for private targets. Unpacked, a data file can have "
            f"{limits.SEARCHED_BYTES // limits.MEGABYTE} MB, {limits.SEARCHED_WORKBOOKS} workbooks, and "
            f"archives {limits.SEARCHED_DEPTH} deep. Replace it with several smaller files."
        )
        raise Invalid("too_large", message, item="file") from None
    if found.leak:
        raise Invalid("is_a_solution", f"{found.leak} Entrants must not get those. {way_out}", item="file")
    return found.unread


def unread_warning(names: list[str]) -> str:
    return (
        f"The site cannot read {listed(names, 5)}, so it could not look there for private targets. "
        "Make sure that there are none."
    )
