"""Links by which people take over imported entries."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.core import signing
from django.http import Http404
from django.urls import reverse
from django.utils import timezone

from ..core.errors import Conflict
from ..models import Entrant, Tournament, User
from .host_actions import ANY_STAGE, host_action

CLAIM_LASTS = timedelta(days=30)
CLAIM_SALT = "competitions.claim"
ISSUING = "issue claim links"


def claim_expiry(entrant: Entrant) -> datetime | None:
    """When the latest claim link stops working. None if there is none that works."""
    expiry = entrant.claim_issued_at + CLAIM_LASTS if entrant.claimable and entrant.claim_issued_at else None
    return expiry if expiry and timezone.now() < expiry else None


def claim_path(entrant: Entrant) -> str:
    return reverse("competitions:claim", args=[signing.dumps(_claim(entrant), salt=CLAIM_SALT)])


def entrant_to_claim(token: str) -> Entrant:
    with suppress(signing.BadSignature, Entrant.DoesNotExist):
        match signing.loads(token, salt=CLAIM_SALT, max_age=CLAIM_LASTS):
            case [pk, _] as claim:
                entrant = Entrant.objects.select_related("tournament").get(pk=pk)
                if claim_expiry(entrant) and claim == _claim(entrant):
                    return entrant
    raise Http404("This claim link has expired, was replaced or was used. Ask the host for a new one.")


def issue_claim_link(entrant: Entrant, *, host: User) -> str:
    """The path of a new link, which ends any earlier one."""
    tournament, subject = entrant.tournament, f"entrant {entrant.number}"
    with host_action(tournament, by=host, action=ISSUING, subject=subject, stages=ANY_STAGE):
        if not tournament.entrants.filter(pk=entrant.pk, claimable=True).update(
            claim_issued_at=timezone.now()
        ):
            raise Conflict("already_claimed", "This entry already belongs to an account.")
        entrant.refresh_from_db(fields=["claim_issued_at"])
    return claim_path(entrant)


def issue_claim_links(tournament: Tournament, *, host: User) -> None:
    """Give every unclaimed entry a new link, which ends any earlier one."""
    with host_action(tournament, by=host, action=ISSUING, stages=ANY_STAGE) as entry:
        unclaimed = tournament.entrants.filter(claimable=True)
        entry.details = {"links": unclaimed.update(claim_issued_at=timezone.now())}


def _claim(entrant: Entrant) -> list[float]:
    assert entrant.claim_issued_at
    return [entrant.pk, entrant.claim_issued_at.timestamp()]
