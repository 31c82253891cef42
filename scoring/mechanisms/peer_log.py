"""Peer log score: ln of the chance given to the outcome, less the mean of the others who answered."""

from __future__ import annotations

from collections.abc import Set
from typing import TYPE_CHECKING

import numpy as np

from ..errors import BadOption
from ..grid import LOSS_SCALE, SCALE
from ..kinds import KINDS
from ..lines import Facts, Forecasts, Line
from ..logs import LOG_SCALE, log_chance
from ..mechanism import Mechanism, Tally
from ..options import MIN_COVERAGE, Options

if TYPE_CHECKING:
    from ..kernels.loaded import LoadedSheet


def check_kinds(options: Options, kinds: Set[str]) -> None:
    if kinds and all(KINDS[kind].has_range for kind in kinds):
        raise BadOption("mechanism", "The peer log score needs binary or choice questions.")


def compute(loaded: LoadedSheet, options: Options) -> Tally:
    from ..kernels.peer_points import peer_points

    numeric = np.array([question.maths.has_range for question in loaded.sheet.questions], bool)
    others = np.where(numeric, 0, np.maximum(loaded.answerers - 1, 0))  # 0 leaves a question out
    totals, sums = peer_points(loaded, others)
    scores = totals / (max(loaded.questions, 1) * LOG_SCALE)
    return Tally(totals, scores, highest_total_wins=True, details={"others": others, "sums": sums})


def explain(workings: Facts, column: int, forecasts: Forecasts) -> list[Line]:
    outcomes = workings.by_question(workings.outcomes)
    pairs = list(zip(workings.kinds, forecasts, outcomes, strict=True))
    logs = log_chance([kind.chance(given, outcome) if given else SCALE for kind, given, outcome in pairs])
    lines = []
    for index, (kind, forecast, outcome) in enumerate(pairs):
        own, others = int(logs[index]), int(workings.details["others"][index])
        counts = forecast is not None and others and workings.field[column]
        points = own + own // others - int(workings.details["sums"][index]) // others if counts else 0
        loss = kind.loss(forecast, outcome) / LOSS_SCALE
        lines.append(Line(outcome, loss, points / (len(pairs) * LOG_SCALE)))
    return lines


MECHANISM = Mechanism(
    name="peer_log",
    title="Peer log",
    summary="The log score relative to the others who answered, for comparison with Metaculus and ACX.",
    strength="It adjusts for how hard each question was, so entrants who answered different ones compare.",
    weakness="One confident miss can outweigh many good forecasts, and numeric questions count for nothing.",
    score_label="Peer score",
    options=(MIN_COVERAGE,),
    higher_wins=True,
    can_be_official=False,
    compute=compute,
    explain=explain,
    check_kinds=check_kinds,
    rests_on_losses=False,
)
