"""A host's retry of work that failed."""

from ..core.errors import Conflict
from ..jobs.runs import queue_run
from ..models import Run, Tournament, User
from ..people.host_actions import ANY_STAGE, host_action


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
