"""Resolving, annulling and undoing."""

from collections.abc import Collection, Sequence
from datetime import datetime

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from competitions import signals
from competitions.core.errors import Conflict
from competitions.core.outages import failing_alone
from competitions.jobs.runs import queue_scoring
from competitions.models import AuditEntry, Question, Resolution, Tournament, User
from competitions.models.questions import has_opened
from competitions.people.host_actions import host_action, require_reason

from .cutoffs import cutoff_for
from .endings import Ending, plan_endings, require_no_doubts
from .files.outcomes import KnownAt, OutcomeRow

ENDING_FIELDS = [
    "resolution",
    "revealed",
    "had_cutoff",
    "close_passed",
    "hosts_only_outcome",
    "hosts_only_source",
]


def resolve_question(
    question: Question,
    outcome: str,
    *,
    host: User,
    source: str | None = None,
    known_at: KnownAt = None,
    confirmed: bool = False,
) -> None:
    """Resolve a question, or change its outcome. `known_at` defaults to an earlier outcome's, or else now."""
    _end_one(question, OutcomeRow(question.key, outcome, False, known_at, source, line=0), host, confirmed)


def annul_question(question: Question, *, host: User, reason: str) -> None:
    _end_one(question, OutcomeRow(question.key, None, True, None, require_reason(reason), line=0), host)


def remaining_questions(tournament: Tournament) -> QuerySet[Question]:
    """The questions that have opened and have no outcome. Only hosts may see it: it shows private endings."""
    return tournament.questions.filter(has_opened(timezone.now()), resolution=None, hosts_only_outcome="")


def annul_remaining(tournament: Tournament, numbers: Collection[int], *, host: User, reason: str) -> None:
    """Annul the remaining questions.

    They must be the `numbers` that the host was shown, so that a stale page annuls nothing else.
    """
    with host_action(tournament, by=host, action=""):
        keys = dict(remaining_questions(tournament).values_list("number", "key"))
        if keys.keys() != set(numbers):
            raise Conflict(
                "changed", "Nothing was annulled, because the list has just changed. Check it again."
            )
        rows = [OutcomeRow(key, None, True, None, require_reason(reason), line=0) for key in keys.values()]
        resolve_questions(tournament, rows, host=host)


def resolve_questions(
    tournament: Tournament, rows: Sequence[OutcomeRow], *, host: User | None, confirmed: bool = False
) -> None:
    """Resolve or annul many questions, all or none.

    It takes a fixed number of queries, because the tournament's forecasts wait meanwhile.
    """
    with host_action(tournament, by=host, action=""):  # each question gets an entry of its own
        endings = plan_endings(tournament, rows)
        if not confirmed:
            require_no_doubts(endings)
        AuditEntry.objects.bulk_create(_audit_entry(ending, host) for ending in endings)
        if hosts_only := [ending for ending in endings if ending.known_at is None]:
            _keep_for_the_close(tournament, hosts_only)
        if resolutions := [_resolution(each, each.known_at, host) for each in endings if each.known_at]:
            _store(tournament, resolutions)


def resolve_hosts_only_outcomes() -> None:
    """The sweeper's step: an outcome that only hosts knew takes effect once its question has closed."""
    due = Question.objects.filter(close_passed=True).exclude(hosts_only_outcome="")
    for tournament in Tournament.objects.filter(pk__in=due.values("tournament")):
        with failing_alone("Resolving", tournament), host_action(tournament, by=None, action=""):
            hosts_only = due.filter(tournament=tournament).values_list("key", "hosts_only_outcome")
            rows = [OutcomeRow(key, outcome, False, None, None, line=0) for key, outcome in hosts_only]
            resolve_questions(tournament, rows, host=None)


def unresolve_question(question: Question, *, host: User, reason: str = "") -> None:
    """Take the question off the boards. If entrants saw how it ended, it stays closed."""
    tournament = question.tournament
    with host_action(tournament, by=host, action="undo resolution", subject=question.key, reason=reason):
        question.refresh_from_db(fields=[*ENDING_FIELDS, "private"])
        if question.resolution_id is None and not question.hosts_only_outcome:
            raise Conflict("not_resolved", "This question has no resolution to undo.")
        _take_off_the_boards(tournament, [question])
        question.hosts_only_outcome = question.hosts_only_source = ""
        question.save(update_fields=ENDING_FIELDS)


def _end_one(question: Question, row: OutcomeRow, host: User, confirmed: bool = False) -> None:
    resolve_questions(question.tournament, [row], host=host, confirmed=confirmed)
    question.refresh_from_db(fields=ENDING_FIELDS)


def _resolution(ending: Ending, known_at: datetime, host: User | None) -> Resolution:
    return Resolution(
        question=ending.question,
        outcome=ending.outcome,
        annulled=not ending.outcome,
        source=ending.source,
        known_at=known_at,
        cutoff=cutoff_for(ending.question, known_at),
        resolved_at=timezone.now(),
        host=host,
    )


def _keep_for_the_close(tournament: Tournament, endings: list[Ending]) -> None:
    questions = [ending.question for ending in endings]
    _take_off_the_boards(tournament, questions)
    for question, ending in zip(questions, endings, strict=True):
        question.hosts_only_outcome, question.hosts_only_source = ending.outcome, ending.source
        question.had_cutoff = True  # hosts can now work out who is ahead, so the rules lock
    Question.objects.bulk_update(
        questions, ["resolution", "had_cutoff", "hosts_only_outcome", "hosts_only_source"], 500
    )


def _take_off_the_boards(tournament: Tournament, questions: list[Question]) -> None:
    """Clear these questions' resolutions, and queue scoring. The caller saves the questions."""
    if resolved := [question for question in questions if question.resolution_id]:
        queue_scoring(tournament, public=not all(question.private for question in resolved))
    for question in resolved:
        question.resolution = None
        signals.send_on_commit(signals.question_resolved, tournament, question=question, resolution=None)


def _store(tournament: Tournament, resolutions: list[Resolution]) -> None:
    Resolution.objects.bulk_create(resolutions)
    ended = Question.objects.filter(pk__in=[resolution.question_id for resolution in resolutions])
    newest = Resolution.objects.filter(question=OuterRef("pk")).order_by("-id").values("id")[:1]
    ended.update(resolution=Subquery(newest), had_cutoff=True, hosts_only_outcome="", hosts_only_source="")
    queue_scoring(tournament, public=ended.filter(private=False).update(revealed=True) > 0)
    for resolution in resolutions:
        question = resolution.question
        question.resolution, question.had_cutoff = resolution, True
        question.revealed |= not question.private
        signals.send_on_commit(
            signals.question_resolved, tournament, question=question, resolution=resolution
        )


def _audit_entry(ending: Ending, host: User | None) -> AuditEntry:
    question = ending.question
    entry = AuditEntry(tournament=question.tournament, host=host, subject=question.key, reason=ending.source)
    if not ending.outcome:
        entry.action = "annul"
    elif ending.known_at is None:
        entry.action, entry.details = "hold outcome", {"outcome": ending.outcome}
    else:
        cutoff = cutoff_for(question, ending.known_at)
        entry.action = "resolve"
        entry.details = {"outcome": ending.outcome, "cutoff": cutoff, "forecasts cut off": ending.cut_off}
    return entry
