from typing import Any

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request

from ..models import Run
from ..people.access import Access
from ..tournaments.failed_runs import retry_run
from .base import Endpoint, Who, operation
from .fields import Choice, Moment
from .paging import Paged, each, page_of, paged


class RunSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = Choice(Run.Kind.values)
    state = Choice(Run.State.values)
    revision = serializers.IntegerField(help_text="The private board's.")
    attempts = serializers.IntegerField()
    progress = serializers.FloatField()
    error = serializers.CharField()
    device = serializers.CharField()
    created_at = Moment()
    started_at = Moment(allow_null=True)
    finished_at = Moment(allow_null=True)


class RunFilter(Paged):
    kind = Choice(Run.Kind.values, required=False)
    state = Choice(Run.State.values, required=False)


class Runs(Endpoint):
    @operation("list_runs", Who.HOST, query=RunFilter(), returns=page_of(RunSerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Scoring and other background work, newest first."""
        wanted = {name: query[name] for name in ("kind", "state") if name in query}
        runs = access.tournament.runs.filter(**wanted).defer("result", "arguments").order_by("-id")
        if "kind" not in wanted:  # it has a run every few seconds, and nothing waits for one
            runs = runs.exclude(kind=Run.Kind.CROWD, error="")
        return paged(request, runs, each(RunSerializer))


class Retry(Endpoint):
    @operation("retry_run", Who.HOST, returns=RunSerializer, status=201)
    def post(self, request: Request, access: Access, run_id: int) -> Any:
        """Queue a failed run's work as a new run. The failed one stays, with its error."""
        failed = get_object_or_404(access.tournament.runs, pk=run_id)
        return RunSerializer(retry_run(access.tournament, failed, host=request.user)).data
