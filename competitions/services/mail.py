"""The outbox. Requests only store letters; a worker talks to the mail server."""

import logging
import smtplib
import uuid
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from email.header import Header
from typing import Any

from django.core import mail
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ..models import Letter, Run, Tournament
from . import runs

BATCH = 100  # letters in one run, so that a password reset never waits long behind a notice
KEPT_FOR = timedelta(days=3)

logger = logging.getLogger(__name__)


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
    runs.queue_run(Run.Kind.MAIL, tournament, not_before=not_before, batch=str(batch), **arguments)


def waiting_letters(run: Run) -> QuerySet[Letter]:
    return Letter.objects.filter(batch=run.arguments["batch"], expires_at__gt=timezone.now())


def deliver(run: Run) -> int:
    """How many went. Letters that the server put off stay. Raises OSError if the server itself fails."""
    ids = list(waiting_letters(run).order_by("id").values_list("id", flat=True))
    if not ids:
        return 0
    sent, server = 0, mail.get_connection()
    try:
        server.open()
        for letter_id in ids:
            runs.keep_lease(run)
            # Read only now: its reader may have opted out, or deleted their data, since the run began.
            if letter := waiting_letters(run).filter(pk=letter_id).first():
                sent += _send(letter, server)
    finally:
        with suppress(OSError):  # a rude goodbye changes nothing
            server.close()
    return sent


def discard_expired_letters() -> None:
    expired = Letter.objects.filter(expires_at__lte=timezone.now())
    if expired.exists():
        logger.warning("%s letters were dropped, because they could not be sent in time", expired.delete()[0])


def _send(letter: Letter, server: Any) -> bool:
    try:
        server.send_messages([_message(letter)])
    except smtplib.SMTPRecipientsRefused as refused:
        _refused(letter, next(code for code, _ in refused.recipients.values()))
    except smtplib.SMTPDataError as refused:
        _refused(letter, refused.smtp_code)
    except OSError:  # before ValueError, because a certificate error is both
        raise
    except ValueError:
        logger.warning("%s was dropped, because its address is not valid", letter)
        letter.delete()
    else:
        letter.delete()
        return True
    return False


def _refused(letter: Letter, code: int) -> None:
    if code >= 500:  # for good; a lower code means "later"
        logger.warning("%s was dropped, because the mail server refused it with code %s", letter, code)
        letter.delete()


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
