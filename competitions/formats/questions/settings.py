"""What a change to a tournament's settings means for its questions."""

from collections.abc import Collection

from django.db.models import QuerySet

from competitions.core.errors import Conflict, Invalid
from competitions.models import CrowdPoint, Question, Tournament
from competitions.models.discussion import SHOWN_WITH_THE_CROWD
from competitions.tournaments.closes import require_future

from ..capacity import require_capacity
from .checkpoints import has_begun, require_schedule
from .writing import check_kinds


def follow_settings(tournament: Tournament, before: Tournament, changed: Collection[str]) -> None:
    hides_crowd = before.shows_open_crowd and not tournament.shows_open_crowd
    if hides_crowd and CrowdPoint.objects.filter(question__tournament=tournament, for_entrants=True).exists():
        message = "Entrants may have seen the crowd on open questions, so it must stay shown."
        raise Conflict("crowd_shown", message, item="crowd")
    if hides_crowd and tournament.comments.filter(SHOWN_WITH_THE_CROWD).exists():
        message = (
            "Entrants may have read each other's comments on open questions, so the crowd must stay shown."
        )
        raise Conflict("comments_shown", message, item="crowd")
    if "options" in changed or "mechanism" in changed:
        check_kinds(tournament, set(tournament.questions.values_list("kind", flat=True)))
    if "closes_at" in changed:
        _move_deadline(tournament, before)
    if tournament.checkpoints != before.checkpoints:
        for question in tournament.questions.defer("description"):
            require_schedule(question, tournament, item="checkpoints")
        require_capacity(tournament)


def _move_deadline(tournament: Tournament, before: Tournament) -> None:
    require_future(tournament.closes_at)
    # Resolved private questions move with the rest, or their close would give them away.
    following = tournament.questions.filter(has_own_close=False, revealed=False, close_passed=False)
    if tournament.closes_at and (late := following.filter(opens_at__gte=tournament.closes_at).first()):
        raise Invalid("closes_before_opening", f"“{late.title}” opens after that.", item="closes_at")
    if tournament.checkpoints == before.checkpoints > 1:
        _keep_schedules(tournament, following)
    following.update(closes_at=tournament.closes_at)


def _keep_schedules(tournament: Tournament, following: QuerySet[Question]) -> None:
    """A question whose first checkpoint has passed stops following the deadline."""
    questions = list(following.defer("description"))
    begun = {question.pk for question in questions if has_begun(question, tournament)}
    following.filter(pk__in=begun).update(has_own_close=True)
    for question in questions:
        if question.pk not in begun:
            question.closes_at = tournament.closes_at
            require_schedule(question, tournament)
