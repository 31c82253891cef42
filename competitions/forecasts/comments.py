"""Comments, which bots written for Metaculus send after their forecasts."""

from datetime import datetime

from django.db import transaction

from .. import limits
from ..errors import Conflict, Invalid
from ..locks import share_lock
from ..models import Entrant, Question, Reasoning, User
from ..questions.status import in_time
from .reasoning import attach_reasoning
from .standing import own_forecasts
from .taking import require_active


@transaction.atomic
def add_comment(
    entrant: Entrant, question: Question, text: str, *, private: bool, author: User, arrived_at: datetime
) -> None:
    """A public one joins the reasoning of their latest forecast. A retry of either is stored once."""
    tournament = question.tournament
    share_lock(tournament)
    require_active(tournament, entrant, author)
    if private:
        if entrant.comments.filter(question=question).values_list("text", flat=True).last() != text:
            entrant.comments.create(question=question, text=text)
        return
    question.refresh_from_db(fields=["revealed", "closes_at", "close_passed"])
    if not in_time(question, tournament, arrived_at):
        raise Conflict("closed", f"“{question.title}” has closed, so its reasoning is fixed.")
    latest = own_forecasts(entrant).filter(question=question).select_related("reasoning").last()
    if latest is None:
        raise Conflict("no_forecast", "A public comment is a forecast's reasoning, so forecast first.")
    before = latest.reasoning_text
    whole = before if before.endswith(text) else f"{before}\n\n{text}".strip()
    if len(whole) > limits.TEXT_LENGTH:
        message = f"A forecast's public comments take at most {limits.TEXT_LENGTH:,} characters in all."
        raise Invalid("too_long", message, item="text")
    if not Reasoning.objects.filter(forecast=latest).update(text=whole):
        only_it = entrant.forecasts.filter(pk=latest.pk)
        attach_reasoning({(entrant.pk, question.pk, latest.made_at): whole}, among=only_it, author=author)
