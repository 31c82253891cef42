from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from scoring.grid import Units
from scoring.kinds import Shape

from ..boards.explanations import Step, explain_entry
from ..boards.reading import default_scope
from ..models import Scope
from ..people.access import Access
from .base import Endpoint, Who, operation
from .fields import Choice
from .leaderboard import BoardQuery
from .paging import Paged, PageSerializer, paged


class ExplanationQuery(BoardQuery, Paged):
    pass


class StepSerializer(serializers.Serializer):
    question = serializers.CharField(help_text="Its key.")
    forecast = serializers.ListField(
        child=serializers.FloatField(),
        allow_null=True,
        help_text="A probability, a value, or a probability for each option. Null where it was missed.",
    )
    outcome = serializers.CharField()
    reference = serializers.ListField(
        child=serializers.FloatField(), help_text="What the forecast was compared with, in the same form."
    )
    panel_size = serializers.IntegerField(allow_null=True, help_text="Null where that is the outcome.")
    loss = serializers.FloatField(help_text="The squared error. It has no part in a peer log score.")
    outcome_loss = serializers.FloatField(allow_null=True, help_text="Under blend, one part of `loss`.")
    reference_loss = serializers.FloatField(allow_null=True, help_text="The other.")
    share = serializers.FloatField(help_text="Of the entrant's total loss.")
    contribution = serializers.FloatField(help_text="These add up to `total`.")
    chance = serializers.FloatField(allow_null=True, help_text="Of this question's point, under ELF.")
    luck = serializers.FloatField(
        allow_null=True, help_text="Loss saved because the outcome fell on their side of WOMAC's reference."
    )


class ExplanationSerializer(PageSerializer):
    board = Choice(Scope.values)
    revision = serializers.IntegerField(help_text="Of the board, as on the leaderboard.")
    mechanism = serializers.CharField(help_text="The one shown: standard, if yours cannot score this board.")
    forecaster = serializers.CharField()
    rank = serializers.IntegerField(allow_null=True)
    unranked_because = serializers.CharField(allow_null=True)
    score = serializers.FloatField(allow_null=True, help_text="Null where the mechanism scores no guests.")
    total = serializers.FloatField(
        allow_null=True,
        help_text="Of every question's contribution. It is the score, except under FTRL, "
        "whose chances are in proportion to exp(total).",
    )
    options = serializers.DictField(help_text="As used: with the `k` or `outcome_weight` that `auto` chose.")
    account = serializers.CharField(help_text="Under blend, how much outcomes counted and why, in words.")
    results = StepSerializer(many=True)


class Explanation(Endpoint):
    @operation("explain_entry", Who.ANYONE, query=ExplanationQuery(), returns=ExplanationSerializer)
    def get(self, request: Request, access: Access, number: int, query: dict[str, Any]) -> Any:
        """An entrant's score, question by question. Whoever may read the board may read this."""
        tournament = access.tournament
        scope = query.get("board") or default_scope(tournament)
        explained = explain_entry(access, scope, query.get("mechanism", tournament.mechanism), number)
        return paged(request, explained.steps, lambda steps: [_shown(step) for step in steps]) | {
            "board": scope,
            "revision": explained.board.revision,
            "mechanism": explained.mechanism.name,
            "forecaster": explained.entrant.name,
            "rank": explained.rank,
            "unranked_because": explained.unranked_because,
            "score": explained.score,
            "total": explained.total,
            "options": explained.options,
            "account": explained.account,
        }


def _shown(step: Step) -> dict[str, Any]:
    shape, line = step.question.shape, step.line
    return {
        "question": step.question.key,
        "forecast": None if step.forecast is None else _numbers(shape, step.forecast),
        "outcome": step.question.outcome,
        "reference": _numbers(shape, line.reference),
        "panel_size": line.panel_size,
        "loss": line.loss,
        "outcome_loss": line.outcome_loss,
        "reference_loss": line.reference_loss,
        "share": step.share,
        "contribution": line.contribution,
        "chance": line.chance,
        "luck": step.luck,
    }


def _numbers(shape: Shape, units: Units) -> list[float]:
    return [float(number) for number in shape.numbers(units)]
