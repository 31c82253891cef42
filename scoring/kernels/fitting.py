"""References that weight a panel by a regression: the linear and logistic learners. CPU only."""

from dataclasses import replace

import numpy as np
import torch

from ..grid import MISSED, SCALE
from ..logs import LOG_SCALE, log_odds_table
from ..regression import predict_held_out
from .loaded import LoadedSheet
from .panels import Panels
from .pooling import References

HALF = SCALE // 2


def refit(loaded: LoadedSheet, panels: Panels, pooled: References, logistic: bool) -> References:
    """The block's references, fitted afresh. These learners serve only questions that take one row."""
    whole, insiders = pooled.whole.numpy().copy(), pooled.insiders.numpy().copy()
    columns, members = panels.columns.numpy(), panels.members.numpy()
    questions = loaded.order[panels.block.span]
    rows = np.flatnonzero(loaded.topics == loaded.topics[questions[0]])
    outcomes = loaded.sheet.outcomes[rows] / SCALE
    for index, question in enumerate(questions):
        outer, inner = members[index]
        if not outer.any():
            continue
        forecasts = loaded.sheet.forecasts[np.ix_(rows, columns[inner])]
        forecasts = np.where(forecasts == MISSED, HALF, forecasts)
        features = log_odds_table()[forecasts] / LOG_SCALE if logistic else (forecasts - HALF) / SCALE
        held_out, inside = int(np.searchsorted(rows, question)), np.flatnonzero(outer[inner])
        of_outer, _ = predict_held_out(features[:, inside], outcomes, held_out, inside[:0], logistic)
        of_inner, of_insiders = predict_held_out(features, outcomes, held_out, inside, logistic)
        whole[index, 0] = _to_grid(np.array([of_outer, of_inner]))
        insiders[index, 0, outer] = _to_grid(of_insiders)
    return replace(pooled, whole=torch.from_numpy(whole), insiders=torch.from_numpy(insiders))


def _to_grid(shares: np.ndarray) -> np.ndarray:
    # Fits can land exactly on a half, where float noise would otherwise choose the side.
    return np.floor(np.clip(shares, 0, 1) * SCALE + 0.5001)
