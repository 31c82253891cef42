"""The wide form: one row an entrant, and one column a question or an option."""

import re
from collections import Counter
from collections.abc import Callable

from competitions.tables.columns import column_name
from competitions.tables.problems import listed, quoted
from competitions.tables.table import NO_VALUE, SUMMARY_WORDS, Table
from scoring.kinds.text import BadValue, folded

from .cells import Cells, Target, option_index
from .entrants import Entrant, Entrants, names_entrant
from .long import lacks_long
from .lookup import QuestionLookup
from .namesakes import ask_about_namesakes

ANSWER_KEY = re.compile(r"(?:correct |actual |final )?(?:outcome|answer|actual|result|resolution)s?(?: key)?")


def lacks_long_or_wide(lookup: QuestionLookup) -> Callable[[list[str]], list[str]]:
    def lacks(row: list[str]) -> list[str]:
        entrant = [] if any(map(names_entrant, row)) else ["a “forecaster” column"]
        if not lacks_long(row) or any(_question_and_option(heading, lookup) for heading in row):
            return entrant
        if "question" in map(column_name, row):
            turned = " (or, if each column is an entrant, its rows and columns swapped)" if entrant else ""
            return [*entrant, f"{lacks_long(row)[0]}{turned}"]
        return [*entrant, "either “question” and “probability” columns, or a column for each question"]

    return lacks


def wide_cells(cells: Cells, lookup: QuestionLookup, same_name: str | None) -> Entrants:
    """Read a wide table's rows into `cells`, and return the entrants that they name."""
    table = cells.table
    targets = {at: cells.targets[target] for at, target in _wide_targets(table, lookup).items()}
    entrants = Entrants(table, taken=targets)
    time_at = cells.find_time({*targets, *entrants.columns})
    headings = {folded(table.header[at]) for at in entrants.columns}
    rows: Counter[int] = Counter()
    for line, row in table.rows():
        filled = [at for at in targets if row[at] not in NO_VALUE]
        if not filled:
            cells.skipped += 1
            continue
        if (entrant := entrants.index(line, row, namesakes=same_name == "people")) is None:
            continue
        if cause := _not_a_person(entrants.found[entrant], headings):
            table.report.add(line, "", cause)
            continue
        time = cells.times["" if time_at is None else row[time_at]]
        rows[entrant] += 1
        for at in filled:
            cells.flat.extend((line, entrant, targets[at], cells.numbers[row[at]], time))
    repeated = [entrant for entrant, count in rows.items() if count > 1]
    if repeated and not same_name:
        ask_about_namesakes(cells, entrants)
    if several := [entrants.found[entrant].label for entrant in repeated]:
        table.report.note(f"Several rows were read as one entrant's updates for {listed(several)}.")
    return entrants


def _not_a_person(entrant: Entrant, headings: set[str]) -> str | None:
    name = "" if entrant.email else folded(entrant.label)
    if name in headings:
        return f"{quoted(entrant.label)} starts another header. Put all rows under the first, in its order."
    if name.rstrip(":") in SUMMARY_WORDS or ANSWER_KEY.fullmatch(name.rstrip(":")):
        return (
            f"{quoted(entrant.label)} looks like a row of outcomes or a summary. "
            "Remove the row or, if it is an entrant's, change the name."
        )
    return None


def _wide_targets(table: Table, lookup: QuestionLookup) -> dict[int, Target]:
    targets: dict[int, Target] = {}
    headings: dict[tuple[int, int], str] = {}
    for at, heading in enumerate(table.header):
        if not (named := _question_and_option(heading, lookup)):
            continue
        try:
            question = lookup.index(named[0])
            if lookup.questions[question].shape.has_points:
                raise BadValue("A distribution needs a row a point, with “quantile” and “value”.")
            if lookup.questions[question].shape.options and not named[1]:
                example = f"{heading[:30]} [{lookup.questions[question].shape.options[0]}]"
                raise BadValue(f"This question needs a column for each option, headed like “{example}”.")
            option = option_index(lookup, question, named[1])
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


def _question_and_option(heading: str, lookup: QuestionLookup) -> tuple[str, str] | None:
    if heading in lookup:
        return heading, ""
    if heading.endswith("]"):
        for bracket in (heading.rfind("["), heading.find("[")):  # The title or the option may have its own.
            if bracket > 0 and heading[:bracket].strip() in lookup:
                return heading[:bracket].strip(), heading[bracket + 1 : -1]
    return None
