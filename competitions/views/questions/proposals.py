"""Proposed questions: an entrant's page, and the hosts' in the console."""

from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from ...models import Proposal
from ...people.access import Access
from ...proposals.deciding import accept_proposal, decline_proposal
from ...proposals.proposing import obstacle_to_proposing, propose_question, withdraw_proposal
from ...proposals.reading import proposal_numbered, see_proposal, visible_proposals
from ..guards import entrant_page, host_page, posted, refusals_as_messages, refusals_into
from ..responses import back_to, paged, show, typed
from .forms import QuestionForm

PROPOSALS_A_PAGE = 20


@require_http_methods(["GET", "HEAD", "POST"])
@entrant_page
def proposals(request: HttpRequest, access: Access) -> HttpResponse:
    form = QuestionForm(posted(request), proposing=True)
    if form.is_valid():
        with refusals_into(form):
            propose_question(access.tournament, by=request.user, **form.question_fields())
            messages.success(request, "Your question has gone to the hosts.", "saved")
            return redirect(request.path)
    listed = _listed(request, access)
    obstacle = obstacle_to_proposing(access)
    return show(request, access, "questions/proposals", form=form, obstacle=obstacle, **listed)


@require_POST
@entrant_page
def withdraw(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    with refusals_as_messages(request):
        proposal = withdraw_proposal(access.tournament, number, by=request.user)
        messages.success(request, f"Withdrew “{proposal.title}”.", "saved")
    return redirect("competitions:proposals", access.tournament.slug)


@require_safe
@host_page
def review_all(request: HttpRequest, access: Access) -> HttpResponse:
    return show(request, access, "questions/console/proposals", **_listed(request, access))


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def review(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    proposal = proposal_numbered(access, number)
    form = QuestionForm(posted(request), proposal=proposal, live=access.tournament.is_live_round)
    if form.is_valid():
        with refusals_into(form):
            question = accept_proposal(access.tournament, number, host=request.user, **form.question_fields())
            messages.success(request, f"Added “{question.title}”.", "saved")
            return back_to(request, "review_proposals", access.tournament.slug)
    return show(request, access, "questions/console/proposal", form=form, seen=see_proposal(access, proposal))


@require_POST
@host_page
def decline(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    with refusals_as_messages(request):
        proposal = decline_proposal(
            access.tournament, number, host=request.user, reason=typed(request, "reason")
        )
        messages.success(request, f"Declined “{proposal.title}”.", "saved")
        return back_to(request, "review_proposals", access.tournament.slug)
    return back_to(request, "review_proposal", access.tournament.slug, number)


def _listed(request: HttpRequest, access: Access) -> dict[str, Any]:
    """One page of proposals, with the waiting ones first."""
    found = visible_proposals(access).alias(waits=Q(status=Proposal.Status.WAITING))
    page = paged(request, found.order_by("-waits", "-number"), PROPOSALS_A_PAGE)
    return {"page": page, "proposals": [see_proposal(access, each) for each in page]}
