"""Workers and the sweeper as threads of the web process, for a site with no Redis."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery.worker import WorkController, state
from django.db import connection
from kombu.transport import memory

from competitions.core.conf import setting
from competitions.jobs.runs import hand_back_runs, release_abandoned_runs
from competitions.management.sweeper import sweep_until

from .celery import app
from .garbage import load_for_good


class WakingTransport(memory.Transport):
    """Celery's memory transport polls. Here a worker sleeps on its one queue until a message comes."""

    class Channel(memory.Channel):
        def _get(self, queue: str, timeout: float | None = None) -> Any:
            return self._queue_for(queue).get(timeout=2)  # as often as the worker looks whether to stop


@contextmanager
def embedded_workers() -> Iterator[None]:
    """On the way out, work in progress goes back in the queue. Its threads run on, so leave by `os._exit`."""
    release_abandoned_runs(at_once=True)
    app.loader.import_default_modules()
    stop = threading.Event()
    workers = [_worker(setting(queue)) for queue in ("SCORING_QUEUE", "BACKGROUND_QUEUE")]
    threads = [threading.Thread(target=_work, args=[worker], daemon=True) for worker in workers]
    threads.append(threading.Thread(target=sweep_until, args=[stop], daemon=True))
    threads.append(threading.Thread(target=load_for_good, args=["torch"], daemon=True))  # warm up
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        state.should_stop = 0
        hand_back_runs()


def _worker(queue: str) -> WorkController:
    # Celery keeps the choice of queues on the app, so each worker needs an app of its own.
    own_app = type(app)(queue, set_as_current=False)
    own_app.config_from_object("django.conf:settings", namespace="CELERY")
    own_app.conf.broker_transport = f"{__name__}:WakingTransport"
    own_app.conf.worker_enable_remote_control = False  # it would be a second queue to sleep on
    return WorkController(
        app=own_app,
        hostname=f"{queue}@embedded",
        queues=[queue],
        pool_cls="solo",
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    )


def _work(worker: WorkController) -> None:
    try:
        worker.start()
    finally:
        connection.close()
