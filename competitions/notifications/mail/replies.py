"""Reading a mail server's refusals."""

import re
import smtplib
from typing import NamedTuple

STATUS = re.compile(r"[45]\.\d{1,3}\.\d{1,3}\b")  # RFC 3463's, which most servers put first
RECIPIENTS_STATUS = re.compile(r"\d\.(1\.(1|2|3|4|6|10)|2\.[12])")  # no such address; a shut or full mailbox
RECIPIENTS_WORDS = re.compile(r"no such|unknown|not found|not exist|unroute?able|mailbox", re.IGNORECASE)
SENDERS_WORDS = re.compile(r"sender|relay|authenticat|quota|limit|spam|block|client", re.IGNORECASE)


class Reply(NamedTuple):
    code: int
    text: str

    @classmethod
    def of(cls, error: smtplib.SMTPRecipientsRefused | smtplib.SMTPResponseException) -> "Reply":
        if isinstance(error, smtplib.SMTPRecipientsRefused):
            [(code, text)] = error.recipients.values()
            return cls(code, text.decode(errors="replace"))
        said = error.smtp_error
        return cls(error.smtp_code, said if isinstance(said, str) else said.decode(errors="replace"))

    def __str__(self) -> str:
        """The reply's codes alone, because the server's own words can quote an address."""
        status = STATUS.match(self.text)
        return f"{self.code} {status[0]}" if status else str(self.code)

    def blames(self, recipient: str) -> bool:
        """Whether the reply says that this recipient's address is bad.

        In doubt it does not, because servers also refuse a sender, or a quota, in answer to a recipient.
        """
        words = self.text.replace(recipient, "")
        if status := STATUS.match(words):
            return bool(RECIPIENTS_STATUS.fullmatch(status[0])) and "sender" not in words.lower()
        return bool(words != self.text or RECIPIENTS_WORDS.search(words)) and not SENDERS_WORDS.search(words)
