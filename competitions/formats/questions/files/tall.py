"""The tall form: one row a question, and one column an entrant."""

import re

import numpy as np

from competitions.tables.columns import IGNORED, QUESTION_COLUMNS, ROW_NUMBERS, column_name, renamed
from competitions.tables.problems import Unclear, counted, listed, quoted
from competitions.tables.source import ReadOptions
from competitions.tables.table import Table
from competitions.tables.texts import combined, factorized, first_places, texts_of

from .cells import TIME_NAMES, Cells
from .entrant_columns import names_entrant
from .entrants import Entrants, named_entrants
from .long import NUMBER_NAMES, QUESTION_NAMES, RowTargets

NO_ENTRANTS = {*QUESTION_NAMES, *QUESTION_COLUMNS, *TIME_NAMES, *map(column_name, ROW_NUMBERS), IGNORED}
NO_ENTRANTS |= {"option", "quantile", "source"}
TRUTH = re.compile(
    r"(?:correct_|actual_|final_|true_|gold_|ground_)?"
    r"(?:outcome|answer|actual|result|resolution|truth|label|target|class|observed|obs|correct|gold|y|y_?true|y_?test)s?(?:_key)?"
)


def is_tall(header: list[str]) -> bool:
    names = list(map(column_name, header))
    # Beside the outcomes, pandas' or R's own index will do for a key.
    has_key = set(names) & set(QUESTION_NAMES) or (not names[0] and any(map(TRUTH.fullmatch, names)))
    if not has_key or set(NUMBER_NAMES) & set(names) or any(map(names_entrant, header)):
        return False
    return len(entrant_columns(names)) > 1


def name_the_truth(table: Table, options: ReadOptions, *, has_questions: bool) -> None:
    """Keep the outcomes from passing for an entrant. With no file of questions, “truth” gives them."""
    if table.find(*QUESTION_NAMES) is None:
        table.rename(0, "question")
    for at, name in enumerate(renamed(table.written, options.columns, ["outcome"])):
        if name == "outcome":
            table.rename(at, name)
    ats = [at for at, name in enumerate(table.names) if TRUTH.fullmatch(name)]
    if not has_questions and len(ats) == 1 and table.names[ats[0]] != "outcome":
        table.report.note(f"The column {quoted(table.header[ats[0]])} was read as the outcomes.", "columns")
        table.rename(ats[0], "outcome")


def tall_cells(cells: Cells, targets: RowTargets) -> Entrants:
    table, ats = cells.table, entrant_columns(cells.table.names)
    cells.find_time({*targets.columns, *ats})
    cells.entrant_columns = [table.header[at] for at in ats]
    codes, entrants, causes = named_entrants(texts_of(cells.entrant_columns), guessed=table.guessed)
    for place in np.setdiff1d(np.arange(len(ats)), first_places(codes)).tolist():
        first = cells.entrant_columns[np.argmax(codes == codes[place])]
        causes.setdefault(place, ValueError(f"This is the same entrant as the column {quoted(first)}."))
    for place, cause in causes.items():
        table.report.add(table.line, cells.entrant_columns[place], cause)
    rows, columns, numbers = table.melted(ats)
    cells.blank_rows = np.bincount(rows, minlength=len(table)) == 0
    filled, target = np.flatnonzero(~cells.blank_rows), np.full(len(table), -1, np.int32)
    _refuse_repeats(cells, targets)
    target[filled], cells.targets = targets.read(filled, np.full(len(filled), -1, np.int32))
    table.report.raise_problems()
    entrant = np.zeros(len(table.header), np.int32)
    entrant[ats] = codes
    cells.fill(rows, entrant[columns], target[rows], numbers)
    names = f"{counted(len(ats), 'entrant')}: {listed(cells.entrant_columns, 50)}"
    table.report.note(f"Each row was read as a question, and each column as one of {names}.")
    return entrants


def entrant_columns(names: list[str]) -> list[int]:
    return [at for at, name in enumerate(names) if name not in NO_ENTRANTS and not TRUTH.fullmatch(name)]


def _refuse_repeats(cells: Cells, targets: RowTargets) -> None:
    """A question on several rows is the sign of a long file whose headings are not ours."""
    table, filled = cells.table, ~cells.blank_rows
    ats = [at for at in (*targets.key_at, cells.time_at) if at is not None]
    codes, firsts = combined(*(factorized(table.column(at))[0][filled] for at in ats))
    if len(firsts) < len(codes):
        lines, again = table.lines[filled], np.argmax(firsts[codes] != np.arange(len(codes)))
        cause = (
            f"This row has the question of line {lines[firsts[codes[again]]]}, so its columns cannot be "
            "entrants. Say which column is the “forecaster” and which the “probability”, or remove the row."
        )
        raise table.report.fatal(int(lines[again]), Unclear(cause, "columns"))
