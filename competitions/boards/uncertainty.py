"""How sure a board is. Whoever may see a board may see this, and it depends on that board alone."""

import io
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from scoring import registry
from scoring.analysis import Odds, Uncertainty
from scoring.analysis.resampling import CLEAR_LEAD, FEWEST_QUESTIONS

from ..models import Analysis
from .reading import LoadedBoard

INTERVAL_FIGURES = ("best_rank", "worst_rank", "share_led")
ODDS_FIGURES = ("chance", "chance_error")


@dataclass(frozen=True)
class BoardUncertainty:
    """The rank intervals or the odds of one board under one mechanism."""

    figures: tuple[str, ...] = ()  # what each ranked entrant has, or will have
    provisional: bool = False
    intervals: Uncertainty | None = None
    odds: Odds | None = None
    of_peers: bool = False  # whether the mechanism compares entrants with each other
    crowd_score: float | None = None  # the same analysis finds it

    @property
    def pending(self) -> bool:
        return bool(self.figures) and not (self.intervals or self.odds)

    @property
    def too_close_to_call(self) -> bool | None:
        return self.intervals.too_close_to_call if self.intervals else None

    @property
    def method(self) -> str | None:
        if self.intervals:
            fixed = "References and weights are held fixed. " * self.of_peers
            return (
                f"The field was ranked again on {self.intervals.resamples:,} resamples of the board's "
                "questions or rows, drawn with replacement from a fixed seed. A rank interval leaves out the "
                f"best 5% and the worst 5% of an entrant's ranks. {fixed}"
                "Questions or rows are treated as independent. A board is too close to call if its leader "
                f"comes first in under {CLEAR_LEAD:.0%} of the resamples."
            )
        if self.odds and self.odds.trials:
            return (
                f"The lotteries were played {self.odds.trials:,} times from a fixed seed to estimate each "
                "chance, and ± is one standard error, so chances that close cannot be told apart. "
                "Ranks follow the scores, which are exact. The plays have no part in the draw."
            )
        return "These chances are exact: no simulation was needed." if self.odds else None

    def of(self, number: int, rank: int | None) -> dict[str, Any]:
        return self.of_each([number], [rank])[0]

    def of_each(self, numbers: list[int], ranks: list[int | None]) -> list[dict[str, Any]]:
        """Entrants' figures, each None while it is pending or if they are unranked."""
        blank = dict.fromkeys(self.figures)
        arrays: list[NDArray[Any]]
        if self.intervals:
            arrays = [self.intervals.best, self.intervals.worst, self.intervals.leads]
        elif self.odds:
            arrays = [self.odds.chances, self.odds.errors]
        else:
            return [blank] * len(numbers)
        rows = zip(ranks, *(array[numbers].tolist() for array in arrays), strict=True)
        return [dict(zip(self.figures, values, strict=True)) if rank else blank for rank, *values in rows]


def figures_for(mechanism: str) -> tuple[str, ...]:
    known = registry.get(mechanism)
    if known.lottery:
        return () if known.score_is_chance else ODDS_FIGURES
    return INTERVAL_FIGURES if known.question_losses else ()


def uncertainty_of(board: LoadedBoard | None, mechanism: str) -> BoardUncertainty:
    """A board's uncertainty under a mechanism. It is cached, so it costs a query only while pending."""
    figures = figures_for(mechanism)
    if not (board and board.has_sheet and board.question_count and figures):
        return BoardUncertainty()
    try:
        by_mechanism, crowd_scores = _load(board.id)
        fields = by_mechanism[mechanism]
    except KeyError:  # its analysis failed
        return BoardUncertainty()
    except Analysis.DoesNotExist:
        fields, crowd_scores = None, {}
    if figures == ODDS_FIGURES:
        return BoardUncertainty(figures, odds=Odds(**fields) if fields else None)
    provisional, intervals = (
        board.question_count < FEWEST_QUESTIONS,
        Uncertainty(**fields) if fields else None,
    )
    return BoardUncertainty(
        figures, provisional, intervals, None, mechanism != "standard", crowd_scores.get(mechanism)
    )


@lru_cache(maxsize=16)
def _load(board_id: UUID) -> tuple[dict[str, dict[str, Any]], dict[str, float]]:
    """A board's analysis and the crowd's scores, by mechanism.

    It raises while there is none, so that absence is not cached.
    """
    facts, arrays, scores = Analysis.objects.values_list("facts", "arrays", "crowd_scores").get(pk=board_id)
    with np.load(io.BytesIO(arrays), allow_pickle=False) as stored:
        for key, array in stored.items():
            mechanism, _, field = key.rpartition(".")
            facts[mechanism][field] = array
    return facts, scores
