from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from scoring.cutoffs import counts
from scoring.grid import SCALE
from scoring.kinds import Distribution

from ...discussion.reading import Reader
from ...formats.questions.calls import Field, calls_of, field_of
from ...formats.questions.crowd.reading import SeenCrowd, crowd_history, sees_every_crowd
from ...formats.questions.forecasts.standing import recent_forecasts, seek_standing
from ...formats.questions.status import SeenQuestion, Status, seen_question
from ...models import Forecast, Question
from ...people.access import Access
from ...people.entry import may_answer_first
from ...people.host_actions import UNSEALED
from ..discussion import thread_context
from ..guards import tournament_page
from ..responses import show
from .charts import CROWD, MEDIAN, YOU, charted_until, curve_chart, history_chart, spread_chart
from .forecasting import one_item

OWN_LISTED, OWN_CHARTED = 20, 60  # of the reader's latest forecasts


@require_safe
@tournament_page
def question(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    seen = seen_question(access, number=number)
    field = field_of(access, seen)
    crowd = crowd_history(access, seen)
    with_median = bool(crowd) and "median" in request.GET
    own = recent_forecasts(access.forecaster, seen.question, OWN_CHARTED + 1) if access.forecaster else []
    context: dict[str, Any] = {
        "seen": seen,
        "can_resolve": access.tournament.stage in UNSEALED,
        "amendments": seen.question.amendments.all(),
        "history": _labelled(access, seen, own[:OWN_LISTED]),
        "has_earlier": bool(own[OWN_LISTED:]),
        "crowd_hidden": crowd is None,
        "sees_all": sees_every_crowd(access),
        "crowd": crowd[-1] if crowd else None,
        "with_median": with_median,
        "over_time": _over_time(seen, own[:OWN_CHARTED], crowd or [], with_median),
        **thread_context(request, Reader(access, [seen.question]), seen.question),
    }
    if seen.status == Status.OPEN and (access.may_answer or may_answer_first(access)):
        context["item"] = one_item(request, access, seen.question, own[0] if own else None)
    if field:
        context |= _spread(seen.question, field)
    if isinstance(shape := seen.question.shape, Distribution):
        curves: dict[str, Sequence[int]] = (
            {} if seen.status == Status.RESOLVED or not own else {"Yours": shape.rows(own[0].units)}
        )
        for call in calls_of(access.forecaster, [seen]) if access.forecaster else ():
            label = "Yours" if len(set(filter(None, call.stood))) == 1 else "Yours, at the most checkpoints"
            curves[label] = shape.rows(call.longest_held)
        if crowd:
            curves[CROWD] = crowd[-1].rows
        if crowd and with_median:
            curves[MEDIAN] = crowd[-1].median
        elif field and not crowd:
            curves[MEDIAN] = field.median
        if curves.keys() - ({"Yours"} if "item" in context else set()):  # the form draws theirs
            context["curves"] = curve_chart(shape, curves, seen.resolution.outcome if seen.resolution else "")
    return show(request, access, "questions/question", **context)


def _over_time(
    seen: SeenQuestion, own: list[Forecast], crowd: list[SeenCrowd], with_median: bool
) -> dict[str, Any] | None:
    question, until = seen.question, charted_until(seen)
    said = {CROWD: [(point.at, point.rows) for point in crowd]}
    if with_median:
        return history_chart(
            question.shape, said | {MEDIAN: [(each.at, each.median) for each in crowd]}, until
        )
    yours = [
        (each.made_at, question.shape.rows(each.units))
        for each in own[::-1]
        if each.made_at and counts(each.made_at, until if seen.resolution else None)
    ]
    return history_chart(question.shape, {YOU: yours} | said, until)


def _labelled(access: Access, seen: SeenQuestion, own: list[Forecast]) -> list[tuple[Forecast, str, int]]:
    """Each forecast, newest first, with what became of it and at how many checkpoints it counted."""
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


def _spread(question: Question, field: Field) -> dict[str, Any]:
    if question.options:
        means = field.forecasts.mean(axis=1) / SCALE
        return {"field": field, "option_means": zip(question.options, means, strict=True)}
    chart = None if question.shape.has_points else spread_chart(question.shape, field.forecasts[0])
    return {"field": field, "chart": chart}
