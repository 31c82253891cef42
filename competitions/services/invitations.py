"""Links that hosts hand out, and the co-hosts that come of them."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from ..errors import Conflict, Invalid
from ..models import Entrant, Host, Invitation, Tournament, User
from ..selectors.invitations import claim_path
from .changes import ANY_STAGE, host_action

LONGEST_DAYS = 366


def create_invitation(
    tournament: Tournament, *, host: User, role: str = Invitation.Role.ENTRANT, days: int = 14
) -> Invitation:
    if not 1 <= days <= LONGEST_DAYS:
        raise Invalid("invalid", f"A link lasts 1 to {LONGEST_DAYS} days.", item="days")
    with host_action(tournament, by=host, action=f"invite {role}", stages=ANY_STAGE) as entry:
        invitation = tournament.invitations.create(
            role=role, expires_at=timezone.now() + timedelta(days=days)
        )
        entry.subject = str(invitation)
    return invitation


def revoke_invitation(invitation: Invitation, *, host: User) -> None:
    with host_action(
        invitation.tournament, by=host, action="revoke", subject=str(invitation), stages=ANY_STAGE
    ):
        invitation.revoked = True
        invitation.save(update_fields=["revoked"])


def issue_claim_links(tournament: Tournament, entrants: Sequence[Entrant], *, host: User) -> dict[int, str]:
    """Paths by entrant number, for those of the entrants that were imported and are still unclaimed."""
    paths = {entrant.number: claim_path(entrant) for entrant in entrants if entrant.claimable}
    subject = f"entrant {next(iter(paths))}" if len(paths) == 1 else f"{len(paths)} entrants"
    with host_action(tournament, by=host, action="issue claim links", subject=subject, stages=ANY_STAGE):
        return paths


def remove_host(leaving: Host, *, host: User) -> None:
    tournament = leaving.tournament
    with host_action(tournament, by=host, action="remove host", subject=str(leaving), stages=ANY_STAGE):
        if not tournament.hosts.filter(active=True).exclude(pk=leaving.pk).exists():
            raise Conflict("last_host", "Add another host first.")
        leaving.active = False
        leaving.save(update_fields=["active"])
        # They could have copied any unused co-host link, and let themselves back in with it.
        tournament.invitations.filter(role=Invitation.Role.HOST).update(revoked=True)
