"""What becomes of submissions when two entries merge."""

from zoneinfo import ZoneInfo

from django.db.models import Subquery
from django.utils import timezone

from competitions.core.errors import Conflict
from competitions.jobs.runs import queue_scoring
from competitions.models import Entrant, Rescore, Submission, Tournament
from competitions.tables.problems import counted

from .notices import EntriesMerged


def require_within_quota(tournament: Tournament, team: Entrant, other: Entrant) -> None:
    """Refuse a merge that would give a team more tries than one entry could have had."""
    test_set, zone = tournament.test_set, ZoneInfo(tournament.timezone)
    first_day = timezone.localdate(test_set.started_at or tournament.created_at, zone)
    days = max((timezone.localdate(timezone=zone) - first_day).days, 0) + 1
    made, allowed = Submission.with_late.filter(entrant__in=[team, other]).count(), test_set.daily_submissions
    if made > allowed * days:
        raise Conflict(
            "too_many_submissions",
            f"Together you have {made:,} submissions, and one entry could have made only {allowed * days:,}: "
            f"{allowed} a day for {counted(days, 'day')}. You can merge once enough days have passed.",
        )


def merge_submissions(tournament: Tournament, team: Entrant, other: Entrant) -> None:
    """Copy the other entry's submissions to the team, and clear its choice of finals.

    A stored submission cannot change its entry or its number, so the originals stay where they are.
    """
    number = team.submissions.count()
    for pk in other.submissions.order_by("number").values_list("pk", flat=True):
        original, number = Submission.with_late.filter(pk=pk), number + 1
        fields = original.values("made_at", "public_loss", "file_name", "description", "late").get()
        copy = team.submissions.create(number=number, data=Subquery(original.values("data")), **fields)
        for losses in Rescore.objects.filter(submission=pk).values("loss", "deciding_loss"):
            Rescore.objects.create(submission=copy, **losses)
    other.submissions.update(file_name="", description="")  # what is left of that entry names nobody
    team.submissions.update(chosen_at=None)
    queue_scoring(tournament, public=True)
    EntriesMerged.announce(tournament, reached=team.number - 1, last=team.number)
