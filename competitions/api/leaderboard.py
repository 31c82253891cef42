from collections.abc import Iterable, Sequence
from typing import Any, cast

from django.http import Http404
from rest_framework import serializers
from rest_framework.request import Request

from scoring import registry

from ..models import Entrant, Scope, Tournament
from ..selectors import boards
from ..selectors.access import Access
from ..selectors.boards import LoadedBoard
from .base import Endpoint, Who, operation
from .fields import Choice, Moment, Text
from .paging import Paged, PageSerializer, paged

MOMENT = Moment()


class BoardQuery(serializers.Serializer):
    board = Choice(Scope.values, required=False, help_text="Public by default, and private once published.")
    mechanism = Choice(list(registry.mechanisms()), required=False, help_text="The official one by default.")


class BoardFilter(BoardQuery, Paged):
    search = Text(200, required=False, help_text="Part of a name.")


class BoardSerializer(serializers.Serializer):
    board = Choice(Scope.values)
    revision = serializers.IntegerField(help_text="It rises with each new board. 0 before the first.")
    updating = serializers.BooleanField(help_text="A newer board is on its way.")
    scored_at = Moment(allow_null=True)
    question_count = serializers.IntegerField()
    mechanism = serializers.CharField(help_text="The one shown: standard, if yours cannot score this board.")
    refusal = serializers.CharField(allow_null=True, help_text="Why yours cannot.")


class EntrySerializer(serializers.Serializer):
    forecaster = serializers.CharField()
    rank = serializers.IntegerField(allow_null=True, help_text="Null for one who is scored but not ranked.")
    score = serializers.FloatField()
    answered = serializers.IntegerField()
    number = serializers.IntegerField()
    is_bot = serializers.BooleanField()
    movement = serializers.IntegerField(help_text="Places gained since the last board.")
    other_ranks = serializers.DictField(
        child=serializers.IntegerField(allow_null=True), help_text="By mechanism."
    )


class LeaderboardSerializer(PageSerializer, BoardSerializer):
    results = EntrySerializer(many=True)


class OwnEntrySerializer(BoardSerializer):
    entry = EntrySerializer()
    position = serializers.IntegerField(help_text="Its row on the board, from 1.")


class Leaderboard(Endpoint):
    @operation("read_leaderboard", Who.ANYONE, query=BoardFilter(), returns=LeaderboardSerializer)
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Best first. Only hosts see the private board before the result is published."""
        board, facts = _chosen(access, query)
        if board is None or not board.question_count:
            return paged(request, [], list) | facts
        tournament, mechanism = access.tournament, facts["mechanism"]
        standings = board.standings[mechanism]
        positions: Sequence[int] = range(len(standings.order))
        if query.get("search"):
            positions = boards.matching_positions(tournament, standings, query["search"])
        return paged(request, positions, lambda page: _entries(tournament, board, mechanism, page)) | facts


class OwnEntry(Endpoint):
    @operation("read_own_entry", Who.ENTRANT, query=BoardQuery(), returns=OwnEntrySerializer)
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Your row of a board. Not found until you have a score on it."""
        board, facts = _chosen(access, query)
        mechanism, number = facts["mechanism"], cast(Entrant, access.entrant).number
        position = board.standings[mechanism].position_of(number) if board and board.question_count else None
        if board is None or position is None:
            raise Http404("You have no score on this board.")
        [entry] = _entries(access.tournament, board, mechanism, [position])
        return {"entry": entry, "position": position + 1} | facts


def _chosen(access: Access, query: dict[str, Any]) -> tuple[LoadedBoard | None, dict[str, Any]]:
    tournament = access.tournament
    scope = query.get("board") or (Scope.PRIVATE if tournament.published_at else Scope.PUBLIC)
    wanted = query.get("mechanism", tournament.mechanism)
    board = boards.current_board(access, scope)
    scored = board is not None and board.question_count > 0
    return board, {
        "board": scope,
        "revision": board.revision if board else 0,
        "updating": boards.newer_board_coming(tournament, scope, board),
        "scored_at": MOMENT.to_representation(board.created_at) if board else None,
        "question_count": board.question_count if board else 0,
        "mechanism": board.shown_mechanism(wanted) if board and scored else wanted,
        "refusal": board.refusals.get(wanted) if board and scored else None,
    }


def _entries(
    tournament: Tournament, board: LoadedBoard, mechanism: str, positions: Iterable[int]
) -> list[dict[str, Any]]:
    others = {name: standings for name, standings in board.standings.items() if name != mechanism}
    previous = boards.load_board(board.previous_id).standings.get(mechanism) if board.previous_id else None
    entries = []
    for row in boards.rows_at(tournament, board, mechanism, positions):
        before = previous.rank_of(row.number) if previous else None
        entries.append(
            {
                "forecaster": row.name,
                "rank": row.rank,
                "score": row.score,
                "answered": row.answered,
                "number": row.number,
                "is_bot": row.is_bot,
                "movement": before - row.rank if before and row.rank else 0,
                "other_ranks": {name: standings.rank_of(row.number) for name, standings in others.items()},
            }
        )
    return entries
