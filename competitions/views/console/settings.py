from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from ...core.errors import Invalid
from ...core.kept_values import refilled
from ...formats.base import pages_of
from ...formats.questions.exports import score_commands
from ...formats.questions.status import reopenable_questions
from ...people.access import NOT_A_HOST, Access, may_create_tournaments
from ...series.access import hosted_series
from ...series.hosting import add_tournament
from ...series.parts import part_of
from ...tournaments.copies import copy_notes, copy_tournament
from ...tournaments.presets import PRESETS
from ...tournaments.settings import (
    create_tournament,
    delete_tournament,
    may_delete,
    require_may_host,
    rules_locked,
    update_tournament,
    work_count,
)
from ..forms.series import offer_series
from ..forms.tournaments import CopyForm, TournamentForm
from ..guards import account_page, host_page, posted, refusals_as_messages, refusals_into
from ..responses import show, typed
from .stale import is_valid_and_fresh

OFFERED_SERIES = 10
SAVED_TOGETHER = ("timezone", "closes_at"), ("timing", "checkpoints")


@require_http_methods(["GET", "HEAD", "POST"])
@account_page
def new_tournament(request: HttpRequest) -> HttpResponse:
    require_may_host(request.user)
    preset = PRESETS.get(request.GET.get("preset", ""), PRESETS["class"])
    form, odds = TournamentForm(posted(request), preset=preset), None
    form.initial["title"] = request.GET.get("title", "")
    with refusals_into(form):
        if form.is_valid() and not (odds := form.unseen_odds()):
            tournament = create_tournament(host=request.user, **form.settings())
            messages.success(request, "Your tournament is ready.")
            if form.walk_in_warning:
                messages.warning(request, form.walk_in_warning, "walk-ins-and-prizes")
            return redirect("competitions:console", tournament.slug)
    return render(
        request,
        "competitions/new_tournament.html",
        {
            "form": refilled(request, form),
            "planned": form.planned,
            "odds": odds,
            "presets": PRESETS,
            "preset": preset,
        },
    )


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def settings(request: HttpRequest, access: Access) -> HttpResponse:
    tournament = access.tournament
    locked = rules_locked(tournament)
    form, odds = TournamentForm(posted(request), tournament=tournament, locked=locked), None
    with refusals_into(form):
        if is_valid_and_fresh(form, *SAVED_TOGETHER) and not (odds := form.unseen_odds()):
            changes = form.settings()
            update_tournament(tournament, host=request.user, **changes)
            messages.success(request, "Saved.")
            if "closes_at" in changes and reopenable_questions(tournament).exists():
                messages.info(request, "Closed questions stay closed. You can reopen them under Questions.")
            if "metric" in changes:
                messages.info(request, "The metric has changed, so upload the solution under Test set.")
            return redirect(request.path)
    if form.errors:
        tournament.refresh_from_db()
    return show(
        request,
        access,
        "console/settings",
        form=form,
        odds=odds,
        locked=locked,
        score_commands=score_commands(tournament),
        may_delete=may_delete(tournament),
        part=part_of(tournament),
        own_series=hosted_series(request.user)[:OFFERED_SERIES],
        may_copy=may_create_tournaments(request.user),
    )


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def copy(request: HttpRequest, access: Access) -> HttpResponse:
    require_may_host(request.user)
    form = CopyForm(posted(request), tournament=access.tournament)
    series = offer_series(form, access)
    if form.is_valid():
        with refusals_into(form), transaction.atomic():
            in_series = form.cleaned_data.pop("in_series", False)
            made = copy_tournament(access.tournament, host=request.user, **form.cleaned_data)
            if series and in_series:
                add_tournament(series, made, host=request.user)
            first = pages_of(access.tournament).words.after_copying
            messages.success(request, f"This is your copy. {first} before you invite anyone.", "saved")
            for note in copy_notes(access.tournament, made, as_drafts=form.cleaned_data["as_drafts"]):
                messages.warning(request, note, "copy-note")
            return redirect("competitions:console", made.slug)
    return show(request, access, "console/copy", form=form)


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def delete(request: HttpRequest, access: Access) -> HttpResponse:
    tournament = access.tournament
    if request.method != "POST":
        lost = {"entrants": tournament.entrants.filter(NOT_A_HOST).count(), "work": work_count(tournament)}
        return show(request, access, "console/delete", may_delete=may_delete(tournament), **lost)
    with refusals_as_messages(request):
        if typed(request, "slug") != tournament.slug:
            raise Invalid("not_confirmed", f"Nothing was deleted. Type “{tournament.slug}” to confirm.")
        delete_tournament(tournament, host=request.user)
        messages.success(request, f"Deleted “{tournament.title}”.")
        return redirect("competitions:home")
    return redirect(request.path)
