"""Which of a tournament's entrants a notice can reach. For hosts alone."""

from dataclasses import dataclass

from django.contrib.auth import get_user_model
from django.db.models import Exists, OuterRef, Q

from competitions.core.conf import setting
from competitions.models import Entrant, Teammate, Tournament
from competitions.people.access import profile_of
from competitions.people.addresses import address_of


@dataclass(frozen=True)
class Reach:
    """It counts people, so a team counts for each member, and an owner of bots once."""

    reached: int
    opted_out: int  # hosts are not told who
    unconfirmed: list[str]  # their entries' names
    unclaimed: int  # imported entries, which have no account


def reach_of(tournament: Tournament) -> Reach:
    active = tournament.entrants.filter(status=Entrant.Status.ACTIVE)
    mates = Teammate.objects.filter(entrant__in=active)
    names = dict(active.exclude(user=None).order_by("-number").values_list("user", "name"))
    names |= {user: f"A member of {team}" for user, team in mates.values_list("user", "entrant__name")}
    users = get_user_model()._default_manager
    members = (
        users.filter(Q(pk__in=active.values("user")) | Q(pk__in=mates.values("user")))
        .annotate(is_confirmed=Exists(users.filter(**setting("NOTICE_USERS")).filter(pk=OuterRef("pk"))))
        .select_related("brierpatch_profile")
    )
    willing = {
        user.pk: profile_of(user).wants_notices
        for user in members
        if user.is_confirmed and user.is_active and address_of(user)
    }
    return Reach(
        reached=sum(willing.values()),
        opted_out=len(willing) - sum(willing.values()),
        unconfirmed=sorted(name for user, name in names.items() if user not in willing),
        unclaimed=active.filter(claimable=True).count(),
    )
