"""An entrant's forecasts, and which of them stand at a cutoff."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

import numpy as np
from django.db.models import F, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from numpy.typing import NDArray

from scoring.cutoffs import standing_at, standing_places
from scoring.grid import MISSED, Kept
from scoring.kinds.text import EPOCH, unpack
from scoring.sheet import rows_at_places

from ..models import Entrant, Forecast, Question, StandingForecasts
from ..models.boards import INTEGERS
from ..models.forecasts import OLDEST_FIRST


def made_before(cutoff: datetime) -> Q:
    """`counts`, for the database."""
    return Q(made_at=None) | Q(made_at__lt=cutoff)


def own_forecasts(entrant: Entrant) -> QuerySet[Forecast]:
    return entrant.forecasts.order_by(*OLDEST_FIRST)


def latest_forecasts(entrant: Entrant) -> dict[int, Forecast]:
    """By question id. No cutoff is applied, because a private question's is secret."""
    return {forecast.question_id: forecast for forecast in own_forecasts(entrant).select_related("reasoning")}


def standing_forecasts(
    entrant: Entrant, moments: Mapping[int, list[datetime]]
) -> dict[int, list[Kept | None]]:
    """What stands at each of a question's moments. Both are by question number."""
    histories = defaultdict(list)
    for number, packed, made_at in own_forecasts(entrant).values_list(
        "question__number", "packed", "made_at"
    ):
        histories[number].append((packed, made_at))
    return {
        number: [unpack(packed) if packed else None for packed in standing_at(histories[number], times)]
        for number, times in moments.items()
    }


def forecast_history(entrant: Entrant, *, key: str | None, latest: bool) -> QuerySet[Forecast]:
    """Oldest first. No cutoff is applied, because a private question's is secret."""
    forecasts = own_forecasts(entrant).select_related("question", "reasoning").defer("question__description")
    if key is not None:
        forecasts = forecasts.filter(question__key=key)
    if latest:
        newest_first = (F("made_at").desc(nulls_last=True), F("id").desc())
        age = Window(RowNumber(), partition_by="question", order_by=newest_first)
        forecasts = forecasts.filter(
            pk__in=own_forecasts(entrant).annotate(age=age).filter(age=1).values("pk")
        )
    return forecasts


def standing_rows(
    question: Question, cutoff: datetime, checkpoints: int = 1
) -> tuple[NDArray[np.int32], bool]:
    """The question's rows of a sheet, by entrant number, and whether they were already stored that way."""
    shape, moments = question.shape, question.schedule(checkpoints).live(cutoff)
    if not moments:
        return np.empty((0, 0), INTEGERS), True
    stored = StandingForecasts.objects.filter(question=question, cutoff=cutoff, checkpoints=checkpoints)
    for data in stored.values_list("data", flat=True):
        return np.frombuffer(data, INTEGERS).reshape(shape.width * len(moments), -1), True
    distinct, numbers = standing_packed(question, moments)
    return rows_at_places(shape, lambda number: unpack(distinct[number]), numbers), False


def standing_packed(question: Question, moments: list[datetime]) -> tuple[list[str], NDArray[np.int64]]:
    """The question's different forecasts, and (moments, entrants by number) of which of them stands."""
    history = question.forecasts.filter(made_before(max(moments, default=EPOCH))).order_by(*OLDEST_FIRST)
    fields = ["entrant__number", "packed", "made_at"][: 2 + (len(moments) > 1)]  # times are slow to read
    columns, packed, *times = list(zip(*history.values_list(*fields), strict=True)) or [(), ()]
    places = standing_places(
        columns, times[0] if times else [None] * len(columns), moments, max(columns, default=0) + 1
    )
    distinct = sorted(set(packed))
    number_of = {text: number for number, text in enumerate(distinct)}
    return distinct, np.array([*map(number_of.__getitem__, packed), MISSED])[places]
