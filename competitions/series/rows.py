"""A series' rows with today's names, for its page, the API and the gradebook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.core.paginator import Paginator

from ..core.search import searchable
from ..models import Entrant, User
from ..people.access import bot_of, profile_of
from ..people.entrants import addresses_of
from ..people.host_actions import log_export
from ..people.teams import members_of
from .access import SeriesAccess
from .consent import OwnEntry
from .members import person_key
from .table import DIGITS, Table, table_for

BATCH = 2_000


@dataclass(frozen=True)
class Row:
    rank: int | None
    name: str
    is_bot: bool
    points: float
    results: dict[int, float]  # by index in `access.published`, best first
    counted: list[int]  # those of them that make up `points`
    is_own: bool


class Standings:
    """The table that one reader sees, as rows that a paginator can slice."""

    def __init__(
        self, access: SeriesAccess, own: Sequence[OwnEntry] = (), search: str = "", *, unranked: bool = False
    ) -> None:
        self.access, self.table = access, table_for(access, with_unranked=unranked)
        self.listed = _found(access, self.table, search) if search else self.table.order
        bot_id = bot.pk if (bot := bot_of(access.user)) else None
        person = person_key(access.user.pk, bot_id)
        keys = {person if each.linked else -each.entrant.pk for each in own if each.entrant.bot_id == bot_id}
        self._own = self.table.rows_with(sorted(keys))

    def __len__(self) -> int:
        return len(self.listed)

    def __getitem__(self, part: slice) -> list[Row]:
        return self._rows(self.listed[part].tolist())

    def own_best(self) -> Row | None:
        return self._rows([min(self._own, key=self.table.ranks.item)])[0] if self._own else None

    def people(self, rows: list[int]) -> list[tuple[User | None, str]]:
        """Each row's account and address, which only hosts may see."""
        ids = self.table.named_by[rows].tolist()
        entries = Entrant.objects.select_related("user__brierpatch_profile", "tournament").prefetch_related(
            "teammates__user__brierpatch_profile"
        )
        found = entries.defer("tournament__description").in_bulk(ids)
        return [_member(found[pk], self.table.keys.item(row)) for row, pk in zip(rows, ids, strict=True)]

    def _rows(self, rows: list[int]) -> list[Row]:
        table, ids = self.table, self.table.named_by[rows].tolist()
        entries = Entrant.objects.filter(pk__in=ids).values_list("pk", "name", "is_bot")
        named = {pk: (name, is_bot) for pk, name, is_bot in entries}
        # A board never names a team's members, so only hosts see them here.
        mates = [row for row in rows if table.in_team[row]] if self.access.is_host else []
        people = dict(zip(mates, self.people(mates), strict=True))
        shown = []
        for row, pk in zip(rows, ids, strict=True):
            (name, is_bot), results = named[pk], dict(table.results_of(row))
            if table.in_team[row]:
                user = people[row][0] if row in people else None
                name = (user and profile_of(user).name) or f"A member of {name}"
            rank, counted = table.ranks.item(row) or None, list(results)[: self.access.series.best]
            shown.append(Row(rank, name, is_bot, table.totals.item(row), results, counted, row in self._own))
        return shown


def gradebook(access: SeriesAccess) -> tuple[list[str], Iterator[list[Any]]]:
    """Its header, and a row for everyone who entered a published tournament. Only for the series' hosts."""
    standings, columns = Standings(access, unranked=True), range(len(access.published))
    for part in access.published:
        log_export(part.tournament, "series gradebook", host=access.user)

    def lines() -> Iterator[list[Any]]:
        for batch in Paginator(range(len(standings)), BATCH):
            part = slice(batch.start_index() - 1, batch.end_index())
            people = standings.people(standings.listed[part].tolist())
            for row, (_, address) in zip(standings[part], people, strict=True):
                each = [round(row.results[at], DIGITS) if at in row.results else None for at in columns]
                yield [row.name, address, row.is_bot, row.rank, row.points, len(row.counted), *each]

    slugs = [f"points in {part.tournament.slug}" for part in access.published]
    return ["forecaster", "email", "bot", "rank", "points", "counted", *slugs], lines()


def _found(access: SeriesAccess, table: Table, search: str) -> Any:
    """The rows whose name has `search` in it. A person's other names find nothing."""
    tournaments = [part.tournament_id for part in access.published]
    named = Entrant.objects.filter(tournament__in=tournaments, folded_name__contains=searchable(search))
    return table.order[np.isin(table.named_by[table.order], list(named.values_list("pk", flat=True)))]


def _member(entry: Entrant, key: int) -> tuple[User | None, str]:
    for user, address in zip(members_of(entry), addresses_of(entry, as_imported=True), strict=False):
        if person_key(user.pk, entry.bot_id) == key:
            return user, address
    return None, entry.email
