"""The sheet of forecasts that a board's terms call for. Column `j` belongs to entrant number `j`."""

import numpy as np
from numpy.typing import NDArray

from scoring.results import Terms
from scoring.sheet import Sheet

from ..formats.base import Progress, format_of
from ..models import Board, Tournament
from ..models.boards import INTEGERS


def entrant_columns(tournament: Tournament) -> NDArray[np.int64]:
    return np.arange(tournament.last_entrant_number + 1)


def current_sheet(tournament: Tournament, terms: Terms, on_progress: Progress = lambda done: None) -> Sheet:
    return format_of(tournament).sheet(terms, entrant_columns(tournament), on_progress)


def stored_sheet(board: Board, terms: Terms) -> Sheet:
    entrants = np.arange(len(np.frombuffer(board.answered, INTEGERS)))
    return format_of(board.tournament).sheet(terms, entrants, lambda done: None)
