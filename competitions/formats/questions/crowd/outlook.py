"""What the crowd says now, on every question that still awaits its outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from competitions.people.access import Access
from competitions.tables.problems import counted
from competitions.tables.writing import as_text, forecast_cells
from scoring.kinds import Shape
from scoring.kinds.distribution import DAY
from scoring.kinds.text import plain

from ..status import SeenQuestion, Status, seen_questions
from .reading import SeenCrowd, latest_crowds, rows_a_week_ago

CSV_COLUMNS = ["question", "title", "status", "option", "quantile", "probability", "value"]
CSV_COLUMNS += ["median", "week_ago", "answered", "as_of"]


@dataclass(frozen=True)
class Outlook:
    seen: SeenQuestion
    crowd: SeenCrowd | None  # None while it is hidden, or too few have answered
    week_ago: list[int] | None

    @property
    def change(self) -> Decimal | None:
        """This week's: in the chance of yes or of the leading option, the value, or the middle value."""
        if self.crowd is None or self.week_ago is None:
            return None
        shape = self.seen.question.shape
        now, then = (shape.numbers(shape.as_forecast(rows)) for rows in (self.crowd.rows, self.week_ago))
        place = 3 if shape.has_points else now.index(max(now))
        return now[place] - then[place]

    @property
    def leading_option(self) -> str:
        """Whose change that is, on a choice."""
        options = self.seen.question.options
        return options[self.crowd.rows.index(max(self.crowd.rows))] if options and self.crowd else ""

    @property
    def change_text(self) -> str:
        """Its size, as roughly as the forecast is shown. Empty if that is nothing."""
        shape, size = self.seen.question.shape, abs(self.change or Decimal(0))
        if shape.axis == "dates":
            return counted(round(size / DAY), "day") * bool(round(size / DAY))
        if shape.has_range:
            size = size if shape.has_points else round(size, 3 - (shape.upper - shape.lower).adjusted())
            return shape.number_text(size) * bool(size)
        points = round(100 * size, 1)
        return f"{plain(points)} point{'s' * (points != 1)}" * bool(points)


def awaiting_outcomes(access: Access) -> list[SeenQuestion]:
    """The open questions, and then the closed ones."""
    questions = seen_questions(access)
    return [seen for status in (Status.OPEN, Status.CLOSED) for seen in questions if seen.status == status]


def outlooks(access: Access, questions: Sequence[SeenQuestion]) -> list[Outlook]:
    crowds = latest_crowds(access, questions)
    before = rows_a_week_ago(access, [seen for seen in questions if seen.question.pk in crowds])
    return [Outlook(seen, crowds.get(seen.question.pk), before.get(seen.question.pk)) for seen in questions]


def shown_outlooks(access: Access) -> list[Outlook]:
    """Those that have a crowd which this reader may see."""
    return [each for each in outlooks(access, awaiting_outcomes(access)) if each.crowd]


def csv_rows(shown: Sequence[Outlook]) -> Iterator[list[Any]]:
    """A row for each option or quantile, as in a file of forecasts."""
    for each in shown:
        question, crowd = each.seen.question, each.crowd
        assert crowd
        own, median, before = (
            _cells(question.shape, rows) for rows in (crowd.rows, crowd.median, each.week_ago)
        )
        column = "value" if question.shape.has_range else "probability"
        for place, cells in enumerate(own):
            cells |= {
                "question": as_text(question.key),
                "title": question.title,
                "status": each.seen.status.value,
            }
            cells |= {"median": median[place][column], "week_ago": before[place][column] if before else None}
            cells |= {"answered": crowd.owners, "as_of": crowd.at}
            yield [cells.get(name) for name in CSV_COLUMNS]


def _cells(shape: Shape, rows: list[int] | None) -> list[dict[str, Any]]:
    return forecast_cells(shape, shape.as_forecast(rows)) if rows else []
