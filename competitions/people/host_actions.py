"""The frame around every host action: one transaction, the lock, the permission and the audit entry."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import transaction

from ..core import limits
from ..core.errors import Conflict, Forbidden, Invalid
from ..core.locks import take_lock
from ..formats.base import format_of, pages_of
from ..models import AuditEntry, Tournament, User
from .access import Access, is_host

Stage = Tournament.Stage
RUNNING = (Stage.RUNNING,)
UNSEALED = (Stage.RUNNING, Stage.CORRECTING)
ANY_STAGE = tuple(Stage)

WRONG_STAGE: dict[str, str] = {
    Stage.RUNNING: "This tournament has not been sealed yet.",
    Stage.SEALED: "This tournament is sealed. To change an outcome or an entrant, open a correction.",
    Stage.PUBLISHED: "The result is published. To change an outcome or an entrant, open a correction.",
    Stage.CORRECTING: "A correction is open, and can change only outcomes and entrants.",
}


@contextmanager
def host_action(
    tournament: Tournament,
    *,
    by: User | None,
    action: str,
    subject: str = "",
    reason: str = "",
    stages: Collection[str] = UNSEALED,
) -> Iterator[AuditEntry]:
    """Lock the tournament, check the host and the stage, and log the action when the block ends.

    `by` is None for the site itself. Reload whatever else you check inside the block, because the lock is
    only now held. An action that turns out to change nothing can clear the entry's `action`, and is then not
    logged.
    """
    if len(reason) > limits.NOTE_LENGTH:
        raise Invalid("too_long", f"Use at most {limits.NOTE_LENGTH:,} characters.", item="reason")
    with transaction.atomic():
        take_lock(tournament)
        format_of(tournament).note_closes()
        if by is not None and not is_host(tournament, by):
            raise Forbidden("hosts_only", "Only a host of this tournament can do that.")
        # Only after a seal can an entrant who becomes an administrator still be ranked.
        if by is not None and tournament.sealed_at and Access(tournament, by).can_forecast:
            raise Forbidden("is_entrant", "You are ranked in this tournament, so another host must do that.")
        if tournament.stage not in stages:
            raise Conflict("wrong_stage", pages_of(tournament).words.reword(WRONG_STAGE[tournament.stage]))
        entry = AuditEntry(tournament=tournament, host=by, action=action, subject=subject, reason=reason)
        yield entry
        if entry.action:
            entry.save()


def log_export(tournament: Tournament, table: str, *, host: User) -> None:
    """Log a download. It changes nothing, but it holds secrets, so co-hosts should see who took it."""
    AuditEntry.objects.create(tournament=tournament, host=host, action="export", subject=table)


def require_reason(reason: str) -> str:
    if not reason.strip():
        raise Invalid("reason_required", "Give a reason.", item="reason")
    return reason.strip()
