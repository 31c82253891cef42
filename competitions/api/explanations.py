from dataclasses import asdict
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from scoring.grid import Kept
from scoring.kinds import Shape

from ..boards.explanations import explain_entry
from ..boards.reading import default_scope
from ..formats.questions.explanations import Step
from ..models import Scope
from ..people.access import Access
from .answers import rows_json
from .base import Endpoint, Who, operation
from .fields import Choice, Moment
from .leaderboard import MOMENT, BoardQuery
from .paging import Paged, PageSerializer, paged


class ExplanationQuery(BoardQuery, Paged):
    pass


class CheckpointSerializer(serializers.Serializer):
    at = Moment()
    forecast = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    loss = serializers.FloatField()
    contribution = serializers.FloatField()


class StepSerializer(serializers.Serializer):
    question = serializers.CharField(help_text="Its key.")
    forecast = serializers.ListField(
        child=serializers.FloatField(),
        allow_null=True,
        help_text="A probability, a value, one for each option, or a curve at 200 marks. Null if missed.",
    )
    outcome = serializers.CharField()
    reference = serializers.ListField(
        child=serializers.FloatField(), help_text="What the forecast was compared with, in the same form."
    )
    panel_size = serializers.IntegerField(allow_null=True, help_text="Null where that is the outcome.")
    loss = serializers.FloatField(
        help_text="The squared error, or the log loss under `rule=log`. It has no part in a peer log score."
    )
    outcome_loss = serializers.FloatField(allow_null=True, help_text="Under blend, one part of `loss`.")
    reference_loss = serializers.FloatField(allow_null=True, help_text="The other.")
    share = serializers.FloatField(help_text="Of the entrant's total loss.")
    contribution = serializers.FloatField(help_text="These add up to `total`.")
    chance = serializers.FloatField(allow_null=True, help_text="Of this question's point, under ELF.")
    luck = serializers.FloatField(
        allow_null=True,
        help_text="Loss saved because the outcome fell on their side of WOMAC's reference. "
        "Null under `rule=log`.",
    )
    checkpoints = CheckpointSerializer(
        many=True,
        help_text="The live ones, if being right early counts. The forecast above is the last one's.",
    )


class TargetGroupSerializer(serializers.Serializer):
    target = serializers.CharField()
    rows = serializers.IntegerField()
    loss = serializers.FloatField(help_text="Their mean, against the targets.")
    share = serializers.FloatField(help_text="Of the whole loss.")


class CostlyRowSerializer(serializers.Serializer):
    id = serializers.CharField()
    prediction = serializers.CharField()
    target = serializers.CharField()
    loss = serializers.FloatField()


class FinalSerializer(serializers.Serializer):
    submission = serializers.IntegerField(help_text="Its number.")
    public_score = serializers.FloatField(allow_null=True)
    score = serializers.FloatField(help_text="On this board's rows.")


class SummarySerializer(serializers.Serializer):
    submission = serializers.IntegerField(help_text="The number of the final that counts.")
    public_score = serializers.FloatField(allow_null=True)
    finals = FinalSerializer(many=True)
    loss = serializers.FloatField(
        allow_null=True, help_text="The mean on this board's rows. Null if a row has none, as under AUC."
    )
    typical_error = serializers.FloatField(
        allow_null=True, help_text="Root mean square, for numbers under `brier`."
    )
    groups = TargetGroupSerializer(many=True)
    costliest = CostlyRowSerializer(many=True)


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
    summary = SummarySerializer(
        allow_null=True,
        help_text="In place of results, on a test set's private board. Secret targets hide it.",
    )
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
            "summary": explained.summary and asdict(explained.summary),
        }


def _shown(step: Step) -> dict[str, Any]:
    shape, line = step.question.shape, step.line
    return {
        "question": step.question.key,
        "forecast": _forecast(shape, step.forecast),
        "outcome": step.question.outcome,
        "reference": rows_json(shape, line.reference),
        "panel_size": line.panel_size,
        "loss": line.loss,
        "outcome_loss": line.outcome_loss,
        "reference_loss": line.reference_loss,
        "share": step.share,
        "contribution": line.contribution,
        "chance": line.chance,
        "luck": step.luck,
        "checkpoints": [
            {
                "at": MOMENT.to_representation(at),
                "forecast": _forecast(shape, forecast),
                "loss": turn.loss,
                "contribution": turn.contribution,
            }
            for at, forecast, turn in step.checkpoints
        ],
    }


def _forecast(shape: Shape, forecast: Kept | None) -> list[float] | None:
    return rows_json(shape, shape.rows(forecast)) if forecast else None
