"""Peer log score: ln of the chance given to the outcome, less the mean of the others who answered."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..errors import Refused
from ..grid import LOSS_SCALE, SCALE
from ..lines import Facts, Forecasts, Line
from ..logs import LOG_SCALE, log_chance
from ..mechanism import Mechanism, Tally
from ..options import MIN_COVERAGE, Options

if TYPE_CHECKING:
    from ..kernels.loaded import LoadedSheet


def _others(loaded: LoadedSheet) -> NDArray[np.int64]:
    """How many others an entrant is set against on each turn. 0 leaves a turn out."""
    chanced = np.array([bool(question.maths.least_chance) for question in loaded.sheet.questions], bool)
    if len(chanced) and not chanced.any():
        raise Refused("The peer log score needs binary or choice questions, or distributions.")
    return np.maximum(loaded.answerers - 1, 0) * chanced.repeat(loaded.live)


def compute(loaded: LoadedSheet, options: Options) -> Tally:
    from ..kernels.peer_points import peer_points

    others = _others(loaded)
    totals, sums = peer_points(loaded, others)
    scores = totals / (max(loaded.questions, 1) * loaded.sheet.checkpoints * LOG_SCALE)
    return Tally(totals, scores, highest_total_wins=True, details={"others": others, "sums": sums})


def question_points(loaded: LoadedSheet, options: Options) -> Iterator[Any]:
    from ..kernels.peer_points import block_points

    return loaded.by_question(block_points(loaded, _others(loaded)))


def explain(workings: Facts, column: int, forecasts: Forecasts) -> list[Line]:
    outcomes = workings.by_question(workings.outcomes)
    pairs = list(zip(workings.kinds, forecasts, outcomes, strict=True))
    logs = log_chance(
        [max(kind.chance(given, y), kind.least_chance or 1) if given else SCALE for kind, given, y in pairs]
    )
    lines = []
    for index, (kind, forecast, outcome) in enumerate(pairs):
        own, others = int(logs[index]), int(workings.details["others"][index])
        counts = forecast is not None and others and workings.field[column]
        points = own + own // others - int(workings.details["sums"][index]) // others if counts else 0
        loss = kind.loss(forecast, outcome) / LOSS_SCALE
        lines.append(Line(outcome, loss, points / (workings.questions * LOG_SCALE)))
    return lines


MECHANISM = Mechanism(
    name="peer_log",
    title="Peer log",
    summary="The chance that you gave to what happened is set against the others', "
    "by the log score that Metaculus and ACX use, so a question that takes one number counts for nothing.",
    meaning="The score is how much more likely than the others an entrant said the true outcomes were. "
    "Zero is average.",
    strength="It adjusts for how hard each question was, so entrants who answered different ones compare.",
    weakness="One confident miss can outweigh many good forecasts.",
    score_label="Peer score",
    options=(MIN_COVERAGE,),
    higher_wins=True,
    takes_checkpoints=True,
    copying_pays=False,
    compute=compute,
    explain=explain,
    question_points=question_points,
    rests_on_losses=False,
)
