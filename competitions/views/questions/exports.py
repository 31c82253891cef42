from typing import Any

from django.http import Http404, HttpRequest, HttpResponseBase
from django.views.decorators.http import require_safe

from ...core.http import csv_download
from ...formats.questions.exports import forecast_table, question_table
from ...people.access import Access
from ...people.host_actions import log_export
from ..guards import host_page

EXPORTS: dict[str, Any] = {
    "questions": question_table,
    "forecasts": forecast_table,
    "unranked": lambda tournament: forecast_table(tournament, left_out=True),
}


@require_safe
@host_page
def export(request: HttpRequest, access: Access, table: str) -> HttpResponseBase:
    if table not in EXPORTS:
        raise Http404("No such export.")
    log_export(access.tournament, table, host=request.user)
    return csv_download(f"{access.tournament.slug}-{table}.csv", *EXPORTS[table](access.tournament))
