"""The hosts' log of all submissions."""

from typing import Any

from django.http import HttpResponseBase
from rest_framework import serializers
from rest_framework.request import Request

from ...formats.submissions.submission_log import (
    log_download,
    log_lines,
    logged_submissions,
    submission_download,
)
from ...people.access import Access
from ..base import Endpoint, Who, operation
from ..fields import Moment, Text
from ..paging import Paged, page_of, paged

CSV = {(200, "text/csv"): str}


class LogFilter(Paged):
    search = Text(200, required=False, help_text="Part of an entrant's name.")


class LoggedSubmissionSerializer(serializers.Serializer):
    entrant = serializers.IntegerField(help_text="Their number.")
    forecaster = serializers.CharField()
    number = serializers.IntegerField(help_text="Among the entrant's own.")
    made_at = Moment()
    public_score = serializers.FloatField(allow_null=True, help_text="Null if there are no public rows.")
    final = serializers.BooleanField()
    late = serializers.BooleanField()
    file_name = serializers.CharField()
    description = serializers.CharField()


class SubmissionLog(Endpoint):
    @operation(
        "list_all_submissions", Who.HOST, query=LogFilter(), returns=page_of(LoggedSubmissionSerializer)
    )
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Newest first. It has no private scores."""

        def shown(page: list[Any]) -> Any:
            return LoggedSubmissionSerializer(log_lines(access.tournament, page), many=True).data

        return paged(request, logged_submissions(access.tournament, query.get("search", "")), shown)


class LogExport(Endpoint):
    @operation("export_submissions", Who.HOST, returns=CSV)
    def get(self, request: Request, access: Access) -> HttpResponseBase:
        """The whole log of submissions."""
        return log_download(access.tournament, host=request.user)


class SubmissionFile(Endpoint):
    @operation("download_submission", Who.HOST, returns=CSV)
    def get(self, request: Request, access: Access, entrant: int, number: int) -> HttpResponseBase:
        """Its predictions, in the sample submission's columns. The audit log notes each download."""
        return submission_download(access.tournament, entrant, number, host=request.user)
