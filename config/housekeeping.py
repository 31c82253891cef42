"""What the standalone site adds to each sweep."""

import time
from functools import lru_cache
from typing import Any

from django.contrib.sessions.backends.db import SessionStore
from django.dispatch import receiver

from competitions.core.outages import failing_alone
from competitions.management.sweeper import swept

from .accounts.strangers import forget_old_mail
from .monitoring.heartbeat import beat


@receiver(swept)
def keep_house(**_: Any) -> None:
    with failing_alone("Clearing what has expired"):
        _clear_expired(hour=int(time.time() // 3600))
    beat()


@lru_cache(maxsize=1)  # so once an hour
def _clear_expired(hour: int) -> None:
    SessionStore.clear_expired()
    forget_old_mail()
