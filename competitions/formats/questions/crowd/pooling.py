"""Learning from a tournament's public outcomes, and pooling forecasts by what was learned."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import numpy as np

from competitions.boards.terms import current_terms
from competitions.core.conf import setting
from competitions.core.locks import one_revision
from competitions.models import CrowdWeights, Question, Tournament
from competitions.models.boards import FLOATS
from scoring import crowd
from scoring.grid import MISSED
from scoring.sheet import SheetQuestion

from ..forecasts.gathering import Moments, Rows, gather_rows
from ..sheets import Sheets
from .earlier_rounds import EarlierRounds
from .owners import Owners

MOST_LESSONS, MOST_CELLS = 200, 2**30  # times that one replay learns, and forecasts that those read in all

Said = dict[str, Any]  # the fields of a `CrowdForecast`, but for its time


class PublicRecord:
    """The resolved public questions at their cutoffs, and those of earlier rounds, by owner."""

    def __init__(
        self,
        tournament: Tournament,
        owners: Owners,
        earlier: EarlierRounds,
        still_working: Callable[[], None],
    ) -> None:
        with one_revision(Tournament.objects.get(pk=tournament.pk)):
            terms = current_terms(tournament).at_cutoffs()
            resolved = tournament.questions.filter(private=False, resolution__annulled=False)
            questions = list(resolved.select_related("resolution").defer("description"))
        public = tuple(each for each in terms.deciding_questions if not each.private)
        terms = replace(terms, questions=public, barred=())
        sheets = Sheets(tournament, [terms], lambda done: still_working())
        self.sheet = sheets.of(terms, np.arange(owners.size))
        for question, ended, end in zip(
            questions, public, self.sheet.widths().cumsum().tolist(), strict=True
        ):
            rows = self.sheet.forecasts[end - ended.shape.width : end]
            rows[:] = owners.one_each(question, terms.moments(ended)[0], rows)
        known_at = list(map(resolved_at, questions))
        for published_at, sheet in earlier.sheets(owners):
            self.sheet = self.sheet.followed_by(sheet)
            known_at += [published_at] * len(sheet.questions)
        self._order, self.times = sorted(range(len(known_at)), key=known_at.__getitem__), sorted(known_at)

    def learn(self, count: int | None = None) -> crowd.Weights:
        """From the first so many to resolve, or from all."""
        sheet = self.sheet if count is None else self.sheet.take(sorted(self._order[:count]))
        return crowd.learn(sheet, device=setting("DEVICE"))


def resolved_at(question: Question) -> datetime:
    assert question.resolution
    return question.resolution.resolved_at


def current_weights(
    tournament: Tournament, owners: Owners, still_working: Callable[[], None]
) -> tuple[crowd.Weights, CrowdWeights | None]:
    """The weights, and a row to store if they are new."""
    earlier = EarlierRounds(tournament)
    basis = {"revision": tournament.public_revision, "excluded": owners.left_out, "earlier": earlier.digest}
    stored = CrowdWeights.objects.filter(tournament=tournament).first()
    if stored and all(getattr(stored, name) == value for name, value in basis.items()):
        places = np.frombuffer(stored.places, FLOATS)
        return crowd.Weights(stored.outcomes, places, stored.field, np.array(stored.mix)), None
    weights = PublicRecord(tournament, owners, earlier, still_working).learn()
    arrays = {"places": weights.places.astype(FLOATS).tobytes(), "mix": weights.mix.tolist()}
    return weights, CrowdWeights(tournament=tournament, **vars(weights) | arrays | basis)


def pool(weights: crowd.Weights, asked: Sequence[tuple[Question, Rows]]) -> Iterator[Said]:
    """What the crowd says on each question, given its forecasts by owner. Unanswered, it has no `owners`."""
    shapes = [SheetQuestion(question.shape.kind, len(rows)) for question, rows in asked]
    forecasts = np.concatenate([rows for _, rows in asked])
    pooled, top = crowd.pool(weights, shapes, forecasts, device=setting("DEVICE")), 0
    for _, rows in asked:
        own, median, unweighted = (each[top : top + len(rows)] for each in vars(pooled).values())
        yield {
            "owners": int(np.count_nonzero(rows[0] != MISSED)),
            "rows": own.tolist(),
            "median": median.tolist(),
            "outcomes": weights.outcomes,
            "by_records": bool(abs(own - unweighted).sum() > abs(unweighted - median).sum()),
        }
        top += len(rows)


def replay(
    tournament: Tournament, wanted: Moments, still_working: Callable[[], None]
) -> Iterator[tuple[Question, datetime, Said]]:
    """The crowd at past moments: the forecasts that stood then, weighted by the outcomes known before then.

    Only an import asks for so many at once that some must use weights from a little earlier.
    """
    owners, standing = Owners(tournament), gather_rows(wanted, lambda done: still_working())
    record = PublicRecord(tournament, owners, EarlierRounds(tournament), still_working)
    by_outcomes = defaultdict(list)
    for question, moments in wanted.items():
        own_outcome = resolved_at(question) if question.resolution and not question.private else None
        for moment, rows in zip(moments, np.split(standing[question.number], len(moments)), strict=True):
            known = bisect_left(record.times, min(moment, own_outcome or moment))
            by_outcomes[known].append((question, moment, rows))
    most = min(MOST_LESSONS, max(2, MOST_CELLS // max(record.sheet.forecasts.size, 1)))
    for counts in np.array_split(sorted(by_outcomes), min(most, len(by_outcomes))):
        weights = record.learn(counts[0])
        turns = [turn for count in counts.tolist() for turn in by_outcomes[count]]
        pooled = pool(
            weights, [(question, owners.one_each(question, at, rows)) for question, at, rows in turns]
        )
        for (question, moment, _), said in zip(turns, pooled, strict=True):
            yield question, moment, said
        still_working()
