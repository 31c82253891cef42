import os
import time
from pathlib import Path

from django.conf import settings


def beat(*, ahead: float = 0) -> None:
    """Date the heartbeat file. A process with no port is healthy while that date is recent or to come."""
    if path := settings.HEARTBEAT_FILE:
        Path(path).touch()
        os.utime(path, (time.time() + ahead,) * 2)
