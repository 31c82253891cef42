"""What someone sees of a series, and what they may do to it."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404

from ..models import Entrant, Host, Series, SeriesPart, Tournament, User
from ..people.access import MEMBER_STATUSES, bot_of, entries_of, is_administrator
from ..tournaments.listing import findable_tournaments, own_tournaments
from .parts import open_visibilities, parts_of

# Whole tournaments would take a quarter of a long series' page to load.
READ_OF_EACH = "slug", "title", "visibility", "published_at", "last_entrant_number"


@dataclass(frozen=True)
class SeriesAccess:
    """To each person, a series is as it would be without the tournaments that are hidden from them."""

    series: Series
    user: User

    @cached_property
    def seen(self) -> list[SeriesPart]:
        """The parts that they see, with those that were taken out."""
        if self._is_administrator:
            return self._every_part
        is_open = open_visibilities(self.series)
        inside = {
            *self._roles,
            *(each.tournament_id for each in self.entries if each.status in MEMBER_STATUSES),
        }
        return [
            part
            for part in self._every_part
            if part.tournament.visibility in is_open or part.tournament_id in inside
        ]

    @cached_property
    def parts(self) -> list[SeriesPart]:
        return [part for part in self.seen if not part.removed_at]

    @cached_property
    def published(self) -> list[SeriesPart]:
        """The parts that are in their table."""
        return [part for part in self.parts if part.tournament.published_at]

    @cached_property
    def entries(self) -> list[Entrant]:
        """Their entries in any tournament. A bot's token stands for no team that its owner is in."""
        if not self.user.is_authenticated:
            return []
        entries = entries_of(self.user).only("tournament", "number", "name", "status", "bot", "walked_in")
        return list(entries.filter(user=self.user.pk) if bot_of(self.user) else entries)

    @property
    def is_signed_in(self) -> bool:
        return self.user.is_authenticated

    @property
    def has_entered(self) -> bool:
        return not {part.tournament_id for part in self.parts}.isdisjoint(
            each.tournament_id for each in self.entries
        )

    def hosts(self, part: SeriesPart) -> bool:
        return self._is_administrator or self._roles.get(part.tournament_id, False)

    @property
    def hosts_any(self) -> bool:
        return any(map(self.hosts, self.parts))

    @property
    def is_host(self) -> bool:
        """Whether they host every tournament that they see. Its rosters already tell them who is who."""
        return self.hosts_any and all(map(self.hosts, self.parts))

    @cached_property
    def is_owner(self) -> bool:
        """Whether they may change its settings, which also bear on tournaments that they may not see.

        Once its maker hosts none of it, that passes to whoever hosts it all.
        """
        if self._is_administrator or (self.hosts_any and self.series.owner_id == self.user.pk):
            return True
        current = [part for part in self._every_part if not part.removed_at]
        if not (current and all(map(self.hosts, current))):
            return False
        owners = Host.objects.filter(user=self.series.owner_id, active=True)
        return not owners.filter(tournament__in=[part.tournament_id for part in current]).exists()

    @property
    def may_add(self) -> bool:
        return self.is_host or self.is_owner

    def may_take_out(self, part: SeriesPart) -> bool:
        return self.hosts(part) or self.is_owner

    @cached_property
    def _every_part(self) -> list[SeriesPart]:
        own = "series", "added_at", "removed_at", "version"
        return list(parts_of(self.series).only(*own, *(f"tournament__{name}" for name in READ_OF_EACH)))

    @cached_property
    def _is_administrator(self) -> bool:
        return is_administrator(self.user) and not bot_of(self.user)

    @cached_property
    def _roles(self) -> dict[int, bool]:
        """By tournament id: True where they host, and False where they observe."""
        if not self.user.is_authenticated or bot_of(self.user):
            return {}
        roles = Host.objects.filter(Q(active=True) | Q(observes=True), user=self.user)
        return dict(roles.values_list("tournament", "active"))


def access_to_series(slug: str, user: User) -> SeriesAccess:
    """The user's access to a series, or a 404 if they see none of its tournaments."""
    for series in Series.objects.filter(slug=slug):
        if (access := SeriesAccess(series, user)).parts:
            return access
    raise Http404("No such series.")


def findable_series(user: User) -> QuerySet[Series]:
    """The series of the user's own tournaments, and then those of the listed ones. Newest first."""
    own_first = [_has_one_of(own_tournaments(user)).desc()] if user.is_authenticated else []
    return Series.objects.filter(_has_one_of(findable_tournaments(user))).order_by(*own_first, "-id")


def hosted_series(user: User) -> QuerySet[Series]:
    """The series in which the user hosts a tournament."""
    return Series.objects.filter(_has_one_of(_hosted(user))).order_by("-id")


def free_tournaments(user: User) -> QuerySet[Tournament]:
    """The tournaments that the user hosts, and that are in no series. Oldest first."""
    taken = SeriesPart.objects.filter(tournament=OuterRef("pk"), removed_at=None)
    return _hosted(user).filter(~Exists(taken)).order_by("id")


def _hosted(user: User) -> QuerySet[Tournament]:
    hosted = Q() if is_administrator(user) else Q(hosts__user=user, hosts__active=True)
    return Tournament.objects.filter(hosted, importing_at=None)


def _has_one_of(tournaments: QuerySet[Tournament]) -> Exists:
    return Exists(tournaments.filter(series_parts__series=OuterRef("pk"), series_parts__removed_at=None))
