from celery import shared_task
from django.db import close_old_connections

from .jobs import worker
from .jobs.runs import TASK


@shared_task(name=TASK, acks_late=True, reject_on_worker_lost=True, ignore_result=True)
def perform_run(run_id: int) -> None:
    # The database may have restarted since this worker's last task.
    close_old_connections()
    worker.start_run(run_id)


@shared_task(name="competitions.sweep", ignore_result=True)
def sweep() -> None:
    """For a project that runs Celery beat instead of the `sweep` command."""
    worker.sweep()
