"""The hosts' baselines. They are scored when they are shown, so they follow every change of targets."""

from functools import lru_cache
from typing import cast
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from competitions.boards.listing import ScoredBaseline
from competitions.boards.reading import LoadedBoard, rounded_score
from competitions.core import limits
from competitions.core.costly_work import READING_FILES
from competitions.core.errors import Conflict
from competitions.jobs.runs import queue_scoring
from competitions.models import Baseline, Scope, Tournament, User
from competitions.people.host_actions import ANY_STAGE, host_action
from competitions.people.names import clean_name
from competitions.tables.source import ReadOptions, Source
from scoring.kinds.text import folded

from .files.submission import read_submission
from .scores import stored_score
from .solutions import as_refusal, has_submissions, load_solution, solution_of
from .submissions import require_same_layout


def add_baseline(
    tournament: Tournament, name: str, source: Source, *, host: User, options: ReadOptions
) -> Baseline:
    name, solution = clean_name(name), solution_of(tournament)
    with as_refusal(), READING_FILES.admit(insisting=True):
        cells = read_submission(source, solution, options)
    with host_action(tournament, by=host, action="add baseline", subject=name, stages=ANY_STAGE):
        require_same_layout(tournament, solution)
        taken = [folded(each.name) for each in baselines_of(tournament)]
        if folded(name) in taken:
            raise Conflict("name_taken", "Another baseline has that name.", item="name")
        if len(taken) >= limits.BASELINES:
            raise Conflict("too_many", f"A test set can have {limits.BASELINES} baselines at most.")
        added_at = timezone.now()
        if tournament.test_set.deadline_passed:  # which holds even if the clock has stepped back
            added_at = max(added_at, tournament.closes_at or added_at)
        data = cells.astype(solution.scored.dtype, copy=False).tobytes()
        baseline = tournament.baselines.create(name=name, added_at=added_at, data=data)
        if not (tournament.sealed_at or has_submissions(tournament)):  # so that it has a board to be on
            queue_scoring(tournament, public=True)
    return baseline


def delete_baseline(tournament: Tournament, baseline_id: int, *, host: User) -> None:
    with host_action(tournament, by=host, action="delete baseline", stages=ANY_STAGE) as entry:
        baseline = baseline_with_id(tournament, baseline_id)
        if is_fixed(baseline):
            raise Conflict(
                "closed", "The deadline has passed and this baseline counts in grades, so it stays."
            )
        entry.subject = baseline.name
        baseline.delete()


def is_fixed(baseline: Baseline) -> bool:
    """Whether it must stay, so that no host can pick the bar for grades after seeing who cleared it."""
    test_set = baseline.tournament.test_set
    if test_set.original_deadline and baseline.added_at < test_set.original_deadline:
        return True
    return test_set.deadline_passed and not baseline.after_deadline


def baselines_of(tournament: Tournament) -> QuerySet[Baseline]:
    """Oldest first, without their predictions."""
    return tournament.baselines.defer("data")


def baseline_with_id(tournament: Tournament, baseline_id: int) -> Baseline:
    if (found := baselines_of(tournament).filter(pk=baseline_id).first()) is None:
        raise Http404("No such baseline.")
    return found


def public_score_of(baseline: Baseline) -> float | None:
    return _score(baseline.pk, cast(UUID, baseline.tournament.test_set.solution_id), Scope.PUBLIC)


def baselines_on(tournament: Tournament, board: LoadedBoard) -> list[ScoredBaseline]:
    """The baselines, best first, on the rows and the targets that this board was scored on."""
    if not (board.question_count and (listed := list(baselines_of(tournament)))):
        return []
    solution_id = board.solution_id or cast(UUID, tournament.test_set.solution_id)
    scope = tournament.final_scope if board.solution_id else Scope.PUBLIC
    higher_wins = tournament.test_set.ranked_by.higher_wins
    scored = [
        ScoredBaseline(
            each.name, rounded_score(score) if board.rounded else score, higher_wins, each.after_deadline
        )
        for each in listed
        if (score := _score(each.pk, solution_id, scope)) is not None
    ]
    return sorted(scored, key=lambda each: each.score, reverse=higher_wins)


@lru_cache(maxsize=1_000)
def _score(baseline_id: int, solution_id: UUID, scope: str) -> float | None:
    data = Baseline.objects.filter(pk=baseline_id).values_list("data", flat=True).first()
    return None if data is None else stored_score(data, load_solution(solution_id).scored, scope)
