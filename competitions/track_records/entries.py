"""Which entries belong to a person, and which of them a reader of their link may see."""

from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet, Subquery, UUIDField

from ..models import Entrant, Result, SharedRecord, Teammate, Tournament, User
from ..people.access import MEMBER_STATUSES, entries_of
from ..tournaments.listing import findable_tournaments


class Entry(NamedTuple):
    """An entry, with all that its forecasts and its place depend on. So it can key a cache."""

    id: int
    number: int
    name: str
    status: str
    is_team: bool
    tournament: int
    slug: str
    title: str
    simulated: bool
    visibility: str
    mechanism: str
    public_board: UUID | None
    published_board: UUID | None  # these two of the result that stands
    version: int | None

    @property
    def boards(self) -> list[UUID]:
        """Those that anyone who sees the tournament may open. The published one is last."""
        return [board for board in (self.public_board, self.published_board) if board]

    @property
    def is_disqualified(self) -> bool:
        return self.status == Entrant.Status.DISQUALIFIED

    @property
    def is_listed(self) -> bool:
        return self.visibility == Tournament.Visibility.LISTED


def own_entrants(owner: User | int) -> QuerySet[Entrant]:
    """The entries in a person's record: their own and their teams', but not their bots'."""
    return entries_of(owner).filter(bot=None, status__in=MEMBER_STATUSES, tournament__importing_at=None)


def shareable_entrants(owner: User | int) -> QuerySet[Entrant]:
    """A disqualified entry is on no board, so nobody else can see its forecasts."""
    return own_entrants(owner).filter(status=Entrant.Status.ACTIVE)


def linked_entrants(shared: SharedRecord) -> QuerySet[Entrant]:
    return shareable_entrants(shared.user_id).filter(pk__in=shared.entries.values("entrant"))


def entrants_shown(shared: SharedRecord, reader: User) -> QuerySet[Entrant]:
    """The linked entries in tournaments that the reader can find. A link gives no unlisted one away."""
    findable = findable_tournaments(reader).filter(pk=OuterRef("tournament"))
    return linked_entrants(shared).filter(Exists(findable))


def as_entries(entrants: QuerySet[Entrant]) -> list[Entry]:
    """The newest tournament first."""
    results = Result.objects.filter(tournament=OuterRef("tournament"))
    of_tournament = "id", "slug", "title", "simulated", "visibility", "mechanism", "public_board"
    rows = entrants.order_by("-tournament__created_at", "-tournament").values_list(
        "id",
        "number",
        "name",
        "status",
        Exists(Teammate.objects.filter(entrant=OuterRef("pk"))),
        *(f"tournament__{field}" for field in of_tournament),
        Subquery(results.values("seal__board")[:1], output_field=UUIDField()),
        Subquery(results.values("version")[:1]),
    )
    return [Entry(*row) for row in rows]
