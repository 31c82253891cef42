"""Hosts put entrants in groups. The groups themselves are a setting of the tournament."""

from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from ..core import limits
from ..core.costly_work import READING_FILES
from ..people.access import Access
from ..people.entrants import entrant_numbered
from ..slices.assigning import set_group, set_groups
from ..slices.lists import read_list
from ..tables.source import Source
from .base import Endpoint, FileEndpoint, Who, operation
from .fields import Body, Text
from .tournaments import EntrantSerializer


class EntrantGroupSerializer(Body):
    group = Text(limits.GROUP_LENGTH, allow_blank=True, help_text="One of `groups`, or empty for none.")


class AssignedSerializer(serializers.Serializer):
    entrants = serializers.IntegerField(help_text="How many had their group set.")
    waiting = serializers.IntegerField(help_text="Addresses that will get theirs on joining.")
    new_groups = serializers.ListField(child=serializers.CharField())


class EntrantGroup(Endpoint):
    @operation("set_entrant_group", Who.HOST, body=EntrantGroupSerializer(), returns=EntrantSerializer)
    def put(self, request: Request, access: Access, number: int, body: dict[str, Any]) -> Any:
        """A group moves no score, so it can change at any stage."""
        entrant = entrant_numbered(access.tournament, number)
        set_group(entrant, body["group"], host=request.user)
        return EntrantSerializer(entrant).data


class GroupList(FileEndpoint):
    @operation("set_groups", Who.HOST, takes_file=True, returns=AssignedSerializer)
    def post(self, request: Request, access: Access, source: Source) -> Any:
        """From a table with a `group` column, and an `email` or a `forecaster` column. It adds new groups."""
        with READING_FILES.admit():
            rows = read_list(access.tournament, source)
        return set_groups(access.tournament, rows, host=request.user)._asdict()
