"""The rules of closing times, for a question's close and a test set's deadline alike.

A close that has passed is written down, or "noted", so that it holds even if the clock steps back.
"""

from datetime import datetime

from django.utils import timezone

from ..core.errors import Invalid
from ..core.outages import failing_alone
from ..core.times import TICK
from ..formats.base import every_format
from ..models import Tournament


def arrived_in_time(
    tournament: Tournament, arrived_at: datetime, closes_at: datetime | None, *, noted: bool
) -> bool:
    """Whether a request that arrived at that moment, and has waited until now, can still be taken."""
    if tournament.sealed_at:
        return False
    if closes_at is None:
        return True
    clock_stepped_back = noted and timezone.now() < closes_at
    return arrived_at < closes_at and not clock_stepped_back


def closing_now(last_taken_at: datetime | None) -> datetime:
    """The time for a close that a host makes now.

    It follows the last thing that was taken, which must count even if the clock has stepped back.
    """
    return max(timezone.now(), last_taken_at + TICK) if last_taken_at else timezone.now()


def note_every_close() -> None:
    for format in every_format():
        for tournament in format.with_closes_to_note():
            with failing_alone("Noting closes", tournament):
                format(tournament).note_closes()


def require_future(closes_at: datetime | None) -> None:
    """Refuse a close in the past, which would drop forecasts that were accepted."""
    if closes_at and closes_at <= timezone.now():
        raise Invalid("in_the_past", "The close must be in the future.", item="closes_at")
