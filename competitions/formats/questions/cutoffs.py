"""When a question's forecasts stop counting, and how many that leaves out."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from django.db.models import Count, OuterRef, Q, Subquery

from competitions.models import Forecast, Question, Resolution
from competitions.people.access import NOT_BY_A_HOST

CONDITIONS_A_QUERY = 500  # SQLite nests each OR, to a depth of at most 1,000


def cutoff_for(question: Question, known_at: datetime) -> datetime:
    return min(known_at, question.closes_at or known_at)


def earlier_known_times(questions: Iterable[Question]) -> dict[int, datetime]:
    """By question id, when its last outcome was said to be known, even if that has been undone since."""
    outcomes = Resolution.objects.filter(question__in=list(questions), annulled=False)
    return dict(outcomes.order_by("id").values_list("question", "known_at"))


def count_cut_off(question: Question, known_at: datetime) -> int:
    """How many forecasts stop counting if the outcome became known at this moment."""
    return count_each_cut_off({question.pk: known_at})[question.pk]


def count_each_cut_off(known_at: Mapping[int, datetime]) -> dict[int, int]:
    """By question id, how many forecasts stop counting if its outcome became known at the given moment."""
    cut_off, moments = dict.fromkeys(known_at, 0), list(known_at.items())
    for start in range(0, len(moments), CONDITIONS_A_QUERY):
        late = [Q(question=pk, made_at__gte=at) for pk, at in moments[start : start + CONDITIONS_A_QUERY]]
        forecasts = Forecast.objects.filter(Q(*late, _connector=Q.OR), NOT_BY_A_HOST)
        cut_off.update(forecasts.values_list("question").annotate(Count("id")))
    return cut_off


def last_forecast_times(questions: list[Question]) -> dict[int, datetime | None]:
    """The time of each question's last forecast by an entrant, by question id."""
    # It reads from the end of an index. With Max, the database would look up every forecast's entrant.
    timed = Forecast.objects.filter(NOT_BY_A_HOST, question=OuterRef("pk"), made_at__isnull=False)
    last = Subquery(timed.order_by("-made_at").values("made_at")[:1])
    return dict(Question.objects.filter(pk__in=[each.pk for each in questions]).values_list("pk", last))
