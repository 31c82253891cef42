"""What the other entrants think: the crowds, and their reasoning."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from ...core.errors import Forbidden
from ...formats.questions.calls import field_of
from ...formats.questions.crowd import CrowdRow, crowd_rows
from ...formats.questions.forecasts.reasoning import hide_reasoning, readable_reasoning, reasoned_forecasts
from ...formats.questions.live_crowd import MOST_POINTS, crowd_history
from ...formats.questions.status import seen_question
from ...models import Scope
from ...people.access import Access
from ...people.entrants import entrant_numbered
from ..answers import rows_json
from ..base import Endpoint, Who, operation
from ..fields import Body, Choice, Flag, Moment
from ..paging import Paged, PageSerializer, each, page_of, paged


class CrowdFilter(Paged):
    board = Choice(Scope.values, default=Scope.PUBLIC.value)


class CrowdForecastSerializer(serializers.Serializer):
    question = serializers.CharField()
    forecast = serializers.ListField(
        child=serializers.FloatField(),
        allow_null=True,
        help_text="A probability, a value, one for each option, or a curve. Null if unanswered.",
    )
    regret = serializers.FloatField(help_text="The crowd's total loss so far, less the best entrant's.")
    equal_weights_regret = serializers.FloatField()


class CrowdPageSerializer(PageSerializer):
    updating = serializers.BooleanField(
        help_text="True until a worker has added the board's latest outcomes."
    )
    results = CrowdForecastSerializer(many=True)


class Crowd(Endpoint):
    @operation("list_crowd_forecasts", Who.ANYONE, query=CrowdFilter(), returns=CrowdPageSerializer)
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """The skill-weighted crowd forecast on each resolved question, in order of resolution."""
        rows, updating = crowd_rows(access, query["board"])
        return paged(request, rows, lambda page: list(map(_crowd_forecast, page))) | {"updating": updating}


def _crowd_forecast(row: CrowdRow) -> dict[str, Any]:
    question = row.question
    return {
        "question": question.key,
        "forecast": row.units and rows_json(question.shape, row.units),
        "regret": row.regret,
        "equal_weights_regret": row.equal_weights,
    }


class CrowdPointSerializer(serializers.Serializer):
    at = Moment()
    owners = serializers.IntegerField(help_text="Those whose latest forecasts it is the median of.")
    forecast = serializers.ListField(
        child=serializers.FloatField(), help_text="A probability, a value, one for each option, or a curve."
    )


class LiveCrowdSerializer(serializers.Serializer):
    history = CrowdPointSerializer(
        many=True,
        help_text=f"Oldest first: up to {MOST_POINTS}, and the latest. "
        "A resolved question's ends with the median at its cutoff.",
    )


class LiveCrowd(Endpoint):
    @operation("read_live_crowd", Who.ANYONE, returns=LiveCrowdSerializer)
    def get(self, request: Request, access: Access, number: int) -> Any:
        """Refused until the tournament's `crowd` rule shows it to you. Empty until five have answered."""
        seen = seen_question(access, number=number)
        if (points := crowd_history(access, seen, field_of(access, seen))) is None:
            raise Forbidden("crowd_hidden", "The rules do not show you this question's crowd yet.")
        history = [vars(point) | {"forecast": rows_json(seen.question.shape, point.rows)} for point in points]
        return LiveCrowdSerializer({"history": history}).data


class ReasoningSerializer(serializers.Serializer):
    forecaster = serializers.CharField(source="entrant.name")
    number = serializers.IntegerField(source="entrant.number")
    is_host = serializers.BooleanField(source="entrant.is_host")
    reasoning = serializers.CharField(source="reasoning.text")
    hidden = serializers.BooleanField(source="reasoning.hidden", help_text="Only hosts get what is hidden.")
    made_at = Moment(allow_null=True)


class HidingSerializer(Body):
    hidden = Flag()


class Reasonings(Endpoint):
    @operation("list_reasoning", Who.ANYONE, query=Paged(), returns=page_of(ReasoningSerializer))
    def get(self, request: Request, access: Access, number: int, query: dict[str, Any]) -> Any:
        """Each entrant's last that counted, once you have seen the question resolve. Hosts get it sooner."""
        readable = readable_reasoning(access, seen_question(access, number=number))
        return paged(request, readable, lambda ids: each(ReasoningSerializer)(list(reasoned_forecasts(ids))))


class Hiding(Endpoint):
    @operation("hide_reasoning", Who.HOST, body=HidingSerializer(), status=204)
    def put(self, request: Request, access: Access, number: int, entrant: int, body: dict[str, Any]) -> None:
        """Hide all of one entrant's reasoning on this question from everyone else, or show it again."""
        question, author = (
            seen_question(access, number=number).question,
            entrant_numbered(access.tournament, entrant, or_host=True),
        )
        hide_reasoning(question, author, body["hidden"], host=request.user)
