from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.fields import empty
from rest_framework.request import Request

from ...core import limits
from ...core.errors import Invalid
from ...formats.questions.cutoffs import count_cut_off, cutoff_for
from ...formats.questions.files.outcomes import KNOWN_WORDS, OutcomeRow
from ...formats.questions.resolutions import (
    annul_question,
    resolve_question,
    resolve_questions,
    unresolve_question,
)
from ...formats.questions.status import see, seen_question
from ...people.access import Access
from ..base import Endpoint, Who, operation
from ..fields import Body, Flag, Moment, Scalar, Several, Text
from .questions import QuestionSerializer, QuestionsSerializer, questions_keyed


@extend_schema_field(
    {"anyOf": [{"type": "string", "format": "date-time"}, {"type": "string", "enum": list(KNOWN_WORDS)}]}
)
class KnownAt(Moment):
    def run_validation(self, data: Any = empty) -> Any:
        return data if data in KNOWN_WORDS else super().run_validation(data)


def _confirmation() -> Flag:
    return Flag(
        required=False,
        help_text="True to go ahead although a time cuts off forecasts, or a number is outside its range.",
    )


class EndingSerializer(Body):
    outcome = Scalar(required=False, help_text="yes or no (or true, false, 1, 0), an option, or a number.")
    source = Text(limits.NOTE_LENGTH, required=False)  # type: ignore[assignment]
    known_at = KnownAt(
        required=False,
        allow_null=True,
        help_text="When the outcome became known: forecasts from then on do not count. "
        "By default an earlier resolution's moment, or else now. A private question that is still open has "
        "no default: give a time, `now`, or `hosts_only` to let forecasts count until its close.",
    )
    annulled = Flag(required=False, help_text="True, with a reason, in place of the three above.")
    reason = Text(limits.NOTE_LENGTH, required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        annulled = attrs.pop("annulled", False)
        needed, barred = (
            ("reason", {"outcome", "source", "known_at"}) if annulled else ("outcome", {"reason"})
        )
        if extra := sorted(attrs.keys() & barred):
            raise ValidationError({extra[0]: "Give an outcome and its source, or annul with a reason."})
        if not attrs.get(needed):
            raise ValidationError({needed: "This field is required."}, "required")
        return attrs


class OneEndingSerializer(EndingSerializer):
    confirmed = _confirmation()


class KeyedEndingSerializer(EndingSerializer):
    question = Text(limits.KEY_LENGTH, help_text="Its key.")


class EndingsSerializer(Body):
    resolutions = Several(KeyedEndingSerializer(), limits.QUESTIONS, allow_empty=False)
    confirmed = _confirmation()


class CutOffQuery(serializers.Serializer):
    known_at = Moment()


class CutOffSerializer(serializers.Serializer):
    cutoff = Moment()
    forecasts_cut_off = serializers.IntegerField()


class Resolution(Endpoint):
    @operation("resolve_question", Who.HOST, body=OneEndingSerializer(), returns=QuestionSerializer)
    def put(self, request: Request, access: Access, number: int, body: dict[str, Any]) -> Any:
        """Resolve, re-resolve or annul. The boards follow shortly, and say `updating` until then."""
        question = seen_question(access, number=number).question
        if "outcome" in body:
            resolve_question(question, host=request.user, **body)
        else:
            annul_question(question, host=request.user, reason=body["reason"])
        return QuestionSerializer(see(access, question)).data

    @operation("undo_resolution", Who.HOST, status=204)
    def delete(self, request: Request, access: Access, number: int) -> None:
        """Take the question off the boards. If entrants saw how it ended, it stays closed."""
        unresolve_question(seen_question(access, number=number).question, host=request.user)


class CutOff(Endpoint):
    @operation("preview_cutoff", Who.HOST, query=CutOffQuery(), returns=CutOffSerializer)
    def get(self, request: Request, access: Access, number: int, query: dict[str, Any]) -> Any:
        """How many forecasts would stop counting if the outcome became known at this moment."""
        question = seen_question(access, number=number).question
        cutoff = cutoff_for(question, query["known_at"])
        return CutOffSerializer({"cutoff": cutoff, "forecasts_cut_off": count_cut_off(question, cutoff)}).data


class ResolutionBatch(Endpoint):
    @operation("resolve_questions", Who.HOST, body=EndingsSerializer(), returns=QuestionsSerializer)
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """Resolve or annul many, all or nothing."""
        rows = [_row(ending) for ending in body["resolutions"]]
        keys = [row.key for row in rows]
        _check_keys(access, keys)
        resolve_questions(access.tournament, rows, host=request.user, confirmed=body.get("confirmed", False))
        return questions_keyed(access, keys)


def _row(ending: dict[str, Any]) -> OutcomeRow:
    return OutcomeRow(
        key=ending["question"],
        outcome=ending.get("outcome"),
        annulled="outcome" not in ending,
        known_at=ending.get("known_at"),
        source=ending.get("reason") or ending.get("source"),
        line=0,
    )


def _check_keys(access: Access, keys: list[str]) -> None:
    known = set(access.tournament.questions.values_list("key", flat=True))
    seen = set()
    for key in keys:
        if key not in known:
            raise Invalid("unknown_question", f"This tournament has no question “{key}”.", item=key)
        if key in seen:
            raise Invalid("duplicate", f"Question “{key}” is resolved twice.", item=key)
        seen.add(key)
