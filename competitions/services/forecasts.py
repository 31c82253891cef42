"""The one place that decides whether a forecast is in time, for forms, uploads and the API."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from django.db import connection, transaction
from django.utils import timezone

from .. import limits, signals
from ..errors import Conflict, Fault, Forbidden, Invalid
from ..models import Entrant, Forecast, Question, Submission, Tournament
from ..selectors.lists import opened_questions
from ..selectors.questions import Status, forecasting_status
from ..selectors.quick import select_values
from ..shapes import BadValue, Shape, Units
from .locks import share_lock

ForecastRow = tuple[int, int, str, datetime | None, str]  # entrant id, question id, packed, made_at, note


@dataclass(frozen=True)
class Answer:
    """A forecast on its way in. `shape` is the question's as the answer was read, in case it changes."""

    key: str
    shape: Shape
    units: Units
    note: str = ""

    @classmethod
    def to(cls, question: Question, numbers: Sequence[Decimal], note: str = "") -> "Answer":
        shape = question.shape
        try:
            return cls(question.key, shape, shape.forecast_units(numbers), note)
        except BadValue as error:
            raise Invalid("bad_value", str(error), item=question.key) from None


@dataclass(frozen=True)
class Accepted:
    answers: list[Answer]
    late: list[Question]
    made_at: datetime
    replayed: bool = False


def submit_forecasts(
    tournament: Tournament,
    entrant: Entrant,
    answers: Sequence[Answer],
    *,
    skip_late: bool = False,
    idempotency_key: str = "",
) -> Accepted:
    """All or nothing, unless `skip_late` lets the rest be saved without those whose question has closed."""
    _check_batch(answers, idempotency_key)
    with transaction.atomic():
        share_lock(tournament)
        _require_active(tournament, entrant)
        # The clock is read under the lock: a resolution comes wholly before this forecast or wholly after.
        now = timezone.now()
        if idempotency_key and (first_made_at := _remember(entrant, idempotency_key, answers, now)):
            return Accepted(list(answers), [], first_made_at, replayed=True)
        questions = _questions_answered(tournament, answers, now)
        late = [
            question
            for question in questions.values()
            if forecasting_status(question, tournament, now) != Status.OPEN
        ]
        if late and not skip_late:
            faults = [Fault(question.key, "closed", f"“{question.title}” has closed.") for question in late]
            raise Conflict("closed", f"{faults[0].message} Nothing was saved.", faults=faults)
        late_keys = {question.key for question in late}
        in_time = [answer for answer in answers if answer.key not in late_keys]
        insert_forecasts(
            (entrant.pk, questions[answer.key].pk, Forecast.pack(answer.units), now, answer.note)
            for answer in in_time
        )
        if in_time:
            signals.send_on_commit(signals.forecast_accepted, tournament, entrant=entrant, forecasts=in_time)
    return Accepted(in_time, late, now)


def insert_forecasts(rows: Iterable[ForecastRow]) -> None:
    """Plain SQL, because building model instances is most of the cost of a large batch."""
    target = f"{Forecast._meta.db_table} (entrant_id, question_id, packed, made_at, note)"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            adapt = connection.ops.adapt_datetimefield_value
            adapted = [
                (entrant, question, packed, adapt(at), note) for entrant, question, packed, at, note in rows
            ]
            cursor.executemany(f"INSERT INTO {target} VALUES (%s, %s, %s, %s, %s)", adapted)


def _check_batch(answers: Sequence[Answer], idempotency_key: str) -> None:
    if len(answers) > limits.BATCH:
        raise Invalid("too_many", f"Send at most {limits.BATCH:,} forecasts at once.")
    if len(idempotency_key) > limits.KEY_LENGTH:
        raise Invalid("too_long", f"Use at most {limits.KEY_LENGTH} characters.", item="Idempotency-Key")
    seen: set[str] = set()
    for answer in answers:
        if answer.key in seen:
            raise Invalid("duplicate", f"Question “{answer.key}” is answered twice.", item=answer.key)
        if len(answer.note) > limits.NOTE_LENGTH:
            raise Invalid(
                "too_long", f"A note takes at most {limits.NOTE_LENGTH:,} characters.", item=answer.key
            )
        seen.add(answer.key)


def _require_active(tournament: Tournament, entrant: Entrant) -> None:
    if not select_values(
        Entrant, ("id",), id=entrant.pk, tournament=tournament.pk, status=Entrant.Status.ACTIVE
    ):
        raise Forbidden("not_an_entrant", "Only an active entrant of this tournament can forecast.")
    [[tournament.sealed_at]] = select_values(Tournament, ("sealed_at",), id=tournament.pk)


def _questions_answered(
    tournament: Tournament, answers: Sequence[Answer], now: datetime
) -> dict[str, Question]:
    questions = opened_questions(tournament, [answer.key for answer in answers], now)
    for answer in answers:
        question = questions.get(answer.key)
        if question is None:
            raise Invalid(
                "unknown_question", f"This tournament has no question “{answer.key}”.", item=answer.key
            )
        if question.shape != answer.shape:
            raise Conflict("question_changed", f"“{question.title}” has just been changed.", item=answer.key)
    return questions


def _remember(entrant: Entrant, key: str, answers: Sequence[Answer], now: datetime) -> datetime | None:
    """When this request was first stored, or None if that is now."""
    content = repr([(answer.key, answer.units, answer.note) for answer in answers])
    fingerprint = hashlib.sha256(content.encode()).hexdigest()
    first, created = Submission.objects.get_or_create(
        entrant=entrant, key=key, defaults={"fingerprint": fingerprint, "made_at": now}
    )
    if first.fingerprint != fingerprint:
        message = "This Idempotency-Key was already used for different forecasts."
        raise Conflict("idempotency_key_reused", message, item="Idempotency-Key")
    return None if created else first.made_at
