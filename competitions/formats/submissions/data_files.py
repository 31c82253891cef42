"""What entrants download: the hosts' files, and the sample submission."""

from functools import partial

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase, HttpResponseRedirect, StreamingHttpResponse

from competitions.core import storage
from competitions.core.errors import Conflict, Forbidden
from competitions.core.http import attachment, public_download
from competitions.core.ranges import ranged_download
from competitions.models import DataFile
from competitions.people.access import Access, is_open_to_all

from .data_pieces import keys_of
from .files.sample import sample_submission
from .solutions import has_solution, solution_of


def may_download(access: Access) -> bool:
    """Whether this person may get the data, as a host, an active entrant, or someone free to enter."""
    if access.is_host or access.entrant:
        return access.is_host or access.can_forecast
    tournament, user = access.tournament, access.user
    if not (user.is_authenticated and is_open_to_all(tournament)):
        return False
    return not any(rows.filter(user=user).exists() for rows in (tournament.hosts, tournament.former_entrants))


def data_files(access: Access) -> QuerySet[DataFile]:
    """The data files that this person may see. Only hosts see one before it has passed the search."""
    _require_downloader(access)
    files = access.tournament.data_files.order_by("name", "pk")
    if access.is_host:
        return files
    return files.filter(state=DataFile.State.READY) if has_solution(access.tournament) else files.none()


def file_download(request: HttpRequest, access: Access, pk: int) -> HttpResponseBase:
    """A data file as a download. S3 sends its own, so that none passes through the site."""
    file = data_files(access).filter(pk=pk).first()
    if file is None:
        raise Http404("No such file.")
    keys = keys_of(file)
    if file.received < file.size or len(keys) != 1:
        raise Conflict("unfinished", "That file is still being put together.")
    [key] = keys
    if not storage.folder() and request.method == "GET":
        link = storage.signed_link(key, attachment(file.name)["Content-Disposition"])
        return HttpResponseRedirect(link, headers={"Cache-Control": "no-store"})
    if storage.size_of(key) != file.size:
        raise storage.Missing
    opener, version = partial(storage.open_stored, key), file.added_at.isoformat()
    return ranged_download(request, opener, name=file.name, size=file.size, version=version)


def sample_download(access: Access) -> StreamingHttpResponse:
    _require_downloader(access)
    solution = solution_of(access.tournament)
    return public_download("sample_submission.csv", sample_submission(solution), len(solution.ids))


def _require_downloader(access: Access) -> None:
    if not may_download(access):
        raise Forbidden("not_an_entrant", "The data is for those who can enter. Sign in and join first.")
