"""An entrant's forecasts, and which of them stand at a cutoff."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any, Literal

import numpy as np
from django.db import connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from scoring.cutoffs import standing_places
from scoring.grid import MISSED, Kept
from scoring.kinds.text import EPOCH, unpack
from scoring.sheet import rows_at_places

from ..models import Entrant, Forecast, Question, StandingForecasts
from ..models.boards import INTEGERS
from ..models.forecasts import OLDEST_FIRST

SOUGHT = 900  # in one query, which the oldest SQLite that Django supports can take


def made_before(cutoff: datetime) -> Q:
    """`counts`, for the database."""
    return Q(made_at=None) | Q(made_at__lt=cutoff)


def own_forecasts(entrant: Entrant) -> QuerySet[Forecast]:
    return entrant.forecasts.order_by(*OLDEST_FIRST)


def latest_forecasts(entrant: Entrant) -> dict[int, Forecast]:
    """By question id. No cutoff is applied, because a private question's is secret."""
    latest = Forecast.objects.filter(pk__in=_latest_ids(entrant)).select_related("reasoning")
    return {forecast.question_id: forecast for forecast in latest}


def recent_forecasts(entrant: Entrant, question: Question, count: int) -> list[Forecast]:
    """Newest first."""
    own = entrant.forecasts.filter(question=question).select_related("reasoning")
    timed = list(own.filter(made_at__isnull=False).order_by("-made_at", "-id")[:count])
    return [*timed, *own.filter(made_at=None).order_by((F("id") + 0).desc())[:count]][:count]


def answered_questions(entrant: Entrant) -> set[int]:
    """Their ids."""
    own = entrant.forecasts.filter(question=OuterRef("pk"))
    return set(
        Question.objects.filter(Exists(own), tournament=entrant.tournament_id).values_list("pk", flat=True)
    )


def standing_forecasts(
    entrant: Entrant, moments: Mapping[int, list[datetime]]
) -> dict[int, list[Kept | None]]:
    """What stands at each of a question's moments. Both are by question number."""
    ids = dict(Question.objects.filter(tournament=entrant.tournament_id).values_list("number", "pk"))
    wanted = [(entrant.pk, ids[number], at) for number, times in moments.items() for at in times]
    found, read = (
        iter(seek_standing(wanted, "packed")),
        cache(lambda packed: unpack(packed) if packed else None),
    )
    return {number: [read(next(found)) for _ in times] for number, times in moments.items()}


def seek_standing(wanted: Sequence[tuple[int, int, datetime]], column: Literal["id", "packed"]) -> list[Any]:
    """For each entrant id, question id and moment: the forecast that stands, or None.

    Each is one look-up in an index, so it costs the same however often the entrant has updated.
    """
    own = (
        f"SELECT {column} FROM {Forecast._meta.db_table} WHERE entrant_id = entrant AND question_id = "
        "question"
    )
    found, adapt = [], cache(connection.ops.adapt_datetimefield_value)
    with connection.cursor() as cursor:
        for start in range(0, len(wanted), SOUGHT):
            batch = wanted[start : start + SOUGHT]
            rows = ", ".join(f"({place}, {int(e)}, {int(q)}, %s)" for place, (e, q, _) in enumerate(batch))
            cursor.execute(
                f"WITH wanted (place, entrant, question, moment) AS (VALUES {rows}) SELECT COALESCE("
                f"({own} AND made_at < moment ORDER BY made_at DESC, id DESC LIMIT 1), "
                f"({own} AND made_at IS NULL ORDER BY id + 0 DESC LIMIT 1)) FROM wanted ORDER BY place",
                [adapt(at) for _, _, at in batch],
            )
            found += [value for (value,) in cursor.fetchall()]
    return found


def _latest_ids(entrant: Entrant) -> QuerySet[Question, Any]:
    own = Forecast.objects.filter(entrant=entrant, question=OuterRef("pk")).values("pk")
    timed = own.filter(made_at__isnull=False).order_by("-made_at", "-id")[:1]
    untimed = own.filter(made_at=None).order_by((F("id") + 0).desc())[:1]  # or it may walk the primary key
    questions = Question.objects.filter(tournament=entrant.tournament_id).order_by()
    return questions.values_list(Coalesce(Subquery(timed), Subquery(untimed)))


def forecast_history(entrant: Entrant, *, key: str | None, latest: bool) -> QuerySet[Forecast]:
    """Oldest first. No cutoff is applied, because a private question's is secret."""
    forecasts = own_forecasts(entrant).select_related("question", "reasoning").defer("question__description")
    if key is not None:
        forecasts = forecasts.filter(question__key=key)
    if latest:
        forecasts = forecasts.filter(pk__in=_latest_ids(entrant))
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
