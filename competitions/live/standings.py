"""Where people stand during a live round: on the public board, and at last in the result."""

from dataclasses import dataclass, replace

from scoring.mechanism import Mechanism

from ..boards.reading import LoadedBoard, load_board, newer_board_coming, official_mechanism
from ..boards.rows import Row, leading_rows
from ..models import LiveRound, Scope, Tournament
from ..publishing.results import final_places

LEADERS = 8


@dataclass(frozen=True)
class Standings:
    ranked: int
    places: list[int]  # by entrant number; 0 is none
    gains: list[int]  # likewise: the places gained on this question
    board: LoadedBoard | None = None  # if they are the public board's
    mechanism: Mechanism | None = None

    def of(self, number: int) -> tuple[int, int]:
        return (self.places[number], self.gains[number]) if number < len(self.places) else (0, 0)


def standings_of(tournament: Tournament, round: LiveRound) -> Standings | None:
    """None while an outcome is being scored."""
    if place_of := final_places(tournament):
        final = [place_of(number) for number in range(tournament.last_entrant_number + 1)]
        return Standings(final[0].ranked, [each.place or 0 for each in final], [0] * len(final))
    board = load_board(tournament.public_board_id) if tournament.public_board_id else None
    if newer_board_coming(tournament, Scope.PUBLIC, board):
        return None
    if board is None:
        return Standings(0, [], [])
    mechanism = board.shown_mechanism(tournament.mechanism)
    ranking = board.rankings[mechanism]
    places = ranking.ranks.tolist()
    # Not the previous board: that may have been scored on an outcome that the host has since mended.
    earlier = load_board(round.board_before) if round.board_before else board
    before = earlier.rankings[earlier.shown_mechanism(mechanism)].ranks_of(list(range(len(places))))
    gains = [then - now if then and now else 0 for then, now in zip(before, places, strict=True)]
    return Standings(ranking.ranked, places, gains, board, official_mechanism(tournament, board))


def leaders(tournament: Tournament, standings: Standings) -> list[tuple[Row, str]]:
    """The top of the public board, each row with its score as text."""
    if not (standings.board and standings.mechanism):
        return []
    rows = leading_rows(tournament, standings.board, standings.mechanism, LEADERS)
    return [(replace(row, movement=standings.of(row.number)[1]), score) for row, score in rows]
