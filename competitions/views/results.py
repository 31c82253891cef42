"""The result as everyone sees it: its seals first, and then its winners."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from scoring import registry

from ..boards.reading import load_board
from ..formats.base import pages_of
from ..formats.questions.exports import program
from ..models import Result
from ..people.access import Access
from ..publishing import results
from ..publishing.corrections import open_corrections, withdrawn_corrections
from ..publishing.downloads import bundle_download, bundle_name, receipt_download, receipt_name
from ..publishing.progress import Progress
from ..publishing.seals import own_entry, seal_numbered, seals_of
from .guards import sign_in, tournament_page
from .lotteries import unasked_lotteries
from .responses import paged, show


@require_safe
@tournament_page
def result(request: HttpRequest, access: Access, version: int | None = None) -> HttpResponse:
    tournament, progress = access.tournament, Progress(access.tournament)
    if "HX-Request" in request.headers:
        return reload_if_changed(request, progress.public_state_key)
    versions = list(results.results_of(tournament))
    context = {
        "progress": progress,
        "seals": list(seals_of(tournament)),
        "corrections": open_corrections(tournament),
        "withdrawn": withdrawn_corrections(tournament),
    }
    if version is None and not versions:
        return show(request, access, "results/awaited", **context)
    shown = versions[0] if version is None else results.result_numbered(tournament, version)
    if versions[1:]:
        context["versions"] = [(each, results.podium(each)[:1]) for each in versions]
    return show(
        request, access, "results/published", latest=versions[0], **context, **_of(request, access, shown)
    )


@require_safe
@tournament_page
def bundle(request: HttpRequest, access: Access, version: int) -> HttpResponseBase:
    return bundle_download(access, version)


@require_safe
@tournament_page
def receipt(request: HttpRequest, access: Access, number: int) -> HttpResponseBase:
    if not access.is_known:
        return sign_in(request)
    return receipt_download(seal_numbered(access.tournament, number), own_entry(access))


def reload_if_changed(request: HttpRequest, state_key: str) -> HttpResponse:
    """Answer a page's poll: tell it to reload if its state has changed, or else send nothing."""
    return HttpResponse(status=204) if request.GET.get("seen") == state_key else HttpResponseClientRefresh()


def _of(request: HttpRequest, access: Access, result: Result) -> dict[str, Any]:
    tournament, page = access.tournament, paged(request, result.places)
    board = load_board(result.seal.board_id)
    ranking = board.rankings[board.shown_mechanism(result.mechanism)]
    number = access.entrant.number if access.entrant else None
    own_places = [place for place in result.places if place[1] == number]
    contenders, installed = results.contenders(result), result.mechanism in registry.mechanisms()
    unasked = unasked_lotteries(request, tournament).intersection(each["mechanism"] for each in contenders)
    return {
        "result": result,
        "was_drawn": result.seal.is_lottery and result.mechanism == tournament.mechanism,
        "mechanism": pages_of(tournament).mechanism(result.mechanism) if installed else None,
        "question_count": board.question_count,
        "ranked": ranking.ranked,
        "podium": results.podium(result),
        "page": page,
        "placings": results.placings(result, list(page)),
        "has_prizes": any(cents for _, _, cents in result.places),
        "own_placing": next(iter(results.placings(result, own_places)), None),
        "own_rank": ranking.rank_of(number) if number else None,
        "passed_over": sorted(results.names_of(tournament, result.passed_over[: results.NAMED]).values()),
        "more_passed_over": len(result.passed_over[results.NAMED :]),
        "official": next((each for each in contenders if each["mechanism"] == result.mechanism), None),
        "contenders": [each for each in contenders if each["mechanism"] not in {result.mechanism, *unasked}],
        "unasked_lotteries": unasked,
        "program": " ".join(program()),
        "bundle_name": bundle_name(tournament, result.version),
        "earlier_bundles": [
            (version, bundle_name(tournament, version)) for version in range(1, result.version)
        ],
        "receipt_name": receipt_name(tournament, result.seal),
    }
