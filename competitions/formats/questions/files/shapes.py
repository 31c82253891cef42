"""Which shape a table of forecasts has, and reading it in that shape."""

from competitions.tables.columns import IGNORED, ROW_NUMBERS, column_name
from competitions.tables.header import Lacks
from competitions.tables.number_columns import mostly_chances
from competitions.tables.problems import Unclear, listed, quoted
from competitions.tables.table import Table

from .cells import TIME_NAMES, Cells
from .entrant_columns import EntrantColumns, names_entrant
from .entrants import Entrants
from .hubs import Facts, HubTargets, hub_columns, refuse_short_key, unread_columns
from .long import RowTargets, lacks_long, lacks_picks, long_cells
from .lookup import QuestionLookup
from .namesakes import ask_about_namesakes, part_namesakes
from .tall import is_tall, tall_cells
from .wide import question_and_option, wide_cells

NOT_CHANCES = {*map(column_name, ROW_NUMBERS), *TIME_NAMES, "id", "outcome"}


def lacks_one_entrants(row: list[str]) -> list[str]:
    """A test for the header of a file that is named for its entrant."""
    return lacks_picks(row) and lacks_long(row)


def lacks_forecasts(lookup: QuestionLookup | None) -> Lacks:
    """A test for the header of a long or wide table. With no questions to look for, any column may be one."""

    def lacks(row: list[str]) -> list[str]:
        if hub_columns(row):
            return lacks_long(row)
        named = any(map(names_entrant, row))
        if lookup is None:
            return (
                []
                if named
                else ["a column of names or e-mail addresses, or else “id” and two entrants' columns"]
            )
        entrant = [] if named else ["a “forecaster” column"]
        if not lacks_one_entrants(row) or any(question_and_option(heading, lookup) for heading in row):
            return entrant
        if "question" in map(column_name, row):
            return [*entrant, lacks_long(row)[0]]
        return [*entrant, "either “question” and “probability” columns, or a column for each question"]

    return lacks


def is_wide(table: Table) -> bool:
    return bool(lacks_one_entrants(table.header)) and not is_tall(table.header)


def read_cells(
    cells: Cells, lookup: QuestionLookup, same_name: str | None, seen: Facts, *, own: bool
) -> Entrants | None:
    """Read the table into `cells`, and return any entrants that it names. An `own` file has at most one."""
    table, hub = cells.table, hub_columns(cells.table.header)
    if is_wide(table):
        return wide_cells(cells, lookup, same_name)
    targets = (HubTargets if hub else RowTargets)(table, lookup)
    if not own and is_tall(table.header):
        return tall_cells(cells, targets)
    unread = unread_columns(targets) if hub else []
    if not cells.has_cutoffs:  # A hub's dates name its rounds. With no cutoff, they can make nothing late.
        cells.harmless += unread
    named = "forecaster" in table.names or not (own or hub)
    entrants = EntrantColumns(table) if named else None
    if not targets.numbers_at:
        _refuse_unread_chances(
            table, {*targets.columns, *cells.read_elsewhere, *(entrants.columns if entrants else ())}
        )
    long_cells(cells, targets, entrants, timed=True)
    if not targets.numbers_at:
        table.report.note("With no column of probabilities, each option was read as a forecast of 100%.")
    if unread:
        refuse_short_key(cells, unread, seen)
    if entrants and own:
        refuse_several(table, entrants.found, "Give each a file of their own.")
    elif entrants and same_name != "updates":
        (part_namesakes if same_name else ask_about_namesakes)(cells, entrants.found)
    return entrants.found if entrants and (hub or not own) else None


def _refuse_unread_chances(table: Table, read: set[int | None]) -> None:
    """An option is taken for a sure forecast only if no other column could hold its probability."""
    unread = [
        at for at, name in enumerate(table.names) if at not in read and name not in (*NOT_CHANCES, IGNORED)
    ]
    if ats := mostly_chances(table, unread):
        heading = table.header[ats[0]]
        way_out = (
            f"Say “probability={heading}” if it holds the probabilities, or drop it with “ignore={heading}”."
        )
        raise table.report.fatal(
            table.line, Unclear(f"The column {quoted(heading)} has numbers. {way_out}", "columns")
        )


def refuse_several(table: Table, entrants: Entrants, way_out: str) -> None:
    if len(entrants) > 1:
        names = listed(entrants.labels(entrants.public_names()), 3)
        raise table.report.fatal(None, f"This file holds several forecasters ({names}). {way_out}")
