from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from scoring.grid import SCALE
from scoring.kinds import Distribution, Shape
from scoring.kinds.distribution import USUAL_LEVELS

from ...formats.questions.calls import calibration
from ...formats.questions.crowd import CrowdRow, crowd_rows
from ...formats.questions.live_crowd import crowd_history, latest_crowds
from ...formats.questions.status import SeenQuestion, seen_questions
from ...models import Scope
from ...people.access import Access
from ..charts import Axis, Series, chart
from ..guards import tournament_page
from ..responses import paged, show
from .charts import calibration_chart, history_chart

CHARTED = 4  # live questions


@require_safe
@tournament_page
def crowd(request: HttpRequest, access: Access) -> HttpResponse:
    # The private board may cover the private questions alone.
    rows, updating = crowd_rows(access, Scope.PRIVATE) if access.sees_private else ([], False)
    if not rows:
        rows, updating = crowd_rows(access, Scope.PUBLIC)
    unresolved = [seen for seen in seen_questions(access) if not seen.resolution]
    crowds = latest_crowds(access, unresolved)
    live = [(seen, crowds[seen.question.pk]) for seen in unresolved if seen.question.pk in crowds]
    page = paged(request, [*live, *rows[::-1]])
    shown = [each for each in page if not isinstance(each, CrowdRow)]
    bins = calibration(
        (row.question.shape, row.units, row.question.outcome_units) for row in rows if row.units
    )
    return show(
        request,
        access,
        "questions/crowd",
        page=page,
        updating=updating,
        charted=[(seen, point, _history(access, seen)) for seen, point in shown[:CHARTED]],
        live=[(seen, point, _width(seen.question.shape, point.rows)) for seen, point in shown[CHARTED:]],
        resolved=[
            (each, _width(each.question.shape, each.units)) for each in page if isinstance(each, CrowdRow)
        ],
        chart=_regret_chart(rows) if rows else None,
        calibration_chart=calibration_chart(bins, "The crowd") if bins else None,
    )


def _history(access: Access, seen: SeenQuestion) -> dict[str, Any] | None:
    points, now = crowd_history(access, seen) or [], timezone.now()
    until = min(seen.question.closes_at or now, now)
    return history_chart(seen.question.shape, [], [(point.at, point.rows) for point in points], until)


def _width(shape: Shape, rows: Sequence[int] | None) -> str:
    """A bar's width in percent: the chance of yes or of the leading option, or the place in the range."""
    if not rows:
        return "0"
    share = shape.reaches(rows, USUAL_LEVELS[1]) if isinstance(shape, Distribution) else max(rows) / SCALE
    return f"{100 * share:.0f}"


def _regret_chart(rows: list[CrowdRow]) -> dict[str, Any]:
    weighted = [0, *(row.regret for row in rows)]
    equal = [0, *(row.equal_weights for row in rows)]
    return chart(
        "The crowd's total error, less that of the best entrant so far. Below zero, the crowd is ahead. "
        f"It ends at {weighted[-1]:z.2f}, and at {equal[-1]:z.2f} with equal weights.",
        Axis.spanning("Outcomes so far", [0, len(rows)], whole=True),
        Axis.spanning("Behind the best entrant", weighted + equal),
        Series("Weighted by skill", list(enumerate(weighted))),
        Series("Equal weights", list(enumerate(equal)), "guide"),
    )
