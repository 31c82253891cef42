"""The room's answers to one question, taken together. They are unweighted, so no run is waited for."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import numpy as np
from django.db.models import Count, Max

from scoring.cutoffs import NEVER
from scoring.grid import MISSED, SCALE

from ..formats.questions.crowd.owners import Owners
from ..formats.questions.crowd.reading import OWNERS, crowds_shown
from ..formats.questions.forecasts.gathering import gather_rows
from ..formats.questions.status import SeenQuestion, Status
from ..models import Entrant, Question
from .steps import audience

PARTS = 10  # of the range. Answers are rounded to the nearest, since people give round numbers


@dataclass(frozen=True)
class Room:
    size: int  # those who answered
    middle: list[int]  # the rows of its median, or of its mean where there are options
    shares: list[float]  # of each option, or around each of the PARTS + 1 points


def answer_count(question: Question) -> int | None:
    """How many entrants have answered. None on a private question, where even that is secret."""
    if question.private:
        return None
    answers = question.forecasts.filter(entrant__status=Entrant.Status.ACTIVE)
    return answers.values("entrant").distinct().count()


def room_of(seen: SeenQuestion) -> Room | None:
    """What the room said on a question that has closed. None if entrants may not see it, or nobody answered.

    Fewer than five answers wait for the outcome, which makes each of them public.
    """
    question, tournament = seen.question, seen.question.tournament
    if question.private or seen.status == Status.OPEN or not crowds_shown(audience(tournament), [seen]):
        return None
    cutoff = seen.resolution.cutoff if seen.resolution else question.closes_at or NEVER
    # A forecast that arrived in time can be stored just after the close.
    stored = question.forecasts.aggregate(count=Count("id"), last=Max("made_at"))
    room = _room(question, cutoff, (*stored.values(), *Owners(tournament).left_out))
    return room if room and (room.size >= OWNERS or seen.status == Status.RESOLVED) else None


@lru_cache(maxsize=16)
def _room(question: Question, cutoff: datetime, version: tuple[object, ...]) -> Room | None:
    shape, standing = question.shape, gather_rows({question: [cutoff]})[question.number]
    rows = Owners(question.tournament).one_each(question, cutoff, standing)
    rows = rows[:, rows[0] != MISSED]
    if not (size := rows.shape[1]):
        return None
    means = rows.mean(axis=1)
    if shape.has_options:
        return Room(size, means.round().astype(int).tolist(), (means / SCALE).tolist())
    if shape.has_points:
        # The curve's rise from the middle of one part to the next. The ends take what is beyond the range.
        middles = np.median(means.reshape(PARTS, -1), axis=1) / SCALE
        shares = np.diff([0, *middles, 1])
    else:
        shares = np.bincount((rows[0] * PARTS + SCALE // 2) // SCALE, minlength=PARTS + 1) / size
    return Room(size, shape.medians(rows).tolist(), shares.tolist())
