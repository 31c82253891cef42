"""The life of a run: queued, claimed under a lease, then finished, tried again or given up."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

import celery
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from ..conf import setting
from ..models import Run, Tournament
from .locks import lock_row

TASK = "competitions.perform_run"
MAX_ATTEMPTS = 3
SWEEP_BATCH = 200

logger = logging.getLogger(__name__)


class LostLease(Exception):
    """Another worker has taken the run over, so this attempt must store nothing."""


def queue_run(
    kind: str, tournament: Tournament | None, *, not_before: datetime | None = None, **arguments: Any
) -> Run:
    start = not_before or timezone.now()
    run = Run.objects.create(
        kind=kind,
        tournament=tournament,
        revision=tournament.revision if tournament else 0,
        arguments=arguments,
        not_before=start,
        due_at=start,
    )
    if not_before is None:
        transaction.on_commit(lambda: send(run.pk, kind))
    return run


def send(run_id: int, kind: str) -> bool:
    """Tell a worker. If the broker is away, the sweeper tells it later."""
    queue = setting("SCORING_QUEUE" if kind == Run.Kind.SCORING else "BACKGROUND_QUEUE")
    try:
        celery.signature(TASK, args=[run_id]).apply_async(queue=queue, retry=False, ignore_result=True)
    except Exception as error:
        logger.warning("Run %s stays queued, because the broker did not answer: %s", run_id, error)
        return False
    return True


def claim(run_id: int) -> Run | None:
    """None if the run is finished, is not due, or is another worker's."""
    now = timezone.now()
    with transaction.atomic():
        claimed = Run.objects.filter(pk=run_id, state=Run.State.PENDING, not_before__lte=now).update(
            state=Run.State.RUNNING, attempts=F("attempts") + 1, started_at=now, due_at=_lease_end()
        )
        return Run.objects.select_related("tournament").get(pk=run_id) if claimed else None


def keep_lease(run: Run, progress: float | None = None) -> None:
    """Call between steps of long work."""
    if not _still_ours(run).update(
        due_at=_lease_end(), progress=F("progress") if progress is None else progress
    ):
        raise LostLease


@contextmanager
def finishing(run: Run) -> Iterator[None]:
    """Store a run's work and mark it done, in one transaction, if the attempt is still ours.

    `run.tournament` is up to date inside. The run's `result`, `device`, `revision` and `arguments` are saved.
    """
    with transaction.atomic():
        if run.tournament:
            lock_row(run.tournament)
        if not _still_ours(run).update(
            state=Run.State.DONE, finished_at=timezone.now(), progress=1, error=""
        ):
            raise LostLease
        yield
        run.save(update_fields=["result", "device", "revision", "arguments"])


def record_failure(run: Run, error: str, *, final: bool = False) -> None:
    now = timezone.now()
    if final or run.attempts >= MAX_ATTEMPTS:
        _still_ours(run).update(state=Run.State.FAILED, error=error, finished_at=now)
    else:
        again = now + timedelta(seconds=setting("RETRY_SECONDS") * run.attempts**2)
        _still_ours(run).update(state=Run.State.PENDING, error=error, not_before=again, due_at=again)


def release_abandoned_runs(*, at_once: bool = False) -> None:
    """Take back runs whose lease has ended, or all of them where the only worker has just restarted."""
    running = Run.objects.filter(state=Run.State.RUNNING)
    for run in running if at_once else running.filter(due_at__lte=timezone.now()):
        record_failure(run, "The worker stopped, or went silent, before it finished.")


def resend_due_runs() -> None:
    now = timezone.now()
    due = Run.objects.filter(state=Run.State.PENDING, due_at__lte=now)
    scoring_first = [*due.filter(kind=Run.Kind.SCORING), *due.exclude(kind=Run.Kind.SCORING)[:SWEEP_BATCH]]
    for run in scoring_first:
        if not send(run.pk, run.kind):
            return
        # The longer a run has waited, the more likely it is that no worker is up: don't flood the broker.
        wait = max(
            timedelta(seconds=setting("RETRY_SECONDS")), min((now - run.not_before) / 4, timedelta(minutes=1))
        )
        due.filter(pk=run.pk).update(due_at=now + wait)


def _still_ours(run: Run) -> QuerySet[Run]:
    return Run.objects.filter(pk=run.pk, state=Run.State.RUNNING, attempts=run.attempts)


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=setting("LEASE_SECONDS"))
