"""The run that sends any mail."""

import logging
import smtplib
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from competitions.core.conf import setting
from competitions.core.locks import lock_row
from competitions.jobs.runs import finishing, keep_lease, postpone, record_failure
from competitions.models import Notice, Run

from .due import next_readers
from .notice_letters import notice_letters
from .outbox import (
    BATCH,
    LONGEST_WAIT,
    deliver,
    discard_expired_letters,
    queue_letters,
    require_mail,
    waiting_letters,
)
from .replies import Reply

logger = logging.getLogger(__name__)


def send_mail(run: Run) -> None:
    """Send a batch. If it is part of a notice, write the next batch and queue that."""
    require_mail()
    try:
        delivery = deliver(run)
    except OSError as error:
        detail = Reply.of(error) if isinstance(error, smtplib.SMTPResponseException) else error.strerror
        _wait_for_server(run, f"{type(error).__name__} {detail or ''}")
        return
    waiting = waiting_letters(run).count()
    # A server that refuses everything is given no more, and one that puts off most is asking us to slow down.
    if "notice" in run.arguments and not (delivery.fault and waiting > 1 and not delivery.sent):
        _continue_notice(run, slowly=waiting > max(delivery.sent, 1))
    if delivery.fault:
        _wait_for_server(run, delivery.fault)
    elif waiting:
        postpone(run, "", timezone.now() + LONGEST_WAIT)
    else:
        _finish(run, delivery.sent)


def _continue_notice(run: Run, *, slowly: bool) -> None:
    notice = Notice.objects.select_related("tournament").filter(pk=run.arguments.pop("notice")).first()
    if notice and (entrants := next_readers(notice, BATCH)):
        letters = notice_letters(notice, entrants)
        start = timezone.now() + LONGEST_WAIT if slowly else None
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
    """False if another run has written to these entrants first."""
    return bool(Notice.objects.filter(pk=notice.pk, reached=notice.reached).update(reached=number))


def _wait_for_server(run: Run, cause: str) -> None:
    logger.warning("%s waits for the mail server: %s", run, cause)
    wait = min(timedelta(seconds=setting("RETRY_SECONDS") * run.attempts**2), LONGEST_WAIT)
    postpone(run, f"Sending failed ({cause.strip()}).", timezone.now() + wait)
