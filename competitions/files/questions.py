"""A file of questions."""

from dataclasses import dataclass
from datetime import datetime

from competitions import limits
from competitions.shapes import BadValue, Shape, check_shape

from .entrants import names_entrant
from .long import lacks_long
from .problems import quoted
from .records import TIME_COLUMNS, Record, Records
from .source import DEFAULTS, Readable, ReadOptions
from .table import column_name, read_table, requiring

COLUMNS = ("question", "title", "outcome", "options", "lower", "upper", "private", "topic", "description")
COLUMNS_WITH_TIMES = (*COLUMNS, *TIME_COLUMNS)


@dataclass(frozen=True)
class QuestionSpec:
    key: str
    title: str
    shape: Shape
    outcome: str | None = None
    annulled: bool = False
    opens_at: datetime | None = None
    closes_at: datetime | None = None
    known_at: datetime | None = None
    resolved_at: datetime | None = None
    private: bool = False
    topic: str = ""
    description: str = ""
    line: int = 0

    @property
    def cutoff(self) -> datetime | None:
        """Forecasts count if made strictly before this. An outcome is known by the time it is entered."""
        return min(filter(None, (self.closes_at, self.known_at, self.resolved_at)), default=None)


@dataclass(frozen=True)
class QuestionsFile:
    questions: list[QuestionSpec]
    notes: list[str]


def read_questions(source: Readable, options: ReadOptions = DEFAULTS) -> QuestionsFile:
    table = read_table(source, _lacks)
    report = table.report
    questions = [_question(row) for row in Records(table, COLUMNS_WITH_TIMES, options).rows]
    lines: dict[str, int] = {}
    for question in questions:
        first = lines.setdefault(question.key.casefold(), question.line)
        if question.key and first != question.line:
            report.add(question.line, "question", f"{quoted(question.key)} is already on line {first}.")
    report.raise_problems()
    if not questions:
        raise report.fatal(table.line, "There are no questions under this header.")
    table.note_summaries((question.key for question in questions), "a question")
    return QuestionsFile(questions, report.notes)


def _lacks(row: list[str]) -> list[str]:
    names = set(map(column_name, row))
    of_forecasts = "forecaster" in names or (any(map(names_entrant, row)) and not lacks_long(row))
    if of_forecasts and "question" in names and "outcome" not in names:
        return ["an “outcome” column, or it looks like a file of forecasts, where questions were expected"]
    return requiring(("question",))(row)


def _question(row: Record) -> QuestionSpec:
    key = row.text("question", limits.KEY_LENGTH)
    if not key:
        row.refuse("question", "The question's key is missing.")
    shape = _shape(row)
    outcome, annulled = row.outcome(shape) if shape else (None, False)
    opens_at, closes_at = row.time("opens_at"), row.time("closes_at")
    if opens_at and closes_at and closes_at <= opens_at:
        row.refuse("closes_at", "The question must close after it opens.")
    return QuestionSpec(
        key=key,
        title=row.text("title", limits.TITLE_LENGTH) or key,
        shape=shape or Shape(),
        outcome=outcome,
        annulled=annulled,
        opens_at=opens_at,
        closes_at=closes_at,
        known_at=row.time("known_at"),
        resolved_at=row.time("resolved_at"),
        private=row.flag("private"),
        topic=row.text("topic", limits.TOPIC_LENGTH),
        description=row.text("description", limits.TEXT_LENGTH),
        line=row.line,
    )


def _shape(row: Record) -> Shape | None:
    """None if the row's options or range were refused."""
    bounds = [column for column in ("lower", "upper") if row.has(column)]
    try:
        if row.has("options") and bounds:
            raise BadValue("A question has options or a range, not both.")
        if row.has("options"):
            shape = Shape("choice", tuple(option.strip() for option in row.cells["options"].split("|")))
        elif len(bounds) == 1:
            raise BadValue("A numeric question needs both “lower” and “upper”.")
        elif bounds:
            lower, upper = row.number("lower"), row.number("upper")
            if lower is None or upper is None:
                return None
            shape = Shape("numeric", lower=lower, upper=upper)
        else:
            shape = Shape()
        check_shape(shape)
    except BadValue as error:
        row.refuse(bounds[0] if bounds else "options", error)
        return None
    return shape
