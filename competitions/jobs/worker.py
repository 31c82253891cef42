"""What a worker and the sweeper do."""

import logging
import threading

from django.db import connection

from ..core.errors import Refusal
from ..core.features import CHORES, SWEEP, SWEEP_FIRST, SWEEP_LAST, WORK
from ..core.outages import failing_alone
from ..models import Run
from .runs import (
    LostLease,
    claim,
    discard_old_runs,
    holding_lease,
    record_failure,
    release_abandoned_runs,
    resend_due_runs,
    waiting_behind_experiments,
)

logger = logging.getLogger(__name__)


def perform_run(run_id: int) -> None:
    if run := claim(run_id):
        _perform(run)


def start_run(run_id: int) -> None:
    """Claim and perform a run.

    A webhook's gets a thread, so that a receiver that hangs delays nothing else.
    """
    if (run := claim(run_id)) and run.kind == Run.Kind.WEBHOOK:
        threading.Thread(target=_perform_aside, args=[run], daemon=True).start()
    elif run:
        _perform(run)


def _perform_aside(run: Run) -> None:
    try:
        _perform(run)
    finally:
        connection.close()


def _perform(run: Run) -> None:
    try:
        with holding_lease(run):
            WORK[run.kind](run)
    except LostLease:
        logger.warning("%s was cancelled, or taken over by another worker", run)
    except Refusal as refusal:
        record_failure(run, refusal.message, final=True)
    except Exception as error:
        logger.exception("%s failed", run)
        if not connection.is_usable():
            connection.close()  # the database restarted under the run
        record_failure(run, f"{type(error).__name__}: {error}")
    discard_old_runs(like=run)


def sweep(*, chores: bool = True) -> None:
    """Catch up on whatever is due. It is safe to run at any time, from any number of processes."""
    urgent = [release_abandoned_runs, resend_due_runs, *SWEEP_FIRST, *SWEEP, *SWEEP_LAST]
    for step in urgent + CHORES if chores else urgent:
        with failing_alone(step.__name__):
            step()


def do_waiting_work() -> None:
    """Do the other waiting runs between an experiment's steps, because its worker may be the only one."""
    sweep()  # under Celery beat, the sweep waits in the same queue
    while run := waiting_behind_experiments().only("pk").first():
        start_run(run.pk)
