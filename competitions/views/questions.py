from collections import Counter
from typing import Any

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe
from numpy.typing import NDArray

from scoring.cutoffs import counts
from scoring.grid import SCALE
from scoring.kinds import Distribution

from ..boards.calls import field_forecasts
from ..boards.crowd import crowd_so_far
from ..boards.live_crowd import crowd_history
from ..busy import COMPUTING
from ..forecasts.reasoning import readable_reasoning, reasoned_forecasts
from ..forecasts.standing import recent_forecasts, seek_standing
from ..models import CrowdPoint, Forecast, Question
from ..people.access import Access
from ..people.entry import may_answer_first
from ..people.hosting import UNSEALED
from ..questions.status import SeenQuestion, Status, seen_question
from .forecasting import one_item
from .guards import tournament_page
from .question_charts import curve_chart, history_chart, spread_chart
from .responses import paged, show

REASONINGS_A_PAGE = 20
SPREAD_AT_ONCE = 2_000_000  # numbers, whose median takes a few hundredths of a second
OWN_LISTED, OWN_CHARTED = 20, 60  # of the reader's latest forecasts


@require_safe
@tournament_page
def question(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    seen = seen_question(access, number=number)
    shape, crowd = seen.question.shape, crowd_history(access, seen)
    own = recent_forecasts(access.entrant, seen.question, OWN_CHARTED + 1) if access.entrant else []
    page = paged(request, readable_reasoning(access, seen), REASONINGS_A_PAGE)
    context: dict[str, Any] = {
        "seen": seen,
        "can_resolve": access.tournament.stage in UNSEALED,
        "question": seen.question,
        "amendments": seen.question.amendments.all(),
        "history": _labelled(access, seen, own[:OWN_LISTED]),
        "has_earlier": bool(own[OWN_LISTED:]),
        "crowd_hidden": crowd is None,
        "live_crowd": crowd and crowd[-1],
        "over_time": _over_time(seen, own[:OWN_CHARTED], crowd or []),
        "page": page,
        "reasoned": reasoned_forecasts(list(page)),
    }
    if seen.status == Status.OPEN and (access.can_forecast or may_answer_first(access)):
        context["item"] = one_item(request, access, seen.question, own[0] if own else None)
    forecasts = field_forecasts(access, seen)
    if forecasts is not None and forecasts.size:
        with COMPUTING.turn_if(forecasts.size > SPREAD_AT_ONCE):
            context |= _spread(seen.question, forecasts)
    if isinstance(shape, Distribution):
        cutoff = seen.resolution.cutoff if seen.resolution else None
        yours = next((shape.rows(each.units) for each in own if counts(each.made_at, cutoff)), None)
        curves = {"Yours": yours, "The crowd's median": context.get("median") or (crowd and crowd[-1].rows)}
        drawn = {label: rows for label, rows in curves.items() if rows}
        if drawn.keys() - ({"Yours"} if "item" in context else set()):  # the form draws theirs
            context["curves"] = curve_chart(shape, drawn, seen.resolution.outcome if seen.resolution else "")
    if "crowd" in request.GET and seen.status in (Status.OPEN, Status.CLOSED):
        context["crowd_so_far"] = crowd_so_far(access, seen.question)
    return show(request, access, "question", **context)


def _over_time(seen: SeenQuestion, own: list[Forecast], crowd: list[CrowdPoint]) -> dict[str, Any] | None:
    question, now = seen.question, timezone.now()
    until = seen.resolution.cutoff if seen.resolution else min(question.closes_at or now, now)
    yours = [(each.made_at, question.shape.rows(each.units)) for each in own[::-1] if each.made_at]
    return history_chart(question.shape, yours, [(point.at, point.rows) for point in crowd], until)


def _labelled(access: Access, seen: SeenQuestion, own: list[Forecast]) -> list[tuple[Forecast, str, int]]:
    """(forecast, what became of it, the checkpoints at which it counted), newest first."""
    ended, checkpoints = seen.resolution, access.tournament.checkpoints
    if ended is None or ended.annulled or not own:
        return [(each, "Latest" * (each is own[0]), 0) for each in own]
    moments = seen.question.schedule(checkpoints).live(ended.cutoff)
    counted = Counter(seek_standing([(own[0].entrant_id, seen.question.pk, at) for at in moments], "id"))
    return [
        (
            each,
            "Counted" if counted[each.pk] else "After the cutoff" * (not counts(each.made_at, ended.cutoff)),
            counted[each.pk] * (checkpoints > 1),
        )
        for each in own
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
