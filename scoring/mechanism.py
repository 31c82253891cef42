"""What a mechanism declares, and what its computation hands back."""

from __future__ import annotations

from collections.abc import Callable, Set
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .options import Option, Options

if TYPE_CHECKING:
    from .kernels.loaded import LoadedSheet
    from .workings import Forecasts, Line, Workings


@dataclass(frozen=True)
class Tally:
    """One number of each sort a column. Those of columns that get no score are ignored."""

    totals: NDArray[np.int64]  # ranks come from these, so that ties are real ties
    scores: NDArray[np.float64]
    highest_total_wins: bool = False
    details: dict[str, NDArray[Any]] = field(default_factory=dict)  # stored for `explain`
    chosen: Options = field(default_factory=dict)  # what was settled from the data, such as k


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
    higher_wins: bool = False
    lottery: bool = False
    can_be_official: bool = True
    scores_guests: bool = False
    format_score: Callable[[float], str] = four_decimals
    explain: Callable[[Workings, int, Forecasts], list[Line]] | None = None
    # Raises BadOption for question kinds that it cannot serve under these options.
    check_kinds: Callable[[Options, Set[str]], None] | None = None
    # (questions, entrants), as charged.
    question_losses: Callable[[LoadedSheet, Options], NDArray[np.int64]] | None = None
    # True where these options need inexact arithmetic, which only the CPU may do.
    needs_cpu: Callable[[Options], bool] = lambda options: False
