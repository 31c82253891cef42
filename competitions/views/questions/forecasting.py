import math
import re
from bisect import bisect
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from itertools import accumulate
from typing import Any
from urllib.parse import quote_plus

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods

from ...core import limits
from ...core.arrival import arrival_of
from ...core.errors import Forbidden, Refusal
from ...core.kept_values import Values, take_values
from ...core.search import matches
from ...formats.base import pages_of
from ...formats.questions.closes import note_closes
from ...formats.questions.crowd.reading import latest_crowds
from ...formats.questions.forecasts.standing import latest_forecasts
from ...formats.questions.forecasts.taking import submit_forecasts
from ...formats.questions.forecasts.unsaved_answers import keep_answers, unsaved_answers_of, values_of
from ...formats.questions.rules import missed_rule
from ...formats.questions.status import Status, in_time, see, seen_questions, visible_questions
from ...models import Entrant, Forecast, Question, UnsavedAnswers
from ...models.questions import looks_open
from ...people.access import Access, why_not_entered
from ...people.bots import is_unranked_spare, would_lead
from ...people.entry import may_answer_first
from ...tables.problems import listed
from ..guards import sign_in, tournament_page
from ..responses import paged, searched, show
from .answers import FormItem, shown_numbers
from .inputs import inputs_for

QUESTIONS_A_PAGE = 100
NUMBER = re.compile("[0-9]{1,9}")
NOT_SAVED = "What you had entered is back in the form. It is not saved yet."


def answering_entry(access: Access) -> Entrant | None:
    """The entry that takes this person's forecasts. A host has none until their first."""
    if not access.may_answer:
        raise Forbidden("not_an_entrant", "You can no longer forecast in this tournament.")
    return access.forecaster


@require_http_methods(["GET", "HEAD", "POST"])
@tournament_page
def forecast(request: HttpRequest, access: Access) -> HttpResponseBase:
    """The forecast form. Anyone who could join may answer first, and join afterwards."""
    tournament = access.tournament
    if not (access.is_known or may_answer_first(access)):
        return sign_in(request)
    if not (access.is_forecaster or may_answer_first(access)):
        raise Forbidden("forbidden", why_not_entered(access))
    # Entrants are sent here once they have joined, whatever the format.
    if (route := pages_of(tournament).entering_tab.route) != "forecast":
        return redirect(f"competitions:{route}", tournament.slug)
    entrant = answering_entry(access) if access.is_forecaster else None
    unsaved = unsaved_answers_of(tournament, request.session, request.user)
    if request.method == "POST":
        return _take(request, access, entrant, unsaved)

    seen, saved = seen_questions(access), latest_forecasts(entrant) if entrant else {}
    open_questions = [each.question for each in seen if each.status == Status.OPEN]
    by_number = {str(each.question.number): each.question for each in seen}
    page = _page(
        request, _wanted(request, open_questions, saved, by_number), _page_size(open_questions, saved)
    )
    if kept := _if_theirs(take_values(request, request.path), access):
        messages.warning(request, NOT_SAVED)
        items = _without_closed(
            request, access, _posted_items(request, access, kept, entrant), timezone.now()
        )
    else:
        waiting = _still_waiting(request, access, entrant, unsaved) if access.may_answer and unsaved else []
        elsewhere = [question for question in waiting if question not in page]
        if waiting and elsewhere == waiting and not request.GET:
            return redirect(f"{request.path}?at={waiting[0].number}")
        if elsewhere:
            titles = listed([question.title for question in elsewhere])
            messages.warning(request, f"Not saved yet, on another page of this form: {titles}", "not-saved")
        answered = unsaved.answers if unsaved else {}
        prefetch_related_objects(list(page), "clarifications")
        items = [
            FormItem.posted(question, saved.get(question.pk), answered[str(question.number)])
            if str(question.number) in answered
            else FormItem.fresh(question, saved.get(question.pk))
            for question in page
        ]
        if access.may_answer and any(item.touched for item in items):
            messages.warning(request, NOT_SAVED, "not-saved")
    return _form(request, access, items, page)


def _take(
    request: HttpRequest, access: Access, entrant: Entrant | None, unsaved: UnsavedAnswers | None
) -> HttpResponseBase:
    """Handle a posted form. It reads only the questions that were on it, however many the tournament has."""
    slug, arrived_at = access.tournament.slug, arrival_of(request)
    items = _without_closed(
        request, access, _posted_items(request, access, request.POST, entrant), arrived_at
    )
    if access.may_answer and _save(request, access, entrant, items, arrived_at):
        _take_out(unsaved, shown_numbers(request.POST))
        if unsaved and unsaved.answers and (left := _still_waiting(request, access, entrant, unsaved)):
            return redirect(f"{request.path}?at={left[0].number}")  # which says that they are not saved
        if back := _numbered(access, [request.GET.get("back", "")]).first():
            return redirect("competitions:question", slug, back.number)
        return redirect(_next_address(request))
    if not access.may_answer and _keep(request, access, items):
        return (
            redirect(_next_address(request))
            if "continue" in request.POST
            else redirect("competitions:join", slug)
        )
    return _form(request, access, items, None)


def _form(
    request: HttpRequest, access: Access, items: list[FormItem], page: Page[Any] | None
) -> HttpResponseBase:
    """Render the forecast form. `page` is None for a form that was refused and is being shown again."""
    tournament, entrant = access.tournament, access.forecaster
    _add_crowds(access, items)
    facts = tournament.questions.filter(looks_open(timezone.now())).aggregate(
        open_count=Count("pk"),
        answered=Count(
            "pk", filter=Exists(Forecast.objects.filter(entrant=entrant, question=OuterRef("pk")))
        ),
        others=Count("pk", filter=~Q(kind=Question.Kinds.BINARY)),
        next_close=Min("closes_at"),
    )
    return show(
        request,
        access,
        "questions/forecast",
        items=items,
        refused=[item for item in items if item.error],
        page=page,
        has_more=page.has_next()
        if page
        else "continue" in request.POST or facts["open_count"] > QUESTIONS_A_PAGE,
        is_spare=entrant
        and is_unranked_spare(entrant)
        and (entrant.forecasts.exists() or not would_lead(entrant)),
        missed_rule=missed_rule(tournament, only_binary=not facts.pop("others")),
        search=searched(request),
        only_unanswered="unanswered" in request.GET,
        further_on="after" in request.GET,
        **facts,
    )


def one_item(request: HttpRequest, access: Access, question: Question, saved: Forecast | None) -> FormItem:
    """The form item for a question's own page, with any values that were refused or are not saved yet."""
    slug, number = access.tournament.slug, str(question.number)
    kept = take_values(request, reverse("competitions:forecast", args=[slug]))
    unsaved = unsaved_answers_of(access.tournament, request.session, request.user)
    values = _if_theirs(kept, access)
    if number not in shown_numbers(values):
        values = unsaved.answers.get(number, {}) if unsaved else {}
    return FormItem.posted(question, saved, values) if values else FormItem.fresh(question, saved)


def _if_theirs(kept: Values | None, access: Access) -> dict[str, str]:
    """The kept values, unless someone else typed them: those must not go to whoever signs in next."""
    values = {name: each[0] for name, each in (kept or {}).items()}
    own = "host" if access.answers_as_host else str(access.entrant and access.entrant.number)
    return values if values.get("entrant") in ("", own) else {}


def save_answers(request: HttpRequest, access: Access, entrant: Entrant, unsaved: UnsavedAnswers) -> None:
    """Save what someone answered just before they joined.

    If an answer needs another look, none is saved, and the form shows them all.
    """
    items = _posted_items(request, access, values_of(unsaved), None)
    arrived_at = arrival_of(request)
    if _save(request, access, entrant, _without_closed(request, access, items, arrived_at), arrived_at):
        unsaved.delete()


def _still_waiting(
    request: HttpRequest, access: Access, entrant: Entrant | None, unsaved: UnsavedAnswers
) -> list[Question]:
    """The open questions with unsaved answers. The others can never be saved, so they are named, once."""
    items = _without_closed(
        request, access, _posted_items(request, access, values_of(unsaved), entrant), timezone.now()
    )
    if gone := unsaved.answers.keys() - {str(item.question.number) for item in items}:
        _take_out(unsaved, gone)
    return sorted((item.question for item in items), key=_soonest_first)


def _keep(request: HttpRequest, access: Access, items: list[FormItem]) -> bool:
    answers = {str(item.question.number): item.values if item.answer() else None for item in items}
    if any(item.error for item in items):
        return False
    try:
        keep_answers(access.tournament, request.session, request.user, answers)
    except Refusal as refusal:
        messages.error(request, refusal.message)
        return False
    return True


def _take_out(unsaved: UnsavedAnswers | None, numbers: Collection[str]) -> None:
    if unsaved:
        unsaved.answers = {number: each for number, each in unsaved.answers.items() if number not in numbers}
        unsaved.save() if unsaved.answers else unsaved.delete()


def _add_crowds(access: Access, items: list[FormItem]) -> None:
    shown = [see(access, item.question) for item in items]
    crowds = latest_crowds(access, shown) if access.tournament.shows_open_crowd else {}
    for item in items:
        item.crowd = crowds.get(item.question.pk)


def _page_size(questions: list[Question], saved: dict[int, Forecast]) -> int:
    """How many questions fit on a page, given Django's limits on a form.

    Each question adds three fields to its boxes, and the form adds four.
    """
    fields, size = settings.DATA_UPLOAD_MAX_NUMBER_FIELDS, settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    widest = max((len(inputs_for(question.shape).labels) for question in questions), default=1)
    lengths = sorted((len(quote_plus(forecast.reasoning_text)) for forecast in saved.values()), reverse=True)
    # Half of the size is left for what is typed now.
    fitting = bisect(list(accumulate(lengths + [0] * QUESTIONS_A_PAGE)), (size or math.inf) / 2)
    return max(1, min(QUESTIONS_A_PAGE, fitting, (fields - 4) // (widest + 3) if fields else fitting))


def _wanted(
    request: HttpRequest,
    questions: list[Question],
    saved: dict[int, Forecast],
    by_number: dict[str, Question],
) -> list[Question]:
    questions = [each for each in questions if matches(searched(request), each.title, each.key)]
    if "unanswered" in request.GET:
        questions = [question for question in questions if question.pk not in saved]
    # Not a page number: questions that close or are answered leave the list, and the rest move up.
    if last := by_number.get(request.GET.get("after", "")):
        questions = [question for question in questions if _soonest_first(question) > _soonest_first(last)]
    return sorted(questions, key=_soonest_first)


def _soonest_first(question: Question) -> tuple[float, int]:
    return question.closes_at.timestamp() if question.closes_at else math.inf, question.number


def _page(request: HttpRequest, questions: list[Question], size: int) -> Page[Any]:
    """The page that the request asks for. Its `at` parameter asks for whichever page has that question."""
    numbers = [str(question.number) for question in questions]
    if "page" not in request.GET and request.GET.get("at") in numbers:
        return Paginator(questions, size).page(numbers.index(request.GET["at"]) // size + 1)
    return paged(request, questions, size)


def _posted_items(
    request: HttpRequest, access: Access, data: Mapping[str, Any], entrant: Entrant | None
) -> list[FormItem]:
    questions = _numbered(access, shown_numbers(data)).prefetch_related("clarifications")
    by_number = {str(question.number): question for question in questions}
    saved = latest_forecasts(entrant, by_number.values()) if entrant else {}
    shown = [by_number.get(number) for number in shown_numbers(data)]
    if None in shown:
        messages.warning(request, "A question on that page is not in this tournament any more.")
    return [FormItem.posted(question, saved.get(question.pk), data) for question in shown if question]


def _numbered(access: Access, numbers: Iterable[str]) -> QuerySet[Question]:
    return visible_questions(access).filter(number__in=[each for each in numbers if NUMBER.fullmatch(each)])


def _without_closed(
    request: HttpRequest, access: Access, items: list[FormItem], at: datetime
) -> list[FormItem]:
    """Leave out the closed questions, and name any that were answered.

    Nothing typed for those can be mended, so they must not hold up the rest.
    """
    closed = [item for item in items if not in_time(item.question, access.tournament, at)]
    if closed:
        note_closes(access.tournament)
    _name_late(request, [item for item in closed if item.touched])
    return [item for item in items if item not in closed]


def _save(
    request: HttpRequest, access: Access, entrant: Entrant | None, items: list[FormItem], arrived_at: datetime
) -> bool:
    answers = [answer for item in items if (answer := item.answer())]
    if any(item.error for item in items):
        return False
    try:
        accepted = submit_forecasts(
            access.tournament, entrant, answers, arrived_at=arrived_at, skip_late=True, author=request.user
        )
    except Refusal as refusal:
        messages.error(request, f"Nothing was saved. {refusal.message}")
        return False
    _name_late(request, [item for item in items if item.question in accepted.late])
    for item in items:
        if item.saved and item.changed_elsewhere:
            title, other = item.question.title, item.question.shape.forecast_text(item.saved.units)
            if not item.touched:
                messages.warning(request, f"“{title}” was changed elsewhere, and stays at {other}.")
            elif any(
                each.key == item.question.key and each.units != item.saved.units for each in accepted.answers
            ):
                messages.info(
                    request, f"On “{title}”, this replaced {other}, which was saved elsewhere.", "replaced"
                )
    if count := len(accepted.answers):
        messages.success(request, f"Saved {count} forecast{pluralize(count)}.", "saved")
    elif not len(messages.get_messages(request)):
        messages.info(request, "There was nothing new to save.")
    return True


def _name_late(request: HttpRequest, items: list[FormItem]) -> None:
    for item in items:
        typed = f" Your reasoning was: {item.reasoning[: limits.TEXT_LENGTH]}" * bool(item.reasoning)
        messages.warning(request, f"Not saved, because it had closed: “{item.question.title}”{typed}", "late")


def _next_address(request: HttpRequest) -> str:
    query, shown = request.GET.copy(), shown_numbers(request.POST)
    if "continue" in request.POST and shown:
        query["after"] = shown[-1]
        query.pop("page", None)
        query.pop("at", None)
    return f"{request.path}?{query.urlencode()}" if query else request.path
