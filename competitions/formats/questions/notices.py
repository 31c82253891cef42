"""Mail to entrants about questions. No private resolution is ever read here."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, Min, OuterRef, QuerySet
from django.utils import timezone

from competitions.boards.reading import LoadedRanking, load_board
from competitions.models import Entrant, Forecast, Letter, LiveRound, Notice, Question, Scope, Tournament
from competitions.models.questions import has_opened
from competitions.notifications.mail.notices import (
    NEWS_FOR,
    REMIND_BEFORE,
    REMINDERS_APART,
    NoticeKind,
    letter_to,
    span_of,
)
from scoring import registry

RESOLUTIONS_SETTLE = timedelta(minutes=15)  # time to resolve the rest, or to undo a slip
RESOLUTIONS_APART = timedelta(hours=1)
LISTED = 20  # questions named in one letter


class ClosingSoon(NoticeKind):
    name = "closing"
    looks_ahead = REMIND_BEFORE

    def due(self, now: datetime) -> QuerySet[Any]:
        closing = _closing_questions(now, now + REMIND_BEFORE, now)
        return self.untold(closing, "closes_at", quiet_since=now - REMINDERS_APART)

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        closing = _closing_questions(*span_of(notice), timezone.now()).filter(tournament=notice.tournament)
        questions = list(closing.only("title", "closes_at").order_by("closes_at", "number"))
        forecasts = Forecast.objects.filter(entrant__in=readers, question__in=closing)
        answered = set(forecasts.values_list("entrant", "question").distinct())
        for entrant in readers:
            if missing := [question for question in questions if (entrant.pk, question.pk) not in answered]:
                letter = letter_to(notice, entrant, **listing(missing))
                letter.expires_at = missing[-1].closes_at or letter.expires_at
                yield letter


class Resolved(NoticeKind):
    name = "resolved"

    def due(self, now: datetime) -> QuerySet[Any]:
        resolved = _resolved_questions(now - NEWS_FOR, now - RESOLUTIONS_SETTLE)
        return self.untold(resolved, "resolution__resolved_at", quiet_since=now - RESOLUTIONS_APART)

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        resolved = _resolved_questions(*span_of(notice)).filter(tournament=notice.tournament)
        if questions := list(resolved.select_related("resolution").defer("description")):
            first = resolved.aggregate(at=Min("resolution__resolved_at"))["at"]
            now, before = _public_rankings(notice.tournament, first)
            lottery = registry.get(notice.tournament.mechanism).lottery
            for entrant in readers:
                rank, was = (each.rank_of(entrant.number) if each else None for each in (now, before))
                standing = {"rank": rank, "ranked": now and now.ranked, "was": was, "lottery": lottery}
                yield letter_to(notice, entrant, **listing(questions), **standing)


class Clarified(NoticeKind):
    name = "clarified"

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        clarification = notice.clarification
        assert clarification
        forecasts = clarification.question.forecasts.filter(entrant__in=readers)
        answered = set(forecasts.values_list("entrant", flat=True))
        return (
            letter_to(notice, each, clarification=clarification) for each in readers if each.pk in answered
        )


def _closing_questions(since: datetime, through: datetime, now: datetime) -> QuerySet[Question]:
    """The questions that close in this span and look open, as a private one does even once resolved.

    One that is under a live round's timer is left out, since it would close before a letter was read.
    """
    return Question.objects.filter(
        has_opened(now),
        ~Exists(LiveRound.objects.filter(question=OuterRef("pk"), seconds__isnull=False)),
        revealed=False,
        tournament__sealed_at=None,
        closes_at__gt=max(since, now),
        closes_at__lte=through,
    )


def _resolved_questions(since: datetime, through: datetime) -> QuerySet[Question]:
    return Question.objects.filter(
        private=False,
        tournament__published_at=None,
        resolution__resolved_at__gt=since,
        resolution__resolved_at__lte=through,
    )


def _public_rankings(tournament: Tournament, since: datetime) -> list[LoadedRanking | None]:
    """The public ranking now, and the one that stood at `since`. An out-of-date board gives no rank."""
    boards = tournament.boards.filter(scope=Scope.PUBLIC).order_by("revision").values_list("pk", flat=True)
    ids = (
        boards.filter(revision=tournament.public_revision).last(),
        boards.filter(created_at__lt=since).last(),
    )
    loaded = (load_board(pk) if pk else None for pk in ids)
    return [
        board.rankings[board.shown_mechanism(tournament.mechanism)] if board else None for board in loaded
    ]


def listing(questions: Sequence[Any]) -> dict[str, Any]:
    return {"count": len(questions), "questions": questions[:LISTED], "more": len(questions[LISTED:])}
