"""A host's list of people and their groups, as it is saved or pasted."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from scoring.kinds.text import BadValue

from ..core import limits
from ..core.errors import Fault, Invalid
from ..models import Tournament
from ..people.group_names import tidy_name
from ..people.rosters import MAIL_HEADING, addresses_in
from ..tables.columns import column_name
from ..tables.header import read_table
from ..tables.problems import FileError
from ..tables.source import Source
from ..tables.table import Table


class Listed(NamedTuple):
    group: str
    address: str
    name: str = ""  # of an entry
    line: int = 0


def read_list(tournament: Tournament, source: Source) -> list[Listed]:
    """The rows that give a group. The others change nothing."""
    try:
        rows = _rows(tournament, _table(tournament, source))
    except FileError as error:
        raise _refusal(error) from None
    if not rows:
        raise Invalid("bad_file", "No row under this file's header has a group.", item="file")
    return rows


def groups_of_invitees(tournament: Tournament, sources: Iterable[Source]) -> list[Listed]:
    """The groups in those of these lists that have a column of them.

    There are none until the host has set up groups, since a class list can have such a column for any reason.
    """
    rows: list[Listed] = []
    for source in sources if tournament.groups or tournament.group_label else ():
        try:
            table = _table(tournament, source)
        except FileError:
            continue
        try:
            rows += _rows(tournament, table)
        except FileError as error:
            raise _refusal(error) from None
    return rows


def _headings(tournament: Tournament) -> list[str]:
    return [column_name(tournament.group_word), "group"]


def _table(tournament: Tournament, source: Source) -> Table:
    def lacks(row: list[str]) -> list[str]:
        names = {column_name(cell) for cell in row if not re.search(r"[;\t|@]", cell)}
        has_people = "forecaster" in names or any(
            MAIL_HEADING.search(each.replace("_", " ")) for each in names
        )
        people = [] if has_people else ["an “email” or a “forecaster” column"]
        return people + [f"a “{tournament.group_word}” column"] * names.isdisjoint(_headings(tournament))

    return read_table(source, lacks)


def _rows(tournament: Tournament, table: Table) -> list[Listed]:
    table.limit_rows(limits.LISTED_PEOPLE, f"A list can have at most {limits.LISTED_PEOPLE:,} people.")
    mail = [at for at, name in enumerate(table.names) if MAIL_HEADING.search(name.replace("_", " "))]
    ats = [table.find(*_headings(tournament)), table.find("forecaster"), *mail]
    rows, columns = [], (table.column(at).to_pylist() for at in ats)
    for line, group, name, *cells in zip(table.lines.tolist(), *columns, strict=True):
        if group := tidy_name(group):
            try:
                rows.append(Listed(group, _address(cells), name, line))
            except BadValue as error:
                table.report.add(line, "", error)
    table.report.raise_problems()
    return rows


def _address(cells: list[str]) -> str:
    text = " ".join(cell for cell in cells if "@" in cell) or " ".join(cells)
    found = list(dict.fromkeys(each.lower() for each in addresses_in(text)))
    if found[1:]:
        raise BadValue(
            "This row has several addresses. Keep only the column of those that people sign in with."
        )
    for address in found:
        try:
            validate_email(address)
        except ValidationError:
            raise BadValue(f"“{address[:80]}” is not an e-mail address.") from None
    return "".join(found)


def _refusal(error: FileError) -> Invalid:
    faults = [Fault("file", "bad_file", str(problem)) for problem in error.problems]
    return Invalid("bad_file", str(error), faults=faults)
