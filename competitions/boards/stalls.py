"""Boards that will not catch up by themselves. Only hosts may be told: a private change can cause it."""

from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from ..models import Run, Tournament
from ..people.access import Access


def stalled_tournaments() -> QuerySet[Tournament]:
    """The tournaments whose boards are behind, with no scoring run left to try."""
    coming = Run.objects.filter(kind=Run.Kind.SCORING, state__in=[Run.State.PENDING, Run.State.RUNNING])
    tournaments = Tournament.objects.alias(scored=Coalesce("private_board__revision", 0))
    behind = tournaments.filter(revision__gt=F("scored"))
    return behind.exclude(Exists(coming.filter(tournament=OuterRef("pk"))))


def scoring_has_stalled(access: Access) -> bool:
    return access.is_host and stalled_tournaments().filter(pk=access.tournament.pk).exists()
