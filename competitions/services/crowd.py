"""The skill-weighted crowd forecast: online Multiplicative Weights over a board's questions."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from scoring.grid import MISSED
from scoring.lab.online import Crowd, RegretPoint, Unresolved, crowd_forecast

from ..models import Board, Question, Resolution
from ..selectors.access import Access
from ..selectors.boards import current_board
from ..selectors.sheets import (
    BoardInputs,
    ScoredQuestion,
    every_resolved_question,
    standing_rows,
    stored_inputs,
)
from ..shapes import Units
from .sheets import build_sheet

# Readers who arrive together wait for one answer, instead of each building the whole sheet.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class CrowdRow:
    scored: ScoredQuestion
    units: Units | None  # None where nobody answered
    regret: RegretPoint


def crowd_rows(access: Access, scope: str) -> list[CrowdRow]:
    """In order of resolution. It rests on one board's questions, so whoever sees that board may see it."""
    board = current_board(access, scope)
    with _one_at_a_time:
        return _crowd_rows(board.id) if board else []


def crowd_so_far(access: Access, question: Question) -> Units | None:
    """On an unresolved question. It is an aggregate that would win the tournament, so only hosts get it."""
    if not access.is_host:
        return None
    inputs, now = every_resolved_question(access.tournament), timezone.now()
    cutoff = min(now, question.closes_at or now)
    rows = standing_rows(question, cutoff)[0][:, : inputs.columns]
    forecasts = np.pad(rows, [(0, 0), (0, inputs.columns - rows.shape[1])], constant_values=MISSED)
    forecasts[:, inputs.excluded] = MISSED
    resolutions = Resolution.objects.filter(question__tournament=access.tournament)
    return _crowd(inputs, resolutions, [Unresolved(forecasts, cutoff.timestamp())]).unresolved[0]


@lru_cache(maxsize=16)
def _crowd_rows(board_id: UUID) -> list[CrowdRow]:
    board = Board.objects.get(pk=board_id)
    inputs = stored_inputs(board)
    resolutions = Resolution.objects.filter(
        question__tournament=board.tournament_id, resolved_at__lte=board.created_at
    )
    crowd = _crowd(inputs, resolutions, [])
    return [
        CrowdRow(inputs.questions[point.question], crowd.forecasts[point.question], point)
        for point in crowd.curve
    ]


def _crowd(inputs: BoardInputs, resolutions: QuerySet[Resolution], unresolved: list[Unresolved]) -> Crowd:
    latest = dict(resolutions.order_by("id").values_list("question", "resolved_at"))
    resolved_at = [latest.get(scored.question.pk, scored.cutoff).timestamp() for scored in inputs.questions]
    cutoffs = [scored.cutoff.timestamp() for scored in inputs.questions]
    return crowd_forecast(build_sheet(inputs), resolved_at, cutoffs, unresolved)
