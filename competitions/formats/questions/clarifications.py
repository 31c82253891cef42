"""Dated clarifications that hosts pin to a question."""

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from competitions.core import limits
from competitions.core.errors import Conflict, Invalid
from competitions.models import Clarification, Entrant, Forecast, Question, User
from competitions.models.questions import has_opened
from competitions.people.host_actions import RUNNING, host_action

from .notices import Clarified
from .status import UNOPENED, forecasting_status


def clarify_question(question: Question, text: str, *, host: User) -> Clarification:
    tournament = question.tournament
    with host_action(
        tournament, by=host, action="clarify question", subject=question.key, stages=RUNNING
    ) as entry:
        question.refresh_from_db()
        if not text.strip():
            raise Invalid("required", "Write the clarification.", item="text")
        if forecasting_status(question, tournament, timezone.now()) in UNOPENED:
            raise Conflict("not_opened", "This question has not opened yet, so edit it instead.")
        clarification = question.clarifications.create(text=text.strip(), at=timezone.now())
        if len(full_description(question)) > limits.TEXT_LENGTH:
            message = (
                f"With its clarifications, a description takes at most {limits.TEXT_LENGTH:,} characters."
            )
            raise Invalid("too_long", message, item="text")
        entry.details = {"clarification": clarification.text}
        Clarified.announce(tournament, clarification=clarification)
    return clarification


def full_description(question: Question) -> str:
    """The description followed by its clarifications, for files that have no other place for them."""
    added = (f"**Clarified on {each.at:%Y-%m-%d}:** {each.text}" for each in question.clarifications.all())
    return "\n\n".join(filter(None, [question.description, *added]))


def clarified_since_answering(entrant: Entrant) -> QuerySet[Question]:
    """The questions that have been clarified since this entrant's last forecast on them."""
    own = Forecast.objects.filter(entrant=entrant, question=OuterRef("question"))
    unheeded = Clarification.objects.filter(
        Exists(own),
        ~Exists(own.filter(made_at__gt=OuterRef("at"))),
        question__tournament=entrant.tournament_id,
    )
    return Question.objects.filter(has_opened(timezone.now()), pk__in=unheeded.values("question"))
