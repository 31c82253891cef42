"""Questions' checkpoints. They follow from public times alone, so they give no private resolution away."""

from collections import defaultdict
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from competitions.core.errors import Conflict, Invalid
from competitions.core.locks import one_revision
from competitions.core.outages import failing_alone
from competitions.models import Question, Tournament

SCHEDULE_FIELDS = ("draft", "opens_at", "shown_at", "closes_at")


def next_checkpoint(question: Question, tournament: Tournament) -> datetime | None:
    """The next checkpoint of an open question, if one is still to come."""
    return question.schedule(tournament.checkpoints).after(timezone.now())


def has_begun(question: Question, tournament: Tournament) -> bool:
    """Whether its first checkpoint has passed, which fixes its schedule."""
    first = question.schedule(tournament.checkpoints).first()
    return question.begun or (first is not None and first <= timezone.now())


def note_first_checkpoints() -> None:
    """Mark each question whose first checkpoint has passed as begun. The sweeper calls this."""
    seasons = Tournament.objects.filter(sealed_at=None, options__checkpoints__gt=1)
    waiting: dict[int, list[Question]] = defaultdict(list)
    for question in _not_begun().filter(tournament__in=seasons):
        waiting[question.tournament_id].append(question)
    for tournament in seasons:
        with failing_alone("Noting first checkpoints", tournament):
            if any(has_begun(each, tournament) for each in waiting[tournament.pk]):
                with one_revision(tournament):
                    own = _not_begun().filter(tournament=tournament)
                    own.filter(pk__in=[each.pk for each in own if has_begun(each, tournament)]).update(
                        begun=True
                    )


def _not_begun() -> QuerySet[Question]:
    return Question.objects.filter(begun=False, draft=False).only("tournament", "begun", *SCHEDULE_FIELDS)


def any_has_begun(tournament: Tournament) -> bool:
    questions = tournament.questions.only("tournament", "begun", *SCHEDULE_FIELDS)
    return tournament.checkpoints > 1 and any(has_begun(question, tournament) for question in questions)


def require_schedule(question: Question, tournament: Tournament, *, item: str = "closes_at") -> None:
    """Refuse a new schedule that has no close, or whose first checkpoint has passed.

    That would score forecasts in hindsight.
    """
    if tournament.checkpoints == 1 or question.draft:
        return
    if question.closes_at is None:
        message = (
            f"Checkpoints run to a close, and “{question.title}” has none. Give it one, or set a deadline."
        )
        raise Invalid("close_required", message, item=item)
    if has_begun(question, tournament):
        message = f"The first checkpoint of “{question.title}” would already have passed."
        raise Conflict("checkpoint_passed", message, item=item)
