"""Why entrants forecast as they did."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from ...formats.questions.forecasts.reasoning import hide_reasoning, readable_reasoning, reasoned_forecasts
from ...formats.questions.status import seen_question
from ...people.access import Access
from ...people.entrants import entrant_numbered
from ..base import Endpoint, Who, operation
from ..fields import Body, Flag, Moment
from ..paging import Paged, each, page_of, paged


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
        """Each entrant's last that counted, once you see the outcome. Hosts and observers get it sooner."""
        readable = list(readable_reasoning(access, seen_question(access, number=number)))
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
