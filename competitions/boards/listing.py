"""A board as it is listed in full: its entrants, with the crowd or the hosts' baselines among them."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np

from scoring import registry

from ..formats.base import format_of
from ..models import Tournament
from .reading import LoadedBoard
from .rows import Row, find_positions, rows_at
from .uncertainty import uncertainty_of


@dataclass(frozen=True)
class ScoredBaseline:
    name: str
    score: float
    higher_wins: bool
    after_deadline: bool = False
    is_crowd: bool = False

    def is_beaten_by(self, scores: Any) -> Any:
        """For one score, or each of an array. A tie does not beat it."""
        return scores > self.score if self.higher_wins else scores < self.score


class Listing:
    """The rows that a paginator slices. The entrants above a baseline are those who beat it.

    Baselines have a score under the standard rule alone. Other mechanisms set an entrant against the field,
    or draw lots among it, and a baseline is not in the field. The crowd is listed as a baseline is.
    """

    def __init__(
        self,
        tournament: Tournament,
        board: LoadedBoard,
        mechanism: str,
        search: str = "",
        *,
        with_crowd: bool = False,
    ) -> None:
        self.tournament, self.board, self.mechanism = tournament, board, mechanism
        ranking, baselines = board.rankings[mechanism], format_of(tournament).baselines(board)
        self.omits_baselines = bool(baselines) and mechanism != "standard"
        self.baselines = [] if self.omits_baselines else baselines
        if with_crowd and (score := uncertainty_of(board, mechanism).crowd_score) is not None:
            self.baselines = [
                ScoredBaseline("The crowd", score, registry.get(mechanism).higher_wins, is_crowd=True)
            ]
        self.positions = find_positions(tournament, ranking, search)
        ranked = ranking.scores[: ranking.ranked]
        self._above = [np.count_nonzero(each.is_beaten_by(ranked)) for each in self.baselines]

    def __len__(self) -> int:
        return len(self.positions) + len(self.baselines)

    def __getitem__(self, part: slice) -> list[Row]:
        start, stop, _ = part.indices(len(self))
        places = [bisect_left(self.positions, above) + at for at, above in enumerate(self._above)]
        first, last = (end - bisect_left(places, end) for end in (start, stop))
        rows = rows_at(self.tournament, self.board, self.mechanism, self.positions[first:last])
        for place, baseline in zip(places, self.baselines, strict=True):
            if start <= place < stop:
                rows.insert(place - start, self._row(baseline))
        return rows

    def place_of(self, position: int) -> int:
        """Where the entrant at this position of the ranking is listed when nobody is searched for, from 0."""
        return position + sum(bool(above <= position) for above in self._above)

    def _row(self, baseline: ScoredBaseline) -> Row:
        return Row(
            number=0,
            name=baseline.name,
            is_bot=False,
            rank=None,
            barred=False,
            score=baseline.score,
            answered=self.board.question_count,
            movement=0,
            other_ranks=dict.fromkeys(name for name in self.board.mechanisms if name != self.mechanism),
            figures=dict.fromkeys(uncertainty_of(self.board, self.mechanism).figures),
            passed_over=False,
            members=0,
            submissions=None,
            last_submitted_at=None,
            is_baseline=True,
            is_crowd=baseline.is_crowd,
            after_deadline=baseline.after_deadline,
        )
