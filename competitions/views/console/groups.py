from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from ...core.costly_work import READING_FILES
from ...core.errors import Invalid
from ...people.access import Access
from ...slices.assigning import Assigned, set_groups
from ...slices.lists import read_list
from ...tables.problems import counted, listed
from ...tournaments.uploads import read_uploaded
from ..guards import host_page, refusals_as_messages


@require_POST
@host_page
def groups_from_file(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_as_messages(request):
        if not (files := request.FILES.getlist("file")):
            raise Invalid("required", "Choose a file.")
        with READING_FILES.admit(insisting=True):
            rows = read_list(access.tournament, read_uploaded(files[0]))
        report_groups(request, set_groups(access.tournament, rows, host=request.user))
    return redirect("competitions:roster", access.tournament.slug)


def report_groups(request: HttpRequest, done: Assigned) -> None:
    text = f"Set the group of {counted(done.entrants, 'entrant')}."
    if done.waiting:
        text += f" {done.waiting:,} more will get theirs on joining with the address in your list."
    if done.new_groups:
        text += f" New groups: {listed(done.new_groups)}."
    messages.success(request, text, "groups-set")
