import logging
import threading
from itertools import cycle

from django.db import close_old_connections, connection
from django.dispatch import Signal

from ..jobs.worker import sweep

EVERY_SECONDS = 1
SWEEPS_BETWEEN_CHORES = 59

logger = logging.getLogger(__name__)
swept = Signal()  # for the site's own housekeeping


def sweep_until(stop: threading.Event) -> None:
    chores = cycle([True] + [False] * SWEEPS_BETWEEN_CHORES)
    while not stop.is_set():
        try:
            close_old_connections()
            sweep(chores=next(chores))
            swept.send(None)
        except Exception:
            logger.exception("The sweep failed, and will be tried again")
        stop.wait(EVERY_SECONDS)
    connection.close()
