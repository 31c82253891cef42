"""A test set's baselines. Anyone sees them on the boards, and only hosts get their files."""

from typing import Any

from django.http import HttpResponseBase
from rest_framework import serializers
from rest_framework.request import Request

from ...core import limits
from ...formats.submissions import baselines
from ...formats.submissions.submission_log import baseline_download
from ...models import Baseline
from ...people.access import Access
from ...tables.source import Source
from ..base import Endpoint, Who, operation
from ..fields import Moment, Text
from ..paging import Paged, page_of, paged
from .test_sets import Reading, Submissions, read_options


class BaselineQuery(Reading):
    name = Text(limits.NAME_LENGTH, help_text="As the boards will show it.")


class BaselineSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    public_score = serializers.FloatField(allow_null=True, help_text="Null if there are no public rows.")
    added_at = Moment()
    after_deadline = serializers.BooleanField(help_text="It was added then, and so is left out of grades.")


class Baselines(Endpoint):
    parser_classes, most_bytes = Submissions.parser_classes, Submissions.most_bytes

    @operation("list_baselines", Who.HOST, query=Paged(), returns=page_of(BaselineSerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Oldest first. Their private scores are on the private board."""
        return paged(request, baselines.baselines_of(access.tournament), lambda page: list(map(_shown, page)))

    @operation(
        "add_baseline",
        Who.HOST,
        query=BaselineQuery(),
        takes_file=True,
        returns=BaselineSerializer,
        status=201,
    )
    def post(self, request: Request, access: Access, query: dict[str, Any], source: Source) -> Any:
        """A file like a submission. It gets a row with no rank on both boards, and moves nobody's score."""
        tournament, options = access.tournament, read_options(query)
        return _shown(
            baselines.add_baseline(tournament, query["name"], source, host=request.user, options=options)
        )


class OneBaseline(Endpoint):
    @operation("download_baseline", Who.HOST, returns={(200, "text/csv"): str})
    def get(self, request: Request, access: Access, baseline_id: int) -> HttpResponseBase:
        """Its predictions, in the sample submission's columns."""
        return baseline_download(access.tournament, baseline_id, host=request.user)

    @operation("delete_baseline", Who.HOST, status=204)
    def delete(self, request: Request, access: Access, baseline_id: int) -> None:
        """After the deadline, only one that was added after it."""
        baselines.delete_baseline(access.tournament, baseline_id, host=request.user)


def _shown(baseline: Baseline) -> Any:
    facts = {"public_score": baselines.public_score_of(baseline), "after_deadline": baseline.after_deadline}
    return BaselineSerializer(vars(baseline) | facts).data
