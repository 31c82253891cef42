"""After a test set's deadline: opening the private board, and releasing targets."""

from typing import Any

from django.http import HttpResponseBase
from rest_framework import serializers
from rest_framework.request import Request

from ...formats.submissions import rounds
from ...formats.submissions.deadline import open_private_board, why_not_extended
from ...models import Tournament
from ...people.access import Access
from ..base import Endpoint, Who, operation
from ..fields import Moment


class PrivateBoardSerializer(serializers.Serializer):
    opened_at = Moment(allow_null=True)
    can_extend = serializers.BooleanField(help_text="Whether the tournament's `closes_at` can still move.")


class RoundsSerializer(serializers.Serializer):
    released = serializers.IntegerField(help_text="Private targets, so far.")
    new = serializers.IntegerField(help_text="Those that the next release would add.")
    corrected = serializers.IntegerField(help_text="Targets that have changed since the last release.")


class PrivateBoard(Endpoint):
    @operation("read_private_board", Who.HOST, returns=PrivateBoardSerializer)
    def get(self, request: Request, access: Access) -> Any:
        """Whether it has been opened. Its rows are on the leaderboard."""
        return _opening(access.tournament)

    @operation("open_private_board", Who.HOST, returns=PrivateBoardSerializer)
    def post(self, request: Request, access: Access) -> Any:
        """After the deadline, score the finals for hosts to see. The deadline can then never be extended."""
        open_private_board(access.tournament, host=request.user)
        return _opening(access.tournament)


class Rounds(Endpoint):
    @operation("read_rounds", Who.HOST, returns=RoundsSerializer)
    def get(self, request: Request, access: Access) -> Any:
        """How many targets have been released, and what the next release would give out."""
        return _rounds(access.tournament)

    @operation("release_round", Who.HOST, returns=RoundsSerializer)
    def post(self, request: Request, access: Access) -> Any:
        """Give out every private target that the solution has now, for good. The public board follows. It
        needs `targets_in_rounds`, and opens the private board too.
        """
        rounds.release_round(access.tournament, host=request.user)
        return _rounds(access.tournament)


class ReleasedTargets(Endpoint):
    @operation("download_released_targets", Who.ANYONE, returns={(200, "text/csv"): str})
    def get(self, request: Request, access: Access) -> HttpResponseBase:
        """Not found until the first round."""
        return rounds.released_download(access.tournament)


def _rounds(tournament: Tournament) -> Any:
    facts = vars(rounds.next_round(tournament)) | {"released": rounds.released_count(tournament)}
    return RoundsSerializer(facts).data


def _opening(tournament: Tournament) -> Any:
    facts = {"opened_at": tournament.test_set.opened_at, "can_extend": not why_not_extended(tournament)}
    return PrivateBoardSerializer(facts).data
