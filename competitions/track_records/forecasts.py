"""Entries' scored forecasts, beside the crowd's.

They are read from the public board and the published one. Whoever can see a tournament can open those, and
find on them each of these forecasts and outcomes.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple
from uuid import UUID

from django.db import connection

from scoring.grid import LOSS_SCALE, Kept
from scoring.kinds import Shape
from scoring.kinds.text import unpack

from ..core.costly_work import COMPUTING
from ..core.options_and_ranges import SHAPE_FIELDS, shape_of
from ..formats.questions.crowd.reading import OWNERS
from ..formats.questions.forecasts.standing import SOUGHT, seek_standing
from ..models import Board, Question, ScoredCrowd
from .entries import Entry

READ_AT_ONCE = 1_000  # questions, which take a few hundredths of a second


class ScoredForecast(NamedTuple):
    """What stood on a question when it was last scored: at its cutoff, or its last live checkpoint."""

    question: int
    topic: str
    shape: Shape
    at: datetime
    outcome: str
    forecast: Kept
    loss: float
    crowd: Kept | None  # None if too few answered
    crowd_loss: float | None


@dataclass(eq=False)
class EntryForecasts:
    entry: Entry
    forecasts: list[ScoredForecast] = field(default_factory=list)
    awaits_crowd: bool = False  # a worker finds it a moment after the board


class Ended(NamedTuple):
    """A resolved question, as one entry was scored on it."""

    of: EntryForecasts
    question: int
    topic: str
    shape: Shape
    at: datetime
    outcome: str


def read_forecasts(entries: Sequence[Entry]) -> list[EntryForecasts]:
    """In the same few queries for any number of tournaments."""
    found = [EntryForecasts(entry) for entry in entries]
    ids = [pk for entry in entries for pk in entry.boards]
    boards = {
        board.pk: board for board in Board.objects.filter(pk__in=ids).only("questions", "excluded", "options")
    }
    with COMPUTING.admit_if(sum(len(board.questions) for board in boards.values()) > READ_AT_ONCE):
        ended = list(_ended(found, boards))
        standing = seek_standing([(each.of.entry.id, each.question, each.at) for each in ended], "packed")
        answered = [(each, packed) for each, packed in zip(ended, standing, strict=True) if packed]
        crowds = _crowds([each for each, _ in answered])
        for each, packed in answered:
            each.of.forecasts.append(_scored(each, unpack(packed), crowds.get(each.question)))
            each.of.awaits_crowd |= each.question not in crowds
    return found


def _ended(found: Sequence[EntryForecasts], boards: dict[UUID, Board]) -> Iterator[Ended]:
    rows: dict[tuple[int, int], tuple[EntryForecasts, dict[str, Any], int]] = {}
    for each in found:
        entry = each.entry
        for board in (boards[pk] for pk in entry.boards):  # during a correction, the published one wins
            if not entry.is_disqualified and entry.number not in board.excluded:
                checkpoints = board.options.get("checkpoints", 1)
                rows |= {
                    (entry.tournament, row["number"]): (each, row, checkpoints) for row in board.questions
                }
    scheduled = _scheduled({tournament for (tournament, _), (*_, count) in rows.items() if count > 1})
    asked = Question.objects.filter(tournament__in={tournament for tournament, _ in rows})
    shape = cache(shape_of)
    for tournament, number, pk, topic, kind, options, *rest in asked.values_list(
        "tournament", "number", "pk", "topic", *SHAPE_FIELDS
    ):
        if (tournament, number) not in rows:
            continue
        each, row, checkpoints = rows[tournament, number]
        if row["outcome"] is None:  # annulled
            continue
        cutoff = datetime.fromisoformat(row["cutoff"])
        for at in scheduled[pk].schedule(checkpoints).live(cutoff)[-1:] if checkpoints > 1 else [cutoff]:
            yield Ended(each, pk, topic, shape(kind, tuple(options), *rest), at, row["outcome"])


def _scheduled(tournaments: Collection[int]) -> dict[int, Question]:
    questions = Question.objects.filter(tournament__in=tournaments)
    return questions.only("opens_at", "shown_at", "closes_at", "draft").in_bulk()


def _crowds(wanted: Sequence[Ended]) -> dict[int, list[int] | None]:
    """The crowd's rows at those moments, by question id. None where it was too small to be shown.

    The ORM cannot ask for pairs, and would read every checkpoint.
    """
    found: dict[int, list[int] | None] = {}
    adapt = cache(connection.ops.adapt_datetimefield_value)
    with connection.cursor() as cursor:
        for start in range(0, len(wanted), SOUGHT):
            batch = wanted[start : start + SOUGHT]
            pairs = ", ".join(f"({each.question:d}, %s)" for each in batch)
            cursor.execute(
                f'WITH wanted (question, moment) AS (VALUES {pairs}) SELECT question, owners, "rows" '
                f'FROM wanted JOIN {ScoredCrowd._meta.db_table} ON question_id = question AND "at" = moment',
                [adapt(each.at) for each in batch],
            )
            found |= {pk: json.loads(rows) if owners >= OWNERS else None for pk, owners, rows in cursor}
    return found


def _scored(ended: Ended, forecast: Kept, crowd: list[int] | None) -> ScoredForecast:
    shape = ended.shape
    outcome = shape.outcome_units(ended.outcome)
    return ScoredForecast(
        question=ended.question,
        topic=ended.topic,
        shape=shape,
        at=ended.at,
        outcome=ended.outcome,
        forecast=forecast,
        loss=shape.loss(shape.rows(forecast), outcome) / LOSS_SCALE,
        crowd=shape.as_forecast(crowd) if crowd else None,
        crowd_loss=shape.loss(tuple(crowd), outcome) / LOSS_SCALE if crowd else None,
    )
