"""A test set's deadline, extending it, and opening the private board.

The finals are not scored until a host opens that board, so until then no page has a private score to show.
"""

from datetime import datetime

from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from competitions.core.errors import Conflict, Invalid
from competitions.core.locks import take_lock
from competitions.jobs.runs import queue_scoring
from competitions.models import Rescore, Submission, Tournament, User
from competitions.people.host_actions import ANY_STAGE, host_action
from competitions.tournaments.amendments import apply_changes, record_amendment
from competitions.tournaments.closes import closing_now

from .notices import DeadlineExtended


@transaction.atomic
def note_deadline(tournament: Tournament) -> None:
    """If the deadline has passed, write that down. It outdates any earlier review."""
    take_lock(tournament)
    if tournament.is_past_deadline and not tournament.test_set.deadline_passed:
        tournament.test_set.deadline_passed = True
        tournament.test_set.save(update_fields=["deadline_passed"])
        queue_scoring(tournament, public=False)


def bring_deadline_to_now(tournament: Tournament) -> None:
    """End the submissions early. Call it inside a host action."""
    taken = Submission.objects.filter(entrant__tournament=tournament)
    close = closing_now(taken.aggregate(last=Max("made_at"))["last"])
    record_amendment(tournament, None, apply_changes(tournament, {"closes_at": close}))
    tournament.save(update_fields=["closes_at"])
    tournament.test_set.deadline_passed = True
    tournament.test_set.save(update_fields=["deadline_passed"])


def awaits_opening(tournament: Tournament) -> bool:
    test_set = tournament.test_set
    return tournament.is_past_deadline and bool(test_set.solution_id) and not test_set.opened_at


def open_private_board(tournament: Tournament, *, host: User) -> None:
    """Score the finals for the hosts to see. The deadline is then fixed. Doing it again changes nothing."""
    with host_action(tournament, by=host, action="open private board", stages=ANY_STAGE) as entry:
        test_set = tournament.test_set
        if not test_set.solution_id:
            raise Conflict("no_solution", "Upload the solution first.")
        if not test_set.deadline_passed:
            raise Conflict("deadline_ahead", "The private board can be opened only after the deadline.")
        if test_set.opened_at:
            entry.action = ""
            return
        test_set.opened_at = timezone.now()
        test_set.save(update_fields=["opened_at"])
        queue_scoring(tournament, public=False)


def why_not_extended(tournament: Tournament) -> str:
    """Why a deadline that has passed must stay, or nothing if it can be extended."""
    if tournament.test_set.opened_at:
        return "The private board has been opened, so the deadline can no longer be extended."
    if tournament.test_set.targets_filled_in:
        return "The deadline cannot be extended, because entrants may know the targets that were filled in."
    return ""


def extend_deadline(tournament: Tournament, passed: datetime, *, host: User) -> None:
    """Take submissions again, until the tournament's new `closes_at`. Call it as the settings change."""
    if reason := why_not_extended(tournament):
        raise Conflict("closed", reason, item="closes_at")
    if not tournament.closes_at or tournament.closes_at <= max(passed, timezone.now()):
        raise Invalid("in_the_past", "The new deadline must be in the future.", item="closes_at")
    test_set = tournament.test_set
    test_set.deadline_passed, test_set.original_deadline = False, test_set.original_deadline or passed
    test_set.save(update_fields=["deadline_passed", "original_deadline"])
    # Default finals follow corrected public targets again.
    Rescore.objects.filter(submission__entrant__tournament=tournament).update(deciding_loss=F("loss"))
    tournament.audit_log.create(host=host, action="extend deadline", details={"to": tournament.closes_at})
    DeadlineExtended.announce(tournament)
