"""The official board, cut by a topic, a group or both. A slice is listed as any board is."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scoring import registry
from scoring.analysis.by_topic import TopicScores, topic_mechanism
from scoring.analysis.resampling import FEWEST_QUESTIONS
from scoring.scores import rank_lowest_first

from ..boards.reading import LoadedBoard, LoadedRanking
from ..boards.topics import load_topic
from ..core.errors import Conflict, Invalid
from ..models import Analysis, Tournament
from ..people.groups import known_group

NO_PRIZE = "This is a slice of the board, and decides no prize."
NOBODY = LoadedRanking(np.zeros(0, np.int32), np.zeros(0), np.zeros(0, np.int32), 0)


@dataclass(frozen=True, kw_only=True)
class Slice(LoadedBoard):
    """It has one ranking, and no movement or rank intervals."""

    topic: str
    group: str
    overall: LoadedRanking  # the official one that it was cut from
    pending: bool  # the topic's scores are on their way, so it is empty

    @property
    def provisional(self) -> bool:
        return self.question_count < FEWEST_QUESTIONS

    def require_ready(self) -> None:
        """For the API and the CSV, where an empty slice could pass for the real one."""
        if self.pending:
            raise Conflict("not_ready", "This board's topics are being scored. Try again in a moment.")


def slice_of(
    tournament: Tournament, board: LoadedBoard | None, wanted: str, topic: str, group: str
) -> Slice | None:
    """None if there is no board, or nothing to cut it by. `wanted` is the mechanism that was asked for.

    It knows only the board's own topics, so whoever may see the board may see this.
    """
    group = known_group(tournament, group)
    if board is None or not (topic or group):
        return None
    mechanism = board.shown_mechanism(tournament.mechanism)
    if board.shown_mechanism(wanted) != mechanism:
        raise Invalid("not_official", "Only the official mechanism's board has slices.", item="mechanism")
    overall = ranking = board.rankings[mechanism]
    fields: dict[str, Any] = vars(board) | {"previous_id": None, "has_sheet": False, "pending": False}
    if topic:
        mechanism, scores = topic_mechanism(mechanism), _topic_scores(board, topic)
        if scores is None:
            ranking, fields["pending"] = NOBODY, True
        else:
            ranking = _on_topic(overall, scores, registry.get(mechanism).higher_wins)
            fields |= {"question_count": scores.questions, "answered": scores.answered}
    if group:
        members = tournament.entrants.filter(group=group).values_list("number", flat=True)
        ranking = _among(ranking, list(members))
    fields["rankings"] = {mechanism: ranking}
    return Slice(**fields, topic=topic, group=group, overall=overall)


def _topic_scores(board: LoadedBoard, topic: str) -> TopicScores | None:
    """None while they are on their way."""
    if board.topics is None:
        message = "An earlier release scored this board, so it cannot be cut by topic. Its next one can."
        raise Conflict("no_topics", message, item="topic")
    if topic not in board.topics:
        raise Invalid("unknown_topic", "This board has no slice for that topic.", item="topic")
    try:
        scores = load_topic(board.id, board.topics.index(topic))
    except Analysis.DoesNotExist:
        return None
    if scores is None:
        raise Conflict("no_topics", "The official mechanism could not score this topic.", item="topic")
    return scores


def _on_topic(overall: LoadedRanking, topic: TopicScores, higher_wins: bool) -> LoadedRanking:
    """Those on the board who answered some of the topic. Its guests are the board's."""
    numbers = np.sort(overall.order[topic.answered[overall.order] > 0])
    scores = topic.scores[numbers]
    return _ranked(overall, numbers, scores, -scores if higher_wins else scores)


def _among(ranking: LoadedRanking, members: list[int]) -> LoadedRanking:
    """It goes by their ranks, because scores that are shown alike may not be tied."""
    kept = np.isin(ranking.order, members)
    return _ranked(ranking, ranking.order[kept], ranking.scores[kept], ranking.ranks[ranking.order[kept]])


def _ranked(
    whole: LoadedRanking, numbers: NDArray[np.int32], scores: NDArray[np.float64], keys: NDArray[Any]
) -> LoadedRanking:
    """Rank by their `keys`, lowest first, those of these entrants whom the whole ranks."""
    ranks, is_ranked = np.zeros_like(whole.ranks), whole.ranks[numbers] > 0
    ranks[numbers[is_ranked]] = rank_lowest_first(keys[is_ranked])
    order = np.argsort(np.where(is_ranked, ranks[numbers], len(ranks) + 1), kind="stable")
    return LoadedRanking(numbers[order], scores[order], ranks, int(is_ranked.sum()))
