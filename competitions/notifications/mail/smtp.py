"""Mail as a way to send: handing letters to the mail server."""

import logging
import smtplib
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from email.header import Header

from django.core import mail
from django.core.mail.message import sanitize_address
from django.db.models import QuerySet

from competitions.jobs.outbox import Outbox, Undelivered
from competitions.jobs.retries import SHORT_WAIT
from competitions.models import Letter, Run

from .replies import Reply
from .trouble import BAD_ADDRESS, TOO_LATE

KEPT_FOR = timedelta(days=3)
RECIPIENTS_FAULT = "The address does not take mail."  # a letter with any other error waits for the server

logger = logging.getLogger(__name__)


class MailOutbox(Outbox[Letter]):
    """Sends letters. Only a recipient's fault drops one before it expires."""

    model = Letter
    queue = "batch"
    longest_wait = SHORT_WAIT
    expires_after = KEPT_FOR

    server_is_down = False  # or it takes no mail from us at all

    def send_due(self, run: Run) -> int:
        self.server = mail.get_connection()
        try:
            return super().send_due(run)
        finally:
            with suppress(OSError):  # a rude goodbye changes nothing
                self.server.close()

    def send(self, messages: Sequence[Letter]) -> None:
        try:
            self.server.open()  # it stays open for the next letter
            self._hand_over(messages[0])
        except OSError as error:
            self.server_is_down = True
            detail = Reply.of(error) if isinstance(error, smtplib.SMTPResponseException) else error.strerror
            raise Undelivered(f"{type(error).__name__} {detail or ''}".strip(), whole_queue=True) from None

    def report_dropped(self, messages: QuerySet[Letter]) -> None:
        """Note on each letter's run why it was dropped, so that the run ends as failed."""
        bounced, late = messages.filter(error=RECIPIENTS_FAULT), messages.exclude(error=RECIPIENTS_FAULT)
        unfinished = Run.objects.filter(kind=Run.Kind.MAIL, finished_at=None)
        for letters, reason in (bounced, BAD_ADDRESS), (late, TOO_LATE):
            for batch in set(letters.values_list("batch", flat=True)):
                logger.warning("%s Its batch was %s.", reason, batch)
                unfinished.filter(arguments__batch=str(batch)).update(result={"dropped": reason})

    def _hand_over(self, letter: Letter) -> None:
        try:
            sanitize_address(letter.address, "utf-8")
        except ValueError:
            raise Undelivered(RECIPIENTS_FAULT, final=True) from None
        try:
            self.server.send_messages([_message(letter)])
        except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError) as refused:
            reply = Reply.of(refused)
            if not reply.blames(letter.address):
                raise Undelivered(str(reply)) from None
            # A code under 500 means "later".
            raise Undelivered(RECIPIENTS_FAULT, wait=SHORT_WAIT, final=reply.code >= 500) from None
        except OSError:  # before ValueError, because a certificate error is both
            raise
        except ValueError:
            raise Undelivered("the sender’s address is not valid") from None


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
