from collections.abc import Mapping
from functools import partial
from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from ...core import limits
from ...core.arrival import arrival_of
from ...core.errors import Invalid
from ...formats.questions.forecasts.standing import forecast_history, whole_forecasts
from ...formats.questions.forecasts.taking import Answer, take_forecasts
from ...models import Forecast
from ...people.access import Access
from ..answers import forecast_json, keys_of, read_answers
from ..base import Endpoint, Who, operation
from ..fields import Body, Moment, Number, Several, Text
from ..paging import Paged, page_of, paged

KEY_HEADER = "Idempotency-Key"
REPLAYED_HEADER = "Idempotent-Replayed"
IDEMPOTENCY = [
    OpenApiParameter(
        KEY_HEADER,
        {"type": "string", "maxLength": limits.KEY_LENGTH},
        OpenApiParameter.HEADER,
        description="Any text of your own. A retry with the same key is stored once, and answered the same.",
    ),
    OpenApiParameter(
        REPLAYED_HEADER, bool, OpenApiParameter.HEADER, description="Sent with a retry.", response=[201]
    ),
]
MOMENT = Moment()


class ForecastFields(serializers.Serializer):
    question = Text(limits.KEY_LENGTH, help_text="Its key.")
    probability = serializers.FloatField(
        min_value=0, max_value=1, required=False, help_text="Of yes: 0 to 1."
    )
    value = Number(required=False, help_text="For a numeric question, within its range.")
    probabilities = serializers.DictField(
        child=serializers.FloatField(min_value=0, max_value=1),
        required=False,
        help_text="For a choice: one for every option, adding up to 1.",
    )
    quantiles = serializers.DictField(
        required=False,
        help_text='For a distribution: 2 to 201 points, such as {"0.1": 2, "0.5": 3.5, "0.9": 7}. On a date '
        "axis the values are dates. A quantile with several values takes a list.",
    )
    note = Text(limits.NOTE_LENGTH, required=False, help_text="Only you see it.")
    reasoning = Text(
        limits.TEXT_LENGTH, required=False, help_text="Markdown, for whoever may see the forecast."
    )


class NewForecastSerializer(ForecastFields, Body):
    def run_validation(self, data: Any = None) -> Any:
        """`read_answers` checks it, against its question."""
        return data


class NewForecastsSerializer(Body):
    forecasts = Several(NewForecastSerializer(), limits.BATCH, allow_empty=False)


class ForecastSerializer(ForecastFields):
    made_at = Moment(allow_null=True, help_text="When it reached the server. Null if imported with no time.")


class ForecastsSerializer(serializers.Serializer):
    forecasts = ForecastSerializer(many=True)


class ForecastFilter(Paged):
    question = Text(limits.KEY_LENGTH, required=False, help_text="Its key.")
    latest = serializers.BooleanField(required=False, help_text="Only your last on each question.")


class Forecasts(Endpoint):
    @operation(
        "list_own_forecasts", Who.FORECASTER, query=ForecastFilter(), returns=page_of(ForecastSerializer)
    )
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Oldest first."""
        if (entrant := access.forecaster) is None:  # a host who has not answered yet
            return paged(request, [], list)
        found = forecast_history(entrant, key=query.get("question"), latest=query.get("latest", False))
        return paged(
            request, found, lambda page: [_stored_json(forecast) for forecast in whole_forecasts(page)]
        )

    @operation(
        "submit_forecast",
        Who.FORECASTER,
        body=NewForecastSerializer(),
        returns=ForecastSerializer,
        status=201,
        parameters=IDEMPOTENCY,
    )
    def post(self, request: Request, access: Access, body: Any) -> Response:
        """Give `probability`, `value`, `probabilities` or `quantiles`, by its kind. Send again to update.

        A host need not join, and gets a score but no rank.
        """
        stored, headers = _submit(request, access, {"": body})
        return Response(stored[0], 201, headers=headers)


class ForecastBatch(Endpoint):
    @operation(
        "submit_forecasts",
        Who.FORECASTER,
        body=NewForecastsSerializer(),
        returns=ForecastsSerializer,
        status=201,
        parameters=IDEMPOTENCY,
    )
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Response:
        """All or nothing: one wrong or late forecast refuses the batch, and the error names it."""
        by_path = {f"forecasts[{index}]": forecast for index, forecast in enumerate(body["forecasts"])}
        stored, headers = _submit(request, access, by_path)
        return Response({"forecasts": stored}, 201, headers=headers)


def _submit(
    request: Request, access: Access, forecasts: Mapping[str, Any]
) -> tuple[list[dict[str, Any]], dict[str, str]]:
    accepted = take_forecasts(
        access.tournament,
        access.forecaster,
        keys_of(forecasts),
        partial(read_answers, forecasts),
        arrived_at=arrival_of(request),
        idempotency_key=idempotency_key(request),
        author=request.user,
    )
    made_at = MOMENT.to_representation(accepted.made_at)
    stored = [forecast_json(answer, made_at) for answer in accepted.answers]
    return stored, {REPLAYED_HEADER: "true"} if accepted.replayed else {}


def _stored_json(forecast: Forecast) -> dict[str, Any]:
    question = forecast.question
    made_at = MOMENT.to_representation(forecast.made_at) if forecast.made_at else None
    return forecast_json(
        Answer(question.key, question.shape, forecast.units, forecast.note, forecast.reasoning_text), made_at
    )


def idempotency_key(request: Request) -> str:
    key = request.META.get("HTTP_IDEMPOTENCY_KEY", "")
    if not key.isprintable():
        raise Invalid("invalid", f"An {KEY_HEADER} holds only printable characters.", item=KEY_HEADER)
    return key
