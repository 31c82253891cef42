"""The checklist before sealing, and decisions about look-alike entrants."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from ..core import limits
from ..core.errors import Invalid
from ..formats.questions.checklist import QuestionsChecklist
from ..people.access import Access
from ..publishing.checklist import Checklist
from ..publishing.reviews import disqualify_group, keep_group, start_review
from .base import Endpoint, Who, operation
from .fields import Body, Choice, Several, Text, Whole
from .paging import Paged, each, page_of, paged
from .runs import RunSerializer


def numbers(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.IntegerField(), help_text=help_text)


class ObstacleSerializer(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()


class ChecklistSerializer(serializers.Serializer):
    obstacles = ObstacleSerializer(
        many=True, help_text="Why sealing would be refused. Empty when it is ready."
    )
    unresolved = numbers("Questions that are neither resolved nor annulled.")
    unopened = numbers("Drafts, and questions that have not opened.")
    scoring = Choice(["current", "pending", "failed"])
    below_coverage = numbers("Entrants who answered too few questions to be ranked.")
    review = Choice(["missing", "pending", "stale", "current"])
    groups = serializers.IntegerField(help_text="Of look-alike entrants, in the latest review.")
    undecided = serializers.IntegerField()
    unjudged = serializers.IntegerField(
        allow_null=True, help_text="Entrants who answered too little for the latest review to compare them."
    )
    standard_decides = serializers.BooleanField(help_text="In place of a mechanism that cannot score this.")


class LookalikesSerializer(serializers.Serializer):
    key = serializers.CharField(help_text="The same in every review, for the same members.")
    members = numbers("Entrant numbers.")
    shared = serializers.IntegerField(help_text="Each has at least this many answers in common with another.")
    distance = serializers.FloatField(help_text="And is at most this far from them: 0.02 is two points.")
    usual = serializers.FloatField(help_text="How far this field's entrants usually are from the nearest.")
    decision = Choice(["undecided", "keep", "disqualify"])


class GroupDecisionSerializer(Body):
    decision = Choice(["keep", "disqualify"])
    reason = Text(limits.NOTE_LENGTH, required=False, help_text="Needed to disqualify.")
    spared = Several(Whole(), limits.ENTRANTS, required=False, help_text="Members not to disqualify.")


class Review(Endpoint):
    @operation("read_review", Who.HOST, returns=ChecklistSerializer)
    def get(self, request: Request, access: Access) -> Any:
        """The checklist before sealing."""
        checklist, questions = Checklist(access.tournament), QuestionsChecklist(access.tournament)
        facts = {
            "obstacles": checklist.obstacles,
            "unresolved": [question.number for question in questions.unresolved],
            "unopened": [question.number for question in questions.unopened],
            "scoring": checklist.scoring,
            "below_coverage": checklist.below_coverage,
            "review": checklist.review_state,
            "groups": len(checklist.groups),
            "undecided": checklist.undecided,
            "unjudged": checklist.review.unjudged if checklist.review else None,
            "standard_decides": checklist.standard_decides,
        }
        return ChecklistSerializer(facts).data

    @operation("start_review", Who.HOST, returns=RunSerializer, status=202)
    def post(self, request: Request, access: Access) -> Any:
        """Look for look-alike entrants. Any later change to an outcome or an entrant makes it stale.
        After a test set's deadline, this also opens its private board.
        """
        return RunSerializer(start_review(access.tournament, host=request.user)).data


class Groups(Endpoint):
    @operation("list_lookalikes", Who.HOST, query=Paged(), returns=page_of(LookalikesSerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """The latest review's groups, the undecided first."""
        return paged(request, Checklist(access.tournament).groups, each(LookalikesSerializer))


class GroupDecision(Endpoint):
    @operation("decide_lookalikes", Who.HOST, body=GroupDecisionSerializer(), status=204)
    def put(self, request: Request, access: Access, key: str, body: dict[str, Any]) -> None:
        """Keep or disqualify a group. Disqualifying redoes the boards and the review."""
        tournament, reason, spared = access.tournament, body.get("reason", ""), body.get("spared", [])
        if body["decision"] == "disqualify":
            disqualify_group(tournament, key, host=request.user, reason=reason, spared=spared)
        elif spared:
            raise Invalid("invalid", "Keeping a group keeps all of it.", item="spared")
        else:
            keep_group(tournament, key, host=request.user, reason=reason)
