from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from ...core.options_and_ranges import SHAPE_FIELDS
from ...core.search import matches
from ...formats.base import pages_of
from ...formats.questions.checklist import QuestionsChecklist
from ...formats.questions.clarifications import clarify_question
from ...formats.questions.forecasts.reasoning import hide_reasoning
from ...formats.questions.status import reopenable_questions, see, seen_question, visible_questions
from ...formats.questions.writing import (
    close_question,
    create_question,
    delete_question,
    reopen_questions,
    update_question,
)
from ...people.access import Access
from ...people.entrants import entrant_numbered
from ...people.host_actions import UNSEALED
from ..console.stale import is_valid_and_fresh, question_as_shown, question_fingerprint
from ..console.steps import steps_context
from ..guards import host_page, posted, refusals_as_messages, refusals_into
from ..responses import back_to, paged, searched, show, typed
from .forms import QuestionForm, ReopenForm


@require_safe
@host_page
def console(request: HttpRequest, access: Access) -> HttpResponse:
    """The console's list of questions. Hosts of any format land here, and are sent on to their first tab."""
    if (route := pages_of(access.tournament).console_tab.route) != "console":
        return redirect(f"competitions:{route}", access.tournament.slug)
    search = searched(request)
    page = paged(
        request, [each for each in visible_questions(access) if matches(search, each.title, each.key)]
    )
    questions = [see(access, question) for question in page]
    return show(
        request,
        access,
        "questions/console/questions",
        page=page,
        questions=questions,
        search=search,
        **steps_context(access),
        can_resolve=access.tournament.stage in UNSEALED,
        can_reopen=reopenable_questions(access.tournament).exists(),
        checklist=QuestionsChecklist(access.tournament),
    )


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def new_question(request: HttpRequest, access: Access) -> HttpResponse:
    form = QuestionForm(posted(request), live=access.tournament.is_live_round)
    if form.is_valid():
        with refusals_into(form):
            question = create_question(access.tournament, host=request.user, **form.question_fields())
            messages.success(request, f"Added “{question.title}”.", "saved")
            return redirect(request.path) if "another" in request.POST else _back(request, access)
    return show(request, access, "questions/console/question", form=form)


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def edit_question(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    question = seen_question(access, number=number).question
    form = QuestionForm(posted(request), question=question)
    was = question_fingerprint(question)
    if is_valid_and_fresh(form, SHAPE_FIELDS):
        with refusals_into(form):
            update_question(question, host=request.user, **form.question_fields())
            messages.success(request, "Saved.")
            return _back(request, access)
    return show(request, access, "questions/console/question", form=form, question=question, was=was)


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def close(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    seen = seen_question(access, number=number)
    if request.method != "POST":
        return show(request, access, "questions/console/close", seen=seen)
    with refusals_as_messages(request):
        close_question(seen.question, host=request.user)
        messages.success(request, f"“{seen.question.title}” is closed.", "saved")
    return _back(request, access)


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def reopen(request: HttpRequest, access: Access) -> HttpResponse:
    questions = list(reopenable_questions(access.tournament).defer("description"))
    form = ReopenForm(posted(request), questions=questions)
    if form.is_valid():
        keys, closes_at = form.cleaned_data["keys"], form.cleaned_data["closes_at"]
        with refusals_into(form):
            reopen_questions(access.tournament, keys, host=request.user, closes_at=closes_at)
            messages.success(request, f"Reopened {len(keys):,} question{pluralize(len(keys))}.")
            return _back(request, access)
    return show(request, access, "questions/console/reopen", form=form, questions=questions)


@require_POST
@host_page
def remove_question(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    question = seen_question(access, number=number).question
    with refusals_as_messages(request), question_as_shown(request, access, number):
        delete_question(question, host=request.user)
        messages.success(request, f"Deleted “{question.title}”.")
    return _back(request, access)


@require_POST
@host_page
def clarify(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    with refusals_as_messages(request):
        text = typed(request, "text").replace("\r\n", "\n")
        clarify_question(seen_question(access, number=number).question, text, host=request.user)
        messages.success(request, "Pinned the clarification.", "saved")
    return redirect("competitions:question", access.tournament.slug, number)


@require_POST
@host_page
def hide(request: HttpRequest, access: Access, number: int, entrant: int) -> HttpResponse:
    question, author = (
        seen_question(access, number=number).question,
        entrant_numbered(access.tournament, entrant, or_host=True),
    )
    with refusals_as_messages(request):
        hidden = "shown" not in request.POST
        hide_reasoning(question, author, hidden, host=request.user)
        messages.success(
            request, f"{author.name}'s reasoning is {'hidden' if hidden else 'shown again'}.", "saved"
        )
    return redirect("competitions:question", access.tournament.slug, number)


def _back(request: HttpRequest, access: Access) -> HttpResponse:
    return back_to(request, "console", access.tournament.slug)
