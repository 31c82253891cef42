"""How the crowd has done: its score on a board, and its losses beside those of other ways to pool."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

import scoring
from competitions.boards.reading import current_board
from competitions.boards.sheets import stored_sheet
from competitions.boards.terms import stored_terms
from competitions.core.locks import one_of_many
from competitions.models import Analysis, Board, Resolution, Scope, ScoredCrowd, Tournament
from competitions.people.access import Access
from scoring import registry, results
from scoring.grid import LOSS_SCALE, Units
from scoring.lab import online

from ..terms import ended_questions, questions_as_stored, terms_of_both
from .pooling import replay
from .reading import OWNERS

STORED_AT_ONCE = 1_000

Scored = dict[tuple[int, datetime], ScoredCrowd]  # by question number and moment


@dataclass(frozen=True)
class CrowdRow:
    """One question at its cutoff. The totals are losses on the questions that had resolved up to this one."""

    question: results.Question
    said: dict[str, Units | None]  # by the crowd, the median and online weights. None where nobody answered
    totals: dict[str, float]  # of those, the mean, and the best entrant so far

    def regret(self, name: str) -> float:
        return self.totals[name] - self.totals["best"]


def crowd_rows(access: Access, scope: str) -> tuple[list[CrowdRow], bool]:
    """The crowd's forecasts in order of resolution, and whether newer ones are coming.

    Whoever may see that scope's board may see these.
    """
    tournament, board = access.tournament, current_board(access, scope)
    if board is None or not board.question_count:
        return [], False
    analyses = Analysis.objects.filter(
        board__tournament=tournament, board__scope=scope, board__revision__lte=board.revision
    )
    of, stored = analyses.order_by("board__revision").values_list("board", "crowd").last() or (None, [])
    rows = [
        CrowdRow(question, row["said"], row["totals"])
        for question, row in zip(ended_questions(tournament, stored), stored, strict=True)
    ]
    return rows, of != board.id


def track_record(board: Board, still_working: Callable[[], None]) -> list[dict[str, Any]]:
    """The rows of `crowd_rows`, as an `Analysis` stores them. A private board's cover public ones too."""
    tournament = board.tournament
    public = tournament.boards.filter(scope=Scope.PUBLIC, created_at__lte=board.created_at)
    terms = terms_of_both(board, public.order_by("revision").last())
    ended = questions_as_stored(terms)
    scored, cutoffs = (
        _scored(tournament, terms, still_working),
        [terms.moments(q)[0] for q in terms.questions],
    )
    resolutions = Resolution.objects.filter(
        question__tournament=tournament, resolved_at__lte=board.created_at
    )
    latest = dict(resolutions.order_by("id").values_list("question__number", "resolved_at"))
    resolved_at = [
        latest.get(q.number, at).timestamp() for q, at in zip(terms.questions, cutoffs, strict=True)
    ]
    weighted = online.crowd_forecast(
        stored_sheet(board, terms), resolved_at, [at.timestamp() for at in cutoffs]
    )
    totals, record = dict.fromkeys(("crowd", "median", "online"), 0.0), []
    for point in weighted.curve:
        question = terms.questions[point.question]
        crowd = scored[question.number, cutoffs[point.question]]
        said = {"crowd": crowd.rows, "median": crowd.median} if crowd.owners else dict.fromkeys(totals)
        said["online"] = weighted.forecasts[point.question]
        for name, units in said.items():
            totals[name] += question.shape.loss(units, question.outcome_units) / LOSS_SCALE
        best = totals["online"] - point.regret
        every = totals | {"best": best, "mean": best + point.equal_weights}
        record.append(ended[point.question] | {"said": said, "totals": every})
    return record


def board_scores(board: Board, still_working: Callable[[], None]) -> dict[str, float]:
    """The crowd's score under each mechanism that scores guests. A field of under five has none."""
    terms = stored_terms(board)
    scored = _scored(board.tournament, terms, still_working)
    if max((each.owners for each in scored.values()), default=0) < OWNERS:
        return {}
    sheet = stored_sheet(board, terms)
    assert sheet.barred is not None
    said = [row for q in terms.questions for at in terms.moments(q) for row in scored[q.number, at].rows]
    sheet.forecasts[:, 0], sheet.barred[0] = said, True  # no entrant has the number 0
    found = scoring.score_all(sheet, registry.installed_options(board.options), device="cpu")
    scores = {name: each.scores[0] for name, each in found.items() if isinstance(each, scoring.Scores)}
    return {name: float(score) for name, score in scores.items() if not np.isnan(score)}


def _scored(tournament: Tournament, terms: results.Terms, still_working: Callable[[], None]) -> Scored:
    """The crowd at each moment that these terms score. It is found once, so no later change rewrites it."""
    moments = {each.number: terms.moments(each) for each in terms.questions}
    asked = tournament.questions.select_related("resolution").defer("description")
    questions = {each.pk: each for each in asked if each.number in moments}
    scored = {
        (questions[each.question_id].number, each.at): each
        for each in ScoredCrowd.objects.filter(question__in=questions)
        if each.at in moments[questions[each.question_id].number]
    }
    missing = {
        each: wanted
        for each in questions.values()
        if (wanted := [at for at in moments[each.number] if (each.number, at) not in scored])
    }
    new: list[ScoredCrowd] = []
    for private in False, True:  # apart, or a private cutoff could decide which public ones share weights
        if alike := {each: wanted for each, wanted in missing.items() if each.private == private}:
            found = replay(tournament, alike, still_working)
            new += [ScoredCrowd(question=question, at=at, **said) for question, at, said in found]
    for start in range(0, len(new), STORED_AT_ONCE):
        with one_of_many():
            ScoredCrowd.objects.bulk_create(new[start : start + STORED_AT_ONCE], ignore_conflicts=True)
    return scored | {(each.question.number, each.at): each for each in new}
