"""One page takes a host from the checklist to the result. Each of its buttons comes back to it."""

from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from scoring import registry
from scoring.results import Beacon

from ...core.errors import Invalid
from ...models import Tournament
from ...people.access import Access
from ...people.entrants import contact_of
from ...people.host_actions import UNSEALED
from ...publishing import reviews
from ...publishing.checklist import Checklist
from ...publishing.corrections import (
    open_correction,
    open_corrections,
    withdraw_correction,
    withdrawn_corrections,
)
from ...publishing.draw import record_randomness
from ...publishing.finish import may_finish
from ...publishing.progress import Progress
from ...publishing.publication import request_publication
from ...publishing.results import names_of
from ...publishing.sealing import request_seal
from ...publishing.seals import beacon_address, seals_of, source_of
from ..guards import host_page, refusals_as_messages
from ..responses import paged, show, typed
from ..results import reload_if_changed
from .stale import fingerprint, unless_stale

GROUPS_A_PAGE = 10
LISTED = 20  # members of a group, or entrants below the coverage minimum


@require_safe
@host_page
def publish(request: HttpRequest, access: Access) -> HttpResponse:
    tournament, progress = access.tournament, Progress(access.tournament)
    # Runs are read before the rest, so that one which ends meanwhile still reloads the page.
    if progress.runs:
        tournament.refresh_from_db()
    state_key = progress.host_state_key
    if "HX-Request" in request.headers:
        return reload_if_changed(request, state_key)
    source = source_of(tournament) if progress.awaits_randomness else None
    context = _checklist(request, access) if tournament.stage in UNSEALED else {}
    return show(
        request,
        access,
        "console/publish",
        progress=progress,
        state_key=state_key,
        was=_fingerprint(tournament),
        mechanism=registry.get(tournament.mechanism),
        beacon_address=beacon_address(source) if isinstance(source, Beacon) else "",
        may_finish=may_finish(tournament),
        beacon=source if isinstance(source, Beacon) else None,
        corrections=open_corrections(tournament),
        withdrawn=withdrawn_corrections(tournament),
        seals=list(seals_of(tournament)),
        **context,
    )


@require_POST
@host_page
def start_review(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_as_messages(request):
        reviews.start_review(access.tournament, host=request.user)
    return _back(access)


@require_POST
@host_page
def decide_group(request: HttpRequest, access: Access, key: str) -> HttpResponse:
    tournament, decision, reason = access.tournament, typed(request, "decision"), typed(request, "reason")

    def current() -> str:
        return Checklist(tournament).group_with(key).decision

    with refusals_as_messages(request), unless_stale(request, tournament, current, "this group's decision"):
        if decision == "keep":
            reviews.keep_group(tournament, key, host=request.user, reason=reason)
        elif decision == "disqualify":
            spared = _spared(typed(request, "spared"))
            reviews.disqualify_group(tournament, key, host=request.user, reason=reason, spared=spared)
        else:
            raise Invalid("invalid", "Choose whether to keep or disqualify the group.")
        messages.success(request, "Saved the decision.")
    return _back(access)


@require_POST
@host_page
def seal(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_as_messages(request), _as_shown(request, access):
        request_seal(access.tournament, host=request.user)
    return _back(access)


@require_POST
@host_page
def release(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_as_messages(request), _as_shown(request, access):
        if value := typed(request, "value"):
            record_randomness(access.tournament, value, host=request.user)
        request_publication(access.tournament, host=request.user)
    return _back(access)


@require_POST
@host_page
def correct(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_as_messages(request):
        open_correction(access.tournament, host=request.user, reason=typed(request, "reason"))
    return _back(access)


@require_POST
@host_page
def withdraw(request: HttpRequest, access: Access) -> HttpResponse:
    with refusals_as_messages(request), _as_shown(request, access):
        withdraw_correction(access.tournament, host=request.user)
        messages.success(request, "Withdrew the correction.")
    return _back(access)


def _fingerprint(tournament: Tournament) -> str:
    return fingerprint(tournament.revision, tournament.corrections.count())


def _as_shown(request: HttpRequest, access: Access) -> AbstractContextManager[None]:
    current = partial(_fingerprint, access.tournament)
    return unless_stale(request, access.tournament, current, "an outcome, an entrant or a correction")


def _checklist(request: HttpRequest, access: Access) -> dict[str, Any]:
    tournament, checklist = access.tournament, Checklist(access.tournament)
    page = paged(request, checklist.groups, GROUPS_A_PAGE)
    numbers = [number for group in page for number in group.members[:LISTED]]
    entrants = {
        each.number: each for each in tournament.entrants.filter(number__in=numbers).select_related("user")
    }
    groups = [
        {
            "group": group,
            "members": [(entrants[n], contact_of(entrants[n])) for n in group.members[:LISTED]],
            "more": len(group.members[LISTED:]),
        }
        for group in page
    ]
    return {
        "checklist": checklist,
        "page": page,
        "groups": groups,
        "guests": sorted(names_of(tournament, checklist.below_coverage[:LISTED]).items()),
        "more_guests": len(checklist.below_coverage[LISTED:]),
    }


def _spared(text: str) -> list[int]:
    try:
        return [int(text)] if text else []
    except ValueError:
        raise Invalid("not_in_group", "Only members of this group can be spared.") from None


def _back(access: Access) -> HttpResponse:
    return redirect("competitions:publish", access.tournament.slug)
