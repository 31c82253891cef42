from collections.abc import Iterable, Mapping
from datetime import datetime

from django.db.models import F, Q, QuerySet

from ..models import Entrant, Forecast, Question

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
    return question.forecasts.filter(made_at__gte=known_at).count()


def count_each_cut_off(known_at: Mapping[int, datetime]) -> dict[int, int]:
    """The same for many questions, by question id."""
    cut_off = dict.fromkeys(known_at, 0)
    if known_at:
        recent = Forecast.objects.filter(question__in=list(known_at), made_at__gte=min(known_at.values()))
        for question, made_at in recent.values_list("question", "made_at").iterator():
            cut_off[question] += made_at is not None and made_at >= known_at[question]
    return cut_off


def has_forecasts(**lookup: object) -> bool:
    return Forecast.objects.filter(**lookup).exists()
