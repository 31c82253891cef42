"""Comments, which bots written for Metaculus send after their forecasts."""

from datetime import datetime, timedelta

from competitions.core.errors import Conflict
from competitions.models import Entrant, Question, User

from ..status import in_time
from .standing import recent_forecasts
from .taking import Answer, require_active, submit_forecasts

IN_FLIGHT = timedelta(minutes=2)


def add_comment(
    entrant: Entrant, question: Question, text: str, *, private: bool, author: User, arrived_at: datetime
) -> None:
    """Store a private comment, or add a public one to the reasoning of the entrant's latest forecast.

    That saves the forecast again. A retry adds nothing.
    """
    tournament = question.tournament
    if private:
        require_active(tournament, entrant, author)
        if entrant.private_comments.filter(question=question).values_list("text", flat=True).last() != text:
            entrant.private_comments.create(question=question, text=text)
        return
    latest = next(iter(recent_forecasts(entrant, question, 1)), None)
    if latest is None:
        raise Conflict("no_forecast", "A public comment is a forecast's reasoning, so forecast first.")
    if not latest.reasoning_text.endswith(text):
        reasoning = f"{latest.reasoning_text}\n\n{text}".strip()
        answer = Answer(question.key, question.shape, latest.units, latest.note, reasoning)
        # Timed a little early, or it could outdate an update that arrived first and is still being stored.
        early = max(filter(None, [latest.made_at, arrived_at - IN_FLIGHT]))
        at = min(early, arrived_at) if in_time(question, tournament, arrived_at) else arrived_at
        submit_forecasts(tournament, entrant, [answer], arrived_at=at, author=author)
