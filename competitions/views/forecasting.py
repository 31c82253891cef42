from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods

from scoring.grid import SCALE

from ..errors import Forbidden, Refusal
from ..forms.answers import Slot, shown_numbers
from ..models import Entrant, Forecast, Question
from ..rules import missed_rule
from ..selectors.access import Access
from ..selectors.forecasts import latest_forecasts
from ..selectors.questions import Status, next_close, seen_questions
from ..services.forecasts import Accepted, submit_forecasts
from ..shapes import folded
from .guards import entrant_page
from .responses import paged, searched, show

QUESTIONS_A_PAGE = 100


def active_entrant(access: Access) -> Entrant:
    if access.entrant is None or not access.can_forecast:
        raise Forbidden("not_an_entrant", "You can no longer forecast in this tournament.")
    return access.entrant


@require_http_methods(["GET", "HEAD", "POST"])
@entrant_page
def forecast(request: HttpRequest, access: Access) -> HttpResponse:
    entrant = active_entrant(access)
    seen = seen_questions(access)
    saved = latest_forecasts(entrant)
    open_questions = [each.question for each in seen if each.status == Status.OPEN]
    page = paged(request, _wanted(request, open_questions, saved), _page_size(open_questions))

    if request.method == "POST":
        by_number = {str(each.question.number): each.question for each in seen}
        shown = [by_number.get(number) for number in shown_numbers(request.POST)]
        slots = [
            Slot.posted(question, saved.get(question.pk), request.POST) for question in shown if question
        ]
        if None in shown:
            messages.error(
                request, "Nothing was saved: a question on that page is not in this tournament any more."
            )
        elif _save(request, access, entrant, slots):
            return redirect(_next_address(request, page.number))
    else:
        slots = [Slot.fresh(question, saved.get(question.pk)) for question in page]

    answered = sum(question.pk in saved for question in open_questions)
    return show(
        request,
        access,
        "forecast",
        slots=slots,
        page=page,
        open_count=len(open_questions),
        answered=answered,
        next_close=next_close(open_questions),
        missed_rule=missed_rule(access.tournament),
        search=searched(request),
        only_unanswered="unanswered" in request.GET,
    )


def _page_size(questions: list[Question]) -> int:
    """Django refuses a form with too many fields. Each question adds two to its inputs, as does the form."""
    most = settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
    widest = max((len(question.options) or 1 for question in questions), default=1)
    return QUESTIONS_A_PAGE if most is None else max(1, min(QUESTIONS_A_PAGE, (most - 2) // (widest + 2)))


def _wanted(request: HttpRequest, questions: list[Question], saved: dict[int, Forecast]) -> list[Question]:
    """Those that close soonest come first."""
    if search := folded(searched(request)):
        questions = [
            question for question in questions if search in folded(f"{question.title} {question.key}")
        ]
    if "unanswered" in request.GET:
        questions = [question for question in questions if question.pk not in saved]
    return sorted(questions, key=lambda question: (question.closes_at is None, question.closes_at))


def _save(request: HttpRequest, access: Access, entrant: Entrant, slots: list[Slot]) -> bool:
    answers = [answer for slot in slots if (answer := slot.answer())]
    if any(slot.error for slot in slots):
        return False
    try:
        _report(request, submit_forecasts(access.tournament, entrant, answers, skip_late=True))
    except Refusal as refusal:
        messages.error(request, f"Nothing was saved. {refusal.message}")
        return False
    return True


def _report(request: HttpRequest, accepted: Accepted) -> None:
    if count := len(accepted.answers):
        messages.success(request, f"Saved {count} forecast{pluralize(count)}.")
    if any(each.shape.kind == "binary" and 0 < each.units[0] < SCALE // 100 for each in accepted.answers):
        messages.warning(
            request, "You gave a chance under 1%. These boxes take percentages: for 70%, type 70."
        )
    for question in accepted.late:
        messages.warning(request, f"Not saved, because it had closed: “{question.title}”")
    if not accepted.answers and not accepted.late:
        messages.info(request, "There was nothing new to save.")


def _next_address(request: HttpRequest, page_number: int) -> str:
    query = request.GET.copy()
    # Among the unanswered, those just saved leave the list, so the next ones are already on this page.
    if "continue" in request.POST and "unanswered" not in query:
        query["page"] = str(page_number + 1)
    return f"{request.path}?{query.urlencode()}" if query else request.path
