"""What the crowd of a new round learns from the published rounds of its series."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from hashlib import sha256

import numpy as np

from competitions.boards.sheets import stored_sheet
from competitions.models import Tournament
from competitions.series.earlier import earlier_tournaments
from scoring.grid import MISSED
from scoring.sheet import Sheet

from ..terms import terms_of_both
from .owners import Owners

MOST_QUESTIONS, MOST_CELLS = 1_000, 2**25  # the latest are used


class EarlierRounds:
    """Only the forecasts of people who agreed to be linked, in rounds that this one's viewers may see."""

    def __init__(self, tournament: Tournament) -> None:
        self._rounds = [
            (each.tournament.published_at, each.tournament.results.select_related("seal")[0], each.numbers)
            for each in earlier_tournaments(tournament)
            if each.tournament.format == tournament.format and each.numbers
        ]
        basis = [(result.pk, sorted(numbers.items())) for _, result, numbers in self._rounds]
        self.digest = sha256(repr(basis).encode()).hexdigest() if basis else ""

    def sheets(self, owners: Owners) -> Iterator[tuple[datetime, Sheet]]:
        """Newest first: when each was published, and its questions in the columns of this round's owners."""
        questions, rows = MOST_QUESTIONS, MOST_CELLS // owners.size
        for published_at, result, numbers in reversed(self._rounds):
            board = result.seal.board  # an open correction is not yet public
            whole = stored_sheet(board, terms_of_both(board, result.seal.public_board))
            fitting = min(questions, int(np.searchsorted(whole.widths()[::-1].cumsum(), rows, "right")))
            if not fitting:
                return
            sheet = whole.take(range(len(whole.questions) - fitting, len(whole.questions)))
            forecasts = np.full((len(sheet.forecasts), owners.size), MISSED, np.int32)
            for there, here in numbers.items():
                if here < owners.size and there < sheet.forecasts.shape[1]:
                    forecasts[:, here] = sheet.forecasts[:, there]
            assert published_at
            yield published_at, replace(sheet, forecasts=owners.own_entries(forecasts), barred=None)
            questions, rows = questions - fitting, rows - len(forecasts)
