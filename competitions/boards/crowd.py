"""The skill-weighted crowd forecast: online Multiplicative Weights over a board's questions."""

import threading
from dataclasses import dataclass, replace
from functools import lru_cache
from uuid import UUID

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from scoring import results
from scoring.grid import MISSED, Units
from scoring.lab.online import Crowd, RegretPoint, Unresolved, crowd_forecast
from scoring.sheet import Sheet

from ..forecasts.standing import standing_rows
from ..models import Board, Question, Resolution
from ..people.access import Access
from .reading import current_board
from .terms import current_sheet, current_terms, stored_sheet, stored_terms

# Readers who arrive together wait for one answer, instead of each building the whole sheet.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class CrowdRow:
    question: results.Question
    units: Units | None  # None where nobody answered
    regret: RegretPoint


def crowd_rows(access: Access, *scopes: str) -> list[CrowdRow]:
    """In order of resolution. It rests on these boards' questions, so whoever sees them may see it."""
    board_ids = [board.id for scope in scopes if (board := current_board(access, scope))]
    with _one_at_a_time:
        return _crowd_rows(*board_ids) if board_ids and not access.tournament.is_test_set else []


def crowd_so_far(access: Access, question: Question) -> Units | None:
    """On an unresolved question. It is an aggregate that would win the tournament, so only hosts get it."""
    if not access.is_host:
        return None
    tournament, now = access.tournament, timezone.now()
    terms, cutoff = current_terms(tournament).at_cutoffs(), min(now, question.closes_at or now)
    sheet = current_sheet(tournament, terms)
    columns = sheet.forecasts.shape[1]
    rows = standing_rows(question, cutoff)[0][:, :columns]
    forecasts = np.pad(rows, [(0, 0), (0, columns - rows.shape[1])], constant_values=MISSED)
    forecasts[:, np.isin(np.arange(columns), terms.excluded)] = MISSED
    resolutions = Resolution.objects.filter(question__tournament=tournament)
    return _crowd(terms, sheet, resolutions, [Unresolved(forecasts, cutoff.timestamp())]).unresolved[0]


@lru_cache(maxsize=16)
def _crowd_rows(*board_ids: UUID) -> list[CrowdRow]:
    boards = list(Board.objects.filter(pk__in=board_ids).order_by("created_at"))
    each, newest = [stored_terms(board).at_cutoffs() for board in boards], boards[-1]
    by_number = {question.number: question for terms in each for question in terms.questions}
    terms = replace(each[-1], questions=tuple(by_number[number] for number in sorted(by_number)))
    resolutions = Resolution.objects.filter(
        question__tournament=newest.tournament_id, resolved_at__lte=newest.created_at
    )
    crowd = _crowd(terms, stored_sheet(newest, terms), resolutions, [])
    return [
        CrowdRow(terms.questions[point.question], crowd.forecasts[point.question], point)
        for point in crowd.curve
    ]


def _crowd(
    terms: results.Terms, sheet: Sheet, resolutions: QuerySet[Resolution], unresolved: list[Unresolved]
) -> Crowd:
    latest = dict(resolutions.order_by("id").values_list("question__number", "resolved_at"))
    cutoffs = {each.number: each.cutoff for each in terms.deciding_questions if each.cutoff}
    resolved_at = [latest.get(number, cutoff).timestamp() for number, cutoff in cutoffs.items()]
    return crowd_forecast(sheet, resolved_at, [each.timestamp() for each in cutoffs.values()], unresolved)
