"""A board's scores on each of its topics. Its analysis finds them, so that the board waits for nothing."""

import io
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from uuid import UUID

import numpy as np

from scoring.analysis.by_topic import TopicScores

from ..core import limits
from ..core.search import searchable
from ..models import Analysis


def board_topics(of_questions: Iterable[str]) -> list[str]:
    """The topics that a board of these questions can be cut by: the commonest, in alphabetical order."""
    commonest = Counter(filter(None, of_questions)).most_common(limits.SLICED_TOPICS)
    return sorted((topic for topic, _ in commonest), key=searchable)


def pack_topics(topics: list[TopicScores]) -> bytes:
    """Each array is stored apart, so that one topic can be read alone."""
    arrays: dict[str, Any] = {
        f"{at}.{field}": value for at, topic in enumerate(topics) for field, value in topic._asdict().items()
    }
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


@lru_cache(maxsize=64)
def load_topic(board_id: UUID, at: int) -> TopicScores | None:
    """The scores on the topic at this place in `Board.topics`, or None if a plugin failed to give them.

    It raises until the board has been analysed, so that absence is not cached.
    """
    packed = Analysis.objects.values_list("topic_scores", flat=True).get(pk=board_id)
    if packed is None:
        return None
    with np.load(io.BytesIO(packed), allow_pickle=False) as stored:
        return TopicScores(int(stored[f"{at}.questions"]), stored[f"{at}.scores"], stored[f"{at}.answered"])
