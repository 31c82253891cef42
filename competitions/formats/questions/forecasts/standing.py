"""An entrant's forecasts, and which of them stand at a cutoff."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any, Literal

from django.db import connection
from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from competitions.models import Entrant, Forecast, Question
from competitions.models.forecasts import OLDEST_FIRST, TIME_OR_EARLIEST
from scoring.grid import Kept
from scoring.kinds.text import unpack

SOUGHT = 900  # in one query, which the oldest SQLite that Django supports can take


def own_forecasts(entrant: Entrant) -> QuerySet[Forecast]:
    return entrant.forecasts.order_by(*OLDEST_FIRST)


def latest_forecasts(entrant: Entrant, on: Iterable[Question] | None = None) -> dict[int, Forecast]:
    """The entrant's latest forecasts, by question id.

    No cutoff applies, as a private question's is secret.
    """
    ids = _latest_ids(entrant) if on is None else _latest_ids(entrant).filter(pk__in=[each.pk for each in on])
    latest = Forecast.objects.filter(pk__in=ids).select_related("reasoning")
    return {forecast.question_id: forecast for forecast in latest}


def recent_forecasts(entrant: Entrant, question: Question, count: int) -> list[Forecast]:
    """The entrant's last `count` forecasts on the question, newest first."""
    own = entrant.forecasts.filter(question=question).select_related("reasoning")
    timed = list(own.filter(made_at__isnull=False).order_by("-made_at", "-id")[:count])
    return [*timed, *own.filter(made_at=None).order_by((F("id") + 0).desc())[:count]][:count]


def answered_questions(entrant: Entrant) -> set[int]:
    """The ids of the questions on which the entrant has a forecast."""
    own = entrant.forecasts.filter(question=OuterRef("pk"))
    return set(
        Question.objects.filter(Exists(own), tournament=entrant.tournament_id).values_list("pk", flat=True)
    )


def standing_forecasts(
    entrant: Entrant, moments: Mapping[int, list[datetime]]
) -> dict[int, list[Kept | None]]:
    """The entrant's forecast that stands at each of a question's moments. Both are by question number."""
    ids = dict(Question.objects.filter(tournament=entrant.tournament_id).values_list("number", "pk"))
    wanted = [(entrant.pk, ids[number], at) for number, times in moments.items() for at in times]
    found, read = (
        iter(seek_standing(wanted, "packed")),
        cache(lambda packed: unpack(packed) if packed else None),
    )
    return {number: [read(next(found)) for _ in times] for number, times in moments.items()}


def seek_standing(wanted: Sequence[tuple[int, int, datetime]], column: Literal["id", "packed"]) -> list[Any]:
    """For each entrant id, question id and moment: the forecast that stands, or None.

    Each is two look-ups in an index, so it costs the same however often the entrant has updated. Asked for
    the time and the id at once, PostgreSQL expects one row, and sorts the whole history.
    """
    own = f"FROM {Forecast._meta.db_table} WHERE entrant_id = entrant AND question_id = question AND made_at"
    timed, untimed = (
        f"(SELECT {column} {own} {when} ORDER BY id + 0 DESC LIMIT 1)"
        for when in (f"= (SELECT made_at {own} < moment ORDER BY made_at DESC LIMIT 1)", "IS NULL")
    )
    found, adapt = [], cache(connection.ops.adapt_datetimefield_value)
    with connection.cursor() as cursor:
        for start in range(0, len(wanted), SOUGHT):
            batch = wanted[start : start + SOUGHT]
            rows = ", ".join(f"({place}, {int(e)}, {int(q)}, %s)" for place, (e, q, _) in enumerate(batch))
            cursor.execute(
                f"WITH wanted (place, entrant, question, moment) AS (VALUES {rows}) "
                f"SELECT COALESCE({timed}, {untimed}) FROM wanted ORDER BY place",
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


def forecast_history(entrant: Entrant, *, key: str | None, latest: bool) -> QuerySet[Forecast, int]:
    """The ids of the entrant's forecasts, oldest first. Ids alone keep it cheap to skip to a late page."""
    forecasts = Forecast.objects.filter(pk__in=_latest_ids(entrant)) if latest else entrant.forecasts.all()
    if key is not None:
        forecasts = forecasts.filter(question=entrant.tournament.questions.filter(key=key).values("pk")[:1])
    return forecasts.order_by(TIME_OR_EARLIEST, "id").values_list("pk", flat=True)


def whole_forecasts(ids: list[int]) -> QuerySet[Forecast]:
    """The forecasts for one page of the ids that `forecast_history` gives."""
    forecasts = Forecast.objects.filter(pk__in=ids).select_related("question", "reasoning")
    return forecasts.defer("question__description").order_by(*OLDEST_FIRST)
