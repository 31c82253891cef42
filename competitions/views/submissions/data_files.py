"""Adding, deleting and downloading data files. A large one goes through the API, by upload.js."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from ...core.errors import Invalid
from ...formats.submissions import data_files, data_uploads
from ...formats.submissions.secrecy import unread_warning
from ...people.access import Access
from ...tournaments.uploads import read_uploaded
from ..guards import host_page, refusals_as_messages, tournament_page
from .forms import DataFileForm


@require_safe
@tournament_page
def download(request: HttpRequest, access: Access, file_id: int) -> HttpResponseBase:
    return data_files.file_download(request, access, file_id)


@require_POST
@host_page
def add(request: HttpRequest, access: Access) -> HttpResponse:
    tournament, form = access.tournament, DataFileForm(request.POST, request.FILES)
    with refusals_as_messages(request):
        if not form.is_valid():
            raise Invalid("bad_file", str(form.errors["file"][0]))
        added = data_uploads.add_file(tournament, read_uploaded(form.cleaned_data["file"]), host=request.user)
        when = "now" if added.state == added.State.READY else "once it has been searched for private targets"
        when = when if tournament.test_set.solution_id else "once you have uploaded the solution"
        messages.success(request, f"Entrants can download “{added.name}” {when}.")
        warn_of_unread(request, added.unread)
    return redirect("competitions:solution", tournament.slug)


@require_POST
@host_page
def delete(request: HttpRequest, access: Access, file_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        data_uploads.delete_file(access.tournament, file_id, host=request.user)
        messages.success(request, "The file is deleted.")
    return redirect("competitions:solution", access.tournament.slug)


def warn_of_unread(request: HttpRequest, names: list[str]) -> None:
    if names:
        messages.warning(request, unread_warning(names), "unread")
