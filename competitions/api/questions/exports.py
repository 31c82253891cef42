from typing import Any

from django.http import StreamingHttpResponse
from rest_framework import serializers
from rest_framework.request import Request

from ...core.http import csv_download
from ...formats.questions.exports import forecast_table, question_table
from ...people.access import Access
from ...people.host_actions import log_export
from ..base import Endpoint, Who, operation

CSV = {(200, "text/csv"): str}


class ExportFilter(serializers.Serializer):
    left_out = serializers.BooleanField(required=False, help_text="Those who cannot be ranked, instead.")


class QuestionsExport(Endpoint):
    @operation("export_questions", Who.HOST, returns=CSV)
    def get(self, request: Request, access: Access) -> StreamingHttpResponse:
        """With their outcomes, as `score` and `import_tournament` read them."""
        log_export(access.tournament, "questions", host=request.user)
        return csv_download(f"{access.tournament.slug}-questions.csv", *question_table(access.tournament))


class ForecastsExport(Endpoint):
    @operation("export_forecasts", Who.HOST, query=ExportFilter(), returns=CSV)
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> StreamingHttpResponse:
        """Every forecast of those who can be ranked, as `score` and `import_tournament` read them."""
        log_export(access.tournament, "forecasts", host=request.user)
        table = forecast_table(access.tournament, **query)
        return csv_download(f"{access.tournament.slug}-forecasts.csv", *table)
