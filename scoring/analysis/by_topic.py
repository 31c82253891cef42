"""A board's scores, taken apart by topic."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import registry
from ..engine import LossBlocks, with_losses
from ..grid import LOSS_SCALE, MISSED, Floats
from ..logs import LOG_SCALE
from ..sheet import Sheet


class TopicScores(NamedTuple):
    questions: int
    scores: Floats  # (entrants,): the mean over those questions
    answered: NDArray[np.int32]  # (entrants,)


def topic_mechanism(mechanism: str) -> str:
    """The mechanism that scores a topic for this one.

    A lottery's odds are no mean over questions, so it gives way to the standard losses that set them.
    """
    known = registry.get(mechanism)
    return mechanism if (known.question_losses or known.question_points) and not known.lottery else "standard"


def scores_by_topic(
    sheet: Sheet, mechanism: str, topics: Sequence[str], *, device: str = "auto", **options: Any
) -> list[TopicScores]:
    """For each topic, what the whole sheet charges on its questions.

    The field, the panels, the weights and the cost of a miss are all the whole sheet's.
    """
    known, rows = registry.get(topic_mechanism(mechanism)), {topic: at for at, topic in enumerate(topics)}
    row_of = np.array([rows.get(each.topic, len(topics)) for each in sheet.questions])  # the last is spare
    shape = len(topics) + 1, sheet.forecasts.shape[1]

    def add_up(blocks: Callable[[], LossBlocks]) -> NDArray[np.int64]:
        totals = np.zeros(shape, np.int64)
        for questions, charged in blocks():
            for row, each in zip(row_of[questions], charged, strict=True):
                totals[row] += each
        return totals

    totals = with_losses(sheet, known.name, add_up, device, options, or_points=True)
    answered, top = np.zeros(shape, np.int32), 0
    for row, question in zip(row_of, sheet.questions, strict=True):
        start, top = top, top + question.live * question.width
        answered[row] += (sheet.forecasts[start : top : question.width] != MISSED).any(0)
    scale = sheet.checkpoints * (LOSS_SCALE if known.question_losses else LOG_SCALE)
    counts = np.bincount(row_of, minlength=len(topics)).tolist()
    return [TopicScores(counts[at], totals[at] / (counts[at] * scale), answered[at]) for at in rows.values()]
