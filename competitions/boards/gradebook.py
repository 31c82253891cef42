"""The gradebook, which has a row for each person. Only hosts may see it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.core.paginator import Paginator

from ..formats.base import GradeColumns, format_of
from ..people.access import Access
from ..people.entrants import addresses_of, roster
from ..tables.writing import as_text
from .roster import RosterRow, roster_rows

BATCH = 2_000
HEADER = ["number", "forecaster", "email", "status", "bot", "answered", "coverage", "place", "score", "rank"]


def gradebook(access: Access) -> tuple[list[str], Iterator[list[Any]]]:
    """Its header and its rows. Each member of a team has the team's figures."""
    columns = format_of(access.tournament).grade_columns(access)
    if access.tournament.groups:
        columns = {**columns, "group": lambda entrant: as_text(entrant.group)}
    if access.tournament.entrants.filter(walked_in=True).exists():
        columns = {**columns, "walk_in": lambda entrant: entrant.is_walk_in}
    return [*HEADER, *columns], (line for row in _entries(access) for line in _lines(row, columns))


def _entries(access: Access) -> Iterator[RosterRow]:
    entrants, spares = roster(access.tournament), defaultdict(list)
    if not format_of(access.tournament).scores_every_entry:
        for row in roster_rows(access, list(entrants.exclude(spare_of=None))):
            spares[row.entrant.spare_of].append(row)
        entrants = entrants.filter(spare_of=None)
    for batch in Paginator(entrants, BATCH):
        for row in roster_rows(access, batch):
            yield _as_one([row, *spares[row.entrant.number]]) if row.entrant.number in spares else row


def _as_one(owned: list[RosterRow]) -> RosterRow:
    """A person and their bots have one scored entry in all. It stands for them, with the work of all."""
    scored = min(owned, key=lambda row: row.score is None)
    coverage = max(row.coverage for row in owned)
    return replace(scored, answered=sum(row.answered for row in owned), coverage=coverage)


def _lines(row: RosterRow, columns: GradeColumns) -> Iterator[list[Any]]:
    entrant = row.entrant
    figures = [row.answered, round(row.coverage, 4), row.place, row.score, row.rank]
    further = [of(entrant) for of in columns.values()]
    for address in addresses_of(entrant, as_imported=True) or [""]:
        yield [entrant.number, entrant.name, address, entrant.status, entrant.is_bot, *figures, *further]
