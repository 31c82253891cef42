"""The private scores of single submissions. Most are on no board, so they are scored when they are shown."""

from functools import lru_cache
from typing import cast
from uuid import UUID

from competitions.boards.reading import LoadedBoard, current_board
from competitions.models import Entrant, Scope, Submission, Tournament
from competitions.people.access import Access

from .finals import finals_of
from .scores import stored_score
from .solutions import load_solution


def scores_for_entrant(access: Access, listed: list[Submission]) -> dict[int, float | None]:
    """The private scores that the entrant may see of their finals and late submissions among these, by id.

    They wait for the targets to be public, because enough such scores would give the targets away.
    """
    tournament = access.tournament
    if not (tournament.published_at and access.sees_targets):
        return {}
    board, finals = current_board(access, Scope.PRIVATE), finals_of(cast(Entrant, access.entrant))
    return {
        each.pk: private_score_of(tournament, each, board) for each in listed if each.late or each in finals
    }


def private_score_of(
    tournament: Tournament, submission: Submission, board: LoadedBoard | None
) -> float | None:
    """The standard score that it would have had on this private board."""
    if board is None or board.solution_id is None:
        return None
    return _score(submission.pk, board.solution_id, tournament.final_scope)


@lru_cache(maxsize=10_000)
def _score(submission_id: int, solution_id: UUID, scope: str) -> float | None:
    data = Submission.with_late.values_list("data", flat=True).get(pk=submission_id)
    return stored_score(data, load_solution(solution_id).scored, scope)
