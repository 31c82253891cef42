from collections import Counter

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from scoring import registry

from ..boards.reading import current_board
from ..boards.rows import rows_at
from ..forecasts.standing import latest_forecasts
from ..models import Scope
from ..people.access import Access, may_create_tournaments, waiting_entries
from ..people.entrants import active_entrant_count
from ..questions.status import Status, next_close, seen_questions
from ..tournaments.clarifications import clarified_since_answering
from ..tournaments.listing import findable_tournaments, own_tournaments, with_counts
from .guards import page, tournament_page
from .responses import paged, show
from .test_sets import data_facts

LEADERS = 5


@require_safe
@page
def home(request: HttpRequest) -> HttpResponse:
    own = own_tournaments(request.user)
    context = {
        "own": with_counts(own),
        "page": paged(request, with_counts(findable_tournaments(request.user).exclude(pk__in=own)), 24),
        "waiting": waiting_entries(request.user).count(),
        "may_create": may_create_tournaments(request.user),
    }
    return render(request, "competitions/home.html", context)


@require_safe
@tournament_page
def overview(request: HttpRequest, access: Access) -> HttpResponse:
    tournament = access.tournament
    questions = seen_questions(access)
    open_questions = [seen.question for seen in questions if seen.status == Status.OPEN]
    answered = latest_forecasts(access.entrant) if access.entrant else {}
    context = {
        "page": paged(request, sorted(questions, key=lambda seen: seen.status != Status.OPEN)),
        "statuses": dict(Counter(seen.status.value for seen in questions)),
        "entrants": active_entrant_count(tournament),
        "next_close": next_close(open_questions),
        "unanswered": sum(question.pk not in answered for question in open_questions),
    }
    if access.entrant and access.can_forecast:
        clarified = set(clarified_since_answering(access.entrant).values_list("pk", flat=True))
        context["clarified"] = [question for question in open_questions if question.pk in clarified]
    if tournament.is_test_set:
        context |= data_facts(access)
    if board := current_board(access, Scope.PUBLIC):
        name = board.shown_mechanism(tournament.mechanism)
        ranking = board.rankings[name]
        context["mechanism"] = registry.get(name)
        context["leaders"] = rows_at(tournament, board, name, range(min(LEADERS, ranking.ranked)))
        context["own_rank"] = (
            ranking.rank_of(access.entrant.number) if access.entrant and access.can_forecast else None
        )
    return show(request, access, "overview", **context)


@require_safe
@tournament_page
def rules(request: HttpRequest, access: Access) -> HttpResponse:
    return show(request, access, "rules", amendments=access.tournament.amendments.filter(question=None))
