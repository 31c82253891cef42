from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from scoring import registry

from ..charts import Axis, Series, chart
from ..models import Scope
from ..selectors import boards
from ..selectors.access import Access
from ..selectors.records import CalibrationBin, calibration, calls_of
from .guards import entrant_page
from .responses import show

CALLS = 5


@require_safe
@entrant_page
def own_record(request: HttpRequest, access: Access) -> HttpResponse:
    entrant, tournament = access.entrant, access.tournament
    assert entrant
    calls = calls_of(access, entrant)
    best = calls[: min(CALLS, (len(calls) + 1) // 2)]
    bins = calibration(calls)
    context: dict[str, Any] = {"calls": len(calls), "best": best, "worst": calls[len(best) :][::-1][:CALLS]}
    context |= {"bins": bins, "calibration_chart": _calibration_chart(bins) if bins else None}
    if board := boards.current_board(access, Scope.PUBLIC):
        mechanism = registry.get(board.shown_mechanism(tournament.mechanism))
        history = boards.rank_history(entrant, mechanism.name)
        context |= {
            "mechanism": mechanism,
            "ranked": board.standings[mechanism.name].ranked,
            "row": boards.row_of(tournament, board, mechanism.name, entrant.number),
            "rank_chart": _rank_chart(history) if history else None,
        }
    return show(request, access, "own_record", **context)


def _rank_chart(history: list[tuple[datetime, int]]) -> dict[str, Any]:
    ranks = [rank for _, rank in history]
    points = list(enumerate(ranks, start=1))
    return chart(
        f"Your rank on each public board: first {ranks[0]:,}, best {min(ranks):,}, now {ranks[-1]:,}.",
        Axis.spanning("Board update", [1, len(ranks)], whole=True),
        Axis.spanning("Rank", [1, *ranks], whole=True, reverse=True),
        Series("Rank", points, "line" if len(points) > 1 else "dots"),
    )


def _calibration_chart(bins: list[CalibrationBin]) -> dict[str, Any]:
    return chart(
        "If you are well calibrated, the things that you give 70% happen about 70% of the time.",
        Axis.percent("You said"),
        Axis.percent("It happened"),
        Series("You", [(each.said, each.happened) for each in bins], "dots"),
        Series("Perfect calibration", [(0, 0), (1, 1)], "guide"),
    )
