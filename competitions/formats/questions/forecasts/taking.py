"""The one place that decides whether a forecast is in time, for forms, uploads and the API."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cache, partial

from django.db import connection, transaction
from django.utils import timezone

from competitions import signals
from competitions.core import limits
from competitions.core.errors import Conflict, Fault, Forbidden, Invalid
from competitions.core.locks import lock_row, share_lock
from competitions.core.times import TICK
from competitions.jobs.runs import queue_scoring
from competitions.models import (
    Entrant,
    Forecast,
    Question,
    Resolution,
    StandingForecasts,
    Tournament,
    User,
)
from competitions.people.access import entries_of
from competitions.people.bots import lead_if_first
from competitions.people.entry import enter_as_host
from competitions.people.idempotency import KeyedRequest, check_idempotency_key
from scoring.grid import Kept
from scoring.kinds import Shape
from scoring.kinds.text import BadValue, pack

from ..closes import note_closes
from ..crowd.queueing import queue_crowd
from ..status import UNOPENED, forecasting_status, in_time
from .reasoning import attach_reasoning

READ_UNDER_LOCK = 20  # answers; a larger batch is read before the lock, so that no writer waits for that

# Every forecast asks both, and the ORM takes longer to write them than the database does to answer.
WITH_ENTRANT = (
    f"SELECT id, sealed_at FROM {Tournament._meta.db_table} WHERE id = %s "
    f"AND id = (SELECT tournament_id FROM {Entrant._meta.db_table} WHERE id = %s AND status = %s)"
)
LATER = (
    f"SELECT id, made_at FROM {Forecast._meta.db_table} "
    "WHERE entrant_id = %s AND question_id IN ({asked}) AND made_at > %s"
)

PackedForecast = tuple[int, int, str, datetime | None, str]  # entrant id, question id, packed, made_at, note


@dataclass(frozen=True)
class Answer:
    """A forecast on its way in. `shape` is the question's as the answer was read, in case it changes."""

    key: str
    shape: Shape
    units: Kept
    note: str = ""
    reasoning: str = ""

    @classmethod
    def to(
        cls, question: Question, numbers: Sequence[Decimal], note: str = "", reasoning: str = ""
    ) -> "Answer":
        shape = question.shape
        try:
            return cls(question.key, shape, shape.forecast_units(numbers), note, reasoning)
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
    entrant: Entrant | None,
    answers: Sequence[Answer],
    *,
    arrived_at: datetime | None = None,
    skip_late: bool = False,
    author: User | None = None,
) -> Accepted:
    """Take answers that were read earlier, from a page or a file, if their questions' shapes still match."""
    keys = [answer.key for answer in answers]
    return take_forecasts(
        tournament,
        entrant,
        keys,
        partial(_unchanged, answers),
        arrived_at=arrived_at,
        skip_late=skip_late,
        author=author,
    )


def take_forecasts(
    tournament: Tournament,
    entrant: Entrant | None,
    keys: list[str],
    read: Callable[[dict[str, Question]], Sequence[Answer]],
    *,
    arrived_at: datetime | None = None,
    skip_late: bool = False,
    author: User | None = None,
    idempotency_key: str = "",
) -> Accepted:
    """Store forecasts: all or none, unless `skip_late` leaves out those whose question has closed.

    `read` gives the answers, from those of the keys' questions that entrants know of. They are judged by
    `arrived_at`, which is when the server had the whole request, however long ago. With no `entrant`, they
    are the first of the `author`, who is a host.
    """
    arrived_at = arrived_at or timezone.now()
    author = None if entrant and entrant.is_walk_in else author  # which is Django's anonymous user
    if len(keys) > READ_UNDER_LOCK:
        read = partial(_unchanged, read(_opened_questions(tournament, keys)))
    with transaction.atomic():
        share_lock(tournament)  # a resolution comes wholly before this forecast or wholly after
        entrant = entrant or enter_as_host(tournament, author)
        require_active(tournament, entrant, author)
        questions = _opened_questions(tournament, keys)
        answers = read(questions)
        _check_batch(answers, idempotency_key)
        if entrant.is_walk_in and any(answer.reasoning for answer in answers):
            raise Forbidden(
                "needs_account", "Others read reasoning, so it needs an account. Clear it, and save."
            )
        made_at = time_of_forecasts(entrant, list(questions.values()), arrived_at)
        if idempotency_key and (first_made_at := _keyed(entrant, idempotency_key, answers).remember(made_at)):
            return Accepted(list(answers), [], first_made_at, replayed=True)

        late = {key: each for key, each in questions.items() if not in_time(each, tournament, made_at)}
        taken = [answer for answer in answers if answer.key not in late] if skip_late or not late else []
        if taken:
            lead_if_first(entrant)
            insert_forecasts(
                (entrant.pk, questions[answer.key].pk, pack(answer.units), made_at, answer.note)
                for answer in taken
            )
            if reasoned := [each for each in taken if each.reasoning]:
                attach_reasoning(
                    {(entrant.pk, questions[each.key].pk, made_at): each.reasoning for each in reasoned},
                    among=entrant.forecasts.filter(question__in=questions.values(), made_at=made_at),
                    author=author,
                )
            _score_again_if_overtaken(tournament, [questions[answer.key] for answer in taken], made_at)
            queue_crowd(tournament)
            signals.send_on_commit(signals.forecast_accepted, tournament, entrant=entrant, forecasts=taken)
        else:
            transaction.set_rollback(True)  # so that it uses up no idempotency key, and makes no host's entry
    if late:
        note_closes(tournament)
    if late and not skip_late:
        faults = [Fault(key, "closed", f"“{question.title}” has closed.") for key, question in late.items()]
        raise Conflict("closed", f"{faults[0].message} Nothing was saved.", faults=faults)
    return Accepted(taken, list(late.values()), made_at)


def insert_forecasts(rows: Iterable[PackedForecast]) -> None:
    """Insert with plain SQL, because building model instances is most of the cost of a large batch."""
    target = f"{Forecast._meta.db_table} (entrant_id, question_id, packed, made_at, note)"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            adapt = cache(connection.ops.adapt_datetimefield_value)  # many rows share a time
            adapted = [
                (entrant, question, packed, adapt(at), note) for entrant, question, packed, at, note in rows
            ]
            cursor.executemany(f"INSERT INTO {target} VALUES (%s, %s, %s, %s, %s)", adapted)


def time_of_forecasts(entrant: Entrant, questions: list[Question], arrived_at: datetime) -> datetime:
    """The time to store with new forecasts, which is normally when they arrived.

    If the clock has stepped back, it is no earlier than an update or a cutoff that came before them.
    """
    asked = ", ".join(str(question.pk) for question in questions) or "NULL"
    later = Forecast.objects.raw(LATER.format(asked=asked), [entrant.pk, arrived_at])
    latest, cutoff = max(filter(None, (each.made_at for each in later)), default=None), None
    if private := [question.pk for question in questions if question.private]:
        resolved = Question.objects.filter(pk__in=private, resolution__annulled=False)
        cutoff = max(resolved.values_list("resolution__cutoff", flat=True), default=None)
    # A moment that is not in the future did come later, and only overtook these on the way to the database.
    now = timezone.now()
    ahead = [latest + TICK if latest and latest > now else None, cutoff if cutoff and cutoff > now else None]
    return max(filter(None, ahead), default=arrived_at)


def check_texts(key: str, note: str, reasoning: str) -> None:
    if len(note) > limits.NOTE_LENGTH:
        raise Invalid("too_long", f"A note takes at most {limits.NOTE_LENGTH:,} characters.", item=key)
    if len(reasoning) > limits.TEXT_LENGTH:
        raise Invalid("too_long", f"Reasoning takes at most {limits.TEXT_LENGTH:,} characters.", item=key)


def _check_batch(answers: Sequence[Answer], idempotency_key: str) -> None:
    if len(answers) > limits.BATCH:
        raise Invalid("too_many", f"Send at most {limits.BATCH:,} forecasts at once.")
    check_idempotency_key(idempotency_key)
    seen: set[str] = set()
    for answer in answers:
        if answer.key in seen:
            raise Invalid("duplicate", f"Question “{answer.key}” is answered twice.", item=answer.key)
        check_texts(answer.key, answer.note, answer.reasoning)
        seen.add(answer.key)


def require_active(tournament: Tournament, entrant: Entrant, author: User | None) -> None:
    status = Entrant.Status.HOST if entrant.is_host else Entrant.Status.ACTIVE
    may_have_left = author and tournament.team_size > 1 and not entrant.is_host
    has_left = may_have_left and not entries_of(author).filter(pk=entrant.pk).exists()
    found = Tournament.objects.raw(WITH_ENTRANT, [tournament.pk, entrant.pk, status.value])
    if has_left or not found:
        raise Forbidden("not_an_entrant", "Only an active entrant of this tournament can forecast.")
    tournament.sealed_at = found[0].sealed_at


def _opened_questions(tournament: Tournament, keys: list[str]) -> dict[str, Question]:
    asked = tournament.questions.filter(key__in=keys).defer("description").order_by()
    found, now = sorted(asked, key=lambda question: question.number), timezone.now()
    return {each.key: each for each in found if forecasting_status(each, tournament, now) not in UNOPENED}


def _unchanged(answers: Sequence[Answer], questions: dict[str, Question]) -> Sequence[Answer]:
    for answer in answers:
        question = questions.get(answer.key)
        if question is None:
            raise Invalid(
                "unknown_question", f"This tournament has no question “{answer.key}”.", item=answer.key
            )
        if question.shape != answer.shape:
            raise Conflict("question_changed", f"“{question.title}” has just been changed.", item=answer.key)
    return answers


def _score_again_if_overtaken(tournament: Tournament, questions: list[Question], made_at: datetime) -> None:
    """Queue scoring if a private question was resolved, and perhaps scored, while these forecasts waited."""
    private = [question for question in questions if question.private]
    if private and Resolution.objects.filter(question__in=private, cutoff__gt=made_at).exists():
        lock_row(tournament)
        StandingForecasts.objects.filter(question__in=private, cutoff__gt=made_at).delete()
        queue_scoring(tournament, public=False)


def _keyed(entrant: Entrant, key: str, answers: Sequence[Answer]) -> KeyedRequest:
    content = repr([(each.key, each.units, each.note, *filter(None, [each.reasoning])) for each in answers])
    return KeyedRequest(entrant, key, content.encode(), "different forecasts")
