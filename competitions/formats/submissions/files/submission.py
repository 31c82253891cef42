"""An entrant's submission to a test set."""

import numpy as np

from competitions.core import limits
from competitions.tables.header import read_table
from competitions.tables.problems import counted, listed, quoted
from competitions.tables.source import DEFAULTS, Readable, ReadOptions, load
from competitions.tables.table import Table
from competitions.tables.texts import (
    Codes,
    factorized,
)
from scoring.kinds.text import folded
from scoring.solution import Cells, ScoredSolution

from .columns import could_head_a_submission, submission_columns
from .ids import refuse_repeats
from .on_the_grid import grid_predictions
from .predictions import float_predictions
from .sizes import submission_bytes
from .solution import IGNORED, SolutionFile


def read_submission(source: Readable, solution: SolutionFile, options: ReadOptions = DEFAULTS) -> Cells:
    """A submission's predictions for the rows that are not ignored, as `solution.scored` takes them.

    Every row is checked, so that nobody learns which those are.
    """
    scored, count = solution.scored, len(solution.ids)
    source = load(source, submission_bytes(solution))
    table = read_table(source, lambda row: _submission_lacks(row, solution), options)
    table.limit_rows(count + limits.COLUMNS, f"This file has far more than {count:,} rows.")
    id_at, value_ats = submission_columns(
        table,
        solution.headings,
        solution.sample_headings,
        solution.shape,
        several=solution.has_several_targets,
    )
    places = _places(table, id_at, solution)
    if isinstance(scored, ScoredSolution):
        given = grid_predictions(table, value_ats, scored.shape, options, places >= 0)
    else:
        given = float_predictions(table, value_ats, solution, options, np.flatnonzero(places >= 0))
    table.report.raise_problems()
    if len(source.data) > limits.UPLOAD_BYTES:  # or each thread that read one would keep that memory
        table.forget_cells()
    rows = np.empty(count, np.intp)
    rows[places] = np.arange(count)
    return given.take(rows[solution.usage != IGNORED], axis=0).ravel()


def _submission_lacks(row: list[str], solution: SolutionFile) -> list[str]:
    is_header = could_head_a_submission(row, solution.headings, solution.shape)
    named = folded(solution.headings[0]) in map(folded, row)
    if is_header and (named or solution.places.find(row[0]) is None):
        return []
    return [f"{quoted(solution.headings[0])} and a prediction, as the sample submission has"]


def _places(table: Table, at: int, solution: SolutionFile) -> Codes:
    """Each row's place in the solution, or −1 if it is refused. Raises if any id has no row."""
    ids, heading = table.column(at), table.written[at]
    places = solution.places.find_all(ids)
    unknown = np.flatnonzero(places < 0)
    table.refuse(
        unknown, heading, (f"There is no id {quoted(ids[row].as_py())} in this test set." for row in unknown)
    )
    uses = np.bincount(places + 1, minlength=len(solution.ids) + 1)[1:]
    if uses.max() > 1:
        places[refuse_repeats(table, ids, factorized(places)[0], heading, among=places >= 0)] = -1
    if missing := [solution.ids[place] for place in np.flatnonzero(uses == 0).tolist()]:
        raise table.report.fatal(None, f"This file lacks {counted(len(missing), 'id')}: {listed(missing)}.")
    return places
