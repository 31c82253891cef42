from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST

from ...errors import Invalid
from ...people.access import Access
from ...publishing.checklist import Checklist
from ...test_sets import data_files
from ...test_sets.deadline import require_test_set
from ...test_sets.solutions import has_submissions, put_solution, stated_shape
from ...tournaments.uploads import read_uploaded
from ..forms.uploads import DataFileForm, SolutionForm
from ..guards import host_page, posted, refusals_as_messages
from ..responses import show
from ..test_sets import data_facts, file_faults_into
from .steps import steps_context


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def solution(request: HttpRequest, access: Access) -> HttpResponse:
    tournament = access.tournament
    require_test_set(tournament)
    form = SolutionForm(posted(request), request.FILES or None)
    if form.is_valid():
        with file_faults_into(form):
            given = form.cleaned_data
            shape = stated_shape(given["classes"], given["lower"], given["upper"])
            put_solution(
                tournament,
                read_uploaded(given["file"]),
                host=request.user,
                shape=shape,
                options=form.options(),
            )
            messages.success(request, "The solution is saved. Check below how it was read.")
            return redirect(request.path)
        tournament.refresh_from_db()
    return show(
        request,
        access,
        "console/test_set",
        form=form,
        file_form=DataFileForm(auto_id="data_%s"),
        rows=Checklist(tournament).rows,
        fixed=has_submissions(tournament),
        **steps_context(access),
        **data_facts(access),
    )


@require_POST
@host_page
def add_file(request: HttpRequest, access: Access) -> HttpResponse:
    form = DataFileForm(request.POST, request.FILES)
    with refusals_as_messages(request):
        if not form.is_valid():
            raise Invalid("bad_file", str(form.errors["file"][0]))
        added = data_files.add_file(
            access.tournament, read_uploaded(form.cleaned_data["file"]), host=request.user
        )
        messages.success(request, f"Entrants can now download “{added.name}”.")
    return redirect("competitions:solution", access.tournament.slug)


@require_POST
@host_page
def delete_file(request: HttpRequest, access: Access, file_id: int) -> HttpResponse:
    with refusals_as_messages(request):
        data_files.delete_file(access.tournament, file_id, host=request.user)
        messages.success(request, "The file is deleted.")
    return redirect("competitions:solution", access.tournament.slug)
