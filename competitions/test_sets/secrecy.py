"""Keeping private targets out of the data files."""

from ..core import limits
from ..core.costly_work import COMPUTING
from ..core.errors import Invalid
from ..formats.submissions.files.leaks import search_for_targets
from ..formats.submissions.files.reading import SolutionFile
from ..models import Tournament
from ..tables.archives import TooLarge
from ..tables.problems import listed
from ..tables.source import Source


def require_no_targets(
    tournament: Tournament, file: Source, solution: SolutionFile | None, way_out: str
) -> list[str]:
    """With the names of any parts that could not be read. A published result has shown every target."""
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
