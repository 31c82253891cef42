"""Questions as one person may see them. A private question's resolution is hidden here and nowhere else."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from django.db.models import Q, QuerySet
from django.http import Http404
from django.utils import timezone

from competitions.models import Question, Resolution, Tournament
from competitions.models.questions import has_opened
from competitions.people.access import Access
from competitions.tournaments.closes import arrived_in_time

from .checkpoints import next_checkpoint


class Status(StrEnum):
    DRAFT = "draft"
    SCHEDULED = "scheduled"
    OPEN = "open"
    CLOSED = "closed"
    RESOLVED = "resolved"
    ANNULLED = "annulled"


UNOPENED = (Status.DRAFT, Status.SCHEDULED)


@dataclass(frozen=True)
class SeenQuestion:
    question: Question
    status: Status
    resolution: Resolution | None
    hosts_only_outcome: str = ""

    @property
    def next_checkpoint(self) -> datetime | None:
        return (
            next_checkpoint(self.question, self.question.tournament) if self.status == Status.OPEN else None
        )

    @property
    def can_close(self) -> bool:
        """Whether a host could close it now. It holds for a resolved private question that looks open."""
        tournament = self.question.tournament
        is_open = forecasting_status(self.question, tournament, timezone.now()) == Status.OPEN
        return is_open and tournament.checkpoints == 1


def forecasting_status(question: Question, tournament: Tournament, now: datetime) -> Status:
    """Whether a question takes forecasts at this instant. Nothing secret goes into the answer."""
    if question.draft:
        return Status.DRAFT
    if question.opens_at and now < question.opens_at:
        return Status.SCHEDULED
    return Status.OPEN if in_time(question, tournament, now) and not question.close_passed else Status.CLOSED


def in_time(question: Question, tournament: Tournament, arrived_at: datetime) -> bool:
    """Whether a forecast that arrived at that moment, and has waited until now, can still be taken."""
    return not question.revealed and arrived_in_time(
        tournament, arrived_at, question.closes_at, noted=question.close_passed
    )


def stays_open(question: Question) -> bool:
    """Whether it would go on taking forecasts if it were resolved now."""
    return (
        question.private and forecasting_status(question, question.tournament, timezone.now()) == Status.OPEN
    )


def visible_questions(access: Access) -> QuerySet[Question]:
    """The questions that this person may see. Pass each through `see` before showing how it ended."""
    questions = access.tournament.questions.select_related("resolution")
    return questions if access.is_host else questions.filter(has_opened(timezone.now()))


def see(access: Access, question: Question) -> SeenQuestion:
    resolution = question.resolution if not question.private or access.sees_private else None
    if resolution:
        return SeenQuestion(question, Status.ANNULLED if resolution.annulled else Status.RESOLVED, resolution)
    status = forecasting_status(question, access.tournament, timezone.now())
    return SeenQuestion(
        question, status, None, question.hosts_only_outcome if question.private and access.is_host else ""
    )


def seen_questions(access: Access) -> list[SeenQuestion]:
    return [see(access, question) for question in visible_questions(access)]


def seen_question(access: Access, **lookup: object) -> SeenQuestion:
    question = visible_questions(access).filter(**lookup).first()
    if question is None:
        raise Http404("No such question.")
    return see(access, question)


def reopenable_questions(tournament: Tournament) -> QuerySet[Question]:
    """The questions that a host can reopen.

    Only hosts may see it, as it shows which private ones have resolved.
    """
    closed = Q(close_passed=True) | Q(draft=False, closes_at__lte=timezone.now())
    questions = tournament.questions.filter(
        closed, revealed=False, resolution=None, tournament__sealed_at=None
    )
    if tournament.checkpoints > 1:
        return questions.none()
    # Under any other rule, entrants have been shown a closed public question's crowd.
    return questions if tournament.crowd == Tournament.Crowd.RESOLVED else questions.filter(private=True)


def next_close(questions: Iterable[Question]) -> datetime | None:
    return min((question.closes_at for question in questions if question.closes_at), default=None)
