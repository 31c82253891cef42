"""A letter from a template."""

from typing import Any

from django.template.loader import render_to_string
from django.utils import timezone

from competitions.core.conf import setting
from competitions.core.errors import Conflict
from competitions.models import Invitation, Letter, User
from competitions.people.access import profile_of
from competitions.people.addresses import digest_of, opt_out_path


def invitation_letter(invitation: Invitation, address: str, host: User) -> Letter:
    tournament = invitation.tournament
    letter = write_letter(
        "invitation",
        address,
        opt_out_path("address", digest_of(address)),
        tournament.timezone,
        tournament=tournament,
        invitation=invitation,
        inviter=profile_of(host).name,
    )
    letter.expires_at = invitation.expires_at
    return letter


def write_letter(template: str, address: str, opt_out: str, zone: str, **context: Any) -> Letter:
    """A template's first line is the subject."""
    site = setting("SITE_URL")
    if not site:
        raise Conflict("no_site_url", "Mail needs the site’s address for its links. Set SITE_URL.")
    context |= {"site": site, "site_name": setting("SITE_NAME"), "opt_out_url": site + opt_out}
    with timezone.override(zone):
        text = render_to_string(f"competitions/mail/{template}.txt", context)
    subject, _, body = text.strip().partition("\n")
    return Letter(address=address, subject=subject, body=body.strip() + "\n", opt_out_url=site + opt_out)
