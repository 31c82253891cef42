"""An entrant's own forecasts, as a result's bundle has them."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from ...formats.questions.sealed_lines import own_lines
from ...people.access import Access
from ...publishing import results
from ...publishing.seals import own_entry
from ..base import Endpoint, Who, operation
from ..fields import Number
from ..paging import Paged, each, page_of, paged


class SealedForecastSerializer(serializers.Serializer):
    question = serializers.CharField(source="question.key")
    units = serializers.ListField(
        source="sealed",
        child=Number(),
        allow_null=True,
        help_text="The last that was scored: millionths, or a distribution's quantiles and values in turn.",
    )
    matches = serializers.BooleanField(help_text="Your receipt says the same.")


class SealedForecasts(Endpoint):
    @operation(
        "list_sealed_forecasts",
        Who.ACCOUNT,
        bots=True,
        query=Paged(),
        returns=page_of(SealedForecastSerializer),
    )
    def get(self, request: Request, access: Access, version: int, query: dict[str, Any]) -> Any:
        """Your standing forecasts as the bundle has them. Not found unless you entered."""
        lines = own_lines(results.result_numbered(access.tournament, version), own_entry(access))
        return paged(request, lines, each(SealedForecastSerializer))
