from datetime import timedelta

from django.core import signing
from django.db.models import QuerySet
from django.http import Http404
from django.urls import reverse
from django.utils import timezone

from ..models import Entrant, Invitation, Tournament

CLAIM_LASTS = timedelta(days=30)
CLAIM_SALT = "competitions.claim"


def is_usable(invitation: Invitation) -> bool:
    return not invitation.revoked and timezone.now() < invitation.expires_at


def usable_invitations(tournament: Tournament) -> QuerySet[Invitation]:
    return tournament.invitations.filter(revoked=False, expires_at__gt=timezone.now()).order_by("-id")


def invitation_for(token: str) -> Invitation:
    invitation = Invitation.objects.select_related("tournament").filter(token=token).first()
    if invitation is None or not is_usable(invitation):
        raise Http404("This invitation has expired, was withdrawn or was used up. Ask the host for another.")
    return invitation


def claim_path(entrant: Entrant) -> str:
    return reverse("competitions:claim", args=[signing.dumps(entrant.pk, salt=CLAIM_SALT)])


def entrant_to_claim(token: str) -> Entrant:
    try:
        pk = signing.loads(token, salt=CLAIM_SALT, max_age=CLAIM_LASTS)
        return Entrant.objects.select_related("tournament").get(pk=pk, claimable=True)
    except (signing.BadSignature, Entrant.DoesNotExist):
        raise Http404(
            "This claim link has expired or was already used. Ask the host for a new one."
        ) from None
