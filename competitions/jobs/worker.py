"""What a worker and the sweeper do."""

import logging
import threading
from collections.abc import Callable

from django.db import connection

from ..boards.analysis_runs import analyse_board
from ..boards.scoring_runs import score_tournament
from ..core.errors import Conflict, Refusal
from ..core.outages import failing_alone
from ..demo.making import make_demo
from ..experiments.comparisons import run_experiment
from ..formats.questions.checkpoints import note_first_checkpoints
from ..formats.questions.closes import note_every_close
from ..formats.questions.forecasts.drafts import discard_old_drafts
from ..formats.questions.import_runs import run_import
from ..formats.questions.imports import discard_abandoned_imports
from ..formats.questions.live_crowd import move_crowds, queue_due_crowds
from ..formats.questions.resolutions import resolve_hosts_only_outcomes
from ..formats.submissions.deadline import note_every_deadline
from ..models import Run, Tournament, User
from ..notifications.mail.notices import queue_due_notices
from ..notifications.mail.outbox import discard_expired_letters
from ..notifications.mail.sending import send_mail
from ..notifications.webhooks.delivering import deliver_webhook, discard_old_deliveries, queue_due_deliveries
from ..notifications.webhooks.events import queue_due_events
from ..people.host_actions import ANY_STAGE, host_action
from ..people.taps import discard_old_taps
from ..publishing.draw import fetch_signature
from ..publishing.publication import publish_result
from ..publishing.reviews import review_tournament
from ..publishing.sealing import seal_tournament
from ..tournaments.uploads import discard_stale_uploads
from .runs import (
    LostLease,
    claim,
    discard_old_runs,
    holding_lease,
    queue_run,
    record_failure,
    release_abandoned_runs,
    resend_due_runs,
    waiting_behind_experiments,
)

logger = logging.getLogger(__name__)

# Each does its work outside any transaction, and stores it inside `finishing`.
WORK: dict[str, Callable[[Run], None]] = {
    Run.Kind.SCORING: score_tournament,
    Run.Kind.ANALYSIS: analyse_board,
    Run.Kind.EXPERIMENT: lambda run: run_experiment(run, make_way=_do_waiting_work),
    Run.Kind.REVIEW: review_tournament,
    Run.Kind.SEAL: seal_tournament,
    Run.Kind.BEACON: fetch_signature,
    Run.Kind.PUBLISH: publish_result,
    Run.Kind.MAIL: send_mail,
    Run.Kind.CROWD: move_crowds,
    Run.Kind.DEMO: make_demo,
    Run.Kind.IMPORT: run_import,
    Run.Kind.WEBHOOK: deliver_webhook,
}
SWEEP = (
    release_abandoned_runs,
    resend_due_runs,
    note_every_close,
    note_first_checkpoints,
    resolve_hosts_only_outcomes,
    note_every_deadline,
    discard_old_taps,
    discard_stale_uploads,
    discard_expired_letters,
    queue_due_notices,
    queue_due_crowds,
    queue_due_events,
    queue_due_deliveries,
    discard_old_deliveries,
    discard_old_drafts,
    discard_abandoned_imports,
)


def perform_run(run_id: int) -> None:
    if run := claim(run_id):
        _perform(run)


def start_run(run_id: int) -> None:
    """For a worker. A webhook's run gets a thread, so that a receiver that hangs delays nothing else."""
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


def retry_run(tournament: Tournament, run: Run, *, host: User) -> Run:
    """Queue a failed run's work afresh. The failed run stays, with its error."""
    with host_action(tournament, by=host, action="retry run", subject=str(run), stages=ANY_STAGE):
        run.refresh_from_db()
        if run.state != Run.State.FAILED:
            raise Conflict("not_failed", "Only a failed run can be retried.")
        if not run.can_be_retried:
            raise Conflict("mail_dropped", "That mail was dropped, so there is nothing to send again.")
        # A second click must not do the work twice.
        waiting = tournament.runs.filter(kind=run.kind, arguments=run.arguments, state=Run.State.PENDING)
        return waiting.first() or queue_run(run.kind, tournament, **run.arguments)


def sweep() -> None:
    """Catch up on whatever is due. It is safe to run at any time, from any number of processes."""
    for step in SWEEP:
        with failing_alone(step.__name__):
            step()


def _do_waiting_work() -> None:
    """Between an experiment's steps, because its worker may be the only one."""
    sweep()  # under Celery beat, the sweep waits in the same queue
    while run := waiting_behind_experiments().only("pk").first():
        start_run(run.pk)
