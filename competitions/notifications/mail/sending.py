"""The run that sends any mail."""

import logging

from django.db import transaction
from django.utils import timezone

from competitions.core.locks import lock_row
from competitions.jobs.retries import SHORT_WAIT
from competitions.jobs.runs import finishing, keep_lease, postpone, record_failure
from competitions.models import Notice, Run

from .letters import BATCH, queue_letters, require_mail
from .notices import KINDS, notice_letters
from .smtp import RECIPIENTS_FAULT, MailOutbox

logger = logging.getLogger(__name__)


def send_mail(run: Run) -> None:
    """Send a batch. If it is part of a notice, write the next batch and queue that."""
    require_mail()
    outbox = MailOutbox()
    sent = outbox.send_due(run)
    waiting = list(outbox.waiting_for(run).only("error", "due_at"))
    fault = next((each.error for each in waiting if each.error not in ("", RECIPIENTS_FAULT)), "")
    # A server that refuses everything is given no more, and one that puts off most is asking us to slow down.
    refuses_all = fault and (outbox.server_is_down or (len(waiting) > 1 and not sent))
    if "notice" in run.arguments and not refuses_all:
        _continue_notice(run, slowly=len(waiting) > max(sent, 1))
    if fault:
        logger.warning("%s waits for the mail server: %s", run, fault)
    if waiting:
        postpone(run, fault and f"Sending failed ({fault}).", max(each.due_at for each in waiting))
    else:
        _finish(run, sent)


def discard_expired_letters() -> None:
    MailOutbox().discard_expired()


def _continue_notice(run: Run, *, slowly: bool) -> None:
    notice = Notice.objects.select_related("tournament").filter(pk=run.arguments.pop("notice")).first()
    if notice and (entrants := KINDS[notice.kind].readers(notice, BATCH)):
        letters = notice_letters(notice, entrants)
        start = timezone.now() + SHORT_WAIT if slowly else None
        with transaction.atomic():
            lock_row(notice.tournament)
            keep_lease(run)
            if _advance(notice, entrants[-1].number):
                queue_letters(letters, notice.tournament, not_before=start, notice=notice.pk)
            run.save(update_fields=["arguments"])


def _finish(run: Run, sent: int) -> None:
    discard_expired_letters()
    run.refresh_from_db(fields=["result"])
    if run.result:
        record_failure(run, run.result["dropped"], final=True)
        return
    with finishing(run):
        run.result = {"sent": sent}


def _advance(notice: Notice, number: int) -> bool:
    """Note that a notice has reached this entrant number. False if another run got there first."""
    return bool(Notice.objects.filter(pk=notice.pk, reached=notice.reached).update(reached=number))
