"""Writing down the closes that have passed, so that a question stays closed if the clock steps back."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from competitions.core.locks import share_lock
from competitions.models import Question, Tournament


def note_closes(tournament: Tournament) -> None:
    """Write down each close that has passed."""
    passed = _newly_closed().filter(tournament=tournament)
    if passed.exists():
        with transaction.atomic():
            share_lock(tournament)
            passed.update(close_passed=True)


def with_closes_to_note() -> QuerySet[Tournament]:
    return Tournament.objects.filter(pk__in=_newly_closed().values("tournament"))


def _newly_closed() -> QuerySet[Question]:
    return Question.objects.filter(close_passed=False, draft=False, closes_at__lte=timezone.now())
