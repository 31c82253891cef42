"""How near the crowd's forecast comes to outcomes that it was not shown, beside simpler ways to pool."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .. import crowd, registry
from ..engine import score_sheet
from ..grid import MISSED
from ..options import Options, share_units
from ..sheet import Sheet
from ..threads import one_thread
from .evaluation import MOST_SPLITS, sizes
from .running import Progress, check_between, generator, no_progress

TRAIN = (3, 10, 100)


@dataclass(frozen=True)
class CrowdResult:
    """Mean losses on the held-out questions."""

    train: int
    crowd: float
    median: float
    mean: float
    panel: float  # the mean of WOMAC's panel
    ahead: float  # the share of splits on which the crowd beat the median


@dataclass(frozen=True)
class CrowdEvaluation:
    questions: int
    entrants: int
    test: int
    splits: int
    seed: int
    results: list[CrowdResult]


@one_thread()
def evaluate_crowd(
    sheet: Sheet,
    *,
    train: Sequence[int] = (),
    test: int | None = None,
    splits: int = 150,
    seed: int = 0,
    options: Options | None = None,
    progress: Progress = no_progress,
) -> CrowdEvaluation:
    """Learn from 3, 10 and 100 questions, or at most two thirds of them, and hold out the rest."""
    check_between("The number of splits", splits, 1, MOST_SPLITS)
    sheet, cleaned = sheet.averaged(), registry.clean_options(options or {})
    if cleaned["k"] == "auto":
        raise ValueError("Give WOMAC's panel a number for k, such as 0.05.")
    answered = sheet.forecasts[sheet.widths().cumsum() - sheet.widths()] != MISSED
    sheet = sheet.take(questions=np.flatnonzero(answered.any(1)))
    count = len(sheet.questions)
    train = train or [min(size, 2 * count // 3 if test is None else count - test) for size in TRAIN]
    train, test = sizes(count, train, max(count - max(train), 1) if test is None else test)
    losses = np.empty((len(train), splits, 4))
    for split in range(splits):
        held_out, rest = np.split(generator(seed, split).permutation(count), [test])
        asked = sheet.take(questions=held_out)
        losses[:, split] = [_losses(sheet.take(questions=rest[:size]), asked, cleaned) for size in train]
        progress(split + 1, splits)
    results = [
        CrowdResult(size, *own.mean(0).tolist(), ahead=float((own[:, 0] < own[:, 1]).mean()))  # type: ignore[misc]
        for size, own in zip(train, losses, strict=True)
    ]
    return CrowdEvaluation(count, int(answered.any(0).sum()), test, splits, seed, results)


def _losses(known: Sheet, asked: Sheet, options: Options) -> NDArray[np.float64]:
    pooled = crowd.pool(crowd.learn(known, device="cpu"), asked.questions, asked.forecasts, device="cpu")
    forecasts = np.stack([pooled.crowd, pooled.median, *_means(known, asked, options)], 1)
    return score_sheet(Sheet(asked.questions, forecasts, asked.outcomes), "standard", device="cpu").scores


def _means(known: Sheet, asked: Sheet, options: Options) -> Iterator[NDArray[np.int32]]:
    """Of everyone who answered, and then of those among them whom WOMAC would seat."""
    from ..kernels.panels import count_seats

    # Misses are filled in, so that someone who missed every question has a record too.
    neutral = np.concatenate([each.maths.neutral(each.width) for each in known.questions])
    filled = np.where(known.forecasts == MISSED, neutral, known.forecasts)
    totals = score_sheet(Sheet(known.questions, filled, known.outcomes), "standard", device="cpu").totals
    answered = asked.forecasts != MISSED
    records = np.where(answered, totals, np.iinfo(np.int64).max)
    seats = count_seats(answered.sum(1), share_units(options["k"]), options["min_panel"])
    edges = np.take_along_axis(np.sort(records), seats[:, None] - 1, 1)
    for members in answered, records <= edges:
        yield np.floor(asked.forecasts.mean(1, where=members) + 0.5).astype(np.int32)
