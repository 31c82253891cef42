"""Writing a letter from a template, and queueing it."""

import uuid
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone

from competitions.core.conf import setting
from competitions.core.errors import Conflict
from competitions.jobs.runs import queue_run
from competitions.models import Letter, Run, Tournament

from .smtp import MailOutbox

BATCH = 100  # letters in one run, so that a password reset never waits long behind a notice


def require_mail() -> None:
    if not setting("SEND_MAIL"):
        raise Conflict("no_mail", "This site sends no mail. Copy the link and pass it on instead.")


def write_letter(template: str, address: str, opt_out: str, zone: str, **context: Any) -> Letter:
    """Render a letter from a template, whose first line is the subject."""
    site = setting("SITE_URL")
    if not site:
        raise Conflict("no_site_url", "Mail needs the site’s address for its links. Set SITE_URL.")
    context |= {"site": site, "site_name": setting("SITE_NAME"), "opt_out_url": site + opt_out}
    with timezone.override(zone):
        text = render_to_string(f"competitions/mail/{template}.txt", context)
    subject, _, body = text.strip().partition("\n")
    return Letter(address=address, subject=subject, body=body.strip() + "\n", opt_out_url=site + opt_out)


@transaction.atomic
def queue_letters(
    letters: Sequence[Letter],
    tournament: Tournament | None = None,
    *,
    not_before: datetime | None = None,
    **arguments: Any,
) -> None:
    """Queue letters for one run to send, so give at most `BATCH`."""
    batch = uuid.uuid4()
    for letter in letters:
        letter.batch = batch
    MailOutbox().put(letters, not_before=not_before)
    queue_run(Run.Kind.MAIL, tournament, not_before=not_before, batch=str(batch), **arguments)
