from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from ..boards.crowd import CrowdRow, crowd_rows
from ..boards.live_crowd import latest_crowds
from ..models import Scope
from ..people.access import Access
from ..questions.status import seen_questions
from .charts import Axis, Series, chart
from .guards import tournament_page
from .responses import paged, show


@require_safe
@tournament_page
def crowd(request: HttpRequest, access: Access) -> HttpResponse:
    # The private board may cover the private questions alone.
    rows = crowd_rows(access, *(Scope if access.sees_private else [Scope.PUBLIC]))
    unresolved = [seen for seen in seen_questions(access) if not seen.resolution]
    crowds = latest_crowds(access, unresolved)
    live = [(seen, crowds[seen.question.pk]) for seen in unresolved if seen.question.pk in crowds]
    page = paged(request, [*live, *rows])
    return show(
        request,
        access,
        "crowd",
        page=page,
        live=[each for each in page if not isinstance(each, CrowdRow)],
        resolved=[each for each in page if isinstance(each, CrowdRow)],
        chart=_regret_chart(rows) if rows else None,
    )


def _regret_chart(rows: list[CrowdRow]) -> dict[str, Any]:
    weighted = [0, *(row.regret.regret for row in rows)]
    equal = [0, *(row.regret.equal_weights for row in rows)]
    return chart(
        "Regret is the crowd's total loss, less the best entrant's so far. Below zero, the crowd is ahead. "
        f"It ends at {weighted[-1]:z.2f}, and at {equal[-1]:z.2f} with equal weights.",
        Axis.spanning("Questions resolved", [0, len(rows)], whole=True),
        Axis.spanning("Regret", weighted + equal),
        Series("Weighted by skill", list(enumerate(weighted))),
        Series("Equal weights", list(enumerate(equal)), "guide"),
    )
