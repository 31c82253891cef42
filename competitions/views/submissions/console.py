"""A test set's console: its solution, and its data files."""

from copy import copy

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from ...formats.submissions.checklist import SolutionChecklist
from ...formats.submissions.files.solution import USAGE_NAMES, read_solution
from ...formats.submissions.pages import data_facts
from ...formats.submissions.secrecy import unread_warning
from ...formats.submissions.solution_changes import SolutionChange
from ...formats.submissions.solutions import (
    example_rows,
    is_locked,
    plan_change,
    plan_upload,
    row_counts,
    save_change,
    solution_of,
)
from ...people.access import Access
from ...tables.problems import counted, listed
from ...tables.source import ReadOptions
from ...tournaments.uploads import keep_upload
from ..console.steps import steps_context
from ..guards import host_page, posted
from ..previews import ROWS_A_PAGE, Parse, Preview, upload_in_steps
from ..responses import show
from .data_files import warn_of_unread
from .forms import DataFileForm, SolutionForm, SolutionReadingForm
from .submitting import file_faults_into

CHANGING = "change_targets"  # the preview's template, and so the purpose of its upload


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def solution(request: HttpRequest, access: Access) -> HttpResponse:
    """The page for uploading the solution.

    Until that locks, a new file simply replaces it. After that, the host first sees what would change.
    """
    tournament = access.tournament
    locked = is_locked(tournament)
    if locked and "upload" in request.GET:
        return _change_targets(request, access)
    form = SolutionForm(posted(request), request.FILES or None, metric=tournament.test_set.ranked_by)
    if form.is_valid():
        with file_faults_into(form):
            given = form.cleaned_data
            if locked:
                upload = keep_upload(tournament, request.user, CHANGING, given["file"], form.most_bytes)
                return redirect(f"{request.path}?upload={upload.pk}")
            source = form.source()
            change = plan_upload(tournament, source, form.shape(), form.options(), given.get("yes", ""))
            save_change(tournament, change, host=request.user)
            messages.success(request, "The solution is saved. Check below how it was read.")
            warn_of_unread(request, change.searched.unread)
            return redirect(request.path)
        tournament.refresh_from_db()
    stored = solution_of(tournament) if tournament.test_set.solution_id else None
    return show(
        request,
        access,
        "submissions/console/test_set",
        form=form,
        file_form=DataFileForm(auto_id="data_%s"),
        rows=SolutionChecklist(tournament).rows,
        locked=locked,
        headings=stored and stored.headings,
        examples=stored and example_rows(stored),
        **steps_context(access),
        **data_facts(access),
    )


def _change_targets(request: HttpRequest, access: Access) -> HttpResponse:
    tournament = access.tournament

    def read(parse: Parse, options: ReadOptions) -> Preview:
        old = solution_of(tournament)
        file = parse(read_solution, old.shape, options, old.headings, old.scored.metric.name)
        change = plan_change(tournament, file, options)
        new, places = change.new, change.places[:ROWS_A_PAGE].tolist()
        rows = [
            [
                new.ids[place],
                USAGE_NAMES[new.usage[place]],
                old.target_text(place) or "Blank",
                new.target_text(place) or "Not scored",
            ]
            for place in places
        ]
        return Preview(
            ["Id", "Usage", "Was", "Becomes"],
            rows,
            [f"The targets were read from {listed(file.headings[1:])}.", *_effects(change, access)],
            # A preview saves and undoes, which must not show in the tournament that the page is drawn from.
            lambda: save_change(copy(tournament), change, host=request.user),
            f"Changed {counted(change.places.size, 'target')}.",
            rests_on=(tournament.test_set.solution_id, tournament.test_set.deadline_passed),
        )

    return upload_in_steps(
        request,
        access,
        template=f"submissions/console/{CHANGING}",
        read=read,
        choices=["target", "id", "decimal", "encoding"],
        done=request.path,
        reading_form=SolutionReadingForm,
    )


def _effects(change: SolutionChange, access: Access) -> list[str]:
    finals = (
        "The deadline has passed, so no final changes."
        if access.tournament.test_set.deadline_passed
        else "A final that was not chosen follows the new scores."
    )
    sentences = {
        "public_corrected": "This corrects {}. Every submission is scored again, and entrants are told. "
        + finals,
        "private_corrected": "This corrects {}.",
        "filled_in": "This fills in {}. The deadline can then never be extended.",
        "withdrawn": "This erases {}, which the file marks as Ignored. To keep one, mark it as Private.",
    }
    effects = [
        sentences[kind].format(
            counted(count, f"{'public' if kind == 'public_corrected' else 'private'} target")
        )
        for kind, count in change.counts.items()
        if count
    ]
    if blank := row_counts(change.new)["blank"]:
        effects.append(f"That leaves {counted(blank, 'private target')} blank.")
    if change.places.size > ROWS_A_PAGE:
        effects.append(f"Only the first {ROWS_A_PAGE} changes are listed.")
    return effects + [unread_warning(change.searched.unread)] * bool(change.searched.unread)
