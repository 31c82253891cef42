"""Mail to the entrants of a test set."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from competitions.models import Entrant, Letter, Notice, Submission, Tournament
from competitions.notifications.mail.notices import (
    REMIND_BEFORE,
    REMINDERS_APART,
    NoticeKind,
    letter_to,
    span_of,
)
from competitions.people.bots import OWNER


class DeadlineNear(NoticeKind):
    name = "deadline"
    looks_ahead = REMIND_BEFORE

    def due(self, now: datetime) -> QuerySet[Any]:
        closing = _closing_test_sets(now + REMIND_BEFORE, now)
        return self.untold(closing, "closes_at", quiet_since=now - REMINDERS_APART, tournament="pk")

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        if _closing_test_sets(span_of(notice)[1], timezone.now()).filter(pk=notice.tournament_id).exists():
            submitted = _owners_who_submitted(notice.tournament)
            for entrant in readers:
                if (entrant.spare_of or entrant.number) not in submitted:
                    letter = letter_to(notice, entrant)
                    letter.expires_at = notice.tournament.closes_at or letter.expires_at
                    yield letter


class ScoredAgain(NoticeKind):
    """Public targets were corrected."""

    name = "rescored"

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        tournament, submitted = notice.tournament, _owners_who_submitted(notice.tournament)
        fixed = bool(tournament.closes_at and tournament.closes_at <= notice.created_at)
        for entrant in readers:
            if (entrant.spare_of or entrant.number) in submitted:
                yield letter_to(notice, entrant, finals_are_fixed=fixed)


class DeadlineExtended(NoticeKind):
    name = "extended"

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        return (letter_to(notice, entrant) for entrant in readers)


class EntriesMerged(NoticeKind):
    """For the members of one team, whose number is the notice's `last`."""

    name = "merged"

    def readers(self, notice: Notice, count: int) -> list[Entrant]:
        return [each for each in super().readers(notice, 1) if each.number == notice.last]

    def letters(self, notice: Notice, readers: Sequence[Entrant]) -> Iterator[Letter]:
        return (letter_to(notice, entrant) for entrant in readers)


def _closing_test_sets(through: datetime, now: datetime) -> QuerySet[Tournament]:
    """The test sets that can take a submission now, and whose deadline is no later than `through`."""
    return Tournament.objects.filter(
        test_set__solution__isnull=False,
        test_set__deadline_passed=False,
        closes_at__gt=now,
        closes_at__lte=through,
    )


def _owners_who_submitted(tournament: Tournament) -> set[int]:
    """The owners who have submitted, by their main entry's number, since their bots share their final."""
    return set(
        Submission.objects.filter(entrant__tournament=tournament).values_list(OWNER, flat=True).distinct()
    )
