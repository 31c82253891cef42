"""Resolving, annulling and undoing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from .. import signals
from ..errors import Conflict, Invalid, Refusal
from ..files import OutcomeRow
from ..models import AuditEntry, Question, Resolution, Tournament, User
from ..selectors.forecasts import count_cut_off
from ..selectors.questions import Status, earlier_known_at, forecasting_status
from ..shapes import BadValue
from .changes import host_action, queue_scoring, require_reason

TICK = timedelta(microseconds=1)


def resolve_question(
    question: Question, outcome: str, *, host: User, source: str = "", known_at: datetime | None = None
) -> None:
    """Also re-resolves. Without `known_at`, an earlier resolution's moment is kept, or else it is now."""
    with _changing_outcome(question, host, "resolve", source) as entry:
        try:
            outcome = question.shape.read_outcome(outcome)
        except BadValue as error:
            raise Invalid("bad_outcome", str(error), item="outcome") from None
        resolution = _record(question, host, known_at, outcome=outcome, source=source)
        question.had_cutoff = True
        cut_off = count_cut_off(question, resolution.cutoff)
        entry.details = {"outcome": outcome, "cutoff": resolution.cutoff, "forecasts cut off": cut_off}


def annul_question(question: Question, *, host: User, reason: str) -> None:
    with _changing_outcome(question, host, "annul", require_reason(reason)):
        _record(question, host, None, annulled=True, source=reason)


def unresolve_question(question: Question, *, host: User, reason: str = "") -> None:
    """Take the question off the boards. If entrants saw how it ended, it stays closed."""
    with _changing_outcome(question, host, "undo resolution", reason):
        if question.resolution is None:
            raise Conflict("not_resolved", "This question has no resolution to undo.")
        question.resolution = None


@transaction.atomic
def resolve_questions(tournament: Tournament, rows: Sequence[OutcomeRow], *, host: User) -> None:
    """All or nothing."""
    by_key = {question.key: question for question in tournament.questions.all()}
    for row in rows:
        try:
            if row.annulled:
                annul_question(by_key[row.key], host=host, reason=row.source or "Annulled in a file.")
            else:
                outcome = row.outcome or ""
                resolve_question(
                    by_key[row.key], outcome, host=host, source=row.source, known_at=row.known_at
                )
        except Refusal as refusal:
            raise refusal.about(row.key, row.line) from None


def cutoff_for(question: Question, known_at: datetime) -> datetime:
    return min(known_at, question.closes_at or known_at)


@contextmanager
def _changing_outcome(question: Question, host: User, action: str, reason: str) -> Iterator[AuditEntry]:
    tournament = question.tournament
    with host_action(tournament, by=host, action=action, subject=question.key, reason=reason) as entry:
        question.refresh_from_db()
        question.tournament = tournament
        if forecasting_status(question, tournament, timezone.now()) in (Status.DRAFT, Status.SCHEDULED):
            raise Conflict("not_opened", "This question has not opened yet.")
        yield entry
        question.revealed |= not question.private
        question.save(update_fields=["resolution", "revealed", "had_cutoff"])
        queue_scoring(tournament, public=not question.private)
        signals.send_on_commit(
            signals.question_resolved, tournament, question=question, resolution=question.resolution
        )


def _record(question: Question, host: User, known_at: datetime | None, **ending: object) -> Resolution:
    now = timezone.now()
    if known_at and known_at > now:
        raise Invalid("in_the_future", "The outcome cannot have become known in the future.", item="known_at")
    known_at = known_at or earlier_known_at(question) or _after_every_forecast(question, now)
    question.resolution = question.resolutions.create(
        host=host, known_at=known_at, cutoff=cutoff_for(question, known_at), resolved_at=now, **ending
    )
    return question.resolution


def _after_every_forecast(question: Question, now: datetime) -> datetime:
    """Another web server's clock may run ahead of ours, and a forecast that it accepted must still count."""
    latest = question.forecasts.aggregate(latest=Max("made_at"))["latest"]
    return max(now, latest + TICK) if latest else now
