"""A test set's pages for entrants: the data, submitting, and choosing finals."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from ...core.arrival import arrival_of
from ...core.errors import Refusal
from ...formats.submissions import data_files, submissions
from ...formats.submissions.finals import finals_of
from ...formats.submissions.pages import data_facts
from ...formats.submissions.private_scores import scores_for_entrant
from ...formats.submissions.scores import score_text, score_texts
from ...formats.submissions.upload_sizes import most_submission_bytes
from ...models import Entrant, Submission, Tournament
from ...people.access import Access
from ..guards import entrant_page, posted, refusals_as_messages, refusals_into, tournament_page
from ..responses import paged, show
from .forms import DescribedSubmissionForm

FAULTS_SHOWN = 10


@contextmanager
def file_faults_into(form: BaseForm) -> Iterator[None]:
    """Show each of a file's problems beside the form's file field, and any other refusal as usual."""
    with refusals_into(form):
        try:
            yield
        except Refusal as refusal:
            if refusal.code == "bad_file":
                refusal.faults = [replace(fault, item="file") for fault in refusal.faults[:FAULTS_SHOWN]]
            raise


@require_http_methods(["GET", "HEAD", "POST"])
@entrant_page
def submit(request: HttpRequest, access: Access) -> HttpResponse:
    tournament, entrant = access.tournament, cast(Entrant, access.entrant)
    most = most_submission_bytes(tournament)
    form = DescribedSubmissionForm(posted(request), request.FILES or None, most_bytes=most)
    if form.is_valid():
        with file_faults_into(form):
            made, _ = submissions.submit(
                tournament,
                entrant,
                form.source(),
                options=form.options(),
                description=form.cleaned_data["description"],
                by=request.user,
                arrived_at=arrival_of(request),
            )
            messages.success(request, _receipt_text(tournament, made))
            if made.late:
                messages.warning(request, "It arrived after the deadline, so it is on no board.", "late")
            return redirect(request.path)
    page, finals = paged(request, submissions.own_submissions(entrant)), finals_of(entrant)
    scores = {score for each in page for score in (each.public_score, each.first_public_score)}
    private = scores_for_entrant(access, list(page))
    known = [score for score in (*scores, *private.values()) if score is not None]
    texts: dict[Any, str] = score_texts(tournament.test_set.ranked_by, known)
    return show(
        request,
        access,
        "submissions/submit",
        form=form,
        page=page,
        listed=[
            (each, *map(texts.get, (each.public_score, each.first_public_score, private.get(each.pk))))
            for each in page
        ],
        finals=finals,
        any_in_time=submissions.own_submissions(entrant).filter(late=False).exists(),
        chosen=[each for each in finals if each.chosen_at],
        left=submissions.submissions_left(tournament, entrant, timezone.now()),
        **data_facts(access),
    )


@require_POST
@entrant_page
def choose_final(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    with refusals_as_messages(request):
        entrant = cast(Entrant, access.entrant)
        submissions.choose_final(
            access.tournament, entrant, number, by=request.user, arrived_at=arrival_of(request)
        )
        which = "your final" if access.tournament.test_set.finals == 1 else "one of your finals"
        messages.success(request, f"Submission {number} is {which}.")
    return redirect("competitions:submit", access.tournament.slug)


@require_POST
@entrant_page
def unchoose_final(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    with refusals_as_messages(request):
        entrant = cast(Entrant, access.entrant)
        unchosen = submissions.unchoose_final(
            access.tournament, entrant, number, by=request.user, arrived_at=arrival_of(request)
        )
        stays = " It stays final until another takes its place." * (unchosen in finals_of(entrant))
        messages.success(request, f"Submission {number} is no longer chosen.{stays}")
    return redirect("competitions:submit", access.tournament.slug)


@require_safe
@tournament_page
def sample(request: HttpRequest, access: Access) -> HttpResponseBase:
    return data_files.sample_download(access)


def _receipt_text(tournament: Tournament, made: Submission) -> str:
    if made.public_score is None:
        return f"Submission {made.number} is saved. It is scored once the targets are in."
    score = score_text(tournament.test_set.ranked_by, made.public_score)
    return f"Submission {made.number} has a public score of {score}."
