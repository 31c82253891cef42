"""Sheets of standing forecasts. A question's rows are gathered once, and stored for later runs."""

from collections.abc import Iterable, Sequence
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from competitions.core.limits import MEGABYTE
from competitions.core.locks import one_of_many
from competitions.models import StandingForecasts, Tournament
from scoring.results import Terms
from scoring.sheet import Sheet

from ..base import Progress
from .forecasts.gathering import Rows, gather_rows, stored_rows

STORED_AT_ONCE = 4 * MEGABYTE  # in one transaction
MOST_REMEMBERED = 256 * MEGABYTE

Remembered = dict[tuple[int, datetime], Rows]  # by the id and cutoff of what is stored, which never changes


class Sheets:
    """Builds the sheets of one revision.

    Rows that no run has stored yet are gathered in one pass, and stored. `remembered` is left with the rows
    that were read, so that the next run need not read them again.
    """

    def __init__(
        self,
        tournament: Tournament,
        every: Sequence[Terms],
        on_progress: Progress = lambda done: None,
        remembered: Remembered | None = None,
    ) -> None:
        self._tournament, self._on_progress, self._remembered = tournament, on_progress, remembered
        self._checkpoints = every[0].rules.checkpoints if every else 1
        self._cutoffs = {q.number: q.cutoff for terms in every for q in terms.deciding_questions if q.cutoff}
        self._revision = Tournament.objects.filter(pk=tournament.pk).values_list("revision")
        before = self._revision.get()
        self._questions = {each.number: each for each in tournament.questions.defer("description")}
        stored = StandingForecasts.objects.filter(
            question__tournament=tournament, checkpoints=self._checkpoints
        )
        self._keys = {
            number: (pk, cutoff)
            for pk, number, cutoff in stored.values_list("pk", "question__number", "cutoff")
            if self._cutoffs.get(number) == cutoff
        }
        if remembered is not None:
            for key in remembered.keys() - self._keys.values():
                remembered.pop(key, None)
            self._room = MOST_REMEMBERED - sum(rows.nbytes for rows in list(remembered.values()))
        self._fresh = self._gather(self._cutoffs.keys() - self._keys.keys())
        self._keep_fresh(before)

    def of(self, terms: Terms, entrants: NDArray[np.int64]) -> Sheet:
        return terms.sheet(lambda ended: self._rows(ended.number), entrants)

    def _rows(self, number: int) -> Rows:
        if number in self._fresh:
            return self._fresh[number]
        if (rows := (self._remembered or {}).get(self._keys[number])) is not None:
            return rows
        rows = stored_rows(self._questions[number], self._cutoffs[number], self._checkpoints)
        if rows is None:  # a forecast from before the cutoff has just outdated them
            return self._gather([number])[number]
        if self._remembered is not None and rows.nbytes <= self._room:
            self._remembered[self._keys[number]], self._room = rows, self._room - rows.nbytes
        return rows

    def _gather(self, numbers: Iterable[int]) -> dict[int, Rows]:
        questions = (self._questions[number] for number in numbers)
        wanted = {
            each: each.schedule(self._checkpoints).live(self._cutoffs[each.number]) for each in questions
        }
        return gather_rows(wanted, self._on_progress)

    def _keep_fresh(self, revision: tuple[int]) -> None:
        numbers = [number for number, rows in self._fresh.items() if rows.size]
        step = max(1, STORED_AT_ONCE // max((self._fresh[each].nbytes for each in numbers), default=1))
        for start in range(0, len(numbers), step):
            with one_of_many():
                # A private question can yet take a forecast from before its cutoff. That moves the revision.
                unchanged = self._revision.select_for_update(no_key=True).get() == revision
                kept = (
                    StandingForecasts(
                        question=self._questions[number],
                        cutoff=self._cutoffs[number],
                        checkpoints=self._checkpoints,
                        data=self._fresh[number].tobytes(),
                    )
                    for number in numbers[start : start + step]
                    if unchanged or self._questions[number].revealed
                )
                StandingForecasts.objects.bulk_create(kept, ignore_conflicts=True)
