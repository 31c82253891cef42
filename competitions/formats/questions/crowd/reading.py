"""Who may see a question's crowd, and which of its points they get."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from competitions.models import CrowdPoint, Question, ScoredCrowd, Tournament
from competitions.models.crowd import CrowdForecast
from competitions.people.access import Access

from ..closes import note_closes
from ..forecasts.standing import answered_questions
from ..status import SeenQuestion, Status

OWNERS = 5  # in the crowd that entrants see, and between one of its moves and the next
MOST_POINTS = 200  # in a history that is shown
WEEK = timedelta(weeks=1)

Rule = Tournament.Crowd


@dataclass(frozen=True)
class SeenCrowd:
    """A `CrowdForecast`, as one reader may see it."""

    at: datetime  # only its minute: a worker's pace follows the private questions too
    owners: int | None  # None where only hosts may know
    rows: list[int]
    median: list[int]
    outcomes: int
    by_records: bool


def sees_every_crowd(access: Access) -> bool:
    return access.is_host or access.is_observer


def crowds_shown(access: Access, questions: Sequence[SeenQuestion]) -> set[int]:
    """The ids of the questions whose crowd this reader may see."""
    tournament = access.tournament
    if sees_every_crowd(access):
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


def latest_crowds(access: Access, questions: Sequence[SeenQuestion]) -> dict[int, SeenCrowd]:
    """Each question's latest crowd, by question id, where there is one that this reader may see."""
    shown = crowds_shown(access, questions)
    asked = [seen.question for seen in questions if seen.question.pk in shown]
    points = latest_points(_points(access, questions), asked)
    answered = {pk for pk, point in points.items() if point.owners}
    return {each.pk: _see(access, each, points[each.pk]) for each in asked if each.pk in answered}


def rows_a_week_ago(access: Access, questions: Sequence[SeenQuestion]) -> dict[int, list[int]]:
    """For questions whose crowd this reader sees: what it said a week ago, or when it first had five."""
    asked, points = [seen.question for seen in questions], _points(access, questions)
    first = _one_each(points.filter(owners__gte=OWNERS), asked)
    then = latest_points(points.filter(owners__gt=0, at__lte=timezone.now() - WEEK), asked)
    return {pk: max(point, then.get(pk, point), key=lambda each: each.at).rows for pk, point in first.items()}


def crowd_history(access: Access, seen: SeenQuestion) -> list[SeenCrowd] | None:
    """A question's crowd over time, oldest first and thinned if long. None if this reader may not see it.

    A resolved question's ends with what the crowd said at its cutoff, once that has been scored.
    """
    if not crowds_shown(access, [seen]):
        return None
    question = seen.question
    ids = list(_points(access, [seen]).filter(question=question).values_list("pk", flat=True))
    points: list[CrowdForecast] = [*CrowdPoint.objects.filter(pk__in=ids[:: -(len(ids) // MOST_POINTS + 1)])]
    points = [each for each in points if each.owners] if points and points[-1].owners else []
    if seen.resolution:
        least = 1 if sees_every_crowd(access) else OWNERS
        for last in ScoredCrowd.objects.filter(question=question, at=seen.resolution.cutoff):
            repeats = points and (points[-1].owners, points[-1].rows) == (last.owners, last.rows)
            points += [last] * (not repeats and last.owners >= least)
    return [_see(access, question, point) for point in points]


def latest_points(points: QuerySet[CrowdPoint], questions: Collection[Question]) -> dict[int, CrowdPoint]:
    return _one_each(points.reverse(), questions)


def _one_each(points: QuerySet[CrowdPoint], questions: Collection[Question]) -> dict[int, CrowdPoint]:
    """The first of these on each question, by question id. Each is one look-up in an index."""
    first = Subquery(points.filter(question=OuterRef("pk")).values("pk")[:1])
    ids = Question.objects.filter(pk__in=[each.pk for each in questions]).order_by().values_list(first)
    return {point.question_id: point for point in CrowdPoint.objects.filter(pk__in=ids)}


def _points(access: Access, questions: Sequence[SeenQuestion]) -> QuerySet[CrowdPoint]:
    """This reader's points, less those from after a cutoff that they know of."""
    points = CrowdPoint.objects.filter(Q() if sees_every_crowd(access) else Q(for_entrants=True))
    if ended := [seen.question.pk for seen in questions if seen.resolution]:
        return points.filter(~Q(question__in=ended) | Q(at__lt=F("question__resolution__cutoff")))
    return points


def _see(access: Access, question: Question, point: CrowdForecast) -> SeenCrowd:
    at = point.at.replace(second=0, microsecond=0)
    owners = point.owners if not question.private or access.sees_private else None
    return SeenCrowd(at, owners, point.rows, point.median, point.outcomes, point.by_records)
