"""The skill-weighted crowd forecast: online Multiplicative Weights over a board's questions."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from competitions.boards.reading import current_board
from competitions.boards.sheets import current_sheet, stored_sheet
from competitions.boards.terms import current_terms, stored_terms
from competitions.core.costly_work import COMPUTING
from competitions.models import Analysis, Board, Question, Resolution, Scope
from competitions.people.access import Access
from scoring import results
from scoring.grid import MISSED, Units
from scoring.lab.online import Crowd, Unresolved, crowd_forecast
from scoring.sheet import Sheet

from .forecasts.gathering import gather_rows
from .terms import ended_questions


@dataclass(frozen=True)
class CrowdRow:
    question: results.Question
    units: Units | None  # None where nobody answered
    regret: float
    equal_weights: float  # the regret of the plain mean


def crowd_rows(access: Access, scope: str) -> tuple[list[CrowdRow], bool]:
    """The crowd's forecasts in order of resolution, and whether newer ones are coming.

    Whoever may see that scope's board may see these.
    """
    tournament, board = access.tournament, current_board(access, scope)
    if board is None or not board.question_count:
        return [], False
    analyses = Analysis.objects.filter(
        board__tournament=tournament,
        board__scope=scope,
        board__revision__lte=board.revision,
        crowd__isnull=False,
    )
    of, stored = analyses.order_by("board__revision").values_list("board", "crowd").last() or (None, None)
    stored = stored or []
    rows = [
        CrowdRow(question, row["units"] and tuple(row["units"]), row["regret"], row["equal_weights"])
        for question, row in zip(ended_questions(tournament, stored), stored, strict=True)
    ]
    return rows, of != board.id


def crowd_of(board: Board) -> list[dict[str, Any]]:
    """The board's crowd, as an `Analysis` stores it. A private board's covers the public questions too."""
    public = (
        board.tournament.boards.filter(scope=Scope.PUBLIC, created_at__lte=board.created_at)
        .order_by("revision")
        .last()
    )
    rows = {row["number"]: row for each in (public, board) if each for row in each.questions}
    ended = [rows[number] for number in sorted(rows)]
    terms = replace(stored_terms(board).at_cutoffs(), questions=ended_questions(board.tournament, ended))
    resolutions = Resolution.objects.filter(
        question__tournament=board.tournament_id, resolved_at__lte=board.created_at
    )
    crowd = _crowd(terms, stored_sheet(board, terms), resolutions, [])
    return [
        ended[point.question]
        | {
            "units": crowd.forecasts[point.question],
            "regret": point.regret,
            "equal_weights": point.equal_weights,
        }
        for point in crowd.curve
    ]


@COMPUTING.admit()
def crowd_so_far(access: Access, question: Question) -> Units | None:
    """The crowd's forecast on an unresolved question. Only hosts get it, since copying it would win."""
    if not access.is_host:
        return None
    tournament, now = access.tournament, timezone.now()
    terms, cutoff = current_terms(tournament).at_cutoffs(), min(now, question.closes_at or now)
    sheet = current_sheet(tournament, terms)
    columns = sheet.forecasts.shape[1]
    rows = gather_rows({question: [cutoff]})[question.number][:, :columns]
    forecasts = np.pad(rows, [(0, 0), (0, columns - rows.shape[1])], constant_values=MISSED)
    forecasts[:, np.isin(np.arange(columns), terms.excluded)] = MISSED
    resolutions = Resolution.objects.filter(question__tournament=tournament)
    return _crowd(terms, sheet, resolutions, [Unresolved(forecasts, cutoff.timestamp())]).unresolved[0]


def _crowd(
    terms: results.Terms, sheet: Sheet, resolutions: QuerySet[Resolution], unresolved: list[Unresolved]
) -> Crowd:
    latest = dict(resolutions.order_by("id").values_list("question__number", "resolved_at"))
    cutoffs = {each.number: each.cutoff for each in terms.deciding_questions if each.cutoff}
    resolved_at = [latest.get(number, cutoff).timestamp() for number, cutoff in cutoffs.items()]
    return crowd_forecast(sheet, resolved_at, [each.timestamp() for each in cutoffs.values()], unresolved)
