"""Which of a tournament's entrants, or hosts, get its notices."""

from copy import copy
from dataclasses import dataclass

from django.contrib.auth import get_user_model
from django.db.models import Exists, OuterRef, Prefetch, Q

from competitions.core.conf import setting
from competitions.models import Entrant, Notice, Teammate, Tournament
from competitions.people.access import profile_of
from competitions.people.addresses import address_of


@dataclass(frozen=True)
class Reach:
    """How many people a notice would reach, for hosts.

    Each member of a team counts, and a bots' owner once.
    """

    reached: int
    opted_out: int  # hosts are not told who
    unconfirmed: list[str]  # their entries' names
    unclaimed: int  # imported entries, which have no account
    walk_ins: int  # nor have these


def next_readers(notice: Notice, count: int, *, among: Q | None = None) -> list[Entrant]:
    """The next readers of a notice: a copy of each entrant for each member who gets notices, as its `user`.

    An owner of several entries is written to for the ranked one. `among` narrows the entries.
    """
    ranked = Q(spare_of=None) if notice.tournament.bots_can_win else Q(bot=None)
    before_it = notice.tournament.entrants.filter(
        ranked | Q(number__lt=OuterRef("number")), user=OuterRef("user"), status=Entrant.Status.ACTIVE
    )
    willing = user_gets_notices()
    mates = Teammate.objects.filter(willing).select_related("user__brierpatch_profile")
    entrants = (
        notice.tournament.entrants.annotate(reads=willing)
        .filter(Q(reads=True) | Exists(mates.filter(entrant=OuterRef("pk"))))
        .filter(among or Q(), status=Entrant.Status.ACTIVE, number__gt=notice.reached)
        .filter(ranked | ~Exists(before_it))
        .select_related("user__brierpatch_profile")
        .prefetch_related(Prefetch("teammates", mates))
    )
    readers: list[Entrant] = []
    for entrant in entrants.order_by("number")[:count]:
        for user in [entrant.user] * entrant.reads + [mate.user for mate in entrant.teammates.all()]:
            readers.append(copy(entrant))
            readers[-1].user = user
    return readers


def next_hosts(notice: Notice, count: int) -> list[Entrant]:
    """The next readers of a notice that is for hosts. Each is an unsaved entry, numbered by the host's id."""
    hosts = notice.tournament.hosts.filter(user_gets_notices(), active=True, pk__gt=notice.reached)
    return [
        Entrant(number=host.pk, user=host.user, name=profile_of(host.user).name)
        for host in hosts.select_related("user__brierpatch_profile").order_by("pk")[:count]
    ]


def user_gets_notices() -> Exists:
    """A filter for rows that have a `user`."""
    users = get_user_model()._default_manager.filter(**setting("NOTICE_USERS"))
    return Exists(users.exclude(brierpatch_profile__wants_notices=False).filter(pk=OuterRef("user")))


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
        walk_ins=active.exclude(browser_digest=None).count(),
    )
