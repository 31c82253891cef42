"""One lock a tournament, held until the transaction ends. Forecasts share it; host actions take it alone.

SQLite needs none: each of its transactions already excludes every other.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from ..models import Tournament

NAMESPACE = 0x42726965  # keeps these advisory locks apart from a host project's


def share_lock(tournament: Tournament) -> None:
    _take("pg_advisory_xact_lock_shared", tournament)


@contextmanager
def one_revision(tournament: Tournament) -> Iterator[None]:
    """Brings `tournament` up to date, and keeps host actions out while the rest of it is read."""
    with transaction.atomic():
        share_lock(tournament)
        tournament.refresh_from_db()
        yield


def take_lock(tournament: Tournament) -> None:
    """Take the tournament's lock alone, keeping forecasts out, and bring `tournament` up to date."""
    _take("pg_advisory_xact_lock", tournament)
    lock_row(tournament)


def lock_row(tournament: Tournament) -> None:
    """Guard the tournament's own fields without holding up forecasts, and bring them up to date."""
    tournament.refresh_from_db(from_queryset=Tournament.objects.select_for_update(no_key=True))


@contextmanager
def one_of_many() -> Iterator[None]:
    """One transaction in a long series.

    On SQLite it pauses afterwards, because other writers there poll for their chance and do not queue.
    """
    with transaction.atomic():
        began = time.monotonic()
        yield
    if connection.vendor == "sqlite":
        time.sleep((time.monotonic() - began) / 3)


def _take(function: str, tournament: Tournament) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s, %s)", [NAMESPACE, tournament.pk])
