from functools import partial
from typing import Any, cast

from django.http import Http404
from rest_framework import serializers
from rest_framework.request import Request

from scoring import registry

from ..boards.listing import Listing
from ..boards.reading import LoadedBoard, current_board, default_scope, newer_board_coming, require_opened
from ..boards.rows import Row, rows_at
from ..boards.uncertainty import uncertainty_of
from ..core import limits
from ..formats.base import pages_of
from ..models import Entrant, Scope, Tournament
from ..people.access import Access
from ..slices.cutting import NO_PRIZE, Slice, slice_of
from .base import Endpoint, Who, operation
from .fields import Choice, Moment, Text
from .paging import Paged, PageSerializer, paged

MOMENT = Moment()


class BoardQuery(serializers.Serializer):
    board = Choice(Scope.values, required=False, help_text="Public by default, and private once published.")
    mechanism = Choice(list(registry.mechanisms()), required=False, help_text="The official one by default.")


class SliceQuery(BoardQuery):
    topic = Text(limits.TOPIC_LENGTH, required=False, help_text="One of the board's `topics`, for a slice.")
    group = Text(limits.GROUP_LENGTH, required=False, help_text="One of the tournament's `groups`, likewise.")


class BoardFilter(SliceQuery, Paged):
    search = Text(200, required=False, help_text="Part of a name.")


class SliceSerializer(serializers.Serializer):
    topic = serializers.CharField()
    group = serializers.CharField()
    note = serializers.CharField(help_text="It says that a slice decides no prize.")


class BoardSerializer(serializers.Serializer):
    board = Choice(Scope.values)
    revision = serializers.IntegerField(help_text="It rises with each new board. 0 before the first.")
    updating = serializers.BooleanField(help_text="A newer board is on its way.")
    scored_at = Moment(allow_null=True)
    question_count = serializers.IntegerField(help_text="Or a test set's rows.")
    mechanism = serializers.CharField(help_text="The one shown: standard, if yours cannot score this board.")
    refusal = serializers.CharField(allow_null=True, help_text="Why yours cannot.")
    higher_wins = serializers.BooleanField(help_text="Whether a higher score is better.")
    lottery = serializers.BooleanField(help_text="Its ranks are odds: the winner is drawn by lot.")
    passed_over = serializers.ListField(
        child=serializers.IntegerField(),
        help_text="Numbers of those disqualified since a lottery was sealed.",
    )
    provisional = serializers.BooleanField(help_text="It has rank intervals, but under five questions.")
    analysing = serializers.BooleanField(help_text="Its rank intervals, or ELF's chances, are on their way.")
    too_close_to_call = serializers.BooleanField(allow_null=True, help_text="Null without rank intervals.")
    crowd_score = serializers.FloatField(
        allow_null=True,
        help_text="The crowd's, which has no rank. Null while `analysing`, or if it has none.",
    )
    method = serializers.CharField(allow_null=True, help_text="How the intervals or chances were found.")
    topics = serializers.ListField(child=serializers.CharField(), help_text="Those that it can be cut by.")
    slice = SliceSerializer(allow_null=True, help_text="Null for the whole board.")


class EntrySerializer(serializers.Serializer):
    forecaster = serializers.CharField()
    rank = serializers.IntegerField(allow_null=True, help_text="Null for one who is scored but not ranked.")
    overall_rank = serializers.IntegerField(
        required=False, allow_null=True, help_text="In a slice: its rank on the whole official board."
    )
    score = serializers.FloatField()
    answered = serializers.IntegerField()
    number = serializers.IntegerField(allow_null=True, help_text="Null for a baseline.")
    is_bot = serializers.BooleanField()
    is_host = serializers.BooleanField(help_text="A host's own answers, which are never ranked.")
    is_baseline = serializers.BooleanField(help_text="The hosts' own. Only a standard board lists these.")
    after_deadline = serializers.BooleanField(help_text="It is a baseline that was added after the deadline.")
    movement = serializers.IntegerField(
        help_text="Places gained since the last board. Once final, since the public one; 0 for a lottery."
    )
    other_ranks = serializers.DictField(
        child=serializers.IntegerField(allow_null=True), help_text="By mechanism."
    )
    members = serializers.IntegerField(help_text="More than 1 for a team.")
    submissions = serializers.IntegerField(
        required=False, allow_null=True, help_text="On a test set's public board."
    )
    last_submitted_at = Moment(required=False, allow_null=True, help_text="Likewise.")
    # Each is null for a guest, and while the board is `analysing`.
    best_rank = serializers.IntegerField(
        required=False,
        allow_null=True,
        help_text="Standard, WOMAC and blend: the 90% rank interval starts here.",
    )
    worst_rank = serializers.IntegerField(required=False, allow_null=True, help_text="It ends here.")
    share_led = serializers.FloatField(required=False, allow_null=True, help_text="Of the resamples.")
    chance = serializers.FloatField(required=False, allow_null=True, help_text="ELF: of winning.")
    chance_error = serializers.FloatField(required=False, allow_null=True, help_text="One standard error.")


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
        listing = Listing(access.tournament, board, facts["mechanism"], query.get("search", ""))
        return paged(request, listing, partial(_entries, access.tournament, board)) | facts


class OwnEntry(Endpoint):
    @operation("read_own_entry", Who.ENTRANT, query=SliceQuery(), returns=OwnEntrySerializer)
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Your row of a board. Not found until you have a score on it."""
        board, facts = _chosen(access, query)
        mechanism, number = facts["mechanism"], cast(Entrant, access.entrant).number
        position = board.rankings[mechanism].position_of(number) if board and board.question_count else None
        if board is None or position is None:
            raise Http404("You have no score on this board.")
        tournament = access.tournament
        [entry] = _entries(tournament, board, rows_at(tournament, board, mechanism, [position]))
        place = Listing(tournament, board, mechanism).place_of(position)
        return {"entry": entry, "position": place + 1} | facts


def _chosen(access: Access, query: dict[str, Any]) -> tuple[LoadedBoard | None, dict[str, Any]]:
    tournament = access.tournament
    scope = query.get("board") or default_scope(tournament)
    wanted = query.get("mechanism", tournament.mechanism)
    require_opened(access, scope)
    board = current_board(access, scope)
    if sliced := slice_of(tournament, board, wanted, query.get("topic", ""), query.get("group", "")):
        sliced.require_ready()
        board = sliced
    scored = board is not None and board.question_count > 0
    shown = board.shown_mechanism(wanted) if board and scored else wanted
    uncertainty = uncertainty_of(board, shown)
    facts = {
        "board": scope,
        "revision": board.revision if board else 0,
        "updating": newer_board_coming(tournament, scope, board),
        "scored_at": MOMENT.to_representation(board.created_at) if board else None,
        "question_count": board.question_count if board else 0,
        "mechanism": shown,
        "refusal": board.refusals.get(wanted) if board and scored else None,
        "higher_wins": pages_of(tournament).mechanism(shown).higher_wins,
        "lottery": registry.get(shown).lottery,
        "passed_over": board.passed_over if board else (),
        "provisional": uncertainty.provisional,
        "analysing": uncertainty.pending,
        "too_close_to_call": uncertainty.too_close_to_call,
        "crowd_score": uncertainty.crowd_score,
        "method": uncertainty.method,
        "topics": (board and board.topics) or [],
        "slice": sliced and {"topic": sliced.topic, "group": sliced.group, "note": NO_PRIZE},
    }
    return board, facts


def _entries(tournament: Tournament, board: LoadedBoard, rows: list[Row]) -> list[dict[str, Any]]:
    fields: tuple[str, ...] = (
        "rank",
        "score",
        "answered",
        "number",
        "is_bot",
        "is_host",
        "is_baseline",
        "after_deadline",
        "movement",
        "other_ranks",
        "members",
    )
    fields += pages_of(tournament).row_fields(board.scope)
    return [
        {"forecaster": row.name, **{name: getattr(row, name) for name in fields}, **row.figures}
        | ({"number": None} if row.is_baseline else {})
        | ({"overall_rank": board.overall.rank_of(row.number)} if isinstance(board, Slice) else {})
        for row in rows
    ]
