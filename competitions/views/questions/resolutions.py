import re

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from ...core.errors import Unconfirmed
from ...formats.questions.cutoffs import count_cut_off, earlier_known_times
from ...formats.questions.resolutions import (
    annul_question,
    annul_remaining,
    remaining_questions,
    resolve_question,
    unresolve_question,
)
from ...formats.questions.status import Status, see, seen_question
from ...people.access import NOT_BY_A_HOST, Access
from ...tables.problems import counted
from ..console.stale import question_as_shown, question_fingerprint
from ..guards import host_page, posted, refusals_as_messages, refusals_into
from ..responses import back_to, show, typed
from .forms import AnnulForm, ResolveForm

KEPT_FOR_THE_CLOSE = "Saved the outcome. “{}” takes forecasts until its close, and is scored then."
SOURCE_DROPPED = " The old outcome's source was removed. Choose Change to give one."


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def resolve(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    seen = seen_question(access, number=number)
    question, earlier = seen.question, earlier_known_times([seen.question]).get(seen.question.pk)
    earlier = None if question.hosts_only_outcome else earlier
    form = ResolveForm(posted(request), question=question, keeps_earlier_moment=earlier is not None)
    doubts, given = [], ""
    if form.is_valid():
        given = repr((form.cleaned_data["outcome"], form.cleaned_data["known_at"]))
        # The form came filled in with the old outcome's source, which says nothing for a new outcome.
        old_source = form.initial["source"] and "source" not in form.changed_data
        drops_source = old_source and form.cleaned_data["outcome"] != form.initial["outcome"]
        if drops_source:
            form.cleaned_data["source"] = ""
        with refusals_into(form), question_as_shown(request, access, number):
            try:
                confirmed = request.POST.get("confirmed") == given
                resolve_question(question, host=request.user, confirmed=confirmed, **form.cleaned_data)
            except Unconfirmed as refusal:
                doubts = refusal.faults
            else:
                outcome = question.shape.outcome_text(form.cleaned_data["outcome"])
                done = f"Resolved “{question.title}”: {outcome}."
                told = done if question.resolution else KEPT_FOR_THE_CLOSE.format(question.title)
                messages.success(request, told + SOURCE_DROPPED * bool(drops_source), "saved")
                return back_to(request, "console", access.tournament.slug)
    first = question.schedule(access.tournament.checkpoints).first()
    return show(
        request,
        access,
        "questions/console/resolve",
        seen=seen,
        question=question,
        form=form,
        given=given,
        was=question_fingerprint(question),
        first_checkpoint=first if first and first > (earlier or timezone.now()) else None,
        doubts=doubts,
        earlier=earlier,
        already_cut_off=count_cut_off(question, earlier) if earlier else 0,
        forecasts=question.forecasts.filter(NOT_BY_A_HOST).count(),
    )


@require_POST
@host_page
def annul(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    with refusals_as_messages(request), question_as_shown(request, access, number):
        question = seen_question(access, number=number).question
        annul_question(question, host=request.user, reason=typed(request, "reason"))
        messages.success(request, "Annulled. It no longer counts for anyone.")
    return back_to(request, "resolve", access.tournament.slug, number)


@require_http_methods(["GET", "HEAD", "POST"])
@host_page
def annul_rest(request: HttpRequest, access: Access) -> HttpResponse:
    form = AnnulForm(posted(request))
    if form.is_valid():
        numbers = [int(each) for each in re.findall(r"[0-9]{1,9}", request.POST.get("numbers", ""))]
        with refusals_into(form):
            annul_remaining(access.tournament, numbers, host=request.user, **form.cleaned_data)
            messages.success(request, f"Annulled {counted(len(numbers), 'question')}.", "saved")
            return redirect("competitions:console", access.tournament.slug)
    questions = [see(access, each) for each in remaining_questions(access.tournament).defer("description")]
    still_open = sum(seen.status == Status.OPEN for seen in questions)
    return show(
        request, access, "questions/console/annul_rest", form=form, questions=questions, still_open=still_open
    )


@require_POST
@host_page
def undo(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    with refusals_as_messages(request), question_as_shown(request, access, number):
        unresolve_question(seen_question(access, number=number).question, host=request.user)
        messages.success(request, "The resolution is undone.")
    return back_to(request, "resolve", access.tournament.slug, number)
