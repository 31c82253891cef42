"""From one table of forecasts to its history."""

from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from competitions.tables.problems import (
    MOST_PROBLEMS,
    counted,
)
from competitions.tables.source import ReadOptions
from competitions.tables.table import Table
from scoring.cutoffs import NEVER, microseconds

from .assembler import Assembler
from .cells import Cells
from .entrants import Entrants
from .groups import group_column, read_groups
from .history import History
from .hubs import Facts
from .made_at import read_times
from .own_questions import ABOUT_A_QUESTION
from .questions import QuestionsFile
from .shapes import is_wide, read_cells
from .values import Values


@dataclass
class TableReader:
    asked: QuestionsFile
    options: ReadOptions
    kept: bool  # whether the times and groups will be stored
    checkpoints: int
    numbers_left: int  # that its tables may still hold
    has_own_questions: bool
    hub_facts: Facts = field(default_factory=dict)

    def read(self, table: Table, *, own: bool) -> tuple[History, Entrants | None]:
        report, options = table.report, self.options
        lookup, cutoffs = self.asked.lookup, self.asked.cutoffs
        has_cutoffs = bool(cutoffs.min() < microseconds(NEVER))
        cells = Cells(table, lookup, has_cutoffs=has_cutoffs)
        if self.has_own_questions and not is_wide(table):
            cells.read_elsewhere = list(map(table.find, ABOUT_A_QUESTION))
        group_at = group_column(table, lookup) if self.kept and not own else None
        cells.read_elsewhere = [*cells.read_elsewhere, group_at]
        entrants = read_cells(cells, lookup, options.same_name, self.hub_facts, own=own)
        if entrants and group_at is not None:
            entrants.groups = read_groups(cells, entrants, group_at)
        table.forget_cells()
        values = Values(cells, options)
        moments = read_times(cells, cutoffs, options, kept=self.kept, all_matter=self.checkpoints > 1)
        assembler = Assembler(cells, values, allow_repeats=True)
        history = assembler.history(moments, self.numbers_left)
        self.numbers_left -= len(history.units.values)
        pairs = np.array(list(islice(history.unordered(), MOST_PROBLEMS)), int).reshape(-1, 2)
        for untimed, later in zip(*map(assembler.groups, pairs.T), strict=True):
            cause = (
                f"This entrant has a different forecast on line {cells.line[untimed[0]]}, which has no time."
            )
            cells.refuse(later[0], cause)
        report.raise_problems()
        if not history:
            raise report.fatal(table.line, "There are no forecasts under this header.")
        if values.scale == "percent" and not options.scale:
            report.note("Probabilities were read as percentages.")
        if assembler.repeats:
            report.note(f"Skipped {counted(assembler.repeats, 'exact repeat')}.")
        if skipped := int(cells.blank_rows.sum()):
            report.note(f"Skipped {counted(skipped, 'row')} with no forecast.")
        return history, entrants
