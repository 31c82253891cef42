"""The private scores of late submissions. They are on no board, so they are scored when they are shown."""

from functools import lru_cache
from uuid import UUID

from competitions.boards.reading import LoadedBoard, current_board
from competitions.models import Scope, Submission, Tournament
from competitions.people.access import Access

from .scores import stored_score
from .solutions import load_solution


def scores_for_entrant(access: Access, listed: list[Submission]) -> dict[int, float | None]:
    """The private scores that the entrant may see of these submissions of theirs, by id.

    They wait for the targets to be public, because enough such scores would give the targets away.
    """
    tournament, late = access.tournament, [each for each in listed if each.late]
    if not (late and access.sees_targets):
        return {}
    board = current_board(access, Scope.PRIVATE)
    return {each.pk: late_score(tournament, each, board) for each in late}


def late_score(tournament: Tournament, submission: Submission, board: LoadedBoard | None) -> float | None:
    """The standard score that it would have had on this private board."""
    if board is None or board.solution_id is None:
        return None
    return _score(submission.pk, board.solution_id, tournament.final_scope)


@lru_cache(maxsize=10_000)
def _score(submission_id: int, solution_id: UUID, scope: str) -> float | None:
    data = Submission.with_late.values_list("data", flat=True).get(pk=submission_id)
    return stored_score(data, load_solution(solution_id).scored, scope)
