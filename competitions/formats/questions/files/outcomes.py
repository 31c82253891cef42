"""A file that resolves questions which already exist."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Final, Literal

from competitions.core import limits
from competitions.tables.columns import check_column_choices
from competitions.tables.header import read_table, requiring
from competitions.tables.problems import counted, quoted
from competitions.tables.source import DEFAULTS, Readable, ReadOptions
from scoring.kinds import Shape
from scoring.kinds.text import BadValue

from .lookup import QuestionLookup
from .named_rows import NamedRows

COLUMNS = ("question", "title", "outcome", "known_at", "source", "resolved_at")
# In place of the time when an outcome became known: the server's own time, or nobody knows but the hosts.
NOW: Final = "now"
HOSTS_ONLY: Final = "hosts_only"
KNOWN_WORDS: tuple[Literal["now", "hosts_only"], ...] = (NOW, HOSTS_ONLY)
KnownAt = datetime | Literal["now", "hosts_only"] | None


@dataclass(frozen=True)
class OutcomeRow:
    key: str
    outcome: str | None
    annulled: bool
    known_at: KnownAt
    source: str | None  # None leaves the source of an unchanged outcome as it is
    line: int
    resolved_at: datetime | None = None  # in an exported row, which says what it stood for then


@dataclass(frozen=True)
class OutcomesFile:
    outcomes: list[OutcomeRow]
    notes: list[str]


def read_outcomes(
    source: Readable,
    shapes: Mapping[str, Shape],
    options: ReadOptions = DEFAULTS,
    titles: Mapping[str, str] | None = None,
) -> OutcomesFile:
    """Read a file of outcomes. `shapes` and `titles` are those of the existing questions, by key."""
    table = read_table(source, requiring(("question", "title"), ("outcome",)), options, COLUMNS)
    check_column_choices(table.report, options.columns, table.written)
    lookup = QuestionLookup([(key, (titles or {}).get(key, ""), shape) for key, shape in shapes.items()])
    named_rows = NamedRows.read(table, COLUMNS, options, limits.QUESTIONS)
    rows = named_rows.rows
    outcomes: dict[str, OutcomeRow] = {}
    for row in rows:
        if not row.cells["outcome"]:
            continue
        named, title = row.cells["question"], row.cells["title"]
        try:
            key, _, shape = lookup.questions[lookup.index_beside(named or title, title)]
        except BadValue as error:
            row.refuse("question", error)
            continue
        outcome, annulled = row.outcome(shape)
        said = row.cells["known_at"].casefold().replace(" ", "_")
        known_at = next((word for word in KNOWN_WORDS if word == said), None) or row.time("known_at")
        cited = row.text("source", limits.NOTE_LENGTH) or None
        if key in outcomes:
            row.refuse("question", f"{quoted(key)} is already on line {outcomes[key].line}.")
        elif outcome is not None or annulled:
            outcomes[key] = OutcomeRow(
                key, outcome, annulled, known_at, cited, row.line, row.start("resolved_at")
            )
    table.report.raise_problems()
    named_rows.times.note_clock_changes(table.report)
    if not outcomes:
        raise table.report.fatal(table.line, "There are no outcomes under this header.")
    if skipped := len(rows) - len(outcomes):
        table.report.note(f"Skipped {counted(skipped, 'row')} with no outcome.")
    return OutcomesFile(list(outcomes.values()), list(table.report.notes))
