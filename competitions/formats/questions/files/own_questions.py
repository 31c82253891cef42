"""The questions of forecasts that came with no file of them."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from competitions.core import limits
from competitions.core.options_and_ranges import ANNULLED
from competitions.tables.columns import IGNORED, QUESTION_COLUMNS
from competitions.tables.number_columns import mostly_chances, probabilities
from competitions.tables.problems import Unclear, counted, listed, quoted
from competitions.tables.source import ReadOptions
from competitions.tables.table import Table
from competitions.tables.texts import (
    Codes,
    Texts,
    combined,
    differing,
    either,
    factorized,
    first_filled,
    first_places,
    has_value,
    lengths,
    matching,
    texts_of,
)
from scoring.kinds.text import NO_WORDS, YES_WORDS, folded

from .cells import BESIDE_A_TIME, TIME_NAMES
from .entrant_columns import names_entrant
from .hubs import hub_columns
from .long import NUMBER_NAMES, QUESTION_NAMES
from .named_rows import NamedRows
from .questions import QuestionsFile, questions_in
from .shapes import is_wide
from .tall import entrant_columns, is_tall

NOT_QUESTIONS = {
    *TIME_NAMES,
    *BESIDE_A_TIME,
    "id",
    "score",
    "total_points",
    "age",
    "year",
    "grade",
    "class",
    "group",
}
ABOUT_A_QUESTION = QUESTION_COLUMNS[1:]
SHORT_KEY = 40

Row = dict[str, str]


def own_questions(tables: list[Table], options: ReadOptions, checkpoints: int, most: int) -> QuestionsFile:
    if is_wide(tables[0]):
        return _in_headings(tables[0], options, checkpoints, most)
    return _in_rows(tables, options, checkpoints, most)


def _in_headings(table: Table, options: ReadOptions, checkpoints: int, most: int) -> QuestionsFile:
    """Of a wide table: a yes-or-no question for each column of probabilities."""
    ats = [
        at
        for at, (heading, name) in enumerate(zip(table.header, table.names, strict=True))
        if heading not in ("", IGNORED) and not names_entrant(heading) and name not in NOT_QUESTIONS
    ]
    titles = _one_spelling(texts_of(table.header[at] for at in mostly_chances(table, ats)))[1]
    if not titles:
        cause = "No column holds probabilities. Add a file of questions, or say which column is which."
        raise table.report.fatal(table.line, Unclear(cause, "columns"))
    _refuse_too_many(table, len(titles), most)
    rows = [(table.line, row) for row in _keyed(titles)]
    return _noted(table, questions_in([NamedRows(table, rows, QUESTION_COLUMNS, options)], checkpoints))


def _in_rows(tables: Sequence[Table], options: ReadOptions, checkpoints: int, most: int) -> QuestionsFile:
    """Of tables whose rows name their questions. They can have any column that a file of questions has."""
    rows = _Rows(tables)
    if not rows.titles:
        raise tables[0].report.fatal(tables[0].line, "There are no forecasts under this header.")
    _refuse_too_many(tables[0], len(rows.titles), most)
    cells = _keyed(rows.titles)
    for name in ABOUT_A_QUESTION:
        if any(name in table.names for table in tables):
            for row, text in zip(cells, rows.agreed(name), strict=True):
                row[name] = text or row.get(name, "")
    for table in tables:
        table.report.raise_problems()
    _suggest_shapes(rows, cells, options)
    own: dict[int, list[tuple[int, Row]]] = defaultdict(list)
    for (table_at, line), row in zip(rows.first_lines(), cells, strict=True):
        own[table_at].append((line, row))
    files = [NamedRows(tables[at], own[at], QUESTION_COLUMNS, options) for at in own]
    return _noted(tables[0], questions_in(files, checkpoints))


class _Rows:
    """The rows that name a question, of all the tables."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = tables
        named = pa.concat_arrays([table.column(table.find(*QUESTION_NAMES)) for table in tables])
        self._named = lengths(named) > 0
        self.questions, distinct = factorized(named.filter(self._named))
        self.titles = distinct.to_pylist()
        if "question" in tables[0].names:  # An id is as it is, but people vary a title.
            self.questions, self.titles = _one_spelling(named.filter(self._named))
        if merged := sorted(set(distinct.to_pylist()).difference(self.titles)):
            tables[0].report.note(f"Read as other spellings of questions: {listed(merged)}.")
        self._lines = np.concatenate([table.lines for table in tables])[self._named]
        self._tables = np.arange(len(tables)).repeat(list(map(len, tables)))[self._named]

    def column(self, name: str) -> Texts:
        texts = pa.concat_arrays([table.column(table.find(name)) for table in self.tables]).filter(
            self._named
        )
        return either(has_value(texts), texts, "")

    def first_lines(self) -> Iterator[tuple[int, int]]:
        """The table and the line where each question is first named."""
        firsts = first_places(self.questions)
        return zip(self._tables[firsts].tolist(), self._lines[firsts].tolist(), strict=True)

    def agreed(self, name: str) -> list[str]:
        """Each question's cell in this column. A row may leave it empty, but may not differ."""
        texts = self.column(name)
        firsts, places = first_filled(texts, self.questions, len(self.titles))
        others = (lengths(texts) > 0) & differing(texts, firsts.take(self.questions))
        for row in np.flatnonzero(others).data:
            first, table = places[self.questions[row]], self.tables[self._tables[row]]
            file = self.tables[self._tables[first]].report.file
            where = f"line {self._lines[first]}" + f" of {file}" * (file != table.report.file)
            cause = f"{quoted(texts[row].as_py())} differs from {quoted(texts[first].as_py())} on {where}"
            table.report.add(int(self._lines[row]), name, f"{cause}, for the same question.")
        return firsts.to_pylist()

    def each_has(self, texts: Texts) -> dict[int, list[str]]:
        """The distinct texts on each question's rows."""
        given = lengths(texts) > 0
        questions, texts, found = self.questions[given], texts.filter(given), defaultdict(list)
        firsts = combined(questions, factorized(texts)[0])[1]
        for question, text in zip(questions[firsts].tolist(), texts.take(firsts).to_pylist(), strict=True):
            found[question].append(text)
        return found


def _suggest_shapes(rows: _Rows, cells: list[Row], options: ReadOptions) -> None:
    """Fill in the kinds and options that the forecasts show, where no column states them."""
    levels, labels = rows.column("quantile"), rows.column("option")
    if output := hub_columns(rows.tables[0].header):
        kinds, ids = map(rows.column, output[:2])
        levels, labels = (either(~differing(kinds, kind), ids, "") for kind in ("quantile", "pmf"))
    for question in rows.each_has(levels):
        cells[question]["kind"] = cells[question].get("kind") or "distribution"
    named = rows.each_has(labels)
    outcomes = {row.get("outcome", "") for row in cells if not (row.get("options") or row.get("lower"))}
    outcomes = {each for each in outcomes if each.casefold() not in ("", ANNULLED)}
    if named and not set(NUMBER_NAMES).isdisjoint(rows.tables[0].names):
        choices = {question: _classes(own) for question, own in named.items()}
    elif named:  # A forecast that only names a class does not show the others, so the file's are taken.
        choices = dict.fromkeys(named, _classes(sorted(outcomes.union(*named.values()))))
    elif not options.range and _classes(list(outcomes)):
        choices = dict.fromkeys(range(len(cells)), _classes_picked(rows, outcomes))
    else:
        choices = {}
    for question, names in choices.items():
        if names and not cells[question].get("options"):
            cells[question]["options"] = "|".join(names)


def _classes_picked(rows: _Rows, outcomes: set[str]) -> list[str]:
    """The classes of a tall table or of `pred`, if they and the outcomes are few words or whole numbers."""
    table = rows.tables[0]
    picks = table.melted(entrant_columns(table.names)).texts if is_tall(table.header) else rows.column("pred")
    labels = {each.removesuffix(".0") for each in pc.unique(picks)[: 2 * limits.OPTIONS].to_pylist()} - {""}
    labels |= (outcomes := {each.removesuffix(".0") for each in outcomes})
    texts = texts_of(labels)
    are_numbers = np.isfinite(probabilities(texts)[0])
    if (
        len(labels) <= limits.OPTIONS
        and len(picks)
        and (matching(texts, r"-?\d+").all() or not are_numbers.any())
    ):
        return sorted(_classes([*outcomes, *sorted(labels)])) if has_value(picks).any() else []
    return []


def _classes(labels: list[str]) -> list[str]:
    """None, if the labels are only yes and no."""
    names = _one_spelling(texts_of(labels))[1]
    return [] if {name.casefold() for name in names} <= YES_WORDS | NO_WORDS else names


def _keyed(titles: list[str]) -> list[Row]:
    return [
        {"question": title if len(title) <= SHORT_KEY else f"q{number}", "title": title}
        for number, title in enumerate(titles, 1)
    ]


def _refuse_too_many(table: Table, count: int, most: int) -> None:
    if count > most:
        raise table.report.fatal(None, f"A tournament can have at most {most:,} questions.")


def _noted(table: Table, asked: QuestionsFile) -> QuestionsFile:
    specs = asked.questions
    if any(spec.outcome for spec in specs):
        table.report.note(
            f"The outcomes of {counted(len(specs), 'question')} were read from the forecasts' own rows."
        )
    else:
        noun = "yes-or-no question" if all(spec.shape.kind == "binary" for spec in specs) else "question"
        table.report.note(
            f"With no file of questions, this was read as {counted(len(specs), noun)}. "
            "Check their list, and drop any column that is not one."
        )
    if len(choices := {spec.shape.options for spec in specs} - {()}) == 1 and "options" not in table.names:
        table.report.note(f"The options were taken to be {listed(choices.pop(), 50)}.")
    return asked


def _one_spelling(written: Texts) -> tuple[Codes, list[str]]:
    """Each text's code, and each code's commonest spelling, so that a slip is no question of its own."""
    codes, distinct = factorized(written)
    spellings = distinct.to_pylist()
    loose = factorized(
        texts_of(folded(unicodedata.normalize("NFKC", each)).rstrip(".?") for each in spellings)
    )[0]
    by_use = np.lexsort((-np.bincount(codes), loose))
    return loose[codes], [spellings[at] for at in by_use[first_places(loose[by_use])].tolist()]
