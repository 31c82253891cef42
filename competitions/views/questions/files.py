"""Adding and resolving many questions from a file."""

from collections.abc import Callable
from functools import partial

from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from ...core.wording import when
from ...formats.questions.endings import Ending, plan_endings
from ...formats.questions.files.outcomes import read_outcomes
from ...formats.questions.files.questions import QuestionSpec, read_questions
from ...formats.questions.resolutions import resolve_questions
from ...formats.questions.status import visible_questions
from ...formats.questions.writing import add_questions
from ...people.access import Access
from ...tables.source import ReadOptions
from ..guards import host_page
from ..previews import Parse, Preview, upload_in_steps


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def add_from_file(request: HttpRequest, access: Access) -> HttpResponse:
    def read(parse: Parse, options: ReadOptions) -> Preview:
        file = parse(read_questions, options)
        draft = access.tournament.is_live_round
        return Preview(
            ["Line", "Key", "Question", "Answer", "Opens", "Closes", "Private"],
            [_question_row(spec, draft) for spec in file.questions],
            file.notes,
            lambda: add_questions(access.tournament, file.questions, host=request.user, draft=draft),
            f"Added {len(file.questions):,} question{pluralize(len(file.questions))}.",
        )

    return _in_steps(request, access, "questions/console/add_file", read)


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def resolve_from_file(request: HttpRequest, access: Access) -> HttpResponse:
    def read(parse: Parse, options: ReadOptions) -> Preview:
        questions = visible_questions(access)
        shapes, titles = (
            {each.key: each.shape for each in questions},
            {each.key: each.title for each in questions},
        )
        file = parse(read_outcomes, shapes, options, titles)
        endings = plan_endings(access.tournament, file.outcomes)
        same = len(file.outcomes) - len(endings)
        save = partial(resolve_questions, access.tournament, file.outcomes, host=request.user)
        return Preview(
            ["Line", "Question", "Outcome", "Replaces", "Known", "Forecasts cut off"],
            [_ending_row(ending) for ending in endings],
            file.notes + [f"Skipped {same:,} row{pluralize(same)} with nothing new."] * bool(same),
            save,
            f"Resolved {len(endings):,} question{pluralize(len(endings))}.",
            partial(save, confirmed=True),
            rests_on=[
                (ending.question.key, ending.question.resolution_id, ending.replaces) for ending in endings
            ],
        )

    return _in_steps(request, access, "questions/console/resolve_file", read)


def _in_steps(
    request: HttpRequest, access: Access, template: str, read: Callable[[Parse, ReadOptions], Preview]
) -> HttpResponse:
    done = reverse("competitions:console", args=[access.tournament.slug])
    choices = ["date_order", "date_alone", "decimal", "encoding", "columns"]
    return upload_in_steps(request, access, template=template, read=read, choices=choices, done=done)


def _question_row(spec: QuestionSpec, draft: bool) -> list[object]:
    opens = "When it is presented" if draft else when(spec.opens_at) or "At once"
    times = [opens, when(spec.closes_at) or "At the deadline"]
    return [spec.line, spec.key, spec.title, spec.shape.summary, *times, "Yes" if spec.private else "No"]


def _ending_row(ending: Ending) -> list[object]:
    question, outcome = ending.question, ending.outcome
    known = when(ending.known_at) or "Only to hosts"
    replaced = question.resolution or question.hosts_only_outcome
    return [
        ending.line,
        question.title,
        question.shape.outcome_text(outcome) if outcome else "Annulled",
        replaced,
        known if ending.outcome else "",
        ending.cut_off or "",
    ]
