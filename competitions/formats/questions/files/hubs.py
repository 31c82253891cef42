"""The layout of forecast hubs: columns that name a question, then an output's type, its id and a value."""

from collections import Counter
from dataclasses import replace

import numpy as np

from competitions.tables.columns import IGNORED, QUESTION_COLUMNS, column_name
from competitions.tables.header import headings_of
from competitions.tables.problems import Unclear, counted, listed, quoted
from competitions.tables.source import ReadOptions, Source
from competitions.tables.table import Table
from competitions.tables.texts import Codes, Places, among, combined, factorized

from .cells import TIME_NAMES, Cells, Target
from .long import BadCell, RowTargets
from .lookup import QuestionLookup

OUTPUT = ("output_type", "output_type_id", "value")
MODEL = "model_id"


def is_hub(header: list[str]) -> bool:
    return set(OUTPUT) <= set(map(column_name, header))


def with_hub_key(options: ReadOptions, forecasts: Source, questions: Source | None) -> ReadOptions:
    """The options, with the columns that name a hub's question: those that both files have."""
    headings = headings_of(forecasts, options)
    chosen = {name for name, _ in options.columns}
    shared = set(map(column_name, headings_of(questions, options) if questions else headings))
    if not is_hub(headings) or "question" in chosen | shared:
        return options
    spoken_for = {*OUTPUT, MODEL, "forecaster", *TIME_NAMES, *QUESTION_COLUMNS}
    spoken_for |= {column_name(heading) for _, heading in options.columns}
    key = [each for each in headings if each and column_name(each) in shared - spoken_for]
    return replace(options, columns=(*options.columns, ("question", "+".join(key)))) if key else options


class HubTargets(RowTargets):
    """Takes the type of output that suits each question, and leaves out the others."""

    def __init__(self, table: Table, lookup: QuestionLookup) -> None:
        super().__init__(table, lookup)
        self._type_at, id_at, value_at = (table.find(name) or 0 for name in OUTPUT)
        self.key_at[2:], self.numbers_at = [self._type_at, id_at], [value_at]
        self._centre = "median" if among(table.column(self._type_at), ["median"]).any() else "mean"
        if table.find("forecaster") is None and (model_at := table.find(MODEL)) is not None:
            table.rename(model_at, "forecaster")
        key = [table.written[at] for at in table.parts.get(self.key_at[0] or 0, [self.key_at[0] or 0])]
        table.report.note(f"This was read as a forecast hub's file, with questions named by {listed(key)}.")

    def read(self, rows: Places | slice, numbers_at: Codes) -> tuple[Codes, list[Target]]:
        refused = self.table.report.total
        codes, targets = super().read(rows, numbers_at)
        types = self.table.column(self._type_at).take(np.arange(len(self.table))[rows][codes < 0])
        if refused == self.table.report.total and (left := Counter(types.to_pylist())):
            kinds = ", ".join(
                f"{counted(count, 'row')} of {quoted(kind)}" for kind, count in left.most_common(9)
            )
            self.table.report.note(f"Left out, as not what their questions take: {kinds}.")
        return codes, targets

    def target(self, number_at: int, named: str, title: str, option: str, level: str) -> Target | None:
        kind, output_id = option, level
        shape = self.lookup.questions[self.question(named, title)].shape
        takes = "quantile" if shape.has_points else self._centre if shape.has_range else "pmf"
        if kind != takes or (
            takes == "pmf" and not shape.options and output_id.casefold() in ("no", "false", "0")
        ):
            return None
        try:
            option = output_id if shape.options else ""
            target = super().target(-1, named, title, option, output_id if shape.has_points else "")
        except BadCell as error:
            raise BadCell(OUTPUT[1], error.args[1]) from None
        return target and target._replace(column=self.table.header[number_at], is_fraction=True)


def unread_columns(targets: RowTargets) -> list[int]:
    names = {"forecaster", "reasoning", IGNORED, "", *TIME_NAMES, *QUESTION_COLUMNS}
    return [
        at for at, name in enumerate(targets.table.names) if at not in targets.columns and name not in names
    ]


def refuse_short_key(cells: Cells, unread: list[int]) -> None:
    """Two rounds or targets under one key would be joined into one distribution."""
    table = cells.table
    rows = np.searchsorted(table.lines, cells.line)
    time = factorized(cells.times)[0][cells.time]
    codes, firsts = combined(cells.entrant, cells.of_targets("question")[cells.target], time)
    for at in unread:
        values = factorized(table.column(at))[0][rows]
        if len(others := np.flatnonzero(values != values[firsts][codes])):
            place = others[0]
            key = cells.questions[cells.targets[cells.target[place]].question].key
            cause = (
                f"This differs from line {cells.line[firsts[codes[place]]]}, though both are forecasts on "
                f"{quoted(key)}. Make this column part of the question's key, in both files."
            )
            table.report.add(int(cells.line[place]), table.header[at], Unclear(cause, "columns"))
    table.report.raise_problems()
