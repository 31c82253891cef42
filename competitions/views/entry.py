"""An entry: getting one by joining, by invitation or by a claim link, and naming it."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from ..core.errors import Conflict
from ..core.kept_values import refilled
from ..formats.base import format_of, pages_of
from ..formats.questions.forecasts.unsaved_answers import adopt_answers, unsaved_answers_of
from ..models import Entrant, Invitation, Tournament
from ..people.access import Access, access_to_join, profile_of, waiting_entries, why_outside
from ..people.addresses import can_verify_addresses, verified_address
from ..people.claims import entrant_to_claim
from ..people.entry import claim_entry, join_tournament, require_time_to_enter, take_role
from ..people.groups import choose_group, groups_to_choose
from ..people.invitations import invitation_for
from ..people.names import rename_entry
from ..tables.problems import counted
from ..walk_ins.cookies import browser_digest
from .forms.entry import EntryNameForm, JoinForm
from .forms.series import linking_text, offer_linking, record_linking
from .guards import account_page, entrant_page, page, posted, reader_zone, refusals_as_messages, refusals_into
from .questions.forecasting import save_answers
from .responses import show

ANSWERS_WAIT = "Your answers do not count yet. Once a host lets you in, open Forecast and save them."
UNSEEN = (
    "You will see this tournament and its rules once a host lets you in. "
    "Its hosts will see your name and your e-mail address."
)
FROM_LIVE = "brierpatch_from_live"  # in the session: the live round to go back to, once they are in


@require_http_methods(["GET", "HEAD", "POST"])
@page
def join(request: HttpRequest, slug: str) -> HttpResponse:
    access = access_to_join(slug, request.user, browser_digest(request))
    if access.may_keep_walk_in and "afresh" not in request.GET:  # after a new entry, it would be too late
        return redirect("competitions:keep_entry", slug)
    if access.entrant is None:
        return _join(request, access, None)
    if access.can_forecast and unsaved_answers_of(access.tournament, request.session, request.user):
        return redirect("competitions:forecast", slug)
    if access.can_forecast and request.session.pop(FROM_LIVE, None) == slug:
        return redirect("competitions:live", slug)
    if access.sees_tournament:
        return redirect(access.tournament)
    return render(request, "competitions/refused.html", {"refusal": why_outside(access)})


@require_http_methods(["GET", "HEAD", "POST"])
@entrant_page
def rename(request: HttpRequest, access: Access) -> HttpResponse:
    entrant = access.entrant
    assert entrant
    form = EntryNameForm(posted(request), initial={"name": entrant.name})
    form.offer_groups(
        access.tournament.group_word, groups_to_choose(access.tournament, request.user, entrant)
    )
    if form.is_valid():
        with refusals_into(form), transaction.atomic():
            rename_entry(entrant, form.cleaned_data["name"])
            if group := form.cleaned_data.get("group"):
                choose_group(entrant, request.user, group)
            in_group = f", in “{entrant.group}”" if group else ""
            messages.success(request, f"In this tournament you are now {entrant.name}{in_group}.")
            return redirect("competitions:own_record", access.tournament.slug)
    return show(request, access, "rename_entry", form=form)


@require_http_methods(["GET", "HEAD", "POST"])
@page
def accept_invitation(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitation_for(token)
    tournament = invitation.tournament
    if invitation.role == Invitation.Role.ENTRANT:
        access = Access(tournament, request.user)
        decided = access.entrant and access.entrant.status != Entrant.Status.PENDING
        return redirect(tournament) if decided else _join(request, access, invitation)
    form, observes = forms.Form(posted(request)), invitation.role == Invitation.Role.OBSERVER
    if request.user.is_authenticated and form.is_valid():
        with refusals_into(form):
            take_role(invitation, request.user)
            to_watch = pages_of(tournament).observers_route or "tournament"
            return redirect(f"competitions:{to_watch if observes else 'console'}", tournament.slug)
    if observes:
        lead = "You are invited to observe. You will see the hidden crowd, so you can never enter."
        return offer(request, tournament, form, lead=lead, action="Become an observer")
    lead = "You are invited to co-host. Hosts can read every forecast, so you will never be able to enter."
    lead = pages_of(tournament).words.reword(lead)
    return offer(request, tournament, form, lead=lead, action="Become a co-host")


@require_http_methods(["GET", "HEAD", "POST"])
@page
def claim(request: HttpRequest, token: str) -> HttpResponse:
    entrant = entrant_to_claim(token)
    form = forms.Form(posted(request))
    linking = offer_linking(form, entrant.tournament)
    if request.user.is_authenticated and form.is_valid():
        with refusals_into(form):
            return _claim(request, entrant)
    lead = f"This link makes the entry “{entrant.name}”, and its forecasts, yours."
    words = {"lead": lead, "terms": terms_text(entrant.tournament), "linking": linking}
    return offer(request, entrant.tournament, form, action="Claim this entry", **words)


@require_http_methods(["GET", "HEAD", "POST"])
@account_page
def claim_by_address(request: HttpRequest) -> HttpResponse:
    """Let a user claim the entries that were imported with their address.

    They must confirm each, or any host could put anyone into a tournament.
    """
    waiting = waiting_entries(request.user)
    if request.method == "POST":
        chosen = request.POST.get("entry") or request.POST.get("apart")
        entrant = next((each for each in waiting if str(each.pk) == chosen), None)
        with refusals_as_messages(request):
            if entrant is None:
                raise Conflict("already_claimed", "That entry is no longer waiting for you.")
            return _claim(request, entrant)
        return redirect(request.path)
    context = {
        "waiting": [(each, linking_text(each.tournament)) for each in waiting],
        "address": verified_address(request.user),
        "can_verify": can_verify_addresses(),
    }
    return render(request, "competitions/account/claims.html", context)


def _claim(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    claim_entry(entrant, request.user)
    record_linking(request, entrant.tournament)
    messages.success(request, f"The entry “{entrant.name}” is now yours.", "claimed")
    if groups_to_choose(entrant.tournament, request.user, entrant):
        return redirect("competitions:rename_entry", entrant.tournament.slug)
    return redirect(entrant.tournament)


def _join(request: HttpRequest, access: Access, invitation: Invitation | None) -> HttpResponse:
    tournament = access.tournament
    if access.waiting_entry:
        return redirect("competitions:waiting_entries")
    if tournament.sealed_at:
        raise Conflict("finished", "This tournament has finished, so it takes no new entrants.")
    require_time_to_enter(tournament)
    signed_in = request.user.is_authenticated
    name = (access.entrant or profile_of(request.user)).name if signed_in else ""
    unsaved = unsaved_answers_of(tournament, request.session, request.user)
    answered = len(unsaved.answers) if unsaved else 0
    form = JoinForm(posted(request), initial={"name": name}, answered=answered)
    if signed_in and (invitation or access.sees_tournament):
        form.offer_groups(tournament.group_word, groups_to_choose(tournament, request.user, access.entrant))
    linking = offer_linking(form, tournament)
    if signed_in and form.is_valid():
        with refusals_into(form):
            data, keeps_answers = form.cleaned_data, form.cleaned_data.get("with_answers", True)
            given = {name: data[name] for name in ("name", "is_bot", "group") if name in data}
            entrant = join_tournament(tournament, request.user, invitation=invitation, **given)
            record_linking(request, tournament)
            adopt_answers(request.session, request.user)
            if unsaved and not keeps_answers:
                unsaved.delete()
            if entrant.status == Entrant.Status.PENDING:
                if answered and keeps_answers:
                    messages.warning(request, ANSWERS_WAIT, "answers-wait")
                return redirect("competitions:join", tournament.slug)
            messages.success(request, f"You have joined as {entrant.name}.")
            if unsaved and answered and keeps_answers:
                save_answers(request, Access(tournament, request.user), entrant, unsaved)
            elif request.session.pop(FROM_LIVE, None) == tournament.slug:
                return redirect("competitions:live", tournament.slug)
            return redirect("competitions:forecast", tournament.slug)
    if invitation is None and not access.sees_tournament:
        return render(
            request,
            "competitions/join.html",
            {"form": refilled(request, form), "lead": UNSEEN, "linking": linking, "action": "Ask to join"},
        )
    asks = invitation is None and tournament.entry == Tournament.Entry.APPROVAL
    return offer(
        request,
        tournament,
        form,
        lead=f"We have kept your {counted(answered, 'answer')} until you join." if answered else "",
        terms=terms_text(tournament),
        linking=linking,
        action="Ask to join" if asks else "Join",
        rules_address="" if invitation else pages_of(tournament).address("rules"),
    )


def terms_text(tournament: Tournament) -> str:
    """Who will see what, which everyone must be told before they enter."""
    public = pages_of(tournament).words.made_public
    if format_of(tournament).keeps_targets_secret():
        public = "Your scores are public under your name, and the targets stay secret even after the result."
    return f"{public} The hosts can see your e-mail address."


def offer(request: HttpRequest, tournament: Tournament, form: forms.Form, **words: str) -> HttpResponse:
    """The page that offers a way in.

    With no `rules_address` it shows the rules itself, on request: a link's holder may see no other page.
    """
    timezone.activate(reader_zone(request) or tournament.timezone)
    return render(
        request,
        "competitions/join.html",
        {"tournament": tournament, "form": refilled(request, form), **words},
    )
