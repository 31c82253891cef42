"""What hosts see of entrants, and decide about them."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponseBase
from rest_framework import serializers
from rest_framework.request import Request

from ..boards.gradebook import gradebook
from ..boards.roster import roster_rows
from ..core import limits
from ..core.http import csv_download, full_url
from ..models import Entrant
from ..people.access import Access
from ..people.claims import issue_claim_link
from ..people.entrants import (
    approve_entrant,
    disqualify_entrant,
    entrant_numbered,
    label_bot,
    remove_entrant,
    roster,
)
from ..people.groups import known_group
from ..people.host_actions import log_export
from ..people.teams import members_for_hosts, remove_member
from .base import Endpoint, Who, operation
from .fields import Body, Choice, Flag, Text
from .paging import Paged, each, page_of, paged
from .tournaments import EntrantSerializer

DECISIONS: dict[str, Callable[..., None]] = {
    Entrant.Status.ACTIVE.value: approve_entrant,
    Entrant.Status.REMOVED.value: remove_entrant,
    Entrant.Status.DISQUALIFIED.value: disqualify_entrant,
}


class RosterEntrySerializer(EntrantSerializer):
    contact = serializers.CharField(help_text="An e-mail address, if there is one.")
    claimable = serializers.BooleanField(help_text="Imported, and not claimed yet.")
    walk_in = serializers.BooleanField(help_text="Joined with a nickname, and has no account yet.")
    answered = serializers.IntegerField(help_text="Questions that they forecast, or their submissions.")
    rank = serializers.IntegerField(
        allow_null=True, help_text="Official: as drawn, or on the private board once that is up to date."
    )


class RosterFilter(Paged):
    status = Choice(Entrant.Status.values, required=False)
    group = Text(limits.GROUP_LENGTH, required=False)
    search = Text(200, required=False, help_text="Part of a name or an e-mail address.")


class DecisionSerializer(Body):
    status = Choice(list(DECISIONS))
    reason = Text(limits.NOTE_LENGTH, required=False, help_text="Needed to remove or disqualify.")


class LabelSerializer(Body):
    is_bot = Flag()
    reason = Text(limits.NOTE_LENGTH)


class MemberSerializer(serializers.Serializer):
    id = serializers.CharField()
    name = serializers.CharField()
    contact = serializers.CharField()


class MemberRemovalSerializer(Body):
    member = Text(limits.KEY_LENGTH, help_text="The `id` of one of the entry's members.")
    reason = Text(limits.NOTE_LENGTH)


class ClaimLinkSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    name = serializers.CharField()
    url = serializers.CharField(help_text="Whoever opens it first takes the entry.")
    token = serializers.CharField(help_text="The same, for a claim through the API.")


class Roster(Endpoint):
    @operation("list_entrants", Who.HOST, query=RosterFilter(), returns=page_of(RosterEntrySerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Those awaiting approval come first."""
        entrants = roster(access.tournament, query.get("search", ""))
        if "status" in query:
            entrants = entrants.filter(status=query["status"])
        if "group" in query:
            entrants = entrants.filter(group=known_group(access.tournament, query["group"]))
        return paged(request, entrants, lambda page: _shown(access, page))


class Gradebook(Endpoint):
    @operation("export_gradebook", Who.HOST, returns={(200, "text/csv"): str})
    def get(self, request: Request, access: Access) -> HttpResponseBase:
        """A row for each person, whether or not they took part. A team's members each have its figures."""
        log_export(access.tournament, "roster", host=request.user)
        return csv_download(f"{access.tournament.slug}-roster.csv", *gradebook(access))


class OneEntrant(Endpoint):
    @operation("read_entrant", Who.HOST, returns=RosterEntrySerializer)
    def get(self, request: Request, access: Access, number: int) -> Any:
        """One row of the roster."""
        return _shown(access, [entrant_numbered(access.tournament, number)])[0]


class Decision(Endpoint):
    @operation("set_entrant_status", Who.HOST, body=DecisionSerializer(), returns=RosterEntrySerializer)
    def put(self, request: Request, access: Access, number: int, body: dict[str, Any]) -> Any:
        """Approve, reinstate, remove or disqualify. The boards are scored again if they can move."""
        entrant = entrant_numbered(access.tournament, number)
        DECISIONS[body["status"]](entrant, host=request.user, reason=body.get("reason", ""))
        return _shown(access, [entrant])[0]


class BotLabel(Endpoint):
    @operation("label_bot", Who.HOST, body=LabelSerializer(), returns=RosterEntrySerializer)
    def put(self, request: Request, access: Access, number: int, body: dict[str, Any]) -> Any:
        """The rules say whether a bot can be ranked."""
        entrant = entrant_numbered(access.tournament, number)
        label_bot(entrant, body["is_bot"], host=request.user, reason=body["reason"])
        return _shown(access, [entrant])[0]


class Members(Endpoint):
    @operation("list_members", Who.HOST, query=Paged(), returns=page_of(MemberSerializer))
    def get(self, request: Request, access: Access, number: int, query: dict[str, Any]) -> Any:
        """The people in an entry."""
        members = members_for_hosts(entrant_numbered(access.tournament, number))
        return paged(request, members, each(MemberSerializer))


class MemberRemoval(Endpoint):
    @operation("remove_member", Who.HOST, body=MemberRemovalSerializer(), status=204)
    def post(self, request: Request, access: Access, number: int, body: dict[str, Any]) -> None:
        """The team keeps its work. If it has any, the member can never enter again."""
        entrant = entrant_numbered(access.tournament, number)
        remove_member(entrant, body["member"], host=request.user, reason=body["reason"])


class ClaimLink(Endpoint):
    @operation("issue_claim_link", Who.HOST, returns=ClaimLinkSerializer, status=201)
    def post(self, request: Request, access: Access, number: int) -> Any:
        """A link that lets an imported entrant take over their entry. It ends any earlier one."""
        entrant = entrant_numbered(access.tournament, number)
        path = issue_claim_link(entrant, host=request.user)
        return {
            "number": number,
            "name": entrant.name,
            "url": full_url(request, path),
            "token": path.split("/")[-2],
        }


def _shown(access: Access, entrants: list[Entrant]) -> Any:
    rows = [
        vars(row.entrant)
        | {"walk_in": row.entrant.is_walk_in}
        | {"contact": row.contact, "answered": row.answered, "rank": row.place}
        for row in roster_rows(access, entrants)
    ]
    return RosterEntrySerializer(rows, many=True).data
