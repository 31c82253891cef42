"""The `group` column of an import."""

import numpy as np

from competitions.core.errors import Invalid
from competitions.people.group_names import clean_groups, tidy_name
from competitions.tables.problems import Unclear, counted, listed, quoted
from competitions.tables.table import Table
from competitions.tables.texts import combined, factorized
from scoring.kinds.text import folded

from .cells import Cells
from .entrants import Entrants
from .hubs import hub_columns
from .lookup import QuestionLookup
from .tall import is_tall


def group_column(table: Table, lookup: QuestionLookup) -> int | None:
    """None in a table whose rows name no entrant, or where that heading is a question's."""
    if is_tall(table.header) or hub_columns(table.header) or (at := table.find("group")) is None:
        return None
    return None if table.header[at] in lookup else at


def read_groups(cells: Cells, entrants: Entrants, at: int) -> list[str]:
    """Each entrant's group, or an empty name. A row may leave it empty, but may not differ."""
    table, heading = cells.table, cells.table.written[at]
    way_out = f"If it holds no groups of entrants, drop it with “ignore={heading}”."
    codes, distinct = factorized(table.pieces(at))
    try:
        names = clean_groups(distinct.to_pylist())
    except Invalid as error:
        cause = f"The column {quoted(heading)} cannot be read. {error.message} {way_out}"
        raise table.report.fatal(table.line, Unclear(cause, "columns")) from None
    spelt = {folded(name): name for name in names}
    texts = [spelt.get(folded(tidy_name(each)), "") for each in distinct.to_pylist()]
    codes = codes[np.searchsorted(table.lines, cells.line)]
    firsts = combined(factorized(cells.entrant)[0], codes)[1] if len(cells) else np.zeros(0, int)
    groups = [""] * len(entrants)
    for entrant, code, line in zip(
        *(each[firsts].tolist() for each in (cells.entrant, codes, cells.line)), strict=True
    ):
        known, group = groups[entrant], texts[code]
        if known and group and known != group:
            cause = f"{quoted(entrants.label(entrant))} is in two groups, {listed([known, group])}. {way_out}"
            table.report.add(line, heading, Unclear(cause, "columns"))
        groups[entrant] = known or group
    if used := sorted(set(groups) - {""}):
        table.report.note(f"The column {quoted(heading)} has {counted(len(used), 'group')}: {listed(used)}.")
    return groups
