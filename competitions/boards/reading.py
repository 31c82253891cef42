"""Stored boards, ready to page through."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from uuid import UUID

import numpy as np
from django.db.models import BinaryField, Q
from django.db.models.functions import Substr
from django.http import Http404
from numpy.typing import NDArray

from scoring import registry
from scoring.mechanism import Mechanism

from ..core.errors import Conflict
from ..formats.base import format_of, pages_of
from ..models import Board, Entrant, Ranking, Scope, Tournament
from ..models.boards import FLOATS, INTEGERS
from ..people.access import Access

NOT_SCORED = "This mechanism was installed after the board was scored."


@dataclass(frozen=True)
class LoadedRanking:
    """A board under one mechanism."""

    order: NDArray[np.int32]  # entrant numbers, best first, guests last
    scores: NDArray[np.float64]  # in that order
    ranks: NDArray[np.int32]  # by entrant number
    ranked: int

    def rank_of(self, number: int) -> int | None:
        return self.ranks.item(number) or None if number < len(self.ranks) else None

    def ranks_of(self, numbers: list[int]) -> list[int | None]:
        return [self.rank_of(number) for number in numbers]

    def scores_of(self, numbers: list[int]) -> dict[int, float]:
        """The scores of these entrants, by number. Those with no score are left out."""
        wanted = np.isin(self.order, numbers)
        return dict(zip(self.order[wanted].tolist(), self.scores[wanted].tolist(), strict=True))

    def position_of(self, number: int) -> int | None:
        found = np.flatnonzero(self.order == number)
        return int(found[0]) if len(found) else None


@dataclass(frozen=True)
class LoadedBoard:
    id: UUID
    scope: str
    revision: int
    previous_id: UUID | None
    created_at: datetime
    solution_id: UUID | None  # of a test set, on a board of finals
    question_count: int  # or a test set's rows
    has_sheet: bool  # so it can be analysed
    of_best_scores: bool  # each score is the best of its entrant's several tries
    answered: NDArray[np.int32]
    barred: frozenset[int]
    refusals: dict[str, str]
    rankings: dict[str, LoadedRanking]
    topics: list[str] | None  # as `Board` has them
    final: bool = False  # a private board whose previous one is the public board
    as_published: bool = False  # it is shown as it was published, whatever a correction is doing
    rounded: bool = False  # its scores have few digits, because the targets are secret
    passed_over: tuple[int, ...] = ()  # disqualified after a lottery's seal: still on it, but unable to win

    @property
    def mechanisms(self) -> list[str]:
        """The mechanisms that scored this board and are still installed."""
        return [name for name in registry.mechanisms() if name in self.rankings]

    def shown_mechanism(self, wanted: str) -> str:
        """The wanted mechanism, or the standard rule where that one could not score this board."""
        return wanted if wanted in self.rankings else "standard"


@lru_cache(maxsize=16)
def load_board(board_id: UUID) -> LoadedBoard:
    board = Board.objects.select_related("tournament").get(pk=board_id)
    format, rankings = format_of(board.tournament), {}
    for ranking in board.rankings.defer("workings").order_by("id"):
        ranks = np.frombuffer(ranking.ranks, INTEGERS)
        order, scores = np.frombuffer(ranking.order, INTEGERS), np.frombuffer(ranking.scores, FLOATS)
        rankings[ranking.mechanism] = LoadedRanking(order, scores, ranks, int(np.count_nonzero(ranks)))
    return LoadedBoard(
        id=board.id,
        scope=board.scope,
        revision=board.revision,
        previous_id=board.previous_id,
        created_at=board.created_at,
        solution_id=board.solution_id,
        question_count=format.board_size(board),
        has_sheet=format.has_sheet(board),
        of_best_scores=format.is_of_best_scores(board),
        answered=np.frombuffer(board.answered, INTEGERS),
        barred=frozenset(board.barred),
        refusals=dict.fromkeys(registry.mechanisms().keys() - rankings, NOT_SCORED) | board.refusals,
        rankings=rankings,
        topics=board.topics,
    )


def board_id_of(tournament: Tournament, scope: str) -> UUID | None:
    return tournament.public_board_id if scope == Scope.PUBLIC else tournament.private_board_id


def revision_of(tournament: Tournament, scope: str) -> int:
    return tournament.public_revision if scope == Scope.PUBLIC else tournament.revision


def default_scope(tournament: Tournament) -> str:
    return Scope.PRIVATE if tournament.published_at else Scope.PUBLIC


def current_board(access: Access, scope: str) -> LoadedBoard | None:
    """The board to show, or None until it is opened and scored. One that the reader may not see is a 404."""
    if scope != Scope.PUBLIC and not (scope == Scope.PRIVATE and access.sees_private):
        if scope == Scope.PRIVATE and access.is_host:
            return None
        raise Http404("No such board.")
    tournament = access.tournament
    board_id = board_id_of(tournament, scope)
    if scope == Scope.PRIVATE and tournament.published_at:
        return _final_board(access, board_id)
    if board_id and scope == Scope.PRIVATE and format_of(tournament).ends_at_deadline:
        return replace(load_board(board_id), final=True, previous_id=tournament.public_board_id)
    return load_board(board_id) if board_id else None


def require_opened(access: Access, scope: str) -> None:
    """Refuse a private board that awaits opening, where an empty one could pass for the real one."""
    if scope == Scope.PRIVATE and access.may_open_private:
        message = "The private board is not open. Open it in the console, or with POST to private-board/."
        raise Conflict("not_opened", message)


def _final_board(access: Access, latest_id: UUID | None) -> LoadedBoard:
    tournament = access.tournament
    sealed_id, public_id, passed_over = tournament.results.values_list(
        "seal__board", "seal__public_board", "passed_over"
    )[0]
    published = tournament.stage == Tournament.Stage.PUBLISHED
    as_published = not published and not access.is_host
    if as_published or (published and registry.get(tournament.mechanism).lottery):
        board = replace(load_board(sealed_id), as_published=as_published, passed_over=tuple(passed_over))
    else:
        board = load_board(latest_id)
    if not access.sees_targets:
        board = replace(board, rankings=_rounded_rankings(board.id), rounded=True)
    return replace(board, final=True, previous_id=public_id)


def rounded_score(score: float) -> float:
    """For secret targets: each further digit of a score lets a crafted final spell out three more of them."""
    return float(f"{score:.6g}")


@lru_cache(maxsize=16)
def _rounded_rankings(board_id: UUID) -> dict[str, LoadedRanking]:
    return {
        name: replace(ranking, scores=np.array([rounded_score(score) for score in ranking.scores]))
        for name, ranking in load_board(board_id).rankings.items()
    }


def newer_board_coming(tournament: Tournament, scope: str, board: LoadedBoard | None) -> bool:
    if board and board.as_published:
        return False
    if scope == Scope.PRIVATE and not format_of(tournament).private_is_open():
        return False
    return revision_of(tournament, scope) > (board.revision if board else 0)


def official_mechanism(tournament: Tournament, board: LoadedBoard) -> Mechanism:
    """The official mechanism, or the standard rule where that stands in for it on this board."""
    return pages_of(tournament).mechanism(board.shown_mechanism(tournament.mechanism))


def known_mechanism(tournament: Tournament, name: str) -> str:
    """The named mechanism, or the official one if none is named."""
    if name and name not in registry.mechanisms():
        raise Http404("No such mechanism.")
    return name or tournament.mechanism


def rank_history(entrant: Entrant, mechanism: str) -> list[tuple[datetime, int]]:
    """The entrant's rank on each public board that ranked them, as it was shown, oldest first."""
    size = np.dtype(INTEGERS).itemsize
    cells = (
        Ranking.objects.filter(board__tournament=entrant.tournament_id, board__scope=Scope.PUBLIC)
        .filter(mechanism__in=[mechanism, "standard"])
        .annotate(cell=Substr("ranks", entrant.number * size + 1, size, output_field=BinaryField()))
        .alias(wanted=Q(mechanism=mechanism))
        .order_by("board__revision", "wanted")  # so the standard rank is kept only where it stood in
        .values_list("board", "board__created_at", "cell")
    )
    shown = {board: (at, int.from_bytes(cell or b"", "little")) for board, at, cell in cells}
    return [(at, rank) for at, rank in shown.values() if rank]
