"""Resolving, annulling and undoing."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import OuterRef, Subquery
from django.utils import timezone

from .. import limits, signals
from ..errors import Conflict, Invalid, Refusal
from ..files import OutcomeRow
from ..models import AuditEntry, Question, Resolution, Tournament, User
from ..selectors.forecasts import count_each_cut_off, last_forecast_times
from ..selectors.questions import Status, earlier_known_times, forecasting_status
from ..shapes import BadValue
from .changes import host_action, queue_scoring, require_reason

TICK = timedelta(microseconds=1)


def resolve_question(
    question: Question, outcome: str, *, host: User, source: str = "", known_at: datetime | None = None
) -> None:
    """Also re-resolves. Without `known_at`, an earlier outcome's moment is kept, or else it is now."""
    _end_one(question, OutcomeRow(question.key, outcome, False, known_at, source, line=0), host)


def annul_question(question: Question, *, host: User, reason: str) -> None:
    _end_one(question, OutcomeRow(question.key, None, True, None, require_reason(reason), line=0), host)


def resolve_questions(tournament: Tournament, rows: Sequence[OutcomeRow], *, host: User) -> None:
    """All or nothing, in a fixed number of queries: the tournament's forecasts wait meanwhile."""
    with host_action(tournament, by=host, action="resolve") as entry:
        named = tournament.questions.filter(key__in=[row.key for row in rows]).select_related("resolution")
        by_key = {question.key: question for question in named}
        resolutions = _resolutions(tournament, by_key, rows, host)
        _store(tournament, resolutions)
        *others, last = _audit_entries(tournament, resolutions)
        AuditEntry.objects.bulk_create(others)
        entry.action, entry.subject, entry.reason, entry.details = (
            last.action,
            last.subject,
            last.reason,
            last.details,
        )


def unresolve_question(question: Question, *, host: User, reason: str = "") -> None:
    """Take the question off the boards. If entrants saw how it ended, it stays closed."""
    tournament = question.tournament
    with host_action(tournament, by=host, action="undo resolution", subject=question.key, reason=reason):
        question.refresh_from_db(fields=["resolution", "private"])
        if question.resolution_id is None:
            raise Conflict("not_resolved", "This question has no resolution to undo.")
        question.resolution = None
        question.save(update_fields=["resolution"])
        queue_scoring(tournament, public=not question.private)
        signals.send_on_commit(signals.question_resolved, tournament, question=question, resolution=None)


def cutoff_for(question: Question, known_at: datetime) -> datetime:
    return min(known_at, question.closes_at or known_at)


def _end_one(question: Question, row: OutcomeRow, host: User) -> None:
    resolve_questions(question.tournament, [row], host=host)
    question.refresh_from_db(fields=["resolution", "revealed", "had_cutoff"])


def _resolutions(
    tournament: Tournament, by_key: dict[str, Question], rows: Sequence[OutcomeRow], host: User
) -> list[Resolution]:
    now, questions = timezone.now(), list(by_key.values())
    earlier = earlier_known_times(questions)
    # Once a question has closed, the close is its cutoff and its forecasts need no look.
    latest = last_forecast_times(
        [each for each in questions if each.pk in earlier or cutoff_for(each, now) == now]
    )
    resolutions = []
    for row in rows:
        try:
            question = _opened(tournament, by_key.get(row.key), now)
            outcome = _outcome(question, row)
            known_at = _known_at(question, row, now, earlier.get(question.pk), latest.get(question.pk))
        except Refusal as refusal:
            raise (refusal.about(row.key, row.line) if row.line or len(rows) > 1 else refusal) from None
        resolutions.append(
            Resolution(
                question=question,
                outcome=outcome,
                annulled=row.annulled,
                source=row.source or ("Annulled in a file." if row.annulled else ""),
                known_at=known_at,
                cutoff=cutoff_for(question, known_at),
                resolved_at=now,
                host=host,
            )
        )
    return resolutions


def _opened(tournament: Tournament, question: Question | None, now: datetime) -> Question:
    if question is None:
        raise Invalid("unknown_question", "This tournament has no such question.")
    if forecasting_status(question, tournament, now) in (Status.DRAFT, Status.SCHEDULED):
        raise Conflict("not_opened", "This question has not opened yet.")
    return question


def _outcome(question: Question, row: OutcomeRow) -> str:
    if len(row.source) > limits.NOTE_LENGTH:
        raise Invalid("too_long", f"Use at most {limits.NOTE_LENGTH:,} characters.", item="reason")
    try:
        return "" if row.annulled else question.shape.read_outcome(row.outcome or "")
    except BadValue as error:
        raise Invalid("bad_outcome", str(error), item="outcome") from None


def _known_at(
    question: Question,
    row: OutcomeRow,
    now: datetime,
    earlier: datetime | None,
    last_forecast: datetime | None,
) -> datetime:
    if row.known_at:
        if row.known_at > now:
            raise Invalid(
                "in_the_future", "The outcome cannot have become known in the future.", item="known_at"
            )
        return row.known_at
    if earlier is None:
        # Another web server's clock may run ahead of ours, and a forecast that it accepted must still count.
        return max(now, last_forecast + TICK) if last_forecast else now
    # An outcome was withdrawn and forecasts came after its moment: only the host knows whether they count.
    withdrawn = question.resolution is None or question.resolution.annulled
    still_taken = not question.revealed and question.tournament.sealed_at is None
    if withdrawn and still_taken and not row.annulled and last_forecast and last_forecast >= earlier:
        message = (
            f"Say when the outcome became known. You gave {timezone.localtime(earlier):%Y-%m-%d %H:%M %Z} "
            "before, and there are forecasts from after that."
        )
        raise Invalid("known_at_required", message, item="known_at")
    return earlier


def _store(tournament: Tournament, resolutions: list[Resolution]) -> None:
    Resolution.objects.bulk_create(resolutions)
    ended = Question.objects.filter(pk__in=[resolution.question_id for resolution in resolutions])
    newest = Resolution.objects.filter(question=OuterRef("pk")).order_by("-id").values("id")[:1]
    ended.update(resolution=Subquery(newest), had_cutoff=True)
    queue_scoring(tournament, public=ended.filter(private=False).update(revealed=True) > 0)
    for resolution in resolutions:
        question = resolution.question
        question.resolution, question.had_cutoff = resolution, True
        question.revealed |= not question.private
        signals.send_on_commit(
            signals.question_resolved, tournament, question=question, resolution=resolution
        )


def _audit_entries(tournament: Tournament, resolutions: list[Resolution]) -> list[AuditEntry]:
    backdated = [
        each for each in resolutions if each.cutoff == each.known_at < each.resolved_at and not each.annulled
    ]
    cut_off = count_each_cut_off({each.question_id: each.cutoff for each in backdated})
    return [
        AuditEntry(
            tournament=tournament,
            host=each.host,
            action="annul" if each.annulled else "resolve",
            subject=each.question.key,
            reason=each.source,
            details={}
            if each.annulled
            else {
                "outcome": each.outcome,
                "cutoff": each.cutoff,
                "forecasts cut off": cut_off.get(each.question_id, 0),
            },
        )
        for each in resolutions
    ]
