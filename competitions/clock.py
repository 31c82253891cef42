"""A tournament's clock never runs backwards, whatever the server's does."""

import zoneinfo
from datetime import timedelta
from functools import cache

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from .locks import share_lock
from .models import Question, Tournament
from .outages import failing_alone

TICK = timedelta(microseconds=1)


def note_closes(tournament: Tournament) -> None:
    """Write down each close that has passed."""
    passed = _newly_closed().filter(tournament=tournament)
    if passed.exists():
        with transaction.atomic():
            share_lock(tournament)
            passed.update(close_passed=True)


def note_every_close() -> None:
    for tournament in Tournament.objects.filter(pk__in=_newly_closed().values("tournament")):
        with failing_alone("Noting closes", tournament):
            note_closes(tournament)


@cache
def time_zones() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})


def _newly_closed() -> QuerySet[Question]:
    return Question.objects.filter(close_passed=False, draft=False, closes_at__lte=timezone.now())
