"""What a mechanism declares, and what its computation hands back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .lines import Facts, Forecasts, Line
from .lottery.draws import Pool
from .options import Option, Options

if TYPE_CHECKING:
    from .kernels.loaded import LoadedSheet


@dataclass(frozen=True)
class Tally:
    """One number of each sort a column. Those of columns that get no score are ignored."""

    totals: NDArray[np.int64]  # ranks come from these, so that ties are real ties
    scores: NDArray[np.float64]
    highest_total_wins: bool = False
    details: dict[str, NDArray[Any]] = field(default_factory=dict)  # stored for `explain`
    chosen: Options = field(default_factory=dict)  # what was settled from the data, such as k
    remainders: NDArray[np.int64] | None = None  # parts of one, which order equal totals


@dataclass(frozen=True)
class Drawn:
    order: Sequence[int]  # entrant numbers, first place first
    points: Mapping[int, int] = field(default_factory=dict)  # who won each question, where each is drawn


@dataclass(frozen=True, eq=False)
class Odds:
    """Chances of first place. The arrays have one entry an entrant."""

    chances: NDArray[np.float64]
    errors: NDArray[np.float64]  # one standard error
    trials: int  # 0 where the chances are exact


def four_decimals(score: float) -> str:
    return f"{score:z.4f}"


@dataclass(frozen=True, kw_only=True)
class Mechanism:
    name: str
    title: str
    summary: str
    strength: str
    weakness: str
    score_label: str
    compute: Callable[[LoadedSheet, Options], Tally]
    options: tuple[Option, ...] = ()
    meaning: str = ""  # what a score is, for someone who knows no statistics
    higher_wins: bool = False
    lottery: bool = False
    can_be_official: bool = True
    scores_guests: bool = False
    takes_checkpoints: bool = False  # its losses are then in `loaded.loss_scale` units
    copying_pays: bool = True  # so entrants cannot be shown the crowd on an open question
    format_score: Callable[[float], str] = four_decimals
    explain: Callable[[Facts, int, Forecasts], list[Line]] | None = None
    # The line of a question on which nobody loses anything, as a checkpoint that is not live.
    idle_line: Callable[[Facts, int], Line] = lambda workings, column: Line((), 0.0, 0.0)
    # What it settled from this board's data, and why, in a sentence or two.
    account: Callable[[Facts], str] | None = None
    # Raises BadOption for question kinds that it cannot serve under these options.
    check_kinds: Callable[[Options, Set[str]], None] | None = None
    # As charged: a tensor of (questions, entrants) for each block.
    question_losses: Callable[[LoadedSheet, Options], Iterable[Any]] | None = None
    # The same in LOG_SCALE units, where a score is a mean of points and not of losses.
    question_points: Callable[[LoadedSheet, Options], Iterable[Any]] | None = None
    # True where these options need inexact arithmetic, which only the CPU may do.
    needs_cpu: Callable[[Options], bool] = lambda options: False
    # A lottery's order. Without it, there is one race on the `weights`.
    draw: Callable[[Pool], Drawn] | None = None
    # A lottery's chances among the ranked. Without it, or if it gives None, they follow the `weights`.
    odds: Callable[[Pool, np.random.Generator], Odds | None] | None = None
    # For simulations: whether each question has a point to draw, and whether odds are linear in losses.
    draws_points: Callable[[Options], bool] = lambda options: False
    linear_odds: bool = False
    total_note: str = "The figures under “Adds” sum to the score."
    score_is_chance: bool = False
    rests_on_losses: bool = True  # otherwise an explanation shows the chance given to each outcome
    # The fields above that read differently under these options, such as its summary.
    wording: Callable[[Options], Mapping[str, Any]] = lambda options: {}

    def under(self, options: Options) -> Mechanism:
        """As it is described under these options, which may lack any that has its default."""
        return replace(self, **self.wording(options))

    def weights(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        """A lottery's scores as weights. Where the lowest is best, a score is a loss from 0 to 1."""
        return np.fmax(scores if self.higher_wins else 1 - scores, 0)

    def chances(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        """Of winning one race on the weights, from the scores of the ranked."""
        weights = self.weights(scores)
        return weights / weights.sum() if weights.any() else np.full(len(scores), 1 / max(len(scores), 1))
