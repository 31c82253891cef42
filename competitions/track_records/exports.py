"""A track record's forecasts, as CSV."""

from collections.abc import Iterator
from typing import Any

from django.http import StreamingHttpResponse

from ..core.http import public_csv_download
from ..models import Question
from ..tables.writing import as_text
from .reading import TrackRecord

HEADER = ["tournament", "question", "title", "topic", "kind", "scored_at"]
HEADER += ["forecast", "crowd", "outcome", "loss", "crowd_loss"]


def record_download(record: TrackRecord) -> StreamingHttpResponse:
    count = sum(len(each.forecasts) for each in record.entries)
    return public_csv_download("track-record.csv", HEADER, _rows(record), count)


def _rows(record: TrackRecord) -> Iterator[tuple[Any, ...]]:
    asked = Question.objects.filter(tournament__in=[each.entry.tournament for each in record.entries])
    names = {pk: (as_text(key), title) for pk, key, title in asked.values_list("pk", "key", "title")}
    for of_entry in record.entries:
        for each in of_entry.forecasts:
            yield (
                as_text(of_entry.entry.slug),
                *names[each.question],
                as_text(each.topic),
                each.shape.kind,
                each.at,
                each.shape.forecast_text(each.forecast),
                each.crowd and each.shape.forecast_text(each.crowd),
                each.shape.outcome_text(each.outcome),
                each.loss,
                each.crowd_loss,
            )
