"""What a host does once a test set's deadline has passed."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from ...formats.submissions.deadline import open_private_board, why_not_extended
from ...models import Tournament
from ...people.access import Access
from ..base import Endpoint, Who, operation
from ..fields import Moment


class PrivateBoardSerializer(serializers.Serializer):
    opened_at = Moment(allow_null=True)
    can_extend = serializers.BooleanField(help_text="Whether the tournament's `closes_at` can still move.")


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


def _opening(tournament: Tournament) -> Any:
    facts = {"opened_at": tournament.test_set.opened_at, "can_extend": not why_not_extended(tournament)}
    return PrivateBoardSerializer(facts).data
