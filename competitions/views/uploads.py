"""An entrant's forecasts from a file."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from scoring.kinds import Distribution
from scoring.kinds.distribution import USUAL_LEVELS

from ..arrival import arrival_of
from ..files import ReadOptions, as_text, read_upload
from ..files.columns import SAVED_COLUMN
from ..files.upload import SAVED_PREFIX, TEMPLATE_COLUMNS
from ..forecasts.standing import latest_forecasts
from ..forecasts.taking import Answer, submit_forecasts
from ..models import Forecast, Question
from ..people.access import Access
from ..questions.status import Status, seen_questions
from ..responses import csv_download
from .forecasting import active_entrant
from .guards import entrant_page
from .previews import Parse, Preview, upload_in_steps


@require_http_methods(["GET", "HEAD", "POST"])
@entrant_page
def upload(request: HttpRequest, access: Access) -> HttpResponse:
    entrant = active_entrant(access)

    def read(parse: Parse, options: ReadOptions) -> Preview:
        seen = {each.question.key: each for each in seen_questions(access)}
        shapes = {key: each.question.shape for key, each in seen.items()}
        latest = latest_forecasts(entrant)
        units = {
            key: latest[each.question.pk].units for key, each in seen.items() if each.question.pk in latest
        }
        asked = [(key, seen[key].question.title, shapes[key]) for key in seen]
        file = parse(read_upload, asked, options, saved=units)
        answers = [
            Answer(row.key, shapes[row.key], row.units, reasoning=row.reasoning) for row in file.forecasts
        ]
        rows = [
            (
                row.line,
                seen[row.key].question.title,
                row.as_written,
                shapes[row.key].forecast_text(row.units),
            )
            for row in file.forecasts
        ]

        def save() -> None:
            submit_forecasts(
                access.tournament, entrant, answers, arrived_at=arrival_of(request), author=request.user
            )

        saved = f"Saved {len(answers):,} forecast{pluralize(len(answers))}."
        wording = [
            (each.title, each.description) for each in (seen[row.key].question for row in file.forecasts)
        ]
        header = ["Line", "Question", "In your file", "Read as"]
        return Preview(header, rows, file.notes, save, saved, rests_on=wording)

    done = reverse("competitions:forecast", args=[access.tournament.slug])
    return upload_in_steps(
        request,
        access,
        template="upload",
        read=read,
        choices=["scale", "decimal", "encoding", "columns"],
        done=done,
    )


@require_safe
@entrant_page
def template(request: HttpRequest, access: Access) -> HttpResponseBase:
    """The open questions, with the entrant's forecasts so far."""
    saved = latest_forecasts(active_entrant(access))
    questions = [seen.question for seen in seen_questions(access) if seen.status == Status.OPEN]
    header = TEMPLATE_COLUMNS.copy()
    if any(question.shape.has_points for question in questions):
        header.insert(header.index("value"), "quantile")
    rows = (row for question in questions for row in _template_rows(question, saved.get(question.pk)))
    return csv_download(
        f"{access.tournament.slug}-template.csv", header, (list(map(row.get, header)) for row in rows)
    )


def _template_rows(question: Question, saved: Forecast | None) -> Iterator[dict[str, Any]]:
    """The cells to fill in start empty, so a row that is left alone can never undo a later forecast."""
    shape, start = question.shape, {"question": as_text(question.key), "title": as_text(question.title)}
    rows: list[dict[str, Any]] = [{"option": as_text(option)} for option in shape.options or [""]]
    numbers: Sequence[Decimal] = shape.numbers(saved.units) if saved else ()
    if isinstance(shape, Distribution):
        rows, numbers = (
            [{"quantile": level} for level in USUAL_LEVELS],
            shape.usual_values(saved.units) if saved else (),
        )
    for row, number in zip(rows, numbers, strict=False):
        row[SAVED_COLUMN] = SAVED_PREFIX + shape.number_text(number)
    return (start | row for row in rows)
