"""A test set's one deadline. It never reopens, because blank targets can be filled in after it."""

from django.db import transaction
from django.utils import timezone

from competitions.core.errors import Conflict
from competitions.core.locks import take_lock
from competitions.core.outages import failing_alone
from competitions.jobs.runs import queue_scoring
from competitions.models import Tournament


def require_test_set(tournament: Tournament) -> None:
    if not tournament.is_test_set:
        raise Conflict("wrong_format", "This tournament has questions, and no test set.")


def require_questions(tournament: Tournament) -> None:
    if tournament.is_test_set:
        raise Conflict("wrong_format", "That is for tournaments with questions, and this one has a test set.")


@transaction.atomic
def note_deadline(tournament: Tournament) -> None:
    """If it has passed, write that down and score the finals."""
    take_lock(tournament)
    if tournament.is_past_deadline and not tournament.test_set.deadline_passed:
        tournament.test_set.deadline_passed = True
        tournament.test_set.save(update_fields=["deadline_passed"])
        queue_scoring(tournament, public=False)


def note_every_deadline() -> None:
    due = Tournament.objects.filter(test_set__deadline_passed=False, closes_at__lte=timezone.now())
    for tournament in due:
        with failing_alone("Noting the deadline", tournament):
            note_deadline(tournament)
