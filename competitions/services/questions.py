"""Writing and changing questions."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils import timezone

from .. import limits
from ..errors import Conflict, Invalid, Refusal
from ..files import QuestionSpec
from ..models import Question, Tournament, User
from ..selectors.questions import Status, forecasting_status, past_cutoff
from ..shapes import BadValue, Shape, check_shape, folded, plain
from .changes import RUNNING, apply_changes, check_fields, host_action, record_amendment
from .tournaments import check_kinds, require_future

FIELDS = {"key", "title", "description", "topic", "shape", "draft", "private", "opens_at", "closes_at"}
FIXED_BY_FORECASTS = {"key", "kind", "options", "lower", "upper", "draft", "opens_at"}
FIXED_BY_CUTOFF = {"private", "topic"}  # both can move a score
SHOWN_AS_AMENDED = {"title", "description", "topic", "private", "closes_at"}


def create_question(tournament: Tournament, *, host: User | None, **fields: Any) -> Question:
    """Takes FIELDS. With no `closes_at` it follows the tournament's deadline; with no `key` it gets one."""
    with host_action(tournament, by=host, action="add question", stages=RUNNING) as entry:
        question = new_question(tournament, fields)
        _check_schedule(question)
        store_questions(tournament, [question])
        entry.subject = question.key
    return question


def add_questions(tournament: Tournament, specs: Sequence[QuestionSpec], *, host: User | None) -> None:
    """A file's questions, all or nothing."""
    with host_action(tournament, by=host, action="add questions", stages=RUNNING) as entry:
        questions = []
        for spec in specs:
            try:
                if spec.outcome or spec.annulled:
                    raise Invalid("has_outcome", "A new question cannot have an outcome yet.")
                questions.append(new_question(tournament, spec_fields(spec)))
                _check_schedule(questions[-1])
            except Refusal as refusal:
                raise refusal.about(spec.key, spec.line) from None
        store_questions(tournament, questions)
        entry.details = {"questions": ", ".join(question.key for question in questions)}


def update_question(question: Question, *, host: User, **fields: Any) -> None:
    """Takes FIELDS. `closes_at=None` returns it to the tournament's deadline."""
    tournament = question.tournament
    with host_action(
        tournament, by=host, action="change question", subject=question.key, stages=RUNNING
    ) as entry:
        question.refresh_from_db()
        question.tournament = tournament
        was_past_cutoff = past_cutoff(question)
        was_shown = forecasting_status(question, tournament, timezone.now()) not in (
            Status.DRAFT,
            Status.SCHEDULED,
        )
        columns = _columns(tournament, fields)
        if question.revealed and not question.has_own_close and not columns.get("has_own_close"):
            columns.pop("closes_at", None)  # it stopped following the deadline when it was revealed
        changes = entry.details = apply_changes(question, columns)
        _check_changes(question, changes, was_past_cutoff)
        question.had_cutoff = was_past_cutoff
        check_fields(question)
        _check_keys(tournament, [question])
        check_kinds(tournament, {question.kind})
        question.save()
        # Any question that entrants could read is versioned: asking whether it has forecasts would tell them.
        if was_shown and (
            shown := {name: changes[name] for name in sorted(changes.keys() & SHOWN_AS_AMENDED)}
        ):
            record_amendment(tournament, question, shown)


def delete_question(question: Question, *, host: User) -> None:
    with host_action(
        question.tournament, by=host, action="delete question", subject=question.key, stages=RUNNING
    ):
        question.refresh_from_db()
        if _in_use(question):
            raise Conflict("has_forecasts", "This question has forecasts or a resolution. Annul it instead.")
        question.delete()


def spec_fields(spec: QuestionSpec) -> dict[str, Any]:
    return {name: getattr(spec, name) for name in FIELDS - {"draft"}}


def new_question(tournament: Tournament, fields: Mapping[str, Any]) -> Question:
    """Numbered and checked, but not stored. Call inside a host action."""
    tournament.last_question_number += 1
    question = Question(tournament=tournament, number=tournament.last_question_number)
    apply_changes(question, _columns(tournament, {"closes_at": None, **fields}))
    question.key = question.key or _free_key(question)
    check_fields(question)
    return question


def store_questions(tournament: Tournament, questions: Sequence[Question]) -> None:
    if tournament.questions.count() + len(questions) > limits.QUESTIONS:
        raise Invalid("too_many", f"A tournament can have at most {limits.QUESTIONS:,} questions.")
    _check_keys(tournament, questions)
    check_kinds(tournament, {question.kind for question in questions})
    Question.objects.bulk_create(questions)
    tournament.save(update_fields=["last_question_number"])


def _free_key(question: Question) -> str:
    key = f"q{question.number}"
    while question.tournament.questions.filter(key__iexact=key).exists():
        key += f"-{question.number}"
    return key


def _columns(tournament: Tournament, fields: Mapping[str, Any]) -> dict[str, Any]:
    assert fields.keys() <= FIELDS
    columns = dict(fields)
    if "shape" in columns:
        columns |= _shape_columns(columns.pop("shape"))
    if "closes_at" in columns:
        own = columns["closes_at"]
        columns |= {"has_own_close": own is not None, "closes_at": own or tournament.closes_at}
    return columns


def _shape_columns(shape: Shape) -> dict[str, Any]:
    try:
        check_shape(shape)
    except BadValue as error:
        raise Invalid(
            "bad_shape", str(error), item="options" if shape.kind == "choice" else "upper"
        ) from None
    lower, upper = (plain(shape.lower), plain(shape.upper)) if shape.kind == "numeric" else ("", "")
    return {"kind": shape.kind, "options": list(shape.options), "lower": lower, "upper": upper}


def _in_use(question: Question) -> bool:
    return question.forecasts.exists() or question.resolutions.exists()


def _check_changes(question: Question, changes: Mapping[str, Any], was_past_cutoff: bool) -> None:
    if (fixed := sorted(changes.keys() & FIXED_BY_FORECASTS)) and _in_use(question):
        message = "A question's key, kind, options, range and opening are fixed once it has forecasts."
        raise Conflict("has_forecasts", message, item=fixed[0])
    ended = was_past_cutoff or question.revealed or question.resolution_id is not None
    if (fixed := sorted(changes.keys() & FIXED_BY_CUTOFF)) and ended:
        raise Conflict(
            "past_cutoff", "A question's private flag and topic lock at its cutoff.", item=fixed[0]
        )
    if "closes_at" in changes and question.revealed:
        raise Conflict("revealed", "This question can never take forecasts again.", item="closes_at")
    if changes.keys() & {"closes_at", "opens_at", "draft"}:
        _check_schedule(question)


def _check_schedule(question: Question) -> None:
    if not question.draft:
        require_future(question.closes_at)
    if question.opens_at and question.closes_at and question.opens_at >= question.closes_at:
        raise Invalid("closes_before_opening", "A question must open before it closes.", item="opens_at")


def _check_keys(tournament: Tournament, questions: Sequence[Question]) -> None:
    """Files match keys in any letter case, so two that differ only in case are the same."""
    others = tournament.questions.exclude(pk__in=[question.pk for question in questions if question.pk])
    taken = {folded(key) for key in others.values_list("key", flat=True)}
    for question in questions:
        if folded(question.key) in taken:
            raise Conflict(
                "key_taken", f"There is already a question with the key “{question.key}”.", item="key"
            )
        taken.add(folded(question.key))
