"""The columns that say whose each row is."""

import re
from collections.abc import Collection
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from competitions.core import limits
from competitions.tables.columns import column_name
from competitions.tables.table import Table
from competitions.tables.texts import (
    Codes,
    Places,
    Texts,
    blanks,
    combined,
    factorized,
    joined,
    lengths,
)

from .entrants import Entrants, Spellings, identify

ASKING = r"(?:what_is_|what's_)?(?:your_|recipient_?)?"
HEADINGS = {
    "username": "user_?name",
    "name": "name",
    "whole name": "entrant|(?:full_|display_|nick)name",
    "given name": "(?:first|given)_?name",
    "family name": "(?:(?:last|family)_?|sur)name",
    "team": "team_name",
    "email": "e_?mail(?:_?address)?",
}
ROLES = {role: re.compile(rf"{ASKING}(?:{words})[?:*]?") for role, words in HEADINGS.items()}
ANY_ROLE = re.compile("|".join(["forecaster", *(pattern.pattern for pattern in ROLES.values())]))


def names_entrant(heading: str) -> bool:
    return bool(ANY_ROLE.fullmatch(column_name(heading)))


class EntrantColumns:
    found: Entrants  # once they are read

    def __init__(self, table: Table, taken: Collection[int] = ()) -> None:
        """`taken` are the columns that hold forecasts, whatever their headings."""
        free = [(at, name) for at, name in enumerate(table.names) if at not in taken]
        places = {role: [at for at, name in free if ROLES[role].fullmatch(name)] for role in ROLES}
        forecaster = table.find("forecaster")
        self._table, self._exact = table, forecaster is not None
        self._names = _name_columns(places) if forecaster is None else [[forecaster]]
        self._usernames, self._emails = places["username"], places["email"]
        self._teams = [] if self._exact else places["team"]
        self.columns = [*chain(*self._names), *self._emails]
        if not self.columns:
            raise table.report.fatal(table.line, "The header needs a “forecaster” column.")

    def read(self, rows: Places | slice, *, namesakes: bool = False) -> Codes:
        """The entrant of each of these rows, or −1 after reporting why there is none.

        With `namesakes`, a typed name is always a new entrant.
        """
        table, lines = self._table, self._table.lines[rows]
        columns = {at: factorized(table.pieces(at)) for at in {*self.columns, *self._teams}}
        spelling, firsts = combined(*(codes[rows] for codes, _ in columns.values()))
        if namesakes:
            spelling = firsts = np.arange(len(lines), dtype=np.int32)
        cells = {at: texts.take(codes[rows][firsts]) for at, (codes, texts) in columns.items()}
        # Counted roughly first, since reading so many would be slow.
        if len(firsts) > limits.ENTRANTS:
            surest = cells[self._emails[0] if self._emails and not self._exact else self.columns[0]]
            self._refuse_too_many(factorized(pc.utf8_lower(surest))[0], lines[firsts])
        pa.default_memory_pool().release_unused()  # or the lookups above would add to the next step's peak
        entrant, self.found, causes = identify(
            self._spellings(cells, len(firsts)), guessed=table.guessed, namesakes=namesakes
        )
        self._refuse_too_many(entrant, lines[firsts])
        entrant = entrant[spelling]
        for line, code in zip(lines[entrant < 0].data, spelling[entrant < 0].data, strict=True):
            table.report.add(line, table.header[self.columns[0]], causes[code])
        return entrant

    def _spellings(self, cells: dict[int, Texts], count: int) -> Spellings:
        def together(ats: list[int]) -> Texts:
            return pc.utf8_trim(joined([cells[at] for at in ats], " "), " ") if ats else blanks(count)

        is_identifier = np.ones(count, bool) if self._exact else lengths(together(self._usernames)) > 0
        emails = [cells[at] for at in self._emails]
        return Spellings(
            list(map(together, self._names or [[]])),
            emails,
            together(self._teams),
            is_identifier,
            self._exact,
        )

    def _refuse_too_many(self, entrant: Codes, lines: Codes) -> None:
        if entrant.max(initial=0) >= limits.ENTRANTS:
            cause = f"A tournament can have at most {limits.ENTRANTS:,} entrants."
            raise self._table.report.fatal(int(lines[np.argmax(entrant >= limits.ENTRANTS)]), cause)


def _name_columns(places: dict[str, list[int]]) -> list[list[int]]:
    """The ways in which a row can give a name, surest first. The first that is filled in is used."""
    given, family, plain = places["given name"][:1], places["family name"][:1], places["name"]
    # Beside one half of a name, “Name” is the other half.
    halves = [(given or [at]) + (family or [at]) for at in plain] if len(given + family) == 1 else []
    whole = sorted(places["whole name"] + ([] if halves else plain))
    ways = [*([at] for at in places["username"] + whole), *halves, given + family, places["team"][:1]]
    return list(filter(None, ways))
