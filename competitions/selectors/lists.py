"""Reads that the API pages through or needs in few queries."""

from collections.abc import Collection

from django.db.models import F, QuerySet, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from ..models import Entrant, Forecast, Question, Tournament
from .forecasts import own_forecasts
from .questions import has_opened


def opened_questions(tournament: Tournament, keys: Collection[str]) -> dict[str, Question]:
    """By key, those that entrants know of, with only what a forecast is checked against."""
    found = Question.objects.filter(has_opened(timezone.now()), tournament=tournament, key__in=keys)
    return {question.key: question for question in found.only("key", "kind", "options", "lower", "upper")}


def forecast_history(entrant: Entrant, *, key: str | None, latest: bool) -> QuerySet[Forecast]:
    """Oldest first. No cutoff is applied, because a private question's is secret."""
    forecasts = own_forecasts(entrant).select_related("question").defer("question__description")
    if key is not None:
        forecasts = forecasts.filter(question__key=key)
    if latest:
        newest_first = (F("made_at").desc(nulls_last=True), F("id").desc())
        age = Window(RowNumber(), partition_by="question", order_by=newest_first)
        forecasts = forecasts.filter(
            pk__in=own_forecasts(entrant).annotate(age=age).filter(age=1).values("pk")
        )
    return forecasts
