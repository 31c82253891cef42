"""Carrying on when something has failed."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

REMEMBERED_SECONDS = 3
LOGGED_EVERY_SECONDS = 60

logger = logging.getLogger(__name__)
_logged_at: dict[tuple[str, object], float] = {}


class Outage:
    """Remembers briefly that a server did not answer, so that each caller need not wait to find out."""

    def __init__(self) -> None:
        self._until = float("-inf")

    def begin(self) -> None:
        self._until = time.monotonic() + REMEMBERED_SECONDS

    @property
    def ongoing(self) -> bool:
        return time.monotonic() < self._until


@contextmanager
def failing_alone(work: str, subject: object = "the site") -> Iterator[None]:
    """Log a failure in one part of the sweep, and let the next part go on.

    Use it outside that part's transaction. Only a lost database is raised, because then no part can work.
    """
    try:
        yield
    except Exception:
        if connection.connection is None or not connection.is_usable():
            raise
        name, now = getattr(subject, "slug", subject), time.monotonic()
        if now - _logged_at.get((work, name), float("-inf")) >= LOGGED_EVERY_SECONDS:
            _logged_at[work, name] = now
            logger.exception("%s failed for %s, and will be tried again", work, name)
