"""Writing and changing questions."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db.models import Max, Q
from django.utils import timezone

from competitions.core import limits
from competitions.core.errors import Conflict, Invalid, Refusal
from competitions.core.options_and_ranges import SHAPE_FIELDS, check_shape, shape_columns
from competitions.models import Question, Tournament, User
from competitions.models.discussion import SHOWN_WITH_THE_CROWD, UNREAD
from competitions.people.host_actions import RUNNING, host_action
from competitions.tournaments.amendments import apply_changes, check_fields, record_amendment
from competitions.tournaments.closes import closing_now, require_future
from competitions.tournaments.settings import require_supported_kinds
from scoring import registry
from scoring.kinds import KINDS, Shape
from scoring.kinds.text import BadValue, folded

from ..capacity import require_capacity
from .checkpoints import SCHEDULE_FIELDS, has_begun, require_schedule
from .files.questions import QuestionSpec
from .status import UNOPENED, Status, forecasting_status, reopenable_questions

FIELDS = {"key", "title", "description", "topic", "shape", "draft", "private", "opens_at", "closes_at"}
FIXED_BY_FORECASTS = {"key", *SHAPE_FIELDS, "draft", "opens_at"}
FIXED_BY_CUTOFF = {"private", "topic"}  # both can move a score
SHOWN_AS_AMENDED = {"title", "description", "topic", "private", "closes_at"}


def create_question(tournament: Tournament, *, host: User | None, **fields: Any) -> Question:
    """Add a question from `FIELDS`.

    With no `closes_at` it follows the deadline; with no `key` it gets one.
    """
    with host_action(tournament, by=host, action="add question", stages=RUNNING) as entry:
        question = new_question(tournament, fields)
        check_schedule(question)
        store_questions(tournament, [question])
        entry.subject = question.key
    return question


def add_questions(
    tournament: Tournament, specs: Sequence[QuestionSpec], *, host: User | None, draft: bool = False
) -> None:
    """Add a file's questions, all or none."""
    with host_action(tournament, by=host, action="add questions", stages=RUNNING) as entry:
        questions, refusals, taken = [], [], _keys_taken(tournament)
        for spec in specs:
            try:
                if spec.outcome or spec.annulled or spec.hosts_only_outcome:
                    raise Invalid("has_outcome", "A new question cannot have an outcome yet.")
                questions.append(new_question(tournament, spec_fields(spec) | {"draft": draft}))
                check_schedule(questions[-1])
                _take_key(questions[-1], taken)
            except Refusal as refusal:
                refusals.append(refusal.about(spec.key, spec.line))
        if refusals:
            raise Refusal.together(refusals)
        store_questions(tournament, questions)
        entry.details = {"questions": ", ".join(question.key for question in questions)}


def update_question(question: Question, *, host: User, **fields: Any) -> None:
    """Change any of a question's `FIELDS`. `closes_at=None` returns it to the tournament's deadline."""
    tournament = question.tournament
    with host_action(
        tournament, by=host, action="change question", subject=question.key, stages=RUNNING
    ) as entry:
        question.refresh_from_db()
        question.tournament = tournament
        was_shown = forecasting_status(question, tournament, timezone.now()) not in UNOPENED
        columns, begun = _columns(tournament, fields), has_begun(question, tournament)
        has_closed = question.revealed or question.close_passed
        if has_closed and not question.has_own_close and not columns.get("has_own_close"):
            columns.pop("closes_at", None)  # it stopped following the deadline when it closed
        changes = entry.details = apply_changes(question, columns)
        if begun and (moved := sorted(changes.keys() & SCHEDULE_FIELDS)):
            message = "This question's first checkpoint has passed, so its opening and close are fixed."
            raise Conflict("schedule_fixed", message, item=moved[0])
        if changes.keys() & {"draft", "opens_at"}:
            question.shown_at = timezone.now()
        _check_changes(question, changes)
        check_fields(question)
        _check_keys(tournament, [question])
        if "kind" in changes:
            check_kinds(tournament, {question.kind})
        question.save()
        if "kind" in changes or ("options" in changes and len(question.options) > len(changes["options"][0])):
            require_capacity(tournament)
        # Any question that entrants could read is versioned: asking whether it has forecasts would tell them.
        if was_shown and (
            shown := {name: changes[name] for name in sorted(changes.keys() & SHOWN_AS_AMENDED)}
        ):
            record_amendment(tournament, question, shown)


def close_question(question: Question, *, host: User) -> None:
    """Move an open question's close to now. One that has closed already stays as it is.

    A resolved private question closes like any other, because to entrants it looks open.
    """
    tournament = question.tournament
    with host_action(
        tournament, by=host, action="close question", subject=question.key, stages=RUNNING
    ) as entry:
        question.refresh_from_db()
        question.tournament = tournament
        if tournament.checkpoints > 1:
            message = "Under checkpoints a question's schedule is fixed, so it cannot be closed now."
            raise Conflict("schedule_fixed", message)
        status = forecasting_status(question, tournament, timezone.now())
        if status in UNOPENED:
            raise Conflict("not_opened", "This question has not opened yet.")
        if status != Status.OPEN:
            entry.action = ""
            return
        close = closing_now(question.forecasts.aggregate(last=Max("made_at"))["last"])
        record_amendment(tournament, question, apply_changes(question, {"closes_at": close}))
        question.has_own_close = question.close_passed = True
        question.save(update_fields=["closes_at", "has_own_close", "close_passed"])


def reopen_questions(
    tournament: Tournament, keys: Sequence[str], *, host: User, closes_at: datetime | None
) -> None:
    """Reopen closed questions, all or none. With no `closes_at` they follow the tournament's deadline."""
    with host_action(tournament, by=host, action="reopen", subject=", ".join(keys), stages=RUNNING) as entry:
        questions = reopenable_questions(tournament).filter(key__in=keys)
        old_closes = {question: question.closes_at for question in questions}
        if barred := sorted(set(keys) - {question.key for question in old_closes}):
            message = (
                "“{}” cannot reopen: it is not closed, is resolved, has had checkpoints, or entrants could "
                "have seen its crowd or how it ended."
            )
            raise Refusal.together(
                [Conflict("cannot_reopen", message.format(key), item=key) for key in barred]
            )
        _require_comments_read(tournament)
        columns = _columns(tournament, {"closes_at": closes_at})
        require_future(columns["closes_at"])
        entry.details = {"closes_at": columns["closes_at"]}
        questions.update(**columns, close_passed=False, had_cutoff=True)
        tournament.reopened = True
        tournament.save(update_fields=["reopened"])
        for question, old_close in old_closes.items():
            record_amendment(tournament, question, {"closes_at": [old_close, columns["closes_at"]]})


def delete_question(question: Question, *, host: User) -> None:
    with host_action(
        question.tournament, by=host, action="delete question", subject=question.key, stages=RUNNING
    ) as entry:
        question.refresh_from_db()
        entry.details = {"title": question.title}
        if _in_use(question):
            raise Conflict("has_forecasts", "This question has forecasts or a resolution. Annul it instead.")
        question.delete()


def spec_fields(spec: QuestionSpec) -> dict[str, Any]:
    return {name: getattr(spec, name) for name in FIELDS - {"draft"}}


def new_question(tournament: Tournament, fields: Mapping[str, Any]) -> Question:
    """A question that is numbered and checked, but not stored. Call it inside a host action."""
    tournament.last_question_number += 1
    question = Question(
        tournament=tournament, number=tournament.last_question_number, shown_at=timezone.now()
    )
    apply_changes(question, _columns(tournament, {"closes_at": None, **fields}))
    question.key = question.key or _free_key(question)
    check_fields(question)
    return question


def store_questions(tournament: Tournament, questions: Sequence[Question]) -> None:
    if tournament.format != Tournament.Format.QUESTIONS:
        raise Conflict("wrong_format", "A tournament of this format takes no questions.")
    if tournament.questions.count() + len(questions) > limits.QUESTIONS:
        raise Invalid("too_many", f"A tournament can have at most {limits.QUESTIONS:,} questions.")
    _check_keys(tournament, questions)
    check_kinds(tournament, {question.kind for question in questions})
    Question.objects.bulk_create(questions)
    tournament.save(update_fields=["last_question_number"])
    require_capacity(tournament)


def check_kinds(tournament: Tournament, kinds: set[Any]) -> None:
    require_supported_kinds(tournament, kinds)
    if not all(can_score(tournament, kind) for kind in kinds):
        raise Invalid(
            "unsupported_kind",
            f"{registry.get(tournament.mechanism).title} cannot score a question that takes one number. "
            "Ask for a low, a middle and a high value instead, or choose another mechanism.",
            item="kind",
        )


def can_score(tournament: Tournament, kind: str) -> bool:
    """Whether the official mechanism can score this kind of question.

    A log score needs the chance that was given to the outcome, and a single number gives none.
    """
    return registry.get(tournament.mechanism).rests_on_losses or bool(KINDS[kind].least_chance)


def _free_key(question: Question) -> str:
    key = f"q{question.number}"
    while question.tournament.questions.filter(key__iexact=key).exists():
        key += f"-{question.number}"
    return key


def _columns(tournament: Tournament, fields: Mapping[str, Any]) -> dict[str, Any]:
    assert fields.keys() <= FIELDS
    columns = dict(fields)
    if "shape" in columns:
        columns |= checked_shape_columns(columns.pop("shape"))
    if "closes_at" in columns:
        own = columns["closes_at"]
        columns |= {"has_own_close": own is not None, "closes_at": own or tournament.closes_at}
    return columns


def checked_shape_columns(shape: Shape) -> dict[str, Any]:
    try:
        check_shape(shape)
    except BadValue as error:
        raise Invalid("bad_shape", str(error), item="options" if shape.has_options else "upper") from None
    return shape_columns(shape)


def _require_comments_read(tournament: Tournament) -> None:
    """While nothing is open comments need no approval, so one may have given a forecast away."""
    shown = Q(for_hosts=False) | Q(question__revealed=True)
    if tournament.crowd != Tournament.Crowd.RESOLVED:
        shown |= Q(question__private=False, question__close_passed=True)
    if tournament.comments.filter(UNREAD, shown).exists():
        raise Conflict(
            "unread_comments",
            "Entrants may have seen comments that no host has read. Deal with them under “Comments”, in "
            "“All unread”. Then reopen a question only if none gave away a forecast on it.",
        )


def _in_use(question: Question) -> bool:
    return bool(question.hosts_only_outcome) or question.forecasts.exists() or question.resolutions.exists()


def _check_changes(question: Question, changes: Mapping[str, Any]) -> None:
    if (fixed := sorted(changes.keys() & FIXED_BY_FORECASTS)) and _in_use(question):
        message = "A question's key, kind, options, range and opening are fixed once it has forecasts."
        raise Conflict("has_forecasts", message, item=fixed[0])
    ended = question.had_cutoff or question.close_passed or has_begun(question, question.tournament)
    if (fixed := sorted(changes.keys() & FIXED_BY_CUTOFF)) and ended:
        raise Conflict(
            "past_cutoff",
            "A question's private flag and topic lock at its cutoff or first checkpoint.",
            item=fixed[0],
        )
    shown = question.crowd_points.filter(for_entrants=True)
    if "private" in changes and question.tournament.shows_open_crowd and shown.exists():
        raise Conflict(
            "crowd_shown", "This question has a live crowd, so its private flag is fixed.", item="private"
        )
    discussed = question.comments.filter(SHOWN_WITH_THE_CROWD)
    if "private" in changes and question.private and discussed.exists():
        message = "Entrants may have read each other's comments on this question, so it cannot be private."
        raise Conflict("comments_shown", message, item="private")
    if "closes_at" in changes and question.revealed:
        raise Conflict("revealed", "This question can never take forecasts again.", item="closes_at")
    if "closes_at" in changes and question.close_passed:
        raise Conflict(
            "closed", "This question has closed. Reopen it to give it a new close.", item="closes_at"
        )
    if changes.keys() & {"closes_at", "opens_at", "draft"}:
        check_schedule(question)


def check_schedule(question: Question) -> None:
    if not question.draft:
        require_future(question.closes_at)
    if question.opens_at and question.closes_at and question.opens_at >= question.closes_at:
        raise Invalid("closes_before_opening", "A question must open before it closes.", item="opens_at")
    require_schedule(question, question.tournament)


def _check_keys(tournament: Tournament, questions: Sequence[Question]) -> None:
    taken = _keys_taken(tournament, but=[question.pk for question in questions if question.pk])
    for question in questions:
        _take_key(question, taken)


def _keys_taken(tournament: Tournament, but: Sequence[int] = ()) -> set[str]:
    """The keys in use, case-folded, because files match keys in any letter case."""
    return set(map(folded, tournament.questions.exclude(pk__in=but).values_list("key", flat=True)))


def _take_key(question: Question, taken: set[str]) -> None:
    if folded(question.key) in taken:
        raise Conflict("key_taken", f"There is already a question with the key “{question.key}”.", item="key")
    taken.add(folded(question.key))
