from typing import Any

from django.db.models import prefetch_related_objects
from rest_framework import serializers
from rest_framework.request import Request

from ...core import limits
from ...core.errors import Invalid
from ...core.options_and_ranges import AXES, SHAPE_FIELDS, BadShape, read_shape
from ...formats.questions.clarifications import clarify_question
from ...formats.questions.files.questions import QuestionSpec
from ...formats.questions.status import SeenQuestion, Status, see, seen_question, visible_questions
from ...formats.questions.writing import (
    add_questions,
    close_question,
    create_question,
    delete_question,
    reopen_questions,
    update_question,
)
from ...models import Question
from ...models.questions import Asking
from ...people.access import Access
from ..base import Endpoint, Who, operation
from ..fields import Body, Bound, Choice, Flag, Moment, Several, Text
from ..paging import Paged, page_of, paged

STATUSES = [status.value for status in Status]


class ListedQuestionSerializer(Body):
    key = Text(limits.KEY_LENGTH, help_text="Its name in files and forecasts.")
    title = Text(limits.TITLE_LENGTH)
    description = Text(limits.TEXT_LENGTH, required=False, help_text="How it resolves, in Markdown.")
    topic = Text(limits.TOPIC_LENGTH, required=False)
    kind = Choice(Question.Kinds.values, required=False, help_text="Needed only for a distribution.")
    options = Several(Text(limits.OPTION_LENGTH), limits.OPTIONS, required=False, help_text="For a choice.")
    lower = Bound(required=False, allow_null=True, help_text="For a numeric question or a distribution.")
    upper = Bound(required=False, allow_null=True, help_text="A distribution's bounds may both be dates.")
    axis = Choice(AXES, required=False, help_text="For a distribution. Linear by default.")
    unit = Text(limits.UNIT_LENGTH, required=False, help_text="Shown after each number.")
    private = Flag(required=False, help_text="Its outcome stays hidden until the result is published.")
    opens_at = Moment(required=False, allow_null=True)
    closes_at = Moment(required=False, allow_null=True, help_text="Null follows the tournament's deadline.")


class NewQuestionSerializer(ListedQuestionSerializer):
    key = Text(limits.KEY_LENGTH, required=False, allow_blank=False, help_text="Such as q7, by default.")
    draft = Flag(required=False, help_text="Only hosts see a draft.")


class NewQuestionsSerializer(Body):
    questions = Several(ListedQuestionSerializer(), limits.QUESTIONS, allow_empty=False)


class ReopeningSerializer(Body):
    questions = Several(Text(limits.KEY_LENGTH), limits.QUESTIONS, allow_empty=False, help_text="Their keys.")
    closes_at = Moment(allow_null=True, help_text="The new close. Null follows the tournament's deadline.")


class ResolutionSerializer(serializers.Serializer):
    outcome = serializers.CharField(help_text="yes, no, an option or a number. Empty if it was annulled.")
    annulled = serializers.BooleanField()
    source = serializers.CharField(help_text="Or the reason for annulling.")  # type: ignore[assignment]
    known_at = Moment()
    cutoff = Moment(help_text="Forecasts count if they were made strictly before this.")
    resolved_at = Moment()


class ClarificationSerializer(Body):
    text = Text(limits.TEXT_LENGTH, help_text="Markdown.")
    at = Moment(read_only=True)


class AskingSerializer(serializers.Serializer):
    title = serializers.CharField()
    description = serializers.CharField()
    topic = serializers.CharField()
    kind = Choice(Question.Kinds.values)
    options = serializers.ListField(child=serializers.CharField())
    lower = Bound(allow_null=True)
    upper = Bound(allow_null=True)
    axis = Choice(AXES)
    unit = serializers.CharField()


class QuestionSerializer(AskingSerializer):
    number = serializers.IntegerField(help_text="Its name in addresses.")
    key = serializers.CharField(help_text="Its name in files and forecasts.")
    proposed_by = serializers.CharField(allow_null=True, help_text="The name of the entry that proposed it.")
    private = serializers.BooleanField()
    draft = serializers.BooleanField()
    opens_at = Moment(allow_null=True)
    closes_at = Moment(allow_null=True)
    next_checkpoint = Moment(allow_null=True, help_text="While it is open, if being right early counts.")
    clarifications = ClarificationSerializer(many=True)
    status = Choice(STATUSES)
    resolution = ResolutionSerializer(allow_null=True)
    hosts_only_outcome = serializers.CharField(
        help_text="For hosts: an outcome that takes effect at the close."
    )

    def to_representation(self, seen: SeenQuestion) -> Any:
        more = {
            "next_checkpoint": seen.next_checkpoint,
            "clarifications": seen.question.clarifications.all(),
            "proposed_by": seen.question.proposed_by,
        }
        return super().to_representation(vars(seen.question) | vars(seen) | more)


class QuestionsSerializer(serializers.Serializer):
    questions = QuestionSerializer(many=True)


class QuestionFilter(Paged):
    key = Text(limits.KEY_LENGTH, required=False)
    status = Choice(STATUSES, required=False)
    topic = Text(limits.TOPIC_LENGTH, required=False)


class Questions(Endpoint):
    @operation("list_questions", Who.ANYONE, query=QuestionFilter(), returns=page_of(QuestionSerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """In order. Only hosts see drafts, questions yet to open, and private outcomes before the result."""
        found: Any = visible_questions(access).filter(
            **{name: query[name] for name in ("key", "topic") if name in query}
        )
        if "status" in query:
            found = [question for question in found if see(access, question).status == query["status"]]
        return paged(request, found, lambda page: _shown(access, page))

    @operation("add_question", Who.HOST, body=NewQuestionSerializer(), returns=QuestionSerializer, status=201)
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """It opens at once, unless it is a draft or has `opens_at`."""
        question = create_question(access.tournament, host=request.user, **with_shape(body))
        return QuestionSerializer(see(access, question)).data


class QuestionBatch(Endpoint):
    @operation(
        "add_questions", Who.HOST, body=NewQuestionsSerializer(), returns=QuestionsSerializer, status=201
    )
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """All or nothing."""
        specs = [_spec(fields) for fields in body["questions"]]
        add_questions(access.tournament, specs, host=request.user)
        return questions_keyed(access, [spec.key for spec in specs])


class Reopening(Endpoint):
    @operation("reopen_questions", Who.HOST, body=ReopeningSerializer(), returns=QuestionsSerializer)
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """Let closed, unresolved questions take forecasts again, all or nothing. Nothing else reopens one."""
        reopen_questions(access.tournament, body["questions"], host=request.user, closes_at=body["closes_at"])
        return questions_keyed(access, body["questions"])


class OneQuestion(Endpoint):
    @operation("read_question", Who.ANYONE, returns=QuestionSerializer)
    def get(self, request: Request, access: Access, number: int) -> Any:
        """Until the result, a private question looks open and then closed to everyone but its hosts."""
        return QuestionSerializer(seen_question(access, number=number)).data

    @operation(
        "change_question", Who.HOST, body=NewQuestionSerializer(partial=True), returns=QuestionSerializer
    )
    def patch(self, request: Request, access: Access, number: int, body: dict[str, Any]) -> Any:
        """Its key, kind, options, range and opening are fixed once it has forecasts."""
        question = seen_question(access, number=number).question
        update_question(question, host=request.user, **with_changed_shape(question, body))
        return QuestionSerializer(see(access, question)).data

    @operation("delete_question", Who.HOST, status=204)
    def delete(self, request: Request, access: Access, number: int) -> None:
        """Refused once it has forecasts or a resolution: annul it instead."""
        delete_question(seen_question(access, number=number).question, host=request.user)


class Closing(Endpoint):
    @operation("close_question", Who.HOST, returns=QuestionSerializer)
    def post(self, request: Request, access: Access, number: int) -> Any:
        """Move its close to now. One that has closed stays as it is. Refused under checkpoints."""
        question = seen_question(access, number=number).question
        close_question(question, host=request.user)
        return QuestionSerializer(see(access, question)).data


class Clarifications(Endpoint):
    @operation(
        "clarify_question",
        Who.HOST,
        body=ClarificationSerializer(),
        returns=ClarificationSerializer,
        status=201,
    )
    def post(self, request: Request, access: Access, number: int, body: dict[str, Any]) -> Any:
        """Pin a dated clarification to it. Those who have answered are told, on the page and by mail."""
        question = seen_question(access, number=number).question
        return ClarificationSerializer(clarify_question(question, body["text"], host=request.user)).data


def questions_keyed(access: Access, keys: list[str]) -> dict[str, Any]:
    return {"questions": _shown(access, list(visible_questions(access).filter(key__in=keys)))}


def _shown(access: Access, questions: list[Question]) -> Any:
    prefetch_related_objects(questions, "clarifications", "proposal__entrant")
    return QuestionSerializer([see(access, question) for question in questions], many=True).data


def _spec(fields: dict[str, Any]) -> QuestionSpec:
    try:
        return QuestionSpec(**with_shape(fields))
    except Invalid as refusal:
        raise refusal.about(fields["key"], line=0) from None


def with_changed_shape(old: Asking, changes: dict[str, Any]) -> dict[str, Any]:
    """Like `with_shape`, for changes. The rest of the old shape is kept, unless the kind changes."""
    if not changes.keys() & SHAPE_FIELDS:
        return changes
    kept = SHAPE_FIELDS if changes.get("kind", old.kind) == old.kind else ()
    return with_shape({name: getattr(old, name) for name in kept} | changes)


def with_shape(fields: dict[str, Any]) -> dict[str, Any]:
    """Replace the fields that describe a shape with one `shape`, which is how the features take them."""
    try:
        shape = read_shape(**{name: fields[name] for name in SHAPE_FIELDS if fields.get(name)})
    except BadShape as error:
        raise Invalid("bad_shape", str(error), item=error.field) from None
    return {name: value for name, value in fields.items() if name not in SHAPE_FIELDS} | {"shape": shape}
