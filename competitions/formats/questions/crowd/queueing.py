"""Asking a worker to bring a tournament's crowd up to date."""

from datetime import datetime, timedelta

from django.utils import timezone

from competitions.jobs.runs import queue_run
from competitions.models import Run, Tournament
from scoring.kinds.text import EPOCH

LARGE = 1_000  # entrants
TICK, TICK_IF_LARGE = timedelta(seconds=5), timedelta(minutes=1)


def queue_crowd(tournament: Tournament, after: datetime | None = None) -> None:
    """Queue a run for the next tick, unless one is waiting.

    Ticks are set by the clock, so that when the crowd moves says nothing of forecasts on private questions.
    """
    tick = TICK_IF_LARGE if tournament.last_entrant_number > LARGE else TICK
    start = EPOCH + tick * (((after or timezone.now()) - EPOCH) // tick + 1)
    waiting = Run.objects.filter(tournament=tournament, kind=Run.Kind.CROWD, state=Run.State.PENDING)
    if not waiting.filter(not_before__lte=start).exists():
        queue_run(Run.Kind.CROWD, tournament, not_before=start)
