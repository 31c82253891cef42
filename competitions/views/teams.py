"""A team's page, and joining by its link."""

from typing import cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST

from ..core.http import full_url
from ..formats.base import pages_of
from ..models import Entrant
from ..people import teams
from ..people.access import Access, is_open_to_all, profile_of
from .entry import offer, terms_text
from .forms.series import offer_linking, record_linking
from .guards import entrant_page, posted, refusals_as_messages, refusals_into, tournament_page
from .responses import show


class MergeForm(forms.Form):
    merge = forms.BooleanField(label="Merge our entry into this team, for good")


@require_http_methods(["GET", "HEAD", "POST"])
@entrant_page
def team(request: HttpRequest, access: Access) -> HttpResponse:
    if request.method == "POST":
        with refusals_as_messages(request):
            teams.renew_team_link(access.tournament, request.user)
        return redirect(request.path)
    entrant = cast(Entrant, access.entrant)
    path, members = teams.team_path(entrant), [profile_of(user) for user in teams.members_of(entrant)]
    link, is_open = path and full_url(request, path), is_open_to_all(access.tournament)
    merges = teams.takes_merges(access.tournament)
    return show(request, access, "team", members=members, link=link, is_open=is_open, takes_merges=merges)


@require_POST
@entrant_page
def leave(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_as_messages(request):
        if own := teams.leave_team(access.tournament, request.user):
            messages.success(request, f"You have left the team, and now enter alone as {own.name}.")
            return redirect("competitions:rename_entry", access.tournament.slug)
        messages.success(request, "You have left the team.")
        return redirect("competitions:home")
    return redirect("competitions:team", access.tournament.slug)


@require_http_methods(["GET", "HEAD", "POST"])
@tournament_page
def join(request: HttpRequest, access: Access, team_token: str) -> HttpResponse:
    tournament = access.tournament
    merging = teams.takes_merges(tournament) and teams.needs_merge(access.entrant)
    form = (MergeForm if merging else forms.Form)(posted(request))
    linking = offer_linking(form, tournament)
    joined = teams.team_for(tournament, team_token)
    if access.entrant == joined:
        return redirect("competitions:team", tournament.slug)
    if request.user.is_authenticated and form.is_valid():
        with refusals_into(form):
            teams.join_team(tournament, request.user, team_token)
            record_linking(request, tournament)
            messages.success(request, f"You are now in the team “{joined.name}”.")
            return redirect("competitions:team", tournament.slug)
    if not form.is_bound:
        teams.require_can_join(joined, request.user)
    work = pages_of(tournament).words.work
    lead = (
        f"You are invited to the team “{joined.name}”. You will share its {work}s and any prize, and have no "
        "entry of your own."
    )
    if merging:
        lead = (
            f"You are invited to merge with the team “{joined.name}”. Your entry's members and {work}s "
            "become that team's, under its name, and you share any prize. You will then choose finals again."
        )
    action = "Merge" if merging else "Join the team"
    return offer(
        request, tournament, form, lead=lead, terms=terms_text(tournament), linking=linking, action=action
    )
