"""A whole tournament from a file of forecasts and a file of questions."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from competitions.tables.columns import FORECAST_COLUMNS, check_column_choices
from competitions.tables.problems import Report, counted, listed, quoted
from competitions.tables.source import DEFAULTS, Readable, ReadOptions
from competitions.tables.table import read_table
from scoring.cutoffs import counts, standing_places
from scoring.sheet import Sheet, build_sheet, rows_at_places

from .cells import Cells
from .entrants import Entrants
from .forecasts import ForecastRow
from .headings import questions_named_in
from .history import read_history
from .long import lacks_long, long_cells
from .lookup import QuestionLookup
from .namesakes import ask_about_namesakes, part_namesakes
from .questions import QuestionsFile, QuestionSpec, read_past_questions
from .wide import lacks_long_or_wide, wide_cells


@dataclass(frozen=True)
class TournamentFiles:
    questions: list[QuestionSpec]
    forecasters: list[str]  # public names, in the order in which the file first has them
    emails: list[str]
    labels: list[str]  # as the file has them, so possibly addresses: for the host's eyes only
    forecasts: list[ForecastRow]  # by entrant, question and time; late ones too
    notes: list[str]
    reasoning: dict[int, str] = field(default_factory=dict)  # by a forecast's place
    checkpoints: int = 1

    def sheet(self, *, private: bool | None = None) -> Sheet:
        """The standing forecasts on resolved questions, one column for each of `forecasters`.

        `private` keeps only the private questions, or only the public ones.
        """
        resolved = {
            at: spec
            for at, spec in enumerate(self.questions)
            if spec.outcome is not None and private in (None, spec.private)
        }
        histories: dict[int, list[ForecastRow]] = defaultdict(list)
        for forecast in self.forecasts:
            histories[forecast.question_index].append(forecast)
        entrants, checkpoints = len(self.forecasters), self.checkpoints

        def rows_of(spec: QuestionSpec, made: list[ForecastRow]) -> NDArray[np.int32]:
            columns, times = [each.entrant_index for each in made], [each.made_at for each in made]
            places = standing_places(columns, times, spec.moments(checkpoints), entrants)
            return rows_at_places(spec.shape, lambda place: made[place].units, places)

        return build_sheet(
            [
                (each.shape, each.topic, each.outcome or "", len(each.moments(checkpoints)))
                for each in resolved.values()
            ],
            (rows_of(spec, histories[at]) for at, spec in resolved.items()),
            np.arange(entrants),
            checkpoints=checkpoints,
        )


def read_tournament(
    forecasts: Readable,
    questions: Readable | None,
    options: ReadOptions = DEFAULTS,
    *,
    more_from: datetime | None = None,
    checkpoints: int = 1,
) -> TournamentFiles:
    """Read a tournament's files. For an import, `more_from` is when it can start to take more forecasts."""
    if questions is None:
        questions, note = questions_named_in(forecasts, options)
        asked = read_past_questions(questions, DEFAULTS, checkpoints)
        asked.report.note(note)
    else:
        asked = read_past_questions(questions, options, checkpoints)
    specs = asked.questions
    lookup = QuestionLookup([(spec.key, spec.title, spec.shape) for spec in specs])
    table = read_table(forecasts, lacks_long_or_wide(lookup), options, FORECAST_COLUMNS)
    report = table.report
    check_column_choices(report, options.columns, [*asked.headings, *table.written])
    cutoffs = [spec.cutoff for spec in specs]
    cells = Cells(table, lookup, cutoffs=any(cutoffs))
    if lacks_long(table.header):
        entrants = wide_cells(cells, lookup, options.same_name)
    else:
        entrants = Entrants(table)
        long_cells(cells, lookup, entrants, timed=True)
        if options.same_name != "updates":
            (part_namesakes if options.same_name else ask_about_namesakes)(cells, entrants)
    history, reasoning = read_history(
        cells, cutoffs, options, kept=more_from is not None, checkpoints=checkpoints
    )
    if not history:
        raise report.fatal(table.line, "There are no forecasts under this header.")
    _refuse_open_days(asked, history, more_from)
    _note_clipped_outcomes(asked)
    if cells.skipped:
        report.note(f"Skipped {counted(cells.skipped, 'row')} with no forecast.")
    entrants.note_doubts()
    table.note_summaries(entrants.labels(), "an entrant")
    _note_coverage(report, specs, history)
    if idle := [spec.key for spec in specs if spec.outcome and not spec.moments(checkpoints)]:
        asked.report.note(f"Nobody gains or loses on {listed(idle)}, which ended before a first checkpoint.")
    emails = [entrant.email for entrant in entrants.found]
    notes = asked.notes + report.notes
    return TournamentFiles(
        specs, entrants.public_names(), emails, entrants.labels(), history, notes, reasoning, checkpoints
    )


def _refuse_open_days(asked: QuestionsFile, history: list[ForecastRow], more_from: datetime | None) -> None:
    days = asked.open_days
    matter = {
        at for _, at, _, made in history if made and at in days and days[at].start <= made < days[at].end
    }
    for at, day in days.items():
        if at in matter or (more_from and more_from < day.end):
            day.refuse()
    asked.report.raise_problems()


def _note_clipped_outcomes(asked: QuestionsFile) -> None:
    for spec in asked.questions:
        shape = spec.shape
        if spec.outcome and shape.clips(spec.outcome):
            bound = shape.lower if shape.read_value(spec.outcome) < shape.lower else shape.upper
            asked.report.note(
                f"The outcome of {quoted(spec.key)} on line {spec.line}, {spec.outcome}, is outside its "
                f"range of {shape.summary}. It is scored as {shape.value_text(bound)}."
            )


def _note_coverage(report: Report, specs: list[QuestionSpec], history: list[ForecastRow]) -> None:
    cutoffs = [spec.cutoff for spec in specs]
    if late := sum(not counts(made_at, cutoffs[at]) for _, at, _, made_at in history if made_at):
        report.note(f"Late, so not counted: {counted(late, 'forecast')} made at or after the cutoff.")
    answered = {forecast.question_index for forecast in history}
    if unanswered := [spec.key for at, spec in enumerate(specs) if at not in answered]:
        report.note(f"Nobody forecast {listed(unanswered)}.")
