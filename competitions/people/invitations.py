"""Links that hosts hand out, and the co-hosts that come of them."""

from datetime import timedelta

from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from ..core.errors import Conflict, Invalid
from ..models import Host, Invitation, Tournament, User
from .host_actions import ANY_STAGE, host_action

LONGEST_DAYS = 366


def is_usable(invitation: Invitation) -> bool:
    return not invitation.revoked and timezone.now() < invitation.expires_at


def usable_invitations(tournament: Tournament) -> QuerySet[Invitation]:
    return tournament.invitations.filter(revoked=False, expires_at__gt=timezone.now()).order_by("-id")


def invitation_for(token: str) -> Invitation:
    invitation = Invitation.objects.select_related("tournament").filter(token=token).first()
    if invitation is None or not is_usable(invitation):
        raise Http404("This invitation has expired, was withdrawn or was used up. Ask the host for another.")
    return invitation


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


def remove_host(leaving: Host, *, host: User) -> None:
    tournament = leaving.tournament
    with host_action(tournament, by=host, action="remove host", subject=str(leaving), stages=ANY_STAGE):
        if not tournament.hosts.filter(active=True).exclude(pk=leaving.pk).exists():
            raise Conflict("last_host", "Add another host first.")
        leaving.active = False
        leaving.save(update_fields=["active"])
        # They could have copied any unused co-host or observer link, and let themselves back in with it.
        tournament.invitations.exclude(role=Invitation.Role.ENTRANT).update(revoked=True)


def observers_of(tournament: Tournament) -> QuerySet[Host]:
    return tournament.hosts.filter(observes=True).select_related("user__brierpatch_profile").order_by("id")


def remove_observer(leaving: Host, *, host: User) -> None:
    """End someone's role as an observer. Their row stays, so that they can never enter."""
    with host_action(
        leaving.tournament, by=host, action="remove observer", subject=str(leaving), stages=ANY_STAGE
    ):
        leaving.observes = False
        leaving.save(update_fields=["observes"])
