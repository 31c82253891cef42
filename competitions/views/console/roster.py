from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_safe

from ...boards.roster import places_pending, roster_rows
from ...errors import Invalid
from ...people import entrants as decisions
from ...people.access import Access
from ...people.claims import claim_expiry, claim_path, issue_claim_link, issue_claim_links
from ...people.entrants import entrant_numbered
from ...people.entrants import roster as roster_of
from ...people.hosting import log_export
from ...questions.status import Status, seen_questions
from ...responses import csv_download, full_url
from ..guards import host_page, refusals_as_messages
from ..responses import paged, searched, show, typed

CSV_BATCH = 2_000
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
    open_questions = sum(seen.status == Status.OPEN for seen in seen_questions(access))
    claimable = access.tournament.entrants.filter(claimable=True).exists()
    return show(
        request,
        access,
        "console/roster",
        page=page,
        rows=roster_rows(access, page),
        places_pending=places_pending(access),
        search=search,
        claimable=claimable,
        open_questions=open_questions,
    )


@require_safe
@host_page
def roster_csv(request: HttpRequest, access: Access) -> HttpResponseBase:
    def rows() -> Iterator[list[Any]]:
        for batch in Paginator(roster_of(access.tournament), CSV_BATCH):
            for row in roster_rows(access, batch):
                about = [
                    row.entrant.number,
                    row.entrant.name,
                    row.contact,
                    row.entrant.status,
                    row.entrant.is_bot,
                ]
                yield [*about, row.answered, round(row.coverage, 4), row.place, row.score, row.rank]

    log_export(access.tournament, "roster", host=request.user)
    header = [
        "number",
        "forecaster",
        "email",
        "status",
        "bot",
        "answered",
        "coverage",
        "place",
        "score",
        "rank",
    ]
    return csv_download(f"{access.tournament.slug}-roster.csv", header, rows())


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def claim_links_csv(request: HttpRequest, access: Access) -> HttpResponseBase:
    if request.method == "POST":
        issue_claim_links(access.tournament, host=request.user)
        return redirect(request.path)
    entrants = list(
        filter(claim_expiry, access.tournament.entrants.filter(claimable=True).order_by("number"))
    )
    rows = ([entrant.name, entrant.email, full_url(request, claim_path(entrant))] for entrant in entrants)
    return csv_download(f"{access.tournament.slug}-claim-links.csv", ["forecaster", "email", "link"], rows)


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def manage_entrant(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    entrant = entrant_numbered(access.tournament, number)
    if request.method == "POST":
        decision = request.POST.get("decision")
        with refusals_as_messages(request):
            if decision == "claim":
                issue_claim_link(entrant, host=request.user)
                return redirect(request.path)  # which shows the latest link, however many taps there were
            if decision not in DECISIONS:
                raise Invalid("invalid", "Choose what to do.")
            DECISIONS[decision](entrant, host=request.user, reason=typed(request, "reason"))
            messages.success(request, f"Saved the decision about {entrant.name}.")
            return redirect("competitions:roster", access.tournament.slug)
    expiry = claim_expiry(entrant)
    return show(
        request,
        access,
        "console/entrant",
        row=roster_rows(access, [entrant])[0],
        places_pending=places_pending(access),
        link=full_url(request, claim_path(entrant)) if expiry else None,
        expiry=expiry,
    )
