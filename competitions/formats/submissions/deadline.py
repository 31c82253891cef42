"""A test set's one deadline. It never reopens, because blank targets can be filled in after it."""

from django.db import transaction

from competitions.core.locks import take_lock
from competitions.jobs.runs import queue_scoring
from competitions.models import Tournament


@transaction.atomic
def note_deadline(tournament: Tournament) -> None:
    """If the deadline has passed, write that down and queue the scoring of the finals."""
    take_lock(tournament)
    if tournament.is_past_deadline and not tournament.test_set.deadline_passed:
        tournament.test_set.deadline_passed = True
        tournament.test_set.save(update_fields=["deadline_passed"])
        queue_scoring(tournament, public=False)
