"""An entrant's own forecasts, as a result's bundle has them."""

from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.http import require_safe

from ...formats.questions.calls import scored_text
from ...formats.questions.sealed_lines import own_lines
from ...people.access import Access
from ...publishing import results
from ...publishing.seals import own_entry
from ..guards import sign_in, tournament_page
from ..responses import paged, show


@require_safe
@tournament_page
def own_forecasts(request: HttpRequest, access: Access, version: int) -> HttpResponseBase:
    if not access.is_known:
        return sign_in(request)
    shown = results.result_numbered(access.tournament, version)
    lines = own_lines(shown, own_entry(access))
    page = paged(request, lines, 200)
    return show(
        request,
        access,
        "questions/own_forecasts",
        result=shown,
        page=page,
        rows=[(line, scored_text(line.question.shape, line.standing)) for line in page],
        count=sum(line.sealed is not None for line in lines),
        differences=sum(not line.matches for line in lines),
    )
