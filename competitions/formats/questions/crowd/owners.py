"""Who counts in a crowd: each active person once, with their bots."""

from datetime import datetime

import numpy as np
from django.db.models import Q

from competitions.models import Entrant, Question, Tournament
from scoring.grid import MISSED

from ..forecasts.gathering import Rows
from ..forecasts.standing import seek_standing


class Owners:
    """Turns columns by entrant number into columns by the number of each owner's main entry."""

    def __init__(self, tournament: Tournament) -> None:
        self.size = tournament.last_entrant_number + 1
        entrants = tournament.entrants.filter(number__lt=self.size).order_by("number")
        # Those who await approval have no forecasts, and each change to this list costs new weights.
        inactive = entrants.exclude(status__in=[Entrant.Status.ACTIVE, Entrant.Status.PENDING])
        self.left_out = list(inactive.values_list("number", flat=True))
        spares = entrants.filter(spare_of__lt=self.size)
        sharing = entrants.filter(Q(pk__in=spares) | Q(number__in=spares.values("spare_of")))
        listed = [(pk, own, main or own) for pk, own, main in sharing.values_list("pk", "number", "spare_of")]
        self._ids, self._numbers, self._mains = np.array(listed, np.int64).reshape(-1, 3).T

    def widen(self, rows: Rows) -> Rows:
        """A copy with a column for each entrant number."""
        whole = np.full((len(rows), self.size), MISSED, np.int32)
        whole[:, : rows.shape[1]] = rows[:, : self.size]
        return whole

    def own_entries(self, rows: Rows) -> Rows:
        """Only the columns of active owners' main entries, for forecasts whose order in time is not known."""
        rows[:, self.left_out] = rows[:, self._numbers[self._numbers != self._mains]] = MISSED
        return rows

    def one_each(self, question: Question, moment: datetime, standing: Rows) -> Rows:
        """Of the forecasts that stand at that moment, each owner's latest."""
        rows = self.widen(standing)
        rows[:, self.left_out] = MISSED
        given = np.flatnonzero(rows[0, self._numbers] != MISSED)
        mains, later = self._mains[given], np.zeros(len(given), np.int64)
        rivals = np.bincount(mains)[mains] > 1
        if wanted := [(pk, question.pk, moment) for pk in self._ids[given[rivals]].tolist()]:
            later[rivals] = [pk or 0 for pk in seek_standing(wanted, "id")]
        latest_first = given[np.argsort(-later)]
        owners, firsts = np.unique(self._mains[latest_first], return_index=True)
        kept = rows[:, self._numbers[latest_first[firsts]]]
        rows[:, self._numbers] = MISSED
        rows[:, owners] = kept
        return rows
