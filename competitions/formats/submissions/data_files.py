"""What entrants download: the hosts' files, and the sample submission."""

from django.db.models import QuerySet
from django.http import Http404, HttpResponse, StreamingHttpResponse

from competitions.core import limits
from competitions.core.errors import Conflict, Forbidden, Invalid
from competitions.core.http import attachment, public_csv_download
from competitions.models import DataFile, Tournament, User
from competitions.people.access import Access, is_open_to_all
from competitions.people.host_actions import ANY_STAGE, host_action
from competitions.tables.source import Source

from .files.submission import sample_submission
from .secrecy import require_no_targets
from .solutions import has_solution, solution_of

RESERVED = '/\\<>:"|?*'  # characters that some system forbids in a file's name


def may_download(access: Access) -> bool:
    """Whether this person may get the data, as a host, an active entrant, or someone free to enter."""
    if access.is_host or access.entrant:
        return access.is_host or access.can_forecast
    tournament, user = access.tournament, access.user
    if not (user.is_authenticated and is_open_to_all(tournament)):
        return False
    return not any(rows.filter(user=user).exists() for rows in (tournament.hosts, tournament.former_entrants))


def data_files(access: Access) -> QuerySet[DataFile]:
    """The data files that this person may get.

    Until there is a solution only hosts get them, because they have not been searched for its targets.
    """
    _require_downloader(access)
    files = access.tournament.data_files.defer("data").order_by("name")
    return files if access.is_host or has_solution(access.tournament) else files.none()


def file_download(access: Access, pk: int) -> HttpResponse:
    """A data file as a download. It is sent as plain bytes, so no browser shows it as a page of this site."""
    file = data_files(access).filter(pk=pk).first()
    if file is None:
        raise Http404("No such file.")
    headers = attachment(file.name) | {"X-Content-Type-Options": "nosniff"}
    return HttpResponse(bytes(file.data), content_type="application/octet-stream", headers=headers)


def sample_download(access: Access) -> StreamingHttpResponse:
    _require_downloader(access)
    solution = solution_of(access.tournament)
    return public_csv_download("sample_submission.csv", *sample_submission(solution), len(solution.ids))


def add_file(tournament: Tournament, source: Source, *, host: User) -> tuple[DataFile, list[str]]:
    """Store a data file, replacing any of the same name.

    Returns it, with the names of any parts that could not be searched for private targets.
    """
    name = source.name.strip()
    if not 0 < len(name) <= limits.KEY_LENGTH or not name.isprintable() or set(name) & set(RESERVED):
        message = f"A file's name has 1 to {limits.KEY_LENGTH} characters, and none of {RESERVED}"
        raise Invalid("bad_name", message, item="file")
    searched_for = tournament.test_set.solution_id
    solution = solution_of(tournament) if searched_for else None
    unread = require_no_targets(tournament, source, solution, "Take them out, and add the file again.")
    with host_action(tournament, by=host, action="add data file", stages=ANY_STAGE) as entry:
        if tournament.test_set.solution_id != searched_for:
            raise Conflict("solution_changed", "The solution has just changed. Add the file again.")
        tournament.data_files.filter(name=name).delete()
        if tournament.data_files.count() >= limits.DATA_FILES:
            raise Conflict("full", f"A tournament takes at most {limits.DATA_FILES} files.", item="file")
        entry.details = {"file": name}
        return tournament.data_files.create(name=name, size=len(source.data), data=source.data), unread


def delete_file(tournament: Tournament, pk: int, *, host: User) -> None:
    with host_action(tournament, by=host, action="delete data file", stages=ANY_STAGE) as entry:
        file = tournament.data_files.defer("data").filter(pk=pk).first()
        if file is None:
            raise Http404("No such file.")
        entry.details = {"file": file.name}
        file.delete()


def _require_downloader(access: Access) -> None:
    if not may_download(access):
        raise Forbidden("not_an_entrant", "The data is for those who can enter. Sign in and join first.")
