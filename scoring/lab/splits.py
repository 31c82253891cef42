"""One random division of a tournament's questions into those that are scored and those held out."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import registry
from ..engine import question_losses
from ..grid import LOSS_SCALE, MISSED, Floats
from ..scores import Scores
from ..sheet import Sheet
from .running import generator
from .statistics import midranks, pearson
from .winners import win_chances

FEWEST_ENTRANTS = 3
FEWEST_TO_CORRELATE = 10  # among fewer entrants, a correlation is mostly noise


class Measures(NamedTuple):
    """NaN where a split cannot tell."""

    pearson: float = math.nan
    spearman: float = math.nan
    winner_loss: float = math.nan
    average_loss: float = math.nan
    k: float = math.nan


def held_out_losses(losses: Floats) -> Floats:
    """Each entrant's loss from (questions, entrants), in which NaN is missed. NaN if there is none.

    It is their mean lead or lag against the others' loss on what they answered, plus the field's mean loss.
    So picking easy questions gains nothing, and on a full matrix it is their plain mean loss.
    """
    losses = losses[(~np.isnan(losses)).sum(axis=1) > 1]  # alone, there is no field to compare with
    answered = (~np.isnan(losses)).sum(axis=0)
    if not answered.any():
        return np.full(len(answered), np.nan)
    field = np.nanmean(losses, axis=1, keepdims=True)
    return np.nansum(losses - field, axis=0) / np.where(answered, answered, np.nan) + field.mean()


def answered_losses(sheet: Sheet) -> Floats:
    """(questions, entrants): loss against the outcome, NaN where missed."""
    widths, scale = sheet.widths(), LOSS_SCALE * sheet.checkpoints
    missed = sheet.averaged().forecasts[widths.cumsum() - widths] == MISSED
    return np.where(missed, np.nan, question_losses(sheet, "standard", device="cpu") / scale)


class Split:
    """Training sets of every size share the held-out questions, and a larger one contains a smaller."""

    def __init__(self, sheet: Sheet, losses: Floats, test: int, entrants: int, seed: int, index: int) -> None:
        self.rng = generator(seed, index)
        held_out, self.questions = np.split(self.rng.permutation(len(losses)), [test])
        losses = losses[held_out]
        if entrants < losses.shape[1]:
            columns = self.rng.permutation(losses.shape[1])[:entrants]
            sheet, losses = sheet.take(entrants=columns), losses[:, columns]
        self.sheet = sheet
        self.loss = held_out_losses(losses)
        self.has_loss = ~np.isnan(self.loss)
        # Rounding keeps equal losses tied whatever order they were added in.
        self.loss_order: NDArray[np.int64] = np.unique(self.loss.round(12), return_inverse=True)[1]

    def training(self, size: int) -> Sheet:
        return self.sheet.take(questions=self.questions[:size])

    def measure(self, training: Sheet, scores: Scores) -> Measures:
        """Compare a training board with held-out loss, among the entrants who have both."""
        compared = self.has_loss & (scores.ranks > 0)
        loss, ranks = self.loss[compared], scores.ranks[compared]
        if len(loss) < FEWEST_ENTRANTS:
            return Measures()
        mechanism = registry.get(scores.mechanism)
        wins = (
            win_chances(training, scores, self.rng)[compared] if mechanism.lottery else ranks == ranks.min()
        )
        correlations = (
            pearson(scores.scores[compared] * (-1 if mechanism.higher_wins else 1), loss),
            pearson(midranks(ranks), midranks(self.loss_order[compared])),
        )
        return Measures(
            *(correlations if len(loss) >= FEWEST_TO_CORRELATE else (math.nan, math.nan)),
            (wins * loss).sum() / wins.sum() if wins.any() else math.nan,
            loss.mean(),
            scores.options.get("k", math.nan),
        )
