"""Adding and resolving many questions from a file."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from ...files import QuestionSpec, ReadOptions, Source, read_outcomes, read_questions
from ...selectors.access import Access
from ...selectors.forecasts import count_each_cut_off
from ...selectors.questions import earlier_known_times, visible_questions
from ...services.questions import add_questions
from ...services.resolutions import resolve_questions
from ...shapes import plain
from ...templatetags.brierpatch import when
from ..guards import host_page
from ..previews import Preview, upload_in_steps


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def add_from_file(request: HttpRequest, access: Access) -> HttpResponse:
    def read(source: Source, options: ReadOptions) -> Preview:
        file = read_questions(source, options)
        return Preview(
            ["Line", "Key", "Question", "Answer", "Opens", "Closes", "Private"],
            [_question_row(spec) for spec in file.questions],
            file.notes,
            lambda: add_questions(access.tournament, file.questions, host=request.user),
            f"Added {len(file.questions):,} question{pluralize(len(file.questions))}.",
        )

    return _in_steps(request, access, "console/add_file", read)


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def resolve_from_file(request: HttpRequest, access: Access) -> HttpResponse:
    def read(source: Source, options: ReadOptions) -> Preview:
        questions = {question.key: question for question in visible_questions(access)}
        file = read_outcomes(source, {key: question.shape for key, question in questions.items()}, options)
        known_at = earlier_known_times(questions[row.key] for row in file.outcomes if not row.annulled)
        known_at |= {questions[row.key].pk: row.known_at for row in file.outcomes if row.known_at}
        cut_off = count_each_cut_off(known_at)
        rows = [
            (
                row.line,
                questions[row.key].title,
                "Annulled" if row.annulled else row.outcome,
                questions[row.key].resolution or "",
                when(known_at.get(questions[row.key].pk)) or "Now",
                cut_off.get(questions[row.key].pk, ""),
            )
            for row in file.outcomes
        ]
        return Preview(
            ["Line", "Question", "Outcome", "Replaces", "Known", "Forecasts cut off"],
            rows,
            file.notes,
            lambda: resolve_questions(access.tournament, file.outcomes, host=request.user),
            f"Resolved {len(rows):,} question{pluralize(len(rows))}.",
        )

    return _in_steps(request, access, "console/resolve_file", read)


def _in_steps(
    request: HttpRequest, access: Access, template: str, read: Callable[[Source, ReadOptions], Preview]
) -> HttpResponse:
    done = reverse("competitions:console", args=[access.tournament.slug])
    return upload_in_steps(
        request, access, template=template, read=read, choices=["date_order", "decimal"], done=done
    )


def _question_row(spec: QuestionSpec) -> list[object]:
    shape = spec.shape
    answer = (
        f"{plain(shape.lower)} to {plain(shape.upper)}"
        if shape.kind == "numeric"
        else " | ".join(shape.options)
    )
    times = [when(spec.opens_at) or "At once", when(spec.closes_at) or "At the deadline"]
    return [spec.line, spec.key, spec.title, answer or "Yes or no", *times, "Yes" if spec.private else "No"]
