"""The outbox. Requests only store letters; a worker talks to the mail server."""

import logging
import smtplib
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from email.header import Header
from typing import Any

from django.core import mail
from django.core.mail.message import sanitize_address
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from competitions.core.conf import setting
from competitions.core.errors import Conflict
from competitions.jobs.runs import keep_lease, queue_run
from competitions.models import Letter, Run, Tournament

from .replies import Reply
from .trouble import BAD_ADDRESS

BATCH = 100  # letters in one run, so that a password reset never waits long behind a notice
KEPT_FOR = timedelta(days=3)
LONGEST_WAIT = timedelta(minutes=5)  # between tries
TOO_LATE = "Some mail was dropped, because it could not be sent in time."

logger = logging.getLogger(__name__)


@dataclass
class Delivery:
    sent: int = 0
    fault: str = ""  # why a letter stays, if its recipient is not to blame


@transaction.atomic
def queue_letters(
    letters: Sequence[Letter],
    tournament: Tournament | None = None,
    *,
    not_before: datetime | None = None,
    **arguments: Any,
) -> None:
    """One run sends them all, so give at most `BATCH`."""
    batch, latest = uuid.uuid4(), timezone.now() + KEPT_FOR
    for letter in letters:
        letter.batch, letter.due_at = batch, not_before or timezone.now()
        letter.expires_at = min(letter.expires_at or latest, latest)
    Letter.objects.bulk_create(letters)
    queue_run(Run.Kind.MAIL, tournament, not_before=not_before, batch=str(batch), **arguments)


def waiting_letters(run: Run) -> QuerySet[Letter]:
    return Letter.objects.filter(batch=run.arguments["batch"], expires_at__gt=timezone.now())


def deliver(run: Run) -> Delivery:
    """Only a recipient's fault drops a letter. Raises OSError if the server takes no mail from us at all."""
    delivery = Delivery()
    ids = list(waiting_letters(run).order_by("id").values_list("id", flat=True))
    if not ids:
        return delivery
    server = mail.get_connection()
    try:
        server.open()
        for letter_id in ids:
            keep_lease(run)
            # Read only now: its reader may have opted out, or deleted their data, since the run began.
            if letter := waiting_letters(run).filter(pk=letter_id).first():
                _send(letter, server, delivery)
    finally:
        with suppress(OSError):  # a rude goodbye changes nothing
            server.close()
    return delivery


def discard_expired_letters() -> None:
    now = timezone.now()
    expired = Letter.objects.filter(expires_at__lte=now)
    if expired.exists():
        # A letter whose recipient keeps putting it off is always due again soon.
        _drop(expired.filter(due_at__gt=now - LONGEST_WAIT), BAD_ADDRESS)
        _drop(expired, TOO_LATE)


def _send(letter: Letter, server: Any, delivery: Delivery) -> None:
    stored = Letter.objects.filter(pk=letter.pk)
    try:
        sanitize_address(letter.address, "utf-8")
    except ValueError:
        _drop(stored, BAD_ADDRESS)
        return
    try:
        server.send_messages([_message(letter)])
    except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError) as refused:
        reply = Reply.of(refused)
        if not reply.blames(letter.address):
            delivery.fault = str(reply)
        elif reply.code >= 500:  # for good; a lower code means "later"
            _drop(stored, BAD_ADDRESS)
        else:
            stored.update(due_at=timezone.now() + LONGEST_WAIT)
    except OSError:  # before ValueError, because a certificate error is both
        raise
    except ValueError:
        delivery.fault = "the sender’s address is not valid"
    else:
        stored.delete()
        delivery.sent += 1


@transaction.atomic
def _drop(letters: QuerySet[Letter], reason: str) -> None:
    """Their runs keep the reason, and end as failed."""
    for batch in set(letters.values_list("batch", flat=True)):
        logger.warning("%s Its batch was %s.", reason, batch)
        unfinished = Run.objects.filter(kind=Run.Kind.MAIL, finished_at=None, arguments__batch=str(batch))
        unfinished.update(result={"dropped": reason})
    letters.delete()


def _message(letter: Letter) -> mail.EmailMessage:
    headers = {"Auto-Submitted": "auto-generated"}
    if letter.opt_out_url:
        headers["List-Unsubscribe"] = f"<{letter.opt_out_url}>"
        headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    return mail.EmailMessage(_as_header(letter.subject), letter.body, to=[letter.address], headers=headers)


def _as_header(text: str) -> str:
    line = " ".join(text.split())
    # Left bare, "=?" would start an encoded word, which a mail reader turns into other text.
    if "=?" in line or not line.isprintable():
        return Header(line, "utf-8").encode(linesep="")
    return line


def require_mail() -> None:
    if not setting("SEND_MAIL"):
        raise Conflict("no_mail", "This site sends no mail. Copy the link and pass it on instead.")
