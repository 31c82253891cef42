"""Submissions that have arrived and are not yet stored. A seal waits for them, whichever process has them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.utils import timezone

from competitions.models import Tournament, WaitingSubmission

LONGEST_WAIT = timedelta(minutes=10)  # after that, its process has died


@contextmanager
def holding_back_the_seal(slug: str, arrived_at: datetime) -> Iterator[None]:
    """Note a submission as waiting, unless it is late or the web server has noted it already."""
    in_time = Tournament.objects.filter(slug=slug, test_set__isnull=False).exclude(closes_at__lte=arrived_at)
    unnoted = in_time.exclude(waiting_submissions__arrived_at=arrived_at).values_list("pk", flat=True)
    notes = [WaitingSubmission.objects.create(tournament_id=pk, arrived_at=arrived_at) for pk in unnoted]
    try:
        yield
    finally:
        for note in notes:
            note.delete()


def any_is_waiting(tournament: Tournament) -> bool:
    return tournament.waiting_submissions.filter(arrived_at__gt=timezone.now() - LONGEST_WAIT).exists()
