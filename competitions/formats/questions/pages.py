"""What a tournament of questions puts on the shared pages."""

from collections import Counter
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest
from django.utils import timezone

from competitions.core.http import PAGE_SIZE
from competitions.people.access import Access
from competitions.tables.problems import counted

from ..pages import INVITE, PUBLISH, RESOLVE, WAIT, WRITE, Pages, Tab, ToDo
from .calls import calls_of
from .checklist import QuestionsChecklist
from .clarifications import clarified_since_answering
from .forecasts.standing import latest_forecasts
from .forecasts.unsaved_answers import unsaved_answers_of
from .status import Status, forecasting_status, next_close, seen_questions
from .words import WORDS


class QuestionsPages(Pages):
    folder = "questions"
    words = WORDS
    form_fields = (
        *("timing", "checkpoints", "crowd", "missed", "min_coverage", "rule", "by_topic"),
        *("allow_proposals", "walk_ins", "as_drafts"),
    )

    entering_tab = Tab("Forecast", "forecast")
    more_tabs = (Tab("Crowd", "crowd"),)
    console_tab = Tab("Questions", "console", subpages="questions/")
    more_console_tabs = (Tab("Compare", "experiments"),)
    more_embeds = (Tab("The crowd's forecasts", "crowd_embed"),)
    observers_route = "crowd"
    entry_route = "entry_forecasts"

    def shows_entering_tab(self, access: Access) -> bool:
        return access.may_answer and not self.tournament.sealed_at

    def overview(self, request: HttpRequest, access: Access) -> dict[str, Any]:
        questions, own = seen_questions(access), access.forecaster
        open_questions = [seen.question for seen in questions if seen.status == Status.OPEN]
        answered = latest_forecasts(own) if own else {}
        open_first = sorted(questions, key=lambda seen: seen.status != Status.OPEN)
        page = Paginator(open_first, PAGE_SIZE).get_page(request.GET.get("page"))
        calls = {call.question: call for call in calls_of(own, page)} if own else {}
        context: dict[str, Any] = {
            "page": page,
            "questions": [(seen, answered.get(seen.question.pk), calls.get(seen.question)) for seen in page],
            "statuses": dict(Counter(seen.status.value for seen in questions)),
            "next_close": next_close(open_questions),
            "unanswered": sum(question.pk not in answered for question in open_questions),
        }
        if access.entrant and access.can_forecast:
            clarified = set(clarified_since_answering(access.entrant).values_list("pk", flat=True))
            context["clarified"] = [question for question in open_questions if question.pk in clarified]
            context["unsaved"] = unsaved_answers_of(self.tournament, request.session, request.user)
        return context

    def next_steps(self) -> list[ToDo]:
        checklist, now = QuestionsChecklist(self.tournament), timezone.now()
        closed = [
            each
            for each in checklist.without_outcome
            if forecasting_status(each, self.tournament, now) != Status.OPEN
        ]
        if not checklist.has_questions:
            text = "Write the first question"
            return [ToDo("write", WRITE, text, "Add a question", self.address("new_question"))]
        if self.tournament.is_live_round and any(each.draft for each in checklist.unopened):
            text = "Put the questions on a big screen, and let the room join"
            return [ToDo("present", INVITE, text, "Present", self.address("present"))]
        if closed:
            text = f"Enter the outcome of {counted(len(closed), 'closed question')}"
            address = self.address("resolve", closed[0].number)
            return [ToDo("resolve", RESOLVE, text, "Resolve the next", address)]
        if checklist.unresolved:
            text = "Entrants are forecasting. Resolve each question once you know its outcome"
            return [ToDo("wait", WAIT, text, "See who has answered", self.address("roster"))]
        if checklist.unopened:
            drafts = [each for each in checklist.unopened if each.draft]
            text = (
                f"Open or delete {counted(len(drafts), 'draft')}"
                if drafts
                else f"Wait for {counted(len(checklist.unopened), 'question')} to open, or delete to finish"
            )
            address = self.address("edit_question", (drafts or checklist.unopened)[0].number)
            return [ToDo("write", WRITE, text, "Edit the next", address)]
        text = "Every outcome is in. Publish the winners"
        return [ToDo("publish", PUBLISH, text, "Review and publish", self.address("publish"))]
