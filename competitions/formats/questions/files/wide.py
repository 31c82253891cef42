"""The wide form: one row an entrant, and one column a question or an option."""

import numpy as np
import pyarrow.compute as pc

from competitions.tables.problems import listed, quoted
from competitions.tables.table import SUMMARY_WORDS, Table
from competitions.tables.texts import among, lengths, matching, rewritten
from scoring.kinds.text import BadValue, folded

from .cells import PICK, Cells, Target, option_index
from .entrant_columns import EntrantColumns
from .entrants import ORDINARY, Entrants
from .lookup import QuestionLookup
from .namesakes import ask_about_namesakes

ANSWER_KEY = r"(?:correct |actual |final )?(?:outcome|answer|actual|result|resolution)s?(?: key)?"
NOT_A_NAME = f"(?:{'|'.join([ANSWER_KEY, *SUMMARY_WORDS])}):*"


def wide_cells(cells: Cells, lookup: QuestionLookup, same_name: str | None) -> Entrants:
    """Read a wide table's rows into `cells`, and return the entrants that they name."""
    table = cells.table
    targets = _wide_targets(table, lookup)
    columns = EntrantColumns(table, taken=targets)
    cells.find_time({*targets, *columns.columns})
    rows, ats, numbers = table.melted(targets)
    cells.blank_rows = np.ones(len(table), bool)
    cells.blank_rows[rows] = False
    entrant, filled = np.full(len(table), -1, np.int32), np.flatnonzero(~cells.blank_rows)
    entrant[filled] = columns.read(filled, namesakes=same_name == "people")
    entrants = columns.found
    causes = _not_people(entrants, {folded(table.header[at]) for at in columns.columns})
    refused = np.flatnonzero(np.isin(entrant, list(causes)))
    table.refuse(refused, "", map(causes.__getitem__, entrant[refused].data))
    entrant[refused] = -1
    target = np.zeros(len(table.header), np.int32)
    target[list(targets)], cells.targets = range(len(targets)), list(targets.values())
    cells.fill(rows, entrant[rows], target[ats], numbers)
    repeated = np.bincount(entrant[entrant >= 0], minlength=len(entrants)) > 1
    if repeated.any() and not same_name:
        ask_about_namesakes(cells, entrants, repeated)
    if several := entrants.written.filter(repeated).to_pylist():
        table.report.note(f"Several rows were read as one entrant's updates for {listed(several)}.")
    return entrants


def _not_people(entrants: Entrants, headings: set[str]) -> dict[int, str]:
    names = pc.ascii_lower(rewritten(entrants.written, ~matching(entrants.written, ORDINARY), folded))
    summary = (
        "looks like a row of outcomes or a summary. "
        "Remove the row or, if it is an entrant's, change the name."
    )
    header = "starts another header. Put all rows under the first, in its order."
    return {
        at: f"{quoted(entrants.label(at))} {cause}"
        for odd, cause in ((matching(names, NOT_A_NAME), summary), (among(names, headings), header))
        for at in np.flatnonzero(odd & (lengths(entrants.emails) == 0)).tolist()
    }


def _wide_targets(table: Table, lookup: QuestionLookup) -> dict[int, Target]:
    targets: dict[int, Target] = {}
    headings: dict[tuple[int, int], str] = {}
    for at, heading in enumerate(table.header):
        if not (named := question_and_option(heading, lookup)):
            continue
        try:
            question = lookup.index(named[0])
            asked = lookup.questions[question]
            if asked.shape.has_points:
                raise BadValue("A distribution needs a row a point, with “quantile” and “value”.")
            picks = asked.shape.options and not named[1]
            if picks and not among(table.column(at), asked.shape.options).any():
                example = f"{heading[:30]} [{asked.shape.options[0]}]"
                raise BadValue(f"This question needs a column for each option, headed like “{example}”.")
            option = PICK if picks else option_index(asked, named[1])
            if (question, option) in headings:
                raise BadValue(
                    f"This is the same question as the column {quoted(headings[question, option])}."
                )
        except BadValue as error:
            table.report.add(table.line, heading, error)
            continue
        headings[question, option] = heading
        targets[at] = Target(question, option, heading)
    table.report.raise_problems()
    return targets


def question_and_option(heading: str, lookup: QuestionLookup) -> tuple[str, str] | None:
    if heading in lookup:
        return heading, ""
    if heading.endswith("]"):
        for bracket in (heading.rfind("["), heading.find("[")):  # The title or the option may have its own.
            if bracket > 0 and heading[:bracket].strip() in lookup:
                return heading[:bracket].strip(), heading[bracket + 1 : -1]
    return None
