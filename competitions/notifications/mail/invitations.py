"""Mailing an invitation link."""

from collections.abc import Iterable
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils import timezone

from competitions.core import limits
from competitions.core.errors import Conflict, Invalid
from competitions.models import AuditEntry, Invitation, Letter, User
from competitions.people.access import profile_of
from competitions.people.addresses import digest_of, opt_out_path, willing_invitees
from competitions.people.host_actions import ANY_STAGE, host_action
from competitions.people.invitations import is_usable

from .letters import BATCH, queue_letters, require_mail, write_letter

INVITING = "send invitations"
MAILING_RESULTS = "mail results"


def send_invitations(invitation: Invitation, addresses: Iterable[str], *, host: User) -> int:
    """Mail an invitation link, and return how many different addresses were given.

    The host is not told who has opted out.
    """
    tournament = invitation.tournament
    with host_action(
        tournament, by=host, action=INVITING, subject=str(invitation), stages=ANY_STAGE
    ) as entry:
        require_mail()
        invitees = _clean_addresses(addresses)
        _check_invitation(invitation, len(invitees), host)
        entry.details = {"addresses": len(invitees)}
        letters = [_letter(invitation, address, host) for address in willing_invitees(invitees)]
        # The runs belong to no tournament, or their counts would tell its hosts who has opted out.
        for start in range(0, len(letters), BATCH):
            queue_letters(letters[start : start + BATCH], inviting=tournament.pk)
    return len(invitees)


def allowance_of(host: User) -> int:
    """How many more people with no account this host can write to today."""
    today = AuditEntry.objects.filter(
        host=host, action__in=[INVITING, MAILING_RESULTS], at__gt=timezone.now() - timedelta(days=1)
    )
    return max(0, limits.INVITEES_A_DAY - sum(entry.details["addresses"] for entry in today))


def _letter(invitation: Invitation, address: str, host: User) -> Letter:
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


def _clean_addresses(addresses: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(address.strip().lower() for address in addresses if address.strip()))
    if not 1 <= len(distinct) <= limits.INVITEES:
        raise Invalid("bad_count", f"Give 1 to {limits.INVITEES:,} addresses at a time.", item="addresses")
    for address in distinct:
        try:
            validate_email(address)
        except ValidationError:
            raise Invalid(
                "bad_address", f"“{address[:100]}” is not an e-mail address.", item="addresses"
            ) from None
    return distinct


def _check_invitation(invitation: Invitation, count: int, host: User) -> None:
    invitation.refresh_from_db()
    if not is_usable(invitation):
        raise Conflict("bad_invitation", "This invitation has expired or was withdrawn.")
    if invitation.role != Invitation.Role.ENTRANT and count > 1:
        raise Invalid("bad_count", "This link works once, so give one address.", item="addresses")
    if count > allowance_of(host):
        raise Conflict(
            "too_many_invitations",
            f"A host can mail {limits.INVITEES_A_DAY:,} invitations a day. Copy the link to reach more.",
            item="addresses",
        )
