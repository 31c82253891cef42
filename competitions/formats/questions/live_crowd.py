"""The live crowd: the median of the latest forecasts on a question, and who may see it.

It is computed without reading a resolution, so it gives no private outcome or cutoff away.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from competitions.core.locks import take_lock
from competitions.core.outages import failing_alone
from competitions.jobs.runs import finishing, keep_lease, queue_run
from competitions.models import CrowdPoint, Entrant, Forecast, Host, Question, Run, Tournament
from competitions.models.forecasts import OLDEST_FIRST
from competitions.people.access import Access
from competitions.people.bots import OWNER
from scoring.kinds.text import unpack

from .calls import Field
from .closes import note_closes
from .forecasts.standing import answered_questions
from .status import SeenQuestion, Status

OWNERS = 5  # in a median, and between one median and the next
EVERY = timedelta(minutes=1)
MOST_POINTS = 200  # in a history that is shown

Rule = Tournament.Crowd


def queue_due_crowds() -> None:
    """Queue a run for each live crowd that has new forecasts.

    None is kept where entrants see no live crowd and nobody observes.
    """
    due = _due()
    if due:
        # Those that have seen the site's last forecast need no lock, and are marked as checked all at once.
        last = Coalesce(Forecast.objects.order_by("-id").values("id")[:1], 0)
        due.filter(crowd_through__gte=last).update(crowd_checked_at=timezone.now())
        due = due.all()
    for tournament in due:
        with failing_alone("Queueing the crowd", tournament), transaction.atomic():
            take_lock(tournament)  # so that none of its forecasts is still to be stored with a lower id
            if not _due().filter(pk=tournament.pk).exists():
                continue
            through = Forecast.objects.aggregate(last=Max("id"))["last"] or 0
            if _new_forecasts(tournament).exists():
                queue_run(Run.Kind.CROWD, tournament, through=through)
                through = tournament.crowd_through  # until that run is done
            _checked(tournament, through)


def move_crowds(run: Run) -> None:
    tournament, through = run.tournament, run.arguments["through"]
    points: list[CrowdPoint] = []
    assert tournament
    since, changed = tournament.crowd_through, _new_forecasts(tournament).filter(id__lte=through)
    for question in tournament.questions.filter(pk__in=changed.values("question")).defer("description"):
        points += filter(None, [_next_point(question, through)])
        keep_lease(run)
    with finishing(run):
        if through > tournament.crowd_through == since:  # unless another run has moved them meanwhile
            CrowdPoint.objects.bulk_create(points)
            _checked(tournament, through)


def crowds_shown(access: Access, questions: Sequence[SeenQuestion]) -> set[int]:
    """The ids of the questions whose crowd this reader may see."""
    tournament = access.tournament
    if access.is_host or access.is_observer:
        return {seen.question.pk for seen in questions}
    questions = [seen for seen in questions if access.sees_private or not seen.question.private]
    shown = {seen.question.pk for seen in questions if seen.resolution or tournament.crowd == Rule.ALWAYS}
    if tournament.crowd == Rule.RESOLVED:
        return shown
    closed = [seen.question for seen in questions if seen.status == Status.CLOSED]
    if not all(question.close_passed or question.revealed for question in closed):
        note_closes(tournament)  # or the clock could step back, and reopen one whose crowd had been seen
    shown |= {question.pk for question in closed}
    if tournament.crowd == Rule.ANSWERED and access.entrant and access.can_forecast:
        shown |= answered_questions(access.entrant) & {seen.question.pk for seen in questions}
    return shown


def latest_crowds(access: Access, questions: Sequence[SeenQuestion]) -> dict[int, CrowdPoint]:
    """Each question's latest crowd, by question id, where there is one that this reader may see."""
    points = _in_time(questions).filter(question__in=crowds_shown(access, questions))
    latest = points.order_by().values("question").annotate(last=Max("id")).values("last")
    return {point.question_id: point for point in CrowdPoint.objects.filter(pk__in=latest)}


def crowd_history(access: Access, seen: SeenQuestion, field: Field | None = None) -> list[CrowdPoint] | None:
    """A question's crowd over time, oldest first and thinned if long. None if this reader may not see it.

    The live crowd lags, to hide any one forecast. A resolved question's `field` hides none, so it ends there.
    """
    if not crowds_shown(access, [seen]):
        return None
    ids = list(_in_time([seen]).filter(question=seen.question).values_list("pk", flat=True))
    points = list(CrowdPoint.objects.filter(pk__in=ids[:: -(len(ids) // MOST_POINTS + 1)]))
    if field and points and (points[-1].owners, tuple(points[-1].rows)) != (field.size, field.median):
        points.append(CrowdPoint(at=field.cutoff, owners=field.size, rows=field.median))
    return points


def _in_time(questions: Sequence[SeenQuestion]) -> QuerySet[CrowdPoint]:
    """The crowd's points, less those with forecasts from after a cutoff that this reader knows of."""
    ended, cutoff = (
        [seen.question.pk for seen in questions if seen.resolution],
        "question__resolution__cutoff",
    )
    late = Forecast.objects.filter(
        question=OuterRef("question"), made_at__gte=OuterRef(cutoff), id__lte=OuterRef("through")
    )
    # A point's time is only its minute, so those of the cutoff's own minute need the closer look.
    early = Q(at__lte=F(cutoff) - timedelta(minutes=1)) | Q(~Exists(late), at__lt=F(cutoff))
    return CrowdPoint.objects.filter(~Q(question__in=ended) | early)


def _due() -> QuerySet[Tournament]:
    observed = Exists(Host.objects.filter(tournament=OuterRef("pk"), observes=True))
    unfinished = Run.objects.filter(
        tournament=OuterRef("pk"), kind=Run.Kind.CROWD, state__in=[Run.State.PENDING, Run.State.RUNNING]
    )
    waited = Q(crowd_checked_at=None) | Q(crowd_checked_at__lte=timezone.now() - EVERY)
    may_move = Q(sealed_at=None) | Q(crowd_checked_at=None) | Q(crowd_checked_at__lte=F("sealed_at"))
    return Tournament.objects.filter(
        ~Q(crowd=Rule.RESOLVED) | observed, waited, may_move, ~Exists(unfinished), importing_at=None
    )


def _new_forecasts(tournament: Tournament) -> QuerySet[Forecast]:
    return Forecast.objects.filter(question__tournament=tournament, id__gt=tournament.crowd_through)


def _checked(tournament: Tournament, through: int) -> None:
    tournament.crowd_checked_at, tournament.crowd_through = timezone.now(), through
    tournament.save(update_fields=["crowd_checked_at", "crowd_through"])


def _next_point(question: Question, through: int) -> CrowdPoint | None:
    """The crowd's next point, or None if too few owners have changed their forecast.

    A person and their bots count once, by whichever of them forecast last.
    """
    last = question.crowd_points.last()
    forecasts = question.forecasts.filter(id__lte=through, entrant__status=Entrant.Status.ACTIVE)
    history = list(forecasts.order_by(*OLDEST_FIRST).values_list("id", OWNER, "packed"))
    latest = {owner: packed for _, owner, packed in history}
    before = {owner: packed for pk, owner, packed in history if last and pk <= last.through}
    if sum(packed != before.get(owner) for owner, packed in latest.items()) < OWNERS:
        return None
    shape = question.shape
    rows = {packed: shape.rows(unpack(packed)) for packed in set(latest.values())}
    median = shape.medians(np.array([rows[packed] for packed in latest.values()]).T).tolist()
    # The newest forecast's minute, and not the worker's, whose pace follows the private questions too.
    at: datetime = forecasts.aggregate(at=Max("made_at"))["at"] or question.shown_at
    return CrowdPoint(
        question=question,
        through=through,
        at=at.replace(second=0, microsecond=0),
        owners=len(latest),
        rows=median,
    )
