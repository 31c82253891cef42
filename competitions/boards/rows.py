"""A board's rows, for pages, the API and CSV alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from django.db.models import Count

from scoring import registry
from scoring.mechanism import Mechanism

from ..core.search import searchable
from ..formats.base import format_of, pages_of
from ..models import Entrant, Tournament
from ..people.entrants import host_numbers
from .reading import LoadedBoard, LoadedRanking, load_board
from .uncertainty import uncertainty_of


@dataclass(frozen=True)
class Row:
    number: int
    name: str
    is_bot: bool
    rank: int | None  # None for a guest
    barred: bool  # a guest whatever it answered: a host, or by the rules on bots
    score: float
    answered: int
    movement: int  # places gained
    other_ranks: dict[str, int | None]  # by mechanism
    figures: dict[str, Any]  # its rank interval or its odds
    passed_over: bool
    members: int
    submissions: int | None  # these two on a test set's public board
    last_submitted_at: datetime | None
    is_host: bool = False  # a host's own answers
    is_baseline: bool = False  # the hosts' own, or the crowd: with no number and no rank
    is_crowd: bool = False
    after_deadline: bool = False  # a baseline that was added then


def find_positions(tournament: Tournament, ranking: LoadedRanking, search: str) -> Sequence[int]:
    """The positions of everyone on the board, or of those whose name has `search` in it."""
    if not search:
        return range(len(ranking.order))
    named = tournament.entrants.filter(folded_name__contains=searchable(search))
    return np.flatnonzero(np.isin(ranking.order, list(named.values_list("number", flat=True)))).tolist()


def rows_at(
    tournament: Tournament, board: LoadedBoard, mechanism: str, positions: Iterable[int]
) -> list[Row]:
    ranking, wanted = board.rankings[mechanism], list(positions)
    numbers = ranking.order[wanted].tolist()
    entrants = tournament.entrants.filter(number__in=numbers).values_list(
        "number", "name", "is_bot", "status"
    )
    names = {number: (name, is_bot) for number, name, is_bot, _ in entrants}
    hosts = {number for number, _, _, status in entrants if status == Entrant.Status.HOST}
    ranks = {name: board.rankings[name].ranks_of(numbers) for name in board.mechanisms}
    own, before = ranks.pop(mechanism), _ranks_before(board, mechanism, numbers)
    scores, answered = ranking.scores[wanted].tolist(), board.answered[numbers].tolist()
    figures = uncertainty_of(board, mechanism).of_each(numbers, own)
    listed = tournament.entrants.filter(number__in=numbers).values_list("number")
    mates = dict(listed.annotate(Count("teammates"))) if tournament.team_size > 1 else {}
    submitted = format_of(tournament).tries_behind(board, numbers)
    return [
        Row(
            number,
            *names[number],
            rank=rank,
            barred=number in board.barred,
            score=scores[at],
            answered=answered[at],
            movement=then - rank if rank and then else 0,
            other_ranks={name: each[at] for name, each in ranks.items()},
            figures=figures[at],
            passed_over=number in board.passed_over,
            members=1 + mates.get(number, 0),
            submissions=submitted.get(number, (None, None))[0],
            last_submitted_at=submitted.get(number, (None, None))[1],
            is_host=number in hosts,
        )
        for at, (number, rank, then) in enumerate(zip(numbers, own, before, strict=True))
    ]


def leading_rows(
    tournament: Tournament, board: LoadedBoard, mechanism: Mechanism, count: int
) -> list[tuple[Row, str]]:
    """The first of the ranked rows, each with its score as text."""
    positions = range(min(count, board.rankings[mechanism.name].ranked))
    rows = rows_at(tournament, board, mechanism.name, positions)
    texts = pages_of(tournament).score_texts(mechanism, [row.score for row in rows])
    return [(row, texts[row.score]) for row in rows]


def row_of(tournament: Tournament, board: LoadedBoard, mechanism: str, number: int) -> Row | None:
    position = board.rankings[mechanism].position_of(number)
    return None if position is None else rows_at(tournament, board, mechanism, [position])[0]


def lists_a_host(tournament: Tournament, board: LoadedBoard) -> bool:
    """Whether a host has a row. One who answered only private questions has none on the public board."""
    return bool(board.barred) and any(
        board.answered[each] for each in board.barred & {*host_numbers(tournament)}
    )


def _ranks_before(board: LoadedBoard, mechanism: str, numbers: list[int]) -> Sequence[int | None]:
    """These entrants' ranks on the previous board.

    A drawn lottery has none: its result shows the movement, by place.
    """
    if board.previous_id is None or (board.final and registry.get(mechanism).lottery):
        return [None] * len(numbers)
    previous = load_board(board.previous_id)
    return previous.rankings[previous.shown_mechanism(mechanism)].ranks_of(numbers)
