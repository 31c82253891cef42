"""Joining, accepting an invitation and claiming an imported entry. Each shows the rules first."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from ..errors import Conflict
from ..forms.entry import JoinForm
from ..models import Entrant, Invitation, Tournament
from ..selectors.access import Access, profile_of
from ..selectors.invitations import entrant_to_claim, invitation_for
from ..services.entry import become_host, claim_entry, join_tournament
from .guards import page, posted, reader_zone, refusals_into, tournament_page


@require_http_methods(["GET", "HEAD", "POST"])
@tournament_page
def join(request: HttpRequest, access: Access) -> HttpResponse:
    return redirect(access.tournament) if access.entrant else _join(request, access.tournament, None)


@require_http_methods(["GET", "HEAD", "POST"])
@page
def accept_invitation(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitation_for(token)
    tournament = invitation.tournament
    if invitation.role == Invitation.Role.ENTRANT:
        already_in = Access(tournament, request.user).is_member
        return redirect(tournament) if already_in else _join(request, tournament, invitation)
    form = forms.Form(posted(request))
    if request.user.is_authenticated and form.is_valid():
        with refusals_into(form):
            become_host(invitation, request.user)
            return redirect("competitions:console", tournament.slug)
    lead = "You are invited to co-host. Hosts can read every forecast, so you will never be able to enter."
    return _offer(request, tournament, form, lead=lead, action="Become a co-host")


@require_http_methods(["GET", "HEAD", "POST"])
@page
def claim(request: HttpRequest, token: str) -> HttpResponse:
    entrant = entrant_to_claim(token)
    form = forms.Form(posted(request))
    if request.user.is_authenticated and form.is_valid():
        with refusals_into(form):
            claim_entry(entrant, request.user)
            messages.success(request, f"The entry “{entrant.name}” is now yours.")
            return redirect(entrant.tournament)
    lead = f"This link makes the entry “{entrant.name}”, and its forecasts, yours."
    return _offer(request, entrant.tournament, form, lead=lead, action="Claim this entry")


def _join(request: HttpRequest, tournament: Tournament, invitation: Invitation | None) -> HttpResponse:
    if tournament.sealed_at:
        raise Conflict("finished", "This tournament has finished, so it takes no new entrants.")
    signed_in = request.user.is_authenticated
    form = JoinForm(posted(request), initial={"name": profile_of(request.user).name if signed_in else ""})
    if signed_in and form.is_valid():
        with refusals_into(form):
            entrant = join_tournament(tournament, request.user, invitation=invitation, **form.cleaned_data)
            if entrant.status == Entrant.Status.PENDING:
                return redirect(tournament)
            messages.success(request, f"You have joined as {entrant.name}.")
            return redirect("competitions:forecast", tournament.slug)
    asks = invitation is None and tournament.entry == Tournament.Entry.APPROVAL
    lead = "By joining you accept these rules, and that your forecasts become public with the result."
    return _offer(request, tournament, form, lead=lead, action="Ask to join" if asks else "Join")


def _offer(request: HttpRequest, tournament: Tournament, form: forms.Form, **words: str) -> HttpResponse:
    timezone.activate(reader_zone(request) or tournament.timezone)
    return render(request, "competitions/join.html", {"tournament": tournament, "form": form, **words})
