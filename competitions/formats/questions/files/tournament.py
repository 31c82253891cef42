"""A whole tournament from its forecasts and, unless they say it all, a file of questions."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from competitions.core import limits
from competitions.tables.columns import FORECAST_COLUMNS, QUESTION_COLUMNS, check_column_choices
from competitions.tables.folders import stem
from competitions.tables.header import Progress, read_table
from competitions.tables.problems import (
    LISTED,
    FileError,
    Report,
    counted,
    listed,
    quoted,
)
from competitions.tables.source import DEFAULTS, Readable, ReadOptions, Source, load, most_bytes, name_of
from competitions.tables.table import Table, note_summaries
from competitions.tables.texts import as_numpy
from scoring.cutoffs import microseconds
from scoring.grid import MISSED
from scoring.sheet import Sheet

from .file_per_entrant import find_files, for_each_file, merge_files, share_notes
from .history import History
from .hubs import with_hub_key
from .own_questions import own_questions
from .questions import QuestionsFile, QuestionSpec, read_past_questions
from .shapes import lacks_forecasts, lacks_one_entrants
from .sheets import sheet_of
from .table_reader import TableReader
from .tall import is_tall, name_the_truth


@dataclass(frozen=True)
class TournamentFiles:
    questions: list[QuestionSpec]
    forecasters: list[str]  # public names, in the order in which the file first has them
    emails: list[str]
    labels: list[str]  # as the file has them, so possibly addresses: for the host's eyes only
    forecasts: History
    notes: list[str]
    checkpoints: int = 1
    groups: Sequence[str] = ()  # each entrant's, if an import has a column of them
    group_label: str = ""  # its heading, if the host chose it

    def scored(self, *, private: bool | None = None) -> dict[int, QuestionSpec]:
        """The resolved questions, by their place. `private` keeps only the private ones, or the public."""
        specs = enumerate(self.questions)
        return {
            at: each for at, each in specs if each.outcome is not None and private in (None, each.private)
        }

    def sheet(self, *, private: bool | None = None) -> Sheet:
        """The standing forecasts on those, with one column for each of `forecasters`."""
        return sheet_of(self.forecasts, self.scored(private=private), len(self.forecasters), self.checkpoints)


def read_tournament(
    forecasts: Readable,
    questions: Readable | None,
    options: ReadOptions = DEFAULTS,
    *,
    more_from: datetime | None = None,
    checkpoints: int = 1,
    progress: Progress = lambda share: None,
) -> TournamentFiles:
    """Read a tournament's files. For an import, `more_from` is when it can start to take more forecasts."""
    is_import, report = more_from is not None, Report(name_of(forecasts))
    most_questions = limits.QUESTIONS if is_import else limits.FILE_QUESTIONS
    owners, sources, given = find_files(forecasts, None if questions is None else load(questions), report)

    def find_headers(options: ReadOptions) -> tuple[QuestionsFile | None, list[Table]]:
        stated = read_past_questions(given, options, checkpoints, most_questions) if given else None
        return stated, _tables(sources, stated, options, progress, own=bool(owners))

    try:
        stated, tables = find_headers(options)
    except FileError as error:
        if "columns" not in error.needs or (keyed := with_hub_key(options, sources[0], given)) == options:
            raise
        stated, tables = find_headers(keyed)
    sources.clear()  # A table lets go of its text once it has split it.
    asked = stated or own_questions(tables, options, checkpoints, most_questions)
    specs, most_numbers = asked.questions, 2 * most_bytes(forecasts)
    reader = TableReader(asked, options, is_import, checkpoints, most_numbers, has_own_questions=not stated)
    if owners:
        parts = for_each_file(lambda table: reader.read(table, own=True), tables, progress)
        owners = [model.label(0) if model else owner for (_, model), owner in zip(parts, owners, strict=True)]
        history, entrants = merge_files(owners, tables, [history for history, _ in parts], specs)
        shown = f"{counted(len(entrants), 'entrant')}: {listed(entrants.written.to_pylist())}"
        report.note(f"{len(tables):,} files were read as those of {shown}.")
        share_notes(report, tables)
    else:
        tables[0].report.notes[:0], report = report.notes, tables[0].report
        history, found = reader.read(tables[0], own=False)
        entrants = found or merge_files([stem(report.file)], tables, [history], specs)[1]
    _refuse_open_days(asked, history, more_from)
    _note_questions(stated.report if stated else report, specs, checkpoints)
    names = entrants.public_names()
    labels = entrants.labels(names)
    entrants.note_doubts(report)
    note_summaries(report, labels, "an entrant")
    if owners or is_tall(tables[0].header):
        _note_perfect(report, specs, history, labels)
    _note_coverage(report, specs, history, asked.cutoffs)
    notes = [*(stated.notes if stated else ()), *report.notes]
    emails, label = entrants.emails.to_pylist(), dict(options.columns).get("group", "")
    return TournamentFiles(specs, names, emails, labels, history, notes, checkpoints, entrants.groups, label)


def _tables(
    sources: list[Source], asked: QuestionsFile | None, options: ReadOptions, progress: Progress, *, own: bool
) -> list[Table]:
    names = FORECAST_COLUMNS if asked else (*FORECAST_COLUMNS, *QUESTION_COLUMNS)
    if own:
        tables = for_each_file(lambda file: read_table(file, lacks_one_entrants, options, names), sources)
    else:
        lacks = lacks_forecasts(asked.lookup if asked else None)
        tables = [read_table(sources[0], lacks, options, names, or_else=is_tall, progress=progress)]
        if is_tall(tables[0].header):
            name_the_truth(tables[0], options, has_questions=bool(asked))
    headings = {*(asked.headings if asked else ()), *(each for table in tables for each in table.written)}
    check_column_choices(tables[0].report, options.columns, headings)
    return tables


def _refuse_open_days(asked: QuestionsFile, history: History, more_from: datetime | None) -> None:
    if not (days := asked.open_days):
        return
    starts, ends = np.zeros((2, len(asked.questions)), np.int64)
    for at, day in days.items():
        starts[at], ends[at] = microseconds(day.start), microseconds(day.end)
    question, made_at = history.question, history.made_at
    matter = set(np.unique(question[(starts[question] <= made_at) & (made_at < ends[question])]).tolist())
    refused = [day for at, day in days.items() if at in matter or (more_from and more_from < day.end)]
    for day in refused:
        day.refuse()
    for day in refused:
        day.row.report.raise_problems()


def _note_questions(report: Report, specs: list[QuestionSpec], checkpoints: int) -> None:
    clipped = [spec for spec in specs if spec.outcome and spec.shape.clips(spec.outcome)]
    for spec in clipped[:LISTED]:
        shape = spec.shape
        bound = shape.lower if shape.read_value(spec.outcome or "") < shape.lower else shape.upper
        report.note(
            f"The outcome of {quoted(spec.key)} on line {spec.line}, {spec.outcome}, is outside its "
            f"range of {shape.summary}. It is scored as {shape.value_text(bound)}."
        )
    if more := len(clipped[LISTED:]):
        report.note(f"The same goes for {counted(more, 'more outcome')}.")
    idle = (spec.key for spec in specs if spec.outcome and not spec.moments(checkpoints))
    if checkpoints > 1 and (keys := list(idle)):
        report.note(f"Nobody gains or loses on {listed(keys)}, which ended before a first checkpoint.")


def _note_perfect(report: Report, specs: list[QuestionSpec], history: History, labels: list[str]) -> None:
    """Where any column or file is an entrant, the answer key can pass for one."""
    slots, wanted = np.zeros(len(specs), np.int32), np.full(len(specs), MISSED, np.int32)
    for at, spec in enumerate(specs):
        if spec.outcome and not spec.shape.has_points:
            units = spec.shape.outcome_units(spec.outcome)
            slots[at], wanted[at] = units.index(max(units)), max(units)
    scored = wanted[history.question] != MISSED
    question, starts = history.question[scored], as_numpy(history.units.offsets)[:-1][scored]
    right = as_numpy(history.units.values)[starts + slots[question]] == wanted[question]
    hits = np.bincount(history.entrant[scored][right], minlength=len(labels))
    if perfect := [labels[at] for at in np.flatnonzero(hits >= max((wanted != MISSED).sum(), 2)).tolist()]:
        report.note(
            f"Exactly right on every question: {listed(perfect)}. If that is the answer key, drop it."
        )


def _note_coverage(
    report: Report, specs: list[QuestionSpec], history: History, cutoffs: NDArray[np.int64]
) -> None:
    may_be_late = history.made_at.max() >= cutoffs.min()
    if may_be_late and (late := int((history.made_at >= cutoffs[history.question]).sum())):
        report.note(f"Late, so not counted: {counted(late, 'forecast')} made at or after the cutoff.")
    answered = np.zeros(len(specs), bool)
    answered[history.question] = True
    if not answered.all():
        report.note(
            f"Nobody forecast {listed([specs[at].key for at in np.flatnonzero(~answered).tolist()])}."
        )
