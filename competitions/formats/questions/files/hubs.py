"""The layout of forecast hubs: columns that name a question, then an output's type, its id and a value."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from competitions.tables.columns import IGNORED, QUESTION_COLUMNS, column_name
from competitions.tables.header import headings_of
from competitions.tables.problems import Unclear, counted, listed, quoted
from competitions.tables.source import ReadOptions, Source
from competitions.tables.table import Table
from competitions.tables.texts import Codes, Places, among, combined, factorized
from scoring.kinds.text import NO_WORDS, YES_WORDS

from .cells import TIME_NAMES, Cells, Target
from .long import BadCell, RowTargets
from .lookup import QuestionLookup

OUTPUTS = ("output_type", "output_type_id", "value"), ("type", "quantile", "value")  # the second is older
CENTRES = ("median", "point", "mean")  # for a number: the first of these that the file has
MODEL = "model_id"


Facts = dict[tuple[str, int], tuple[str, str]]  # by a column's name and a question: its cell, and where


def hub_columns(header: list[str]) -> tuple[str, ...]:
    """The names of a hub's three columns of output. Any other header has none."""
    names = set(map(column_name, header))
    is_ours = "forecaster" in names and "question" in names  # its `type` may say anything
    return next((each for each in OUTPUTS[: 2 - is_ours] if set(each) <= names), ())


def with_hub_key(options: ReadOptions, forecasts: Source, questions: Source | None) -> ReadOptions:
    """The options, with the columns that name a hub's question: those that both files have."""
    headings = headings_of(forecasts, options)
    chosen = {name for name, _ in options.columns}
    shared = set(map(column_name, headings_of(questions, options) if questions else headings))
    if not hub_columns(headings) or "question" in chosen | shared:
        return options
    spoken_for = {*hub_columns(headings), MODEL, "forecaster", *TIME_NAMES, *QUESTION_COLUMNS}
    spoken_for |= {column_name(heading) for _, heading in options.columns}
    key = [each for each in headings if each and column_name(each) in shared - spoken_for]
    return replace(options, columns=(*options.columns, ("question", "+".join(key)))) if key else options


class HubTargets(RowTargets):
    """Takes the type of output that suits each question, and leaves out the others."""

    def __init__(self, table: Table, lookup: QuestionLookup) -> None:
        super().__init__(table, lookup)
        self._type_at, id_at, value_at = (table.find(name) or 0 for name in hub_columns(table.header))
        self.key_at[2:], self.numbers_at = [self._type_at, id_at], [value_at]
        self._centre = next(
            (each for each in CENTRES if among(table.column(self._type_at), [each]).any()), ""
        )
        if table.find("forecaster") is None and (model_at := table.find(MODEL)) is not None:
            table.rename(model_at, "forecaster")
        key = [table.written[at] for at in table.parts.get(self.key_at[0] or 0, [self.key_at[0] or 0])]
        table.report.note(f"This was read as a forecast hub's file, with questions named by {listed(key)}.")

    @property
    def style(self) -> Hashable:
        return super().style, self._centre

    def read(self, rows: Places | slice, numbers_at: Codes) -> tuple[Codes, list[Target]]:
        refused = self.table.report.total
        codes, targets = super().read(rows, numbers_at)
        types = self.table.column(self._type_at).take(np.arange(len(self.table))[rows][codes < 0])
        if refused == self.table.report.total and (left := Counter(types.to_pylist())):
            kinds = ", ".join(
                f"{counted(count, 'row')} of {quoted(kind)}" for kind, count in left.most_common(9)
            )
            if not targets:
                way_out = "Quantiles are for a question whose “kind” is distribution."
                raise self.table.report.fatal(None, f"No row is what its question takes: {kinds}. {way_out}")
            self.table.report.note(f"Left out, as not what their questions take: {kinds}.")
        return codes, targets

    def target(self, number_at: int, named: str, title: str, option: str, level: str) -> Target | None:
        kind, output_id = option, level
        shape = self.lookup.questions[self.question(named, title)].shape
        takes = "quantile" if shape.has_points else self._centre if shape.has_range else "pmf"
        word = output_id.casefold() if shape.kind == "binary" else ""
        if kind != takes or word in NO_WORDS:
            return None
        try:
            option = output_id if takes == "pmf" and word not in YES_WORDS else ""
            target = super().target(-1, named, title, option, output_id if shape.has_points else "")
        except BadCell as error:
            raise BadCell(self.table.header[self.key_at[3] or 0], error.args[1]) from None
        return target and target._replace(column=self.table.header[number_at], is_fraction=True)


def unread_columns(targets: RowTargets) -> list[int]:
    names = {"forecaster", "reasoning", IGNORED, "", *TIME_NAMES, *QUESTION_COLUMNS}
    return [
        at for at, name in enumerate(targets.table.names) if at not in targets.columns and name not in names
    ]


def refuse_short_key(cells: Cells, unread: list[int], seen: Facts) -> None:
    """Two rounds or targets under one key would be scored as one question. `seen` has the earlier files'."""
    table, questions = cells.table, cells.of_targets("question")[cells.target]
    rows = np.searchsorted(table.lines, cells.line)
    for at in unread:
        codes, texts = factorized(table.column(at))
        for place in combined(questions, codes[rows])[1].tolist():
            text, line = texts[codes[rows[place]]].as_py(), int(cells.line[place])
            fact = text, f"line {line} of {table.report.file}"
            first, where = seen.setdefault((table.names[at], questions[place]), fact)
            if text != first:
                cause = (
                    f"{quoted(text)} differs from {quoted(first)} on {where}, though both are forecasts on "
                    f"{quoted(cells.questions[questions[place]].key)}. Make this column part of the key in "
                    f"both files or, if it does not matter, drop it with “ignore={table.header[at]}”."
                )
                table.report.add(line, table.header[at], Unclear(cause, "columns"))
    table.report.raise_problems()
