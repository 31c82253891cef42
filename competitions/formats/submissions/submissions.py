"""Taking a submission within its quota, and choosing finals."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Max, QuerySet
from django.http import Http404
from django.utils import timezone

from competitions.core.costly_work import READING_FILES
from competitions.core.errors import Conflict, Forbidden
from competitions.core.locks import lock_row, share_lock
from competitions.core.times import TICK
from competitions.jobs.runs import queue_scoring
from competitions.models import Entrant, Submission, Tournament, User
from competitions.people.access import entries_of
from competitions.people.bots import entries_beside
from competitions.people.idempotency import KeyedRequest, check_idempotency_key
from competitions.tables.source import ReadOptions, Source
from competitions.tournaments.closes import arrived_in_time

from .deadline import note_deadline
from .files.solution import SolutionFile
from .files.submission import read_submission
from .finals import finals_of, owners_submissions
from .layout import same_layout
from .solutions import as_refusal, solution_of
from .waiting import holding_back_the_seal


def submit(
    tournament: Tournament,
    entrant: Entrant,
    source: Source,
    *,
    by: User,
    options: ReadOptions,
    description: str = "",
    arrived_at: datetime | None = None,
    idempotency_key: str = "",
) -> tuple[Submission, bool]:
    """Store a submission. After the deadline, it is marked as late if the hosts take those.

    Returns it, and whether it was already stored under that idempotency key. A refused file costs no quota.
    """
    arrived_at, solution = arrived_at or timezone.now(), solution_of(tournament)
    check_idempotency_key(idempotency_key)
    request = KeyedRequest(entrant, idempotency_key, source.data, "another file")
    if first := request.stored_at():
        return own_submissions(entrant).get(made_at=first), True
    _require_in_time(tournament, arrived_at, or_late=True)
    _require_quota(tournament, entrant, arrived_at)
    with holding_back_the_seal(tournament.slug, arrived_at):
        with as_refusal(), READING_FILES.admit(insisting=True):
            cells = read_submission(source, solution, options)
        with _changing_finals(tournament, entrant, by, arrived_at, submitting=True) as late:
            while entrant.submissions.filter(
                made_at=arrived_at
            ).exists():  # a retry finds its own by the time
                arrived_at -= TICK
            if first := request.remember(arrived_at):
                stored = own_submissions(entrant).get(made_at=first)
                transaction.set_rollback(True)
                return stored, True
            require_same_layout(tournament, solution)
            _require_quota(tournament, entrant, arrived_at)
            scored = solution_of(tournament).scored
            submission = entrant.submissions.create(
                number=entrant.submissions.count() + 1,
                made_at=arrived_at,
                public_loss=scored.public_loss(cells) if len(scored.rows["public"]) else None,
                file_name=source.name[:255],
                description=description,
                late=late,
                data=cells.astype(scored.dtype, copy=False).tobytes(),
            )
    return submission, False


def choose_final(
    tournament: Tournament, entrant: Entrant, number: int, *, by: User, arrived_at: datetime | None = None
) -> Submission:
    """Make a submission final. Where there is one final it replaces that, and otherwise it needs a place."""
    arrived_at, chosen = arrived_at or timezone.now(), _own_submission(entrant, number)
    _require_in_time(tournament, arrived_at)
    with _changing_finals(tournament, entrant, by, arrived_at):
        if chosen.late:
            raise Conflict(
                "late", "A late submission cannot be a final. Send the file again to have it count."
            )
        places = tournament.test_set.finals
        if places > 1 and entrant.submissions.exclude(chosen_at=None).exclude(pk=chosen.pk).count() >= places:
            raise Conflict("finals_full", f"You have chosen all {places} finals. Unchoose one of them first.")
        latest = owners_submissions(entrant).aggregate(at=Max("chosen_at"))["at"]
        clock_stepped_back = latest and (latest == arrived_at or latest > timezone.now())
        chosen.chosen_at = latest + TICK if clock_stepped_back else arrived_at
        chosen.save(update_fields=["chosen_at"])
    return chosen


def unchoose_final(
    tournament: Tournament, entrant: Entrant, number: int, *, by: User, arrived_at: datetime | None = None
) -> Submission:
    """Take back a choice. The submission stays final if its public score earns it a place."""
    arrived_at, chosen = arrived_at or timezone.now(), _own_submission(entrant, number)
    _require_in_time(tournament, arrived_at)
    with _changing_finals(tournament, entrant, by, arrived_at):
        finals, owned = finals_of(entrant), owners_submissions(entrant)
        if chosen in finals:  # the choices that it replaced must not come back
            owned.exclude(pk__in=[each.pk for each in finals]).update(chosen_at=None)
        chosen.chosen_at = None
        chosen.save(update_fields=["chosen_at"])
    return chosen


def own_submissions(entrant: Entrant) -> QuerySet[Submission]:
    """The entrant's submissions, newest first, without their predictions."""
    return entrant.submissions.defer("data").order_by("-number")


def submissions_left(tournament: Tournament, entrant: Entrant, moment: datetime) -> int:
    """How many more submissions the entrant's owner can make on that day, in the tournament's zone."""
    with timezone.override(ZoneInfo(tournament.timezone)):
        owned = Submission.with_late.filter(entrant__in=entries_beside(entrant))
        if not tournament.is_past_deadline:  # late ones must not keep anyone from using an extension
            owned = owned.filter(late=False)
        made = owned.filter(made_at__date=timezone.localdate(moment)).count()
    return max(tournament.test_set.daily_submissions - made, 0)


def require_same_layout(tournament: Tournament, read_under: SolutionFile) -> None:
    if not same_layout(read_under, solution_of(tournament)):
        raise Conflict("solution_changed", "The hosts have just changed the test set. Send it again.")


def _own_submission(entrant: Entrant, number: int) -> Submission:
    if (found := own_submissions(entrant).filter(number=number).first()) is None:
        raise Http404("You have no such submission.")
    return found


@contextmanager
def _changing_finals(
    tournament: Tournament, entrant: Entrant, by: User, arrived_at: datetime, *, submitting: bool = False
) -> Iterator[bool]:
    """Lock the tournament for a change to an entrant's final, and queue scoring afterwards.

    A request that arrived in time counts, even if the finals have since been scored. It yields whether
    this is a late submission, which changes no final and no board.
    """
    with transaction.atomic():
        share_lock(tournament)
        lock_row(tournament)
        if not entries_of(by).filter(pk=entrant.pk, status=Entrant.Status.ACTIVE).exists():
            raise Forbidden("not_an_entrant", "Only an active entrant of this tournament can submit.")
        late = not _in_time(tournament, arrived_at)
        if late and not (submitting and tournament.test_set.late_submissions):
            raise _closed()
        entrant.refresh_from_db(fields=["spare_of"])
        yield late
        if (submitting or tournament.test_set.deadline_passed) and not (late or transaction.get_rollback()):
            queue_scoring(tournament, public=submitting)


def _in_time(tournament: Tournament, arrived_at: datetime) -> bool:
    return arrived_in_time(
        tournament, arrived_at, tournament.closes_at, noted=tournament.test_set.deadline_passed
    )


def _require_in_time(tournament: Tournament, arrived_at: datetime, *, or_late: bool = False) -> None:
    if not _in_time(tournament, arrived_at):
        if not tournament.test_set.deadline_passed:
            note_deadline(tournament)
        if not (or_late and tournament.test_set.late_submissions):
            raise _closed()


def _closed() -> Conflict:
    return Conflict("closed", "The deadline has passed, so nothing was saved.")


def _require_quota(tournament: Tournament, entrant: Entrant, arrived_at: datetime) -> None:
    if not submissions_left(tournament, entrant, arrived_at):
        raise Conflict(
            "quota_reached",
            f"You have used today's submissions. You get more at midnight, {tournament.timezone} time.",
        )
