"""Scoring the submissions again, when the hosts correct public targets."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import QuerySet

from competitions.models import Amendment, Rescore, Submission, Tournament
from competitions.tournaments.amendments import record_amendment
from scoring.solution import BaseSolution

from .notices import ScoredAgain
from .scores import cells_of

CORRECTED = "corrected_public_targets"  # in an amendment: how many so far
READ_TOGETHER = 16  # submissions


def public_losses(
    tournament: Tournament, solution: BaseSolution, known: Collection[int] = ()
) -> dict[int, int]:
    """Each submission's public loss under this solution, by id, apart from those that are `known`."""
    made, losses = _submissions(tournament), {}
    wanted = [pk for pk in made.values_list("pk", flat=True) if pk not in known]
    for start in range(0, len(wanted), READ_TOGETHER):
        for pk, data in made.filter(pk__in=wanted[start : start + READ_TOGETHER]).values_list("pk", "data"):
            losses[pk] = solution.public_loss(cells_of(data, solution))
    return losses


def rescore(tournament: Tournament, solution: BaseSolution, losses: dict[int, int], corrected: int) -> None:
    """Store every submission's new public loss, and tell the entrants.

    Call it under the tournament's lock. `losses` were worked out before that was taken, so any that are
    lacking are worked out here.
    """
    losses = losses | public_losses(tournament, solution, losses)
    finals_are_fixed = tournament.is_past_deadline
    before = _submissions(tournament).values_list("pk", Submission.DECIDING_LOSS)
    Rescore.objects.bulk_create(
        [
            Rescore(submission_id=pk, loss=losses[pk], deciding_loss=old if finals_are_fixed else losses[pk])
            for pk, old in before
        ],
        update_conflicts=True,
        update_fields=["loss", "deciding_loss"],
        unique_fields=["submission"],
    )
    last = _corrections(tournament).first()
    so_far = last.changes[CORRECTED][1] if last else 0
    record_amendment(tournament, None, {CORRECTED: [so_far, so_far + corrected]})
    ScoredAgain.announce(tournament)


def last_rescored(tournament: Tournament) -> datetime | None:
    return _corrections(tournament).values_list("at", flat=True).first()


def _corrections(tournament: Tournament) -> QuerySet[Amendment]:
    """The amendments that corrected public targets, newest first."""
    return tournament.amendments.filter(changes__has_key=CORRECTED)


def _submissions(tournament: Tournament) -> QuerySet[Submission]:
    return Submission.with_late.filter(entrant__tournament=tournament)
