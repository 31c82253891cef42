"""A file that resolves questions which already exist."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from competitions import limits
from competitions.shapes import BadValue, Shape

from .lookup import QuestionLookup
from .problems import counted, quoted
from .records import Records
from .source import DEFAULTS, Readable, ReadOptions
from .table import read_table, requiring


@dataclass(frozen=True)
class OutcomeRow:
    key: str
    outcome: str | None
    annulled: bool
    known_at: datetime | None
    source: str
    line: int


@dataclass(frozen=True)
class OutcomesFile:
    outcomes: list[OutcomeRow]
    notes: list[str]


def read_outcomes(
    source: Readable, shapes: Mapping[str, Shape], options: ReadOptions = DEFAULTS
) -> OutcomesFile:
    table = read_table(source, requiring(("question",), ("outcome",)))
    lookup = QuestionLookup([(key, "", shape) for key, shape in shapes.items()])
    rows = Records(table, ("question", "outcome", "known_at", "source"), options).rows
    outcomes: dict[str, OutcomeRow] = {}
    for row in rows:
        if not row.cells["outcome"]:
            continue
        try:
            key, _, shape = lookup.questions[lookup.index(row.cells["question"])]
        except BadValue as error:
            row.refuse("question", error)
            continue
        outcome, annulled = row.outcome(shape)
        known_at, cited = row.time("known_at"), row.text("source", limits.NOTE_LENGTH)
        if key in outcomes:
            row.refuse("question", f"{quoted(key)} is already on line {outcomes[key].line}.")
        elif outcome is not None or annulled:
            outcomes[key] = OutcomeRow(key, outcome, annulled, known_at, cited, row.line)
    table.report.raise_problems()
    if not outcomes:
        raise table.report.fatal(table.line, "There are no outcomes under this header.")
    if skipped := len(rows) - len(outcomes):
        table.report.note(f"Skipped {counted(skipped, 'row')} with no outcome.")
    return OutcomesFile(list(outcomes.values()), table.report.notes)
