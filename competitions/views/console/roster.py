from collections.abc import Callable
from functools import partial

from django.contrib import messages
from django.db.models import Max
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from scoring import registry

from ...boards.gradebook import gradebook
from ...boards.roster import places_pending, roster_rows
from ...core.errors import Invalid
from ...core.http import csv_download, full_url
from ...formats.questions.status import Status, seen_questions
from ...models import Entrant, Tournament
from ...people import entrants as decisions
from ...people import teams
from ...people.access import Access
from ...people.claims import claim_expiry, claim_path, issue_claim_link, issue_claim_links
from ...people.entrants import entrant_numbered
from ...people.entrants import roster as roster_of
from ...people.host_actions import log_export
from ...slices.assigning import set_group
from ...walk_ins.joining import rename_walk_in
from ...walk_ins.ways_in import way_in
from ..guards import host_page, refusals_as_messages
from ..responses import back_to, paged, searched, show, typed
from .stale import fingerprint, unless_stale

DECISIONS: dict[str, Callable[..., None]] = {
    "approve": decisions.approve_entrant,
    "remove": decisions.remove_entrant,
    "disqualify": decisions.disqualify_entrant,
    "bot": partial(decisions.label_bot, is_bot=True),
    "person": partial(decisions.label_bot, is_bot=False),
}


@require_safe
@host_page
def roster(request: HttpRequest, access: Access) -> HttpResponse:
    search = searched(request)
    page = paged(request, roster_of(access.tournament, search))
    rows = roster_rows(access, page)
    open_questions = sum(seen.status == Status.OPEN for seen in seen_questions(access))
    claimable = access.tournament.entrants.filter(claimable=True).exists()
    has_code = access.tournament.walk_ins or access.tournament.code
    return show(
        request,
        access,
        "console/roster",
        page=page,
        rows=rows,
        fingerprinted=[(row, _entrant_fingerprint(row.entrant)) for row in rows],
        places_pending=places_pending(access),
        is_lottery=registry.get(access.tournament.mechanism).lottery,
        search=search,
        claimable=claimable,
        was=_links_fingerprint(access.tournament) if claimable else "",
        open_questions=open_questions,
        way=way_in(request, access.tournament) if has_code else None,
    )


@require_safe
@host_page
def roster_csv(request: HttpRequest, access: Access) -> HttpResponseBase:
    log_export(access.tournament, "roster", host=request.user)
    return csv_download(f"{access.tournament.slug}-roster.csv", *gradebook(access))


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def claim_links_csv(request: HttpRequest, access: Access) -> HttpResponseBase:
    if request.method == "POST":
        current = partial(_links_fingerprint, tournament := access.tournament)
        with refusals_as_messages(request), unless_stale(request, tournament, current, "a claim link"):
            issue_claim_links(tournament, host=request.user)
            return redirect(request.path)
        return redirect("competitions:roster", tournament.slug)
    entrants = list(
        filter(claim_expiry, access.tournament.entrants.filter(claimable=True).order_by("number"))
    )
    rows = ([entrant.name, entrant.email, full_url(request, claim_path(entrant))] for entrant in entrants)
    return csv_download(f"{access.tournament.slug}-claim-links.csv", ["forecaster", "email", "link"], rows)


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def manage_entrant(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    entrant = entrant_numbered(access.tournament, number)

    def current() -> str:
        entrant.refresh_from_db()
        return _entrant_fingerprint(entrant)

    if request.method == "POST":
        decision = request.POST.get("decision")
        with refusals_as_messages(request), unless_stale(request, access.tournament, current, "this entry"):
            if decision == "claim":
                issue_claim_link(entrant, host=request.user)
                # That page shows the latest link, however many taps there were.
                return redirect(request.get_full_path())
            if decision == "group":
                set_group(entrant, typed(request, "group"), host=request.user)
                messages.success(request, f"Saved the group of {entrant.name}.")
                return back_to(request, "roster", access.tournament.slug)
            if decision == "rename":
                rename_walk_in(entrant, typed(request, "name"), host=request.user)
                messages.success(request, f"That walk-in is now {entrant.name}.")
                return back_to(request, "roster", access.tournament.slug)
            if decision not in DECISIONS:
                raise Invalid("invalid", "Choose what to do.")
            DECISIONS[decision](entrant, host=request.user, reason=typed(request, "reason"))
            messages.success(request, f"Saved the decision about {entrant.name}.")
            return back_to(request, "roster", access.tournament.slug)
    expiry = claim_expiry(entrant)
    return show(
        request,
        access,
        "console/entrant",
        row=roster_rows(access, [entrant])[0],
        places_pending=places_pending(access),
        link=full_url(request, claim_path(entrant)) if expiry else None,
        expiry=expiry,
        members=teams.members_for_hosts(entrant),
        was=_entrant_fingerprint(entrant),
    )


@require_POST
@host_page
def remove_member(request: HttpRequest, access: Access, entrant: int) -> HttpResponse:
    team = entrant_numbered(access.tournament, entrant)
    with refusals_as_messages(request):
        teams.remove_member(team, typed(request, "member"), host=request.user, reason=typed(request, "why"))
        messages.success(request, "That member is no longer in the team.")
    return redirect("competitions:manage_entrant", access.tournament.slug, entrant)


def _entrant_fingerprint(entrant: Entrant) -> str:
    return fingerprint(entrant.status, entrant.reason, entrant.is_bot, entrant.claim_issued_at, entrant.group)


def _links_fingerprint(tournament: Tournament) -> str:
    return fingerprint(tournament.entrants.filter(claimable=True).aggregate(Max("claim_issued_at")))
