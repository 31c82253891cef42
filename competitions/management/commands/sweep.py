import signal
import threading
from typing import Any

from django.core.management import BaseCommand

from ..sweeper import sweep_until


class Command(BaseCommand):
    help = "Keep re-sending runs that are due, and taking back those whose worker has died."

    def handle(self, **options: Any) -> None:
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        sweep_until(stop)
