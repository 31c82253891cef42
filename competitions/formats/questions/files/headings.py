"""What a file's headings say by themselves: which they are, and which of them are questions."""

import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache

from competitions.core import limits
from competitions.tables.columns import FORECAST_COLUMNS, IGNORED, column_name
from competitions.tables.numerals import read_probability
from competitions.tables.problems import FileError, Unclear, counted
from competitions.tables.source import Readable, ReadOptions, Source
from competitions.tables.table import NO_VALUE, Table, read_table
from competitions.tables.writing import as_text, write_csv
from scoring.kinds.text import BadValue, folded

from .cells import BESIDE_A_TIME, TIME_NAMES
from .entrants import names_entrant
from .long import QUESTION_NAMES, lacks_long

NOT_QUESTIONS = {*TIME_NAMES, *BESIDE_A_TIME, "id", "score", "total_points", "age", "year", "grade", "class"}
SHORT_KEY = 40


def headings_of(source: Readable, options: ReadOptions) -> list[str]:
    """The file's headings, for a host to choose among. Empty if the file cannot be read that far."""
    with suppress(FileError):
        table = read_table(source, lambda row: [] if sum(map(bool, row)) > 1 else ["two columns"], options)
        return [heading for heading in table.written if heading]
    return []


def questions_named_in(forecasts: Readable, options: ReadOptions) -> tuple[Source, str]:
    """A file of yes-or-no questions for forecasts that came without one, and a note that says so."""
    table = read_table(forecasts, _lacks_entrant, options, FORECAST_COLUMNS)
    titles = _mostly_chances(table) if lacks_long(table.header) else _named_in_rows(table)
    if not titles:
        cause = "No column holds probabilities. Add a file of questions, or say which column is which."
        raise table.report.fatal(table.line, Unclear(cause, "columns"))
    keys = (title if len(title) <= SHORT_KEY else f"q{number}" for number, title in enumerate(titles, 1))
    rows = ([as_text(key), as_text(title)] for key, title in zip(keys, titles, strict=True))
    note = (
        f"With no file of questions, this was read as {counted(len(titles), 'yes-or-no question')}. "
        "Check their list, and drop any column that is not one."
    )
    return Source(table.report.file, "".join(write_csv(["question", "title"], rows)).encode()), note


def _lacks_entrant(row: list[str]) -> list[str]:
    return [] if any(map(names_entrant, row)) else ["a column of names or e-mail addresses"]


def _mostly_chances(table: Table) -> list[str]:
    """The headings of the columns that mostly hold probabilities.

    Most is enough, so that a slip in one answer is reported and does not make its question vanish.
    """
    places = [
        at
        for at, heading in enumerate(table.header)
        if heading not in ("", IGNORED)
        and not names_entrant(heading)
        and column_name(heading) not in NOT_QUESTIONS
    ]
    votes: Counter[int] = Counter()
    is_chance = cache(_is_chance)
    for _, row in table.rows():
        for at in places[: bisect_left(places, len(row))]:
            if row[at] not in NO_VALUE:
                votes[at] += 1 if is_chance(row[at]) else -1
    return _one_spelling(Counter(table.header[at] for at in places if at in votes and votes[at] >= 0))


def _is_chance(text: str) -> bool:
    with suppress(BadValue):
        return 0 <= read_probability(text)[0] <= 100
    return False


def _named_in_rows(table: Table) -> list[str]:
    at = table.find(*QUESTION_NAMES)
    assert at is not None
    return _one_spelling(Counter(row[at] for _, row in table.rows() if row[at]))[: limits.QUESTIONS + 1]


def _one_spelling(written: Counter[str]) -> list[str]:
    """The commonest spelling of each title, so that a slip never becomes a question of its own."""
    spellings = defaultdict(list)
    for title in written:
        spellings[folded(unicodedata.normalize("NFKC", title)).rstrip(".?")].append(title)
    return [max(alike, key=written.__getitem__) for alike in spellings.values()]
