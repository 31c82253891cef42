"""The life of a run: queued, claimed under a lease, then finished, tried again or given up."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

import celery
from django.db import DatabaseError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from ..core.conf import setting
from ..core.locks import lock_row
from ..core.outages import Outage
from ..models import Run, Tournament, User
from .retries import retry_wait

TASK = "competitions.perform_run"
MAX_ATTEMPTS = 3
SWEEP_BATCH = 200
KEPT_RUNS = 200  # of each tournament, kind and ending

logger = logging.getLogger(__name__)
broker_outage = Outage()


class LostLease(Exception):
    """The run was cancelled, or another worker has taken it over, so this attempt must store nothing."""


def queue_run(
    kind: str,
    tournament: Tournament | None,
    *,
    not_before: datetime | None = None,
    user: User | None = None,
    **arguments: Any,
) -> Run:
    start = not_before or timezone.now()
    run = Run.objects.create(
        kind=kind,
        tournament=tournament,
        user=user,
        revision=tournament.revision if tournament else 0,
        arguments=arguments,
        not_before=start,
        due_at=start,
    )
    if not_before is None:
        transaction.on_commit(lambda: send(run.pk, kind))
    return run


def send(run_id: int, kind: str) -> bool:
    """Tell a worker about the run. False if the broker is away, in which case the sweeper sends it later."""
    if broker_outage.ongoing:
        return False
    queue = setting("SCORING_QUEUE" if kind == Run.Kind.SCORING else "BACKGROUND_QUEUE")
    try:
        celery.signature(TASK, args=[run_id]).apply_async(queue=queue, retry=False, ignore_result=True)
    except Exception as error:
        broker_outage.begin()
        logger.warning("Run %s stays queued, because the broker did not answer: %s", run_id, error)
        return False
    return True


def claim(run_id: int) -> Run | None:
    """Take the run under a lease. None if it is finished, is not due, or is another worker's."""
    now = timezone.now()
    with transaction.atomic():
        claimed = Run.objects.filter(pk=run_id, state=Run.State.PENDING, not_before__lte=now).update(
            state=Run.State.RUNNING, attempts=F("attempts") + 1, started_at=now, due_at=_lease_end()
        )
        return Run.objects.select_related("tournament").get(pk=run_id) if claimed else None


@contextmanager
def holding_lease(run: Run) -> Iterator[None]:
    """Renew the lease from a thread, because one step of healthy work can outlast it."""
    ended = threading.Event()
    threading.Thread(target=_renew_until, args=[run, ended], daemon=True).start()
    try:
        yield
    finally:
        ended.set()


def keep_lease(run: Run, progress: float | None = None) -> None:
    """Call between steps of long work, to record progress and to stop if the run is no longer ours."""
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
        again = now + retry_wait(run.attempts)
        _still_ours(run).update(state=Run.State.PENDING, error=error, not_before=again, due_at=again)


def postpone(run: Run, error: str, until: datetime) -> None:
    """Make the run wait, however often it has been tried. For a passing fault outside the site."""
    _still_ours(run).update(state=Run.State.PENDING, error=error, not_before=until, due_at=until)


def come_back_at(run: Run, moment: datetime) -> None:
    """Return the run to the queue while it waits for other work. That does not count as an attempt."""
    _still_ours(run).update(
        state=Run.State.PENDING, attempts=F("attempts") - 1, not_before=moment, due_at=moment
    )


def cancel(run: Run) -> bool:
    """Cancel the run, or return False if it has ended. A worker that has it stops at its next step."""
    unfinished = Run.objects.filter(pk=run.pk, state__in=[Run.State.PENDING, Run.State.RUNNING])
    return bool(unfinished.update(state=Run.State.CANCELLED, error="", finished_at=timezone.now()))


def waiting_behind_experiments() -> QuerySet[Run]:
    """The runs that are due, in the queue that experiments use, except those that are themselves long."""
    waiting = Run.objects.filter(state=Run.State.PENDING, not_before__lte=timezone.now()).order_by("id")
    if setting("SCORING_QUEUE") != setting("BACKGROUND_QUEUE"):
        waiting = waiting.exclude(kind=Run.Kind.SCORING)
    return waiting.exclude(kind__in=[Run.Kind.EXPERIMENT, Run.Kind.DATA_FILE])


def release_abandoned_runs(*, at_once: bool = False) -> None:
    """Take back runs whose lease has ended, or all of them where the only worker has just restarted."""
    running = Run.objects.filter(state=Run.State.RUNNING)
    abandoned = running if at_once else running.filter(due_at__lte=timezone.now())
    if not abandoned.exists():
        return
    with transaction.atomic():
        # A locked run is being renewed or stored, and waiting for it would hold up every other.
        for run in abandoned.select_for_update(skip_locked=True):
            logger.warning("%s was abandoned by its worker", run)
            record_failure(run, "The worker stopped, or went silent, before it finished.")


def hand_back_runs() -> None:
    """Return every running run to the queue, as the only worker exits. That does not count as an attempt."""
    Run.objects.filter(state=Run.State.RUNNING).update(
        state=Run.State.PENDING, attempts=F("attempts") - 1, progress=0, due_at=timezone.now()
    )


def resend_due_runs() -> None:
    now = timezone.now()
    waiting = Run.objects.filter(state=Run.State.PENDING, not_before__lte=now).order_by("id")
    waiting = waiting.only("kind", "not_before", "due_at")
    # Only the front of a long queue is sent again: the rest could not start yet anyway.
    front = [*waiting.filter(kind=Run.Kind.SCORING), *waiting.exclude(kind=Run.Kind.SCORING)[:SWEEP_BATCH]]
    for run in front:
        if run.due_at > now:
            continue
        if not send(run.pk, run.kind):
            return
        # The longer a run has waited, the more likely it is that no worker is up: don't flood the broker.
        wait = max(
            timedelta(seconds=setting("RETRY_SECONDS")), min((now - run.not_before) / 4, timedelta(minutes=1))
        )
        waiting.filter(pk=run.pk).update(due_at=now + wait)


def discard_old_runs(like: Run) -> None:
    """Keep only the newest finished runs of this one's tournament and kind."""
    for state in (Run.State.DONE, Run.State.FAILED, Run.State.CANCELLED):
        finished = Run.objects.filter(tournament=like.tournament_id, kind=like.kind, state=state)
        if old := list(finished.order_by("-finished_at", "-id").values_list("pk", flat=True)[KEPT_RUNS:]):
            Run.objects.filter(pk__in=old).delete()


def unfinished_run(tournament: Tournament, kind: str) -> Run | None:
    return tournament.runs.filter(kind=kind, state__in=[Run.State.PENDING, Run.State.RUNNING]).last()


def queue_scoring(tournament: Tournament, *, public: bool) -> None:
    """Raise the revision and queue a scoring run, inside a host action that can move a score.

    `public` says whether the public board can move.
    """
    tournament.revision += 1
    tournament.public_revision += public
    tournament.save(update_fields=["revision", "public_revision"])
    # A run that has not started will read this revision, so a burst of changes shares it.
    waiting = tournament.runs.filter(kind=Run.Kind.SCORING, state=Run.State.PENDING, attempts=0)
    if not waiting.update(revision=tournament.revision):
        queue_run(Run.Kind.SCORING, tournament)


def _renew_until(run: Run, ended: threading.Event) -> None:
    # The limit frees a run whose work hangs in a process that is still alive.
    limit = time.monotonic() + setting("RUN_SECONDS")
    while not ended.wait(setting("LEASE_SECONDS") / 4) and time.monotonic() < limit:
        try:
            keep_lease(run)
        except LostLease:
            return
        except DatabaseError as error:
            logger.warning("The lease of %s could not be renewed: %s", run, error)
        finally:
            connection.close()


def _still_ours(run: Run) -> QuerySet[Run]:
    return Run.objects.filter(pk=run.pk, state=Run.State.RUNNING, attempts=run.attempts)


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=setting("LEASE_SECONDS"))
