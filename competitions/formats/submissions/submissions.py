"""Taking a submission within its quota, and which of an entrant's is final."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
from django.db import transaction
from django.db.models import F, Max, Q, QuerySet
from django.http import Http404
from django.utils import timezone
from numpy.typing import NDArray

from competitions.core.costly_work import READING_FILES
from competitions.core.errors import Conflict, Forbidden
from competitions.core.locks import lock_row, share_lock
from competitions.core.times import TICK
from competitions.jobs.runs import queue_scoring
from competitions.models import Entrant, Submission, Tournament, User
from competitions.models.boards import INTEGERS
from competitions.people.access import entries_of
from competitions.people.bots import OWNER, barred_entries, entries_beside
from competitions.people.idempotency import KeyedRequest, check_idempotency_key
from competitions.tables.source import ReadOptions, Source
from competitions.tournaments.closes import arrived_in_time
from scoring.grid import MISSED

from .deadline import note_deadline
from .files.solution import SolutionFile
from .files.submission import read_submission
from .solutions import as_refusal, solution_of
from .waiting import holding_back_the_seal

# Of equal scores the latest is final: it may differ on the private rows, and is what its owner thinks now.
FINAL_FIRST = (F("chosen_at").desc(nulls_last=True), Submission.DECIDING_LOSS, "-made_at", "-id")
GATHERED = 64  # entrants whose finals are turned into columns at a time


def submit(
    tournament: Tournament,
    entrant: Entrant,
    source: Source,
    *,
    by: User,
    options: ReadOptions,
    arrived_at: datetime | None = None,
    idempotency_key: str = "",
) -> tuple[Submission, bool]:
    """Store a submission.

    Returns it, and whether it was already stored under that idempotency key. A refused file costs no quota.
    """
    arrived_at, solution = arrived_at or timezone.now(), solution_of(tournament)
    check_idempotency_key(idempotency_key)
    request = KeyedRequest(entrant, idempotency_key, source.data, "another file")
    if first := request.stored_at():
        return own_submissions(entrant).get(made_at=first), True
    _require_in_time(tournament, arrived_at)
    _require_quota(tournament, entrant, arrived_at)
    with holding_back_the_seal(tournament.slug, arrived_at):
        with as_refusal(), READING_FILES.admit(insisting=True):
            cells = read_submission(source, solution, options)
        with _changing_finals(tournament, entrant, by, arrived_at, public=True):
            while entrant.submissions.filter(
                made_at=arrived_at
            ).exists():  # a retry finds its own by the time
                arrived_at -= TICK
            if first := request.remember(arrived_at):
                stored = own_submissions(entrant).get(made_at=first)
                transaction.set_rollback(True)
                return stored, True
            if not _same_layout(tournament, solution):
                raise Conflict("solution_changed", "The hosts have just changed the test set. Send it again.")
            _require_quota(tournament, entrant, arrived_at)
            submission = entrant.submissions.create(
                number=entrant.submissions.count() + 1,
                made_at=arrived_at,
                public_loss=solution_of(tournament).scored.public_loss(cells),
                file_name=source.name[:255],
                data=cells.astype(INTEGERS).tobytes(),
            )
    return submission, False


def choose_final(
    tournament: Tournament, entrant: Entrant, number: int, *, by: User, arrived_at: datetime | None = None
) -> Submission:
    arrived_at, chosen = arrived_at or timezone.now(), own_submissions(entrant).filter(number=number).first()
    if chosen is None:
        raise Http404("You have no such submission.")
    _require_in_time(tournament, arrived_at)
    with _changing_finals(tournament, entrant, by, arrived_at, public=False):
        latest = _of_owner(entrant).aggregate(at=Max("chosen_at"))["at"]
        clock_stepped_back = latest and (latest == arrived_at or latest > timezone.now())
        chosen.chosen_at = latest + TICK if clock_stepped_back else arrived_at
        chosen.save(update_fields=["chosen_at"])
    return chosen


def own_submissions(entrant: Entrant) -> QuerySet[Submission]:
    """The entrant's submissions, newest first, without their predictions."""
    return entrant.submissions.defer("data").order_by("-number")


def final_of(entrant: Entrant) -> Submission | None:
    """The entrant's final. None if it has not submitted, or if its owner's one final is another entry's."""
    finals = _finals(entrant.tournament, _of_owner(entrant))
    return own_submissions(entrant).get(pk=finals[entrant.number]) if entrant.number in finals else None


def cells_of(submission: Submission) -> NDArray[np.int32]:
    return np.frombuffer(submission.data, INTEGERS)


def submissions_left(tournament: Tournament, entrant: Entrant, moment: datetime) -> int:
    """How many more submissions the entrant's owner can make on that day, in the tournament's zone."""
    with timezone.override(ZoneInfo(tournament.timezone)):
        made = _of_owner(entrant).filter(made_at__date=timezone.localdate(moment)).count()
    return max(tournament.test_set.daily_submissions - made, 0)


def gather_finals(
    tournament: Tournament, entrants: NDArray[np.int64], cells: NDArray[np.intp]
) -> NDArray[np.int32]:
    """The finals as an array of shape (cells, entrants), with MISSED for an entrant with no final."""
    final_ids = _finals(tournament, Submission.objects.filter(entrant__tournament=tournament))
    finals = np.empty((len(cells), len(entrants)), np.int32)
    for start in range(0, len(entrants), GATHERED):
        numbers = entrants[start : start + GATHERED].tolist()
        wanted = {final_ids[number]: line for line, number in enumerate(numbers) if number in final_ids}
        lines = np.full((len(numbers), len(cells)), MISSED, np.int32)
        for pk, data in Submission.objects.filter(pk__in=wanted).values_list("pk", "data"):
            np.frombuffer(data, INTEGERS).take(cells, out=lines[wanted[pk]], mode="clip")
        finals[:, start : start + GATHERED] = lines.T
    return finals


def _of_owner(entrant: Entrant) -> QuerySet[Submission]:
    """The submissions of all the owner's entries: a person and their bots share one quota and one final."""
    return Submission.objects.filter(entrant__in=entries_beside(entrant))


def _finals(tournament: Tournament, submissions: QuerySet[Submission]) -> dict[int, int]:
    """Each owner's one final, as its id by its entrant's number. An entry that cannot be ranked gives way."""
    firsts: dict[int, dict[int, int]] = defaultdict(dict)
    for owner, number, pk in submissions.order_by(*FINAL_FIRST).values_list(OWNER, "entrant__number", "pk"):
        firsts[owner].setdefault(number, pk)
    unranked = _unranked(tournament) if any(len(each) > 1 for each in firsts.values()) else set()
    return dict(min(each.items(), key=lambda final: final[0] in unranked) for each in firsts.values())


def _unranked(tournament: Tournament) -> set[int]:
    """The numbers of the entries that cannot be ranked.

    The first seal fixes them, because receipts name the finals.
    """
    if sealed := tournament.seals.values_list("board__excluded", "board__barred").last():
        return {*sealed[0], *sealed[1]}
    unable = barred_entries(tournament) | ~Q(status=Entrant.Status.ACTIVE)
    return set(tournament.entrants.filter(unable).values_list("number", flat=True))


@contextmanager
def _changing_finals(
    tournament: Tournament, entrant: Entrant, by: User, arrived_at: datetime, *, public: bool
) -> Iterator[None]:
    """Lock the tournament for a change to an entrant's final, and queue scoring afterwards.

    A request that arrived in time counts, even if the finals have since been scored.
    """
    with transaction.atomic():
        share_lock(tournament)
        lock_row(tournament)
        if not entries_of(by).filter(pk=entrant.pk, status=Entrant.Status.ACTIVE).exists():
            raise Forbidden("not_an_entrant", "Only an active entrant of this tournament can submit.")
        if not _in_time(tournament, arrived_at):
            raise _closed()
        entrant.refresh_from_db(fields=["spare_of"])
        yield
        if (public or tournament.test_set.deadline_passed) and not transaction.get_rollback():
            queue_scoring(tournament, public=public)


def _in_time(tournament: Tournament, arrived_at: datetime) -> bool:
    return arrived_in_time(
        tournament, arrived_at, tournament.closes_at, noted=tournament.test_set.deadline_passed
    )


def _require_in_time(tournament: Tournament, arrived_at: datetime) -> None:
    if not _in_time(tournament, arrived_at):
        if not tournament.test_set.deadline_passed:
            note_deadline(tournament)
        raise _closed()


def _closed() -> Conflict:
    return Conflict("closed", "The deadline has passed, so nothing was saved.")


def _require_quota(tournament: Tournament, entrant: Entrant, arrived_at: datetime) -> None:
    if not submissions_left(tournament, entrant, arrived_at):
        raise Conflict(
            "quota_reached",
            f"You have used today's submissions. You get more at midnight, {tournament.timezone} time.",
        )


def _same_layout(tournament: Tournament, read_under: SolutionFile) -> bool:
    new = solution_of(tournament)
    same_rows = read_under.ids == new.ids and np.array_equal(read_under.usage, new.usage)
    return same_rows and read_under.scored.shape == new.scored.shape
