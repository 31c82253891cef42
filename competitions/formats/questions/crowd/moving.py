"""The run that moves the live crowd. It reads only the forecasts that have come since the last."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial

import numpy as np
from django.db import transaction
from django.db.models import Exists, F, Max, Min, OuterRef, Q
from django.utils import timezone
from numpy.typing import NDArray

from competitions.core.locks import one_of_many, take_lock
from competitions.jobs.runs import finishing, keep_lease, postpone
from competitions.models import CrowdPoint, Forecast, LatestForecasts, Question, Run, Tournament
from competitions.models.boards import INTEGERS
from scoring.crowd import Weights
from scoring.cutoffs import MICROSECOND, NEVER
from scoring.grid import MISSED
from scoring.kinds.text import unpack

from ..forecasts.gathering import Rows, gather_rows
from ..forecasts.standing import seek_standing
from .owners import Owners
from .pooling import Said, current_weights, pool
from .queueing import TICK, queue_crowd
from .reading import OWNERS, latest_points

EVERY = timedelta(minutes=1)
CELLS_AT_ONCE = 2**22  # stored in one transaction

Changed = dict[int, list[tuple[int, int]]]  # by question id: each entrant's id and number


def move_crowds(run: Run) -> None:
    tournament = run.tournament
    assert tournament
    with transaction.atomic():
        take_lock(tournament)  # so that none of its forecasts is still to be stored with a lower id
        if tournament.runs.filter(kind=run.kind, state=Run.State.RUNNING).exclude(pk=run.pk).exists():
            return postpone(run, "", timezone.now() + TICK)
        through = Forecast.objects.aggregate(last=Max("id"))["last"] or 0
    owners = Owners(tournament)
    weights, new_weights = current_weights(tournament, owners, partial(keep_lease, run))
    kept = LatestForecasts.objects.filter(question__tournament=tournament)
    due = dict(kept.values_list("question", "due_at"))
    # A private question's crowd goes on after it resolves, or observers could tell that it had.
    live = tournament.questions.filter(Q(private=True) | Q(resolution=None)).defer("description")
    questions = list(live.filter(Exists(Forecast.objects.filter(question=OuterRef("pk")))))
    kept.filter(pk__in=due.keys() - {question.pk for question in questions}).delete()
    changed, now = _changed(tournament, through) if due else {}, timezone.now()
    waiting = {pk for pk, at in due.items() if (at is None or at > now) and pk not in changed}
    stale = [question for question in questions if new_weights or question.pk not in waiting]
    for batch in _batches(stale, owners.size):
        _move(run, batch, changed, owners, weights)
    with finishing(run):
        tournament.crowd_through = through
        tournament.save(update_fields=["crowd_through"])
        if new_weights:
            new_weights.save()
        if next_due := kept.aggregate(at=Min("due_at"))["at"]:
            queue_crowd(tournament, next_due)


def _changed(tournament: Tournament, through: int) -> Changed:
    # The + 0 keeps the database from reading each question's whole history to find the new ids.
    new = Forecast.objects.alias(asked=F("question") + 0).filter(
        id__gt=tournament.crowd_through, id__lte=through, asked__in=tournament.questions.values("pk")
    )
    changed: Changed = defaultdict(list)
    for question, entrant, number in set(new.values_list("question", "entrant", "entrant__number")):
        changed[question].append((entrant, number))
    return changed


def _batches(questions: Sequence[Question], columns: int) -> Iterator[list[Question]]:
    ends = np.cumsum([question.shape.width * columns for question in questions]) // CELLS_AT_ONCE
    for end in np.unique(ends):
        yield [questions[place] for place in np.flatnonzero(ends == end).tolist()]


def _move(run: Run, questions: list[Question], changed: Changed, owners: Owners, weights: Weights) -> None:
    last = latest_points(CrowdPoint.objects.all(), questions)
    last_shown = latest_points(CrowdPoint.objects.filter(for_entrants=True), questions)
    kept, latest = _latest_forecasts(questions, changed, owners, last_shown)
    asked = [(question, owners.one_each(question, NEVER, latest[question.pk])) for question in questions]
    now, points, replaced = timezone.now(), [], []
    for (question, rows), said in zip(asked, pool(weights, asked), strict=True):
        own, before, shown = kept[question.pk], last.get(question.pk), last_shown.get(question.pk)
        digests, old = _digests(rows), owners.widen(np.frombuffer(own.shown, INTEGERS)[None])[0]
        enough = np.count_nonzero((digests != old) & (rows[0] != MISSED)) >= OWNERS
        own.due_at = shown.at + EVERY if enough and shown and now < shown.at + EVERY else None
        own.data = latest[question.pk].astype(INTEGERS).tobytes()
        if for_entrants := bool(enough and not own.due_at):
            own.shown = digests.tobytes()
        elif not _is_news(said, before):
            continue
        at = max(now, before.at) if before else now  # the clock may have stepped back
        points.append(CrowdPoint(question=question, at=at, for_entrants=for_entrants, **said))
        if before and not before.for_entrants and before.at >= now.replace(second=0, microsecond=0):
            replaced.append(before.pk)  # a history keeps one of the hosts' points a minute
    with one_of_many():
        keep_lease(run)
        CrowdPoint.objects.filter(pk__in=replaced).delete()
        CrowdPoint.objects.bulk_create(points)
        LatestForecasts.objects.bulk_create(
            kept.values(),
            update_conflicts=True,
            unique_fields=["question"],
            update_fields=["due_at", "shown", "data"],
        )


def _is_news(said: Said, before: CrowdPoint | None) -> bool:
    """A point with no owners ends a crowd, once everyone in it has been excluded."""
    if not said["owners"]:
        return bool(before and before.owners)
    return not before or any(getattr(before, name) != said[name] for name in said)


def _latest_forecasts(
    questions: list[Question], changed: Changed, owners: Owners, shown: dict[int, CrowdPoint]
) -> tuple[dict[int, LatestForecasts], dict[int, Rows]]:
    """What is kept of each question, and its rows brought up to date. Only a new one's history is read."""
    kept = LatestForecasts.objects.in_bulk([question.pk for question in questions])
    known = [question for question in questions if question.pk in kept]
    latest = {
        each.pk: owners.widen(np.frombuffer(kept[each.pk].data, INTEGERS).reshape(each.shape.width, -1))
        for each in known
    }
    sought = [(question, *entrant) for question in known for entrant in changed.get(question.pk, ())]
    found = seek_standing([(entrant, question.pk, NEVER) for question, entrant, _ in sought], "packed")
    for (question, _, number), packed in zip(sought, found, strict=True):
        latest[question.pk][:, number] = question.shape.rows(unpack(packed))
    new = {each: [NEVER] for each in questions if each.pk not in kept}
    for question in new:
        if question.pk in shown:  # its outcome has been undone, or an earlier release made its points
            new[question].insert(0, shown[question.pk].at + MICROSECOND)
    gathered = gather_rows(new) if new else {}
    for question, moments in new.items():
        *then, now = np.split(gathered[question.number], len(moments))
        digests = _digests(owners.one_each(question, moments[0], then[0])).tobytes() if then else b""
        kept[question.pk] = LatestForecasts(question=question, shown=digests)
        latest[question.pk] = owners.widen(now)
    return kept, latest


def _digests(rows: Rows) -> NDArray[np.int32]:
    """One number for each forecast, which is the forecast itself if it has one row."""
    digests = rows[0].astype(INTEGERS)
    for row in rows[1:]:
        digests = digests * np.int32(1_000_003) + row
    return digests
