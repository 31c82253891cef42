from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from ..boards.reading import current_board, official_mechanism, rank_history
from ..formats.questions.calls import calibration, calls_of
from ..formats.questions.status import seen_questions
from ..models import Entrant, Scope
from ..people.access import Access
from ..publishing.results import final_place
from .charts import Axis, Series, chart
from .guards import entrant_or_walk_in_page
from .questions.charts import calibration_chart
from .responses import show

CALLS = 5


@require_safe
@entrant_or_walk_in_page
def own_record(request: HttpRequest, access: Access) -> HttpResponse:
    entrant = access.entrant
    assert entrant
    calls = sorted(calls_of(entrant, seen_questions(access)), key=lambda call: call.loss)
    bins = calibration(
        (call.question.shape, each, call.outcome_units) for call in calls for each in call.stood if each
    )
    return show(
        request,
        access,
        "own_record",
        final=final_place(entrant),
        **_on_public_board(access, entrant),
        calls=len(calls),
        best=[call for call in calls if call.loss < call.par][:CALLS],
        worst=[call for call in calls[::-1] if call.loss > call.par][:CALLS],
        bins=bins,
        calibration_chart=calibration_chart(bins, "You") if bins else None,
    )


def _on_public_board(access: Access, entrant: Entrant) -> dict[str, Any]:
    board, official = current_board(access, Scope.PUBLIC), access.tournament.mechanism
    if board is None or not board.question_count:
        return {}
    mechanism = official_mechanism(access.tournament, board)
    ranking, history = board.rankings[mechanism.name], rank_history(entrant, official)
    # One who is disqualified stays on the stored board until it is scored again.
    scored = access.can_forecast and board.rankings["standard"].position_of(entrant.number) is not None
    rank = ranking.rank_of(entrant.number) if scored else None
    return {
        "mechanism": mechanism,
        "scored": scored,
        "rank": rank,
        "ranked": ranking.ranked,
        "rank_chart": _rank_chart(history, rank) if history else None,
    }


def _rank_chart(history: list[tuple[datetime, int]], current: int | None) -> dict[str, Any]:
    ranks = [rank for _, rank in history]
    points = list(enumerate(ranks, start=1))
    now = f"now {current:,}" if current else "now unranked"
    return chart(
        f"Your rank on each public board that ranked you: first {ranks[0]:,}, best {min(ranks):,}, {now}.",
        Axis.spanning("Board update", [1, len(ranks)], whole=True),
        Axis.spanning("Rank", [1, *ranks], whole=True, reverse=True),
        Series("Rank", points, "line" if len(points) > 1 else "dots"),
    )
