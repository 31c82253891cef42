from collections import Counter
from typing import Any

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from numpy.typing import NDArray

from scoring.cutoffs import counts, standing_at
from scoring.grid import SCALE
from scoring.kinds import Distribution

from ..boards.calls import field_forecasts
from ..boards.crowd import crowd_so_far
from ..boards.live_crowd import crowd_history
from ..forecasts.reasoning import readable_reasoning, reasoned_forecasts
from ..forecasts.standing import own_forecasts
from ..models import Forecast, Question
from ..people.access import Access
from ..questions.status import SeenQuestion, Status, seen_question
from .guards import tournament_page
from .question_charts import curve_chart, history_chart, spread_chart
from .responses import paged, show

REASONINGS_A_PAGE = 20


@require_safe
@tournament_page
def question(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    seen = seen_question(access, number=number)
    shape, own, crowd = seen.question.shape, _own_history(access, seen), crowd_history(access, seen)
    page = paged(request, readable_reasoning(access, seen), REASONINGS_A_PAGE)
    context: dict[str, Any] = {
        "seen": seen,
        "question": seen.question,
        "amendments": seen.question.amendments.all(),
        "history": own,
        "crowd_hidden": crowd is None,
        "live_crowd": crowd and crowd[-1],
        "crowd_chart": crowd and crowd[1:] and history_chart(shape, crowd),
        "page": page,
        "reasoned": reasoned_forecasts(list(page)),
    }
    forecasts = field_forecasts(access, seen)
    if forecasts is not None and forecasts.size:
        context |= _spread(seen.question, forecasts)
    if isinstance(shape, Distribution):
        cutoff = seen.resolution.cutoff if seen.resolution else None
        yours = next((shape.rows(each.units) for each, _, _ in own if counts(each.made_at, cutoff)), None)
        curves = {"Yours": yours, "The crowd's median": context.get("median") or (crowd and crowd[-1].rows)}
        drawn = {label: rows for label, rows in curves.items() if rows}
        context["curves"] = drawn and curve_chart(
            shape, drawn, seen.resolution.outcome if seen.resolution else ""
        )
    if "crowd" in request.GET and seen.status in (Status.OPEN, Status.CLOSED):
        context["crowd_so_far"] = crowd_so_far(access, seen.question)
    return show(request, access, "question", **context)


def _own_history(access: Access, seen: SeenQuestion) -> list[tuple[Forecast, str, int]]:
    """(forecast, what became of it, the checkpoints at which it counted), newest first."""
    if access.entrant is None:
        return []
    history = list(own_forecasts(access.entrant).filter(question=seen.question).select_related("reasoning"))
    ended, checkpoints = seen.resolution, access.tournament.checkpoints
    if ended is None or ended.annulled:
        return [(each, "Latest" * (each is history[-1]), 0) for each in history[::-1]]
    moments = seen.question.schedule(checkpoints).live(ended.cutoff)
    counted = Counter(standing_at([(each.pk, each.made_at) for each in history], moments))
    return [
        (
            each,
            "Counted" if counted[each.pk] else "After the cutoff" * (not counts(each.made_at, ended.cutoff)),
            counted[each.pk] * (checkpoints > 1),
        )
        for each in history[::-1]
    ]


def _spread(question: Question, forecasts: NDArray[np.int32]) -> dict[str, Any]:
    spread: dict[str, Any] = {"answered": forecasts.shape[1]}
    if question.options:
        return spread | {"option_means": zip(question.options, forecasts.mean(axis=1) / SCALE, strict=True)}
    spread["median"] = question.shape.median(forecasts.T)
    return (
        spread
        if question.shape.has_points
        else spread | {"chart": spread_chart(question.shape, forecasts[0])}
    )
