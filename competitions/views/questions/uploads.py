"""An entrant's forecasts from a file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from scoring.kinds import Distribution
from scoring.kinds.distribution import USUAL_LEVELS
from scoring.kinds.text import folded

from ...core import limits
from ...core.arrival import arrival_of
from ...core.errors import Fault, Unconfirmed
from ...core.http import csv_download
from ...formats.questions.files.upload import TEMPLATE_COLUMNS, UploadFile, read_upload, saved_cell
from ...formats.questions.forecasts.standing import latest_forecasts
from ...formats.questions.forecasts.taking import Answer, submit_forecasts
from ...formats.questions.forecasts.updates import (
    detail_changes,
    doubts_about,
    is_clarified_since,
    wording_of,
)
from ...formats.questions.status import Status, see, seen_questions, visible_questions
from ...models import Forecast, Question
from ...people.access import Access
from ...tables.columns import SAVED_COLUMN
from ...tables.problems import counted, listed
from ...tables.source import ReadOptions
from ...tables.writing import as_text
from ..guards import forecaster_page
from ..previews import Parse, Preview, upload_in_steps
from .forecasting import answering_entry


@require_http_methods(["GET", "HEAD", "POST"])
@forecaster_page
def upload(request: HttpRequest, access: Access) -> HttpResponse:
    entrant = answering_entry(access)

    def read(parse: Parse, options: ReadOptions) -> Preview:
        questions = {each.key: each for each in visible_questions(access).prefetch_related("clarifications")}
        latest = latest_forecasts(entrant) if entrant else {}
        saved = {key: latest[each.pk] for key, each in questions.items() if each.pk in latest}
        file = parse(
            read_upload,
            [(key, each.title, each.shape) for key, each in questions.items()],
            options,
            saved={key: each.units for key, each in saved.items()},
            again=[
                key
                for key, each in questions.items()
                if is_clarified_since(each, saved.get(key)) and see(access, each).status == Status.OPEN
            ],
        )
        submit = partial(
            submit_forecasts, access.tournament, entrant, arrived_at=arrival_of(request), author=request.user
        )
        return _preview(file, questions, saved, submit)

    done = reverse("competitions:forecast", args=[access.tournament.slug])
    return upload_in_steps(
        request,
        access,
        template="questions/upload",
        read=read,
        choices=["scale", "decimal", "date_order", "encoding", "columns"],
        done=done,
    )


def _preview(
    file: UploadFile,
    questions: Mapping[str, Question],
    saved: Mapping[str, Forecast],
    submit: Callable[[list[Answer]], object],
) -> Preview:
    answers, rows, kept = [], [], []
    for row in file.forecasts:
        question, old = questions[row.key], saved.get(row.key)
        note, reasoning = (old.note, old.reasoning_text) if old else ("", "")
        answers.append(Answer(row.key, question.shape, row.units, note, row.reasoning or reasoning))
        rows.append((row.line, question.title, row.as_written, question.shape.forecast_text(row.units)))
        if reasoning and not row.reasoning:
            kept.append(row.key)
    doubts = list(_doubts(file, questions, saved))

    def save_anyway() -> None:
        submit(answers)

    @transaction.atomic
    def save() -> None:
        submit(answers)  # first, so that nobody confirms what is then refused
        if doubts:
            raise Unconfirmed("needs_confirmation", doubts[0].message, faults=doubts)

    return Preview(
        ["Line", "Question", "In your file", "Read as"],
        rows,
        file.notes + [f"Your saved reasoning stays on {listed(kept)}."] * bool(kept),
        save if doubts else save_anyway,
        f"Saved {counted(len(answers), 'forecast')}.",
        save_anyway,
        rests_on=([wording_of(questions[row.key]) for row in file.forecasts], doubts),
    )


def _doubts(
    file: UploadFile, questions: Mapping[str, Question], saved: Mapping[str, Forecast]
) -> Iterator[Fault]:
    changes = detail_changes([questions[key] for key in file.versions])
    for row in file.forecasts:
        question = questions[row.key]
        doubts = doubts_about(question.shape, row.units, saved.get(row.key))
        if folded(title := file.titles.get(row.key, question.title)) != folded(question.title):
            doubts.append(f"Your file has other wording for it: “{title[: limits.TITLE_LENGTH]}”")
        if row.key in file.versions and file.versions[row.key] <= changes[question.pk]:
            doubts.append("The host has changed or clarified how it resolves since you took this template.")
        if doubts:
            yield Fault(row.key, "doubt", f"Line {row.line}, “{question.title}”: {' '.join(doubts)}")


@require_safe
@forecaster_page
def template(request: HttpRequest, access: Access) -> HttpResponseBase:
    """The open questions, with the entrant's forecasts so far."""
    entrant = answering_entry(access)
    saved = latest_forecasts(entrant) if entrant else {}
    questions = [seen.question for seen in seen_questions(access) if seen.status == Status.OPEN]
    header = TEMPLATE_COLUMNS.copy()
    if any(question.shape.has_points for question in questions):
        header.insert(header.index("value"), "quantile")
    changes = detail_changes(questions)
    rows = (
        row for each in questions for row in _template_rows(each, saved.get(each.pk), 1 + changes[each.pk])
    )
    return csv_download(
        f"{access.tournament.slug}-template.csv", header, (list(map(row.get, header)) for row in rows)
    )


def _template_rows(question: Question, saved: Forecast | None, version: int) -> Iterator[dict[str, Any]]:
    """A question's rows in the template.

    The cells to fill in start empty, so a row that is left alone can never undo a later forecast.
    """
    shape, start = question.shape, {"question": as_text(question.key), "title": as_text(question.title)}
    rows: list[dict[str, Any]] = [{"option": as_text(option)} for option in shape.options or [""]]
    numbers: Sequence[Decimal] = shape.numbers(saved.units) if saved else ()
    if isinstance(shape, Distribution):
        rows, numbers = (
            [{"quantile": level} for level in USUAL_LEVELS],
            shape.usual_values(saved.units) if saved else (),
        )
    texts = [shape.number_text(number, grouped=False) for number in numbers]
    for row, text in zip(rows, texts or [""] * len(rows), strict=True):
        row[SAVED_COLUMN] = saved_cell(text, version)
    return (start | row for row in rows)
