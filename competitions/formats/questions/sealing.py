"""What a seal and a receipt hold of the questions and their forecasts."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from competitions.models import Entrant, Forecast, Tournament
from competitions.models.forecasts import OLDEST_FIRST
from scoring import results
from scoring.cutoffs import NEVER
from scoring.grid import MISSED
from scoring.kinds.text import unpack

from ..base import Points
from .forecasts.gathering import gather_rows, standing_packed, stored_rows
from .forecasts.standing import SOUGHT, own_forecasts, seek_standing

Made = tuple[int, str, datetime | None]  # a question's number, a packed forecast and its time


def sealed_forecasts(
    tournament: Tournament,
    terms: results.Terms,
    entrants: NDArray[np.int64],
    still_working: Callable[[], None],
) -> tuple[NDArray[np.int32], Points]:
    points = {}
    forecasts = np.full((terms.rows, len(entrants)), MISSED, np.int32)
    questions, top = {question.number: question for question in tournament.questions.all()}, 0
    for sealed in terms.questions:
        assert sealed.cutoff
        question = questions[sealed.number]
        rows: NDArray[Any] | None
        if sealed.shape.has_points:
            packed, rows = standing_packed(question, terms.moments(sealed))
            still_working()
        elif (rows := stored_rows(question, sealed.cutoff, terms.rules.checkpoints)) is None:
            rows = gather_rows({question: terms.moments(sealed)})[sealed.number]
            still_working()
        own, known = forecasts[top : top + len(rows)], entrants[entrants < rows.shape[1]]
        own[:, : len(known)], top = rows[:, known], top + len(rows)
        if sealed.shape.has_points:
            used = np.unique(own[own != MISSED])  # a forecast that never stood must leave no trace
            own[own != MISSED] = np.searchsorted(used, own[own != MISSED])
            points[sealed.number] = dict(enumerate(packed[number] for number in used))
    return forecasts, points


def changes_since(tournament: Tournament, terms: results.Terms) -> list[str]:
    endings = {
        sealed.number: sealed.outcome and (sealed.outcome, sealed.cutoff) for sealed in terms.questions
    }
    return [
        f"question {question.key}"
        for question in tournament.questions.filter(draft=False).select_related("resolution")
        if not (now := question.resolution)
        or endings[question.number] != (None if now.annulled else (now.outcome, now.cutoff))
    ]


def receipt(public: results.PublicSeal, entrant: Entrant) -> results.Receipt:
    made = (results.Forecast(number, unpack(packed), at) for number, packed, at in _listed(public, entrant))
    return public.receipt(entrant.number, made)


def _listed(public: results.PublicSeal, entrant: Entrant) -> list[Made]:
    """The forecasts that a receipt could list. Under checkpoints, those that stand at any, live or not."""
    tournament, cutoffs = entrant.tournament, {each.number: each.cutoff for each in public.public_questions}
    wanted, whole = [], []
    for question in tournament.questions.filter(draft=False).defer("description"):
        if tournament.checkpoints > 1:
            wanted += [
                (entrant.pk, question.pk, at) for at in question.schedule(tournament.checkpoints).times()
            ]
        elif question.number in cutoffs:
            wanted.append((entrant.pk, question.pk, cutoffs[question.number] or NEVER))
        else:
            whole.append(question.pk)
    ids, fields = (
        list(dict.fromkeys(filter(None, seek_standing(wanted, "id")))),
        ("question__number", "packed", "made_at"),
    )
    listed = list(own_forecasts(entrant).filter(question__in=whole).values_list(*fields))
    for start in range(0, len(ids), SOUGHT):
        found = Forecast.objects.filter(pk__in=ids[start : start + SOUGHT])
        listed += found.order_by("question__number", *OLDEST_FIRST).values_list(*fields)
    return listed
