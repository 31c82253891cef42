"""After a test set's deadline: extending it, opening the private board, and releasing targets."""

from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from ...formats.base import pages_of
from ...formats.submissions import rounds
from ...formats.submissions.deadline import open_private_board, why_not_extended
from ...models import Tournament
from ...people.access import Access
from ...tournaments.settings import update_tournament
from ..console.stale import fingerprint, unless_stale
from ..forms.fields import MomentField
from ..guards import host_page, posted, refusals_as_messages, refusals_into, tournament_page
from ..responses import show


class ExtensionForm(forms.Form):
    closes_at = MomentField(label="New deadline", required=True)


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def deadline(request: HttpRequest, access: Access) -> HttpResponse:
    tournament, form = access.tournament, ExtensionForm(posted(request))

    def current() -> str:
        return fingerprint(tournament.closes_at)

    if form.is_valid():
        with refusals_into(form), unless_stale(request, tournament, current, "the deadline"):
            update_tournament(tournament, host=request.user, **form.cleaned_data)
            messages.success(request, "The deadline is extended.")
            return redirect(request.path)
        tournament.refresh_from_db()
    return show(
        request,
        access,
        "submissions/console/deadline",
        form=form,
        was=current(),
        fixed_because=why_not_extended(tournament),
        released=rounds.released_count(tournament),
        due=rounds.next_round(tournament),
        solution_was=_solution_fingerprint(tournament),
    )


@require_POST
@host_page
def open_board(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_as_messages(request):
        open_private_board(access.tournament, host=request.user)
        return redirect(pages_of(access.tournament).address("leaderboard") + "?board=private")
    return redirect("competitions:deadline", access.tournament.slug)


@require_POST
@host_page
def release_round(request: HttpRequest, access: Access) -> HttpResponse:
    tournament = access.tournament
    current = partial(_solution_fingerprint, tournament)
    with refusals_as_messages(request), unless_stale(request, tournament, current, "the solution"):
        rounds.release_round(tournament, host=request.user)
        messages.success(request, "The targets are released.")
    return redirect("competitions:deadline", tournament.slug)


@require_safe
@tournament_page
def released_targets(request: HttpRequest, access: Access) -> HttpResponseBase:
    return rounds.released_download(access.tournament)


def _solution_fingerprint(tournament: Tournament) -> str:
    return fingerprint(tournament.test_set.solution_id)
