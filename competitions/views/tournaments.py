from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from scoring.cutoffs import NEVER

from ..boards.reading import current_board, default_scope, official_mechanism
from ..boards.rows import leading_rows
from ..demo.making import demo_is_coming
from ..formats.base import pages_of
from ..formats.questions.forecasts.unsaved_answers import tournaments_with_unsaved_answers
from ..people.access import Access, may_create_tournaments, waiting_entries
from ..people.entrants import active_entrant_count
from ..publishing.results import final_place, placings, results_of
from ..series.access import findable_series
from ..series.consent import series_that_ask
from ..series.parts import part_of
from ..tournaments.listing import findable_tournaments, own_tournaments, with_news
from .console.steps import to_do
from .guards import page, reader_zone, tournament_page
from .responses import paged, show

LEADERS = 5
SERIES = 12  # on the front page


@require_safe
@page
def home(request: HttpRequest) -> HttpResponse:
    own = own_tournaments(request.user)
    others = findable_tournaments(request.user).exclude(pk__in=own)
    mine: list[Any] = list(with_news(own, request.user))
    context = {
        "own": mine,
        "reader_zone": reader_zone(request),
        "with_unsaved_answers": tournaments_with_unsaved_answers(request.session, request.user).exclude(
            pk__in=own
        ),
        "to_answer": sorted(
            (each for each in mine if each.unanswered), key=lambda each: each.next_close or NEVER
        ),
        "page": paged(request, with_news(others, AnonymousUser()), 24),
        "all_series": findable_series(request.user)[:SERIES],
        "asking": series_that_ask(request.user),
        "preparing": demo_is_coming(),
        "waiting": waiting_entries(request.user).count(),
        "may_create": may_create_tournaments(request.user),
    }
    return render(request, "competitions/home.html", context)


@require_safe
@tournament_page
def overview(request: HttpRequest, access: Access) -> HttpResponse:
    context = pages_of(access.tournament).overview(request, access)
    context["entrants"] = active_entrant_count(access.tournament)
    if part := part_of(access.tournament):
        context["series"] = part.series
        context["is_asked"] = series_that_ask(request.user, access.tournament).exists()
    if access.is_host:
        context["to_do"] = to_do(access)[:1]
    return show(request, access, "overview", **context, **_standings(access))


def _standings(access: Access) -> dict[str, Any]:
    """The leaders for the overview. A lottery's board has only odds, so once drawn its result is used."""
    tournament, entrant = access.tournament, access.entrant if access.can_forecast else None
    if (board := current_board(access, default_scope(tournament))) is None:
        return {}
    mechanism = official_mechanism(tournament, board)
    ranking = board.rankings[mechanism.name]
    if mechanism.lottery and tournament.published_at:
        result = results_of(tournament)[0]
        return {"drawn": placings(result, result.places[:LEADERS]), "final": entrant and final_place(entrant)}
    return {
        "board": board,
        "mechanism": mechanism,
        "ranked": ranking.ranked,
        "leaders": leading_rows(tournament, board, mechanism, LEADERS),
        "own_rank": entrant and ranking.rank_of(entrant.number),
    }


@require_safe
@tournament_page
def rules(request: HttpRequest, access: Access) -> HttpResponse:
    tournament = access.tournament
    amendments, mechanism = tournament.amendments.filter(question=None), tournament.mechanism
    explained_at = pages_of(tournament).how_it_works(mechanism)
    return show(request, access, "rules", amendments=amendments, explained_at=explained_at)
