"""The short code, the door and nicknames. Walk-ins themselves have no token, and so no part in the API."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from ...core import limits
from ...people.access import Access
from ...people.entrants import entrant_numbered
from ...walk_ins.codes import replace_code
from ...walk_ins.joining import lock_door, rename_walk_in
from ...walk_ins.ways_in import way_in
from ..base import Endpoint, Who, operation
from ..fields import Body, Flag, Text
from ..tournaments import EntrantSerializer


class DoorSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="People type it on the front page, in any case.")
    url = serializers.CharField(help_text="The short address, which the QR code holds.")
    locked = serializers.BooleanField(help_text="To new walk-ins.")


class DoorChangeSerializer(Body):
    locked = Flag(required=False)
    new_code = Flag(required=False, help_text="Replace the code. The old one stops working.")


class NicknameSerializer(Body):
    name = Text(limits.NICKNAME_LENGTH)


class Door(Endpoint):
    @operation("read_door", Who.HOST, returns=DoorSerializer)
    def get(self, request: Request, access: Access) -> Any:
        """How a room gets in."""
        return _door(request, access)

    @operation("change_door", Who.HOST, body=DoorChangeSerializer(), returns=DoorSerializer)
    def patch(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """Those who have joined stay in, and people with accounts can join through a locked door."""
        if "locked" in body:
            lock_door(access.tournament, body["locked"], host=request.user)
        if body.get("new_code"):
            replace_code(access.tournament, host=request.user)
        return _door(request, access)


class Nickname(Endpoint):
    @operation("rename_walk_in", Who.HOST, body=NicknameSerializer(), returns=EntrantSerializer)
    def put(self, request: Request, access: Access, number: int, body: dict[str, Any]) -> Any:
        """Any other entry is refused, since its owner names it."""
        entrant = entrant_numbered(access.tournament, number)
        rename_walk_in(entrant, body["name"], host=request.user)
        return EntrantSerializer(entrant).data


def _door(request: Request, access: Access) -> Any:
    way = way_in(request, access.tournament)
    return {"code": way.code, "url": way.url, "locked": access.tournament.door_locked}
