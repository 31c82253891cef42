"""The crowd's forecast: now, over time, and how it has done."""

from collections.abc import Sequence
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from scoring.kinds import Shape
from scoring.kinds.distribution import DAY

from ...core.errors import Forbidden
from ...formats.questions.crowd.outlook import Outlook, shown_outlooks
from ...formats.questions.crowd.reading import MOST_POINTS, crowd_history
from ...formats.questions.crowd.record import CrowdRow, crowd_rows
from ...formats.questions.status import Status, seen_question
from ...models import Scope
from ...people.access import Access
from ..answers import rows_json
from ..base import Endpoint, Who, operation
from ..fields import Choice, Moment
from ..paging import Paged, PageSerializer, page_of, paged

MOMENT = Moment()
ROWS = "A probability, a value, one for each option, or a curve."
HIDDEN_COUNT = "Null on a private question, except for hosts."


def rows_field(help_text: str = ROWS, *, allow_null: bool = False) -> serializers.ListField:
    return serializers.ListField(child=serializers.FloatField(), help_text=help_text, allow_null=allow_null)


class PooledSerializer(serializers.Serializer):
    """It has the one field that a forecast on its question has."""

    probability = serializers.FloatField(required=False)
    value = serializers.FloatField(required=False)
    probabilities = serializers.DictField(child=serializers.FloatField(), required=False)
    quantiles = serializers.DictField(required=False, help_text="0.1, 0.5 and 0.9, kept within the range.")


class CrowdForecastSerializer(PooledSerializer):
    question = serializers.CharField(help_text="Its key.")
    title = serializers.CharField()
    status = Choice([Status.OPEN.value, Status.CLOSED.value])
    median = PooledSerializer()
    week_ago = PooledSerializer(
        allow_null=True, help_text="Or when five had first answered, if that is later."
    )
    change = serializers.FloatField(
        allow_null=True,
        help_text="Since then: in the chance of yes or of the leading option, the value, or the middle "
        "value. For dates it is in days.",
    )
    answered = serializers.IntegerField(allow_null=True, help_text=f"People in the crowd. {HIDDEN_COUNT}")
    outcomes = serializers.IntegerField(help_text="The public outcomes that it is weighted by.")
    as_of = Moment()


class CrowdForecasts(Endpoint):
    @operation(
        "list_open_crowd_forecasts", Who.ANYONE, query=Paged(), returns=page_of(CrowdForecastSerializer)
    )
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """What the crowd says on each question that awaits its outcome, where you may see that."""
        return paged(request, shown_outlooks(access), lambda page: list(map(_outlook, page)))


def _outlook(each: Outlook) -> dict[str, Any]:
    question, crowd, change = each.seen.question, each.crowd, each.change
    assert crowd
    return {
        "question": question.key,
        "title": question.title,
        "status": each.seen.status.value,
        **_own_fields(question.shape, crowd.rows),
        "median": _own_fields(question.shape, crowd.median),
        "week_ago": each.week_ago and _own_fields(question.shape, each.week_ago),
        "change": None
        if change is None
        else float(change / DAY if question.shape.axis == "dates" else change),
        "answered": crowd.owners,
        "outcomes": crowd.outcomes,
        "as_of": MOMENT.to_representation(crowd.at),
    }


def _own_fields(shape: Shape, rows: Sequence[int]) -> dict[str, Any]:
    return shape.as_json(shape.as_forecast(rows), float)


class RecordFilter(Paged):
    board = Choice(Scope.values, default=Scope.PUBLIC.value)


class CrowdRowSerializer(serializers.Serializer):
    question = serializers.CharField()
    forecast = rows_field(allow_null=True)
    median = rows_field(allow_null=True)
    online = rows_field(
        allow_null=True, help_text="Online Multiplicative Weights. Each is null if unanswered."
    )
    regret = serializers.FloatField(help_text="The crowd's total loss so far, less the best entrant's.")
    median_regret = serializers.FloatField()
    online_regret = serializers.FloatField()
    equal_weights_regret = serializers.FloatField(help_text="That of the plain mean.")


class CrowdPageSerializer(PageSerializer):
    updating = serializers.BooleanField(
        help_text="True until a worker has added the board's latest outcomes."
    )
    results = CrowdRowSerializer(many=True)


class TrackRecord(Endpoint):
    @operation("list_crowd_forecasts", Who.ANYONE, query=RecordFilter(), returns=CrowdPageSerializer)
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """What the crowd said at each resolved question's cutoff, in order of resolution."""
        rows, updating = crowd_rows(access, query["board"])
        return paged(request, rows, lambda page: list(map(_row, page))) | {"updating": updating}


def _row(row: CrowdRow) -> dict[str, Any]:
    said = {name: rows and rows_json(row.question.shape, rows) for name, rows in row.said.items()}
    return {
        "question": row.question.key,
        "forecast": said.pop("crowd"),
        **said,
        "regret": row.regret("crowd"),
        "median_regret": row.regret("median"),
        "online_regret": row.regret("online"),
        "equal_weights_regret": row.regret("mean"),
    }


class CrowdPointSerializer(serializers.Serializer):
    at = Moment()
    owners = serializers.IntegerField(allow_null=True, help_text=f"People in the crowd. {HIDDEN_COUNT}")
    forecast = rows_field()
    median = rows_field()


class LiveCrowdSerializer(serializers.Serializer):
    history = CrowdPointSerializer(
        many=True,
        help_text=f"Oldest first: up to {MOST_POINTS}, and the latest. "
        "A resolved question's ends with the crowd at its cutoff.",
    )


class LiveCrowd(Endpoint):
    @operation("read_live_crowd", Who.ANYONE, returns=LiveCrowdSerializer)
    def get(self, request: Request, access: Access, number: int) -> Any:
        """Refused until the `crowd` rule shows it to you. Entrants get none until five have answered."""
        seen = seen_question(access, number=number)
        if (points := crowd_history(access, seen)) is None:
            raise Forbidden("crowd_hidden", "The rules do not show you this question's crowd yet.")
        shape = seen.question.shape
        history = [
            vars(point) | {"forecast": rows_json(shape, point.rows), "median": rows_json(shape, point.median)}
            for point in points
        ]
        return LiveCrowdSerializer({"history": history}).data
