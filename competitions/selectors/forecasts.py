from collections.abc import Iterable, Mapping
from datetime import datetime

from django.db.models import Count, F, Max, Q, QuerySet

from ..models import Entrant, Forecast, Question

CONDITIONS_A_QUERY = 500  # SQLite nests each OR, to a depth of at most 1,000
OLDEST_FIRST = (F("made_at").asc(nulls_first=True), "id")


def made_before(cutoff: datetime) -> Q:
    return Q(made_at=None) | Q(made_at__lt=cutoff)


def own_forecasts(entrant: Entrant) -> QuerySet[Forecast]:
    return entrant.forecasts.order_by(*OLDEST_FIRST)


def latest_forecasts(entrant: Entrant) -> dict[int, Forecast]:
    """By question id. No cutoff is applied, because a private question's is secret."""
    return {forecast.question_id: forecast for forecast in own_forecasts(entrant)}


def standing_forecasts(entrant: Entrant, cutoffs: Iterable[tuple[int, datetime]]) -> dict[int, Forecast]:
    """By question id, for the given (question id, cutoff) pairs."""
    cutoff_of = dict(cutoffs)
    return {
        forecast.question_id: forecast
        for forecast in own_forecasts(entrant)
        if forecast.question_id in cutoff_of and counts(forecast, cutoff_of[forecast.question_id])
    }


def counts(forecast: Forecast, cutoff: datetime) -> bool:
    return forecast.made_at is None or forecast.made_at < cutoff


def count_cut_off(question: Question, known_at: datetime) -> int:
    """How many forecasts stop counting if the outcome became known at this moment."""
    return count_each_cut_off({question.pk: known_at})[question.pk]


def count_each_cut_off(known_at: Mapping[int, datetime]) -> dict[int, int]:
    """The same for many questions, by question id."""
    cut_off, moments = dict.fromkeys(known_at, 0), list(known_at.items())
    for start in range(0, len(moments), CONDITIONS_A_QUERY):
        late = [Q(question=pk, made_at__gte=at) for pk, at in moments[start : start + CONDITIONS_A_QUERY]]
        forecasts = Forecast.objects.filter(Q(*late, _connector=Q.OR))
        cut_off.update(forecasts.values_list("question").annotate(Count("id")))
    return cut_off


def last_forecast_times(questions: list[Question]) -> dict[int, datetime | None]:
    """By question id."""
    return dict(
        Forecast.objects.filter(question__in=questions).values_list("question").annotate(Max("made_at"))
    )


def has_forecasts(**lookup: object) -> bool:
    return Forecast.objects.filter(**lookup).exists()
