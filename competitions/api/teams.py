"""Your team."""

from typing import Any, cast

from rest_framework import serializers
from rest_framework.request import Request

from ..core import limits
from ..core.http import full_url
from ..models import Entrant
from ..people import teams
from ..people.access import Access, profile_of
from ..series.consent import answer_on_entering, is_linked
from .base import Endpoint, Who, operation
from .fields import Text
from .series import EnteringSerializer
from .tournaments import LinkedSerializer


class TeamSerializer(serializers.Serializer):
    name = serializers.CharField()
    members = serializers.ListField(child=serializers.CharField(), help_text="Their display names.")
    link = serializers.CharField(
        allow_null=True, help_text="It joins the team. Null until a member makes one."
    )
    token = serializers.CharField(help_text="The one in that link.")


class JoinedTeamSerializer(TeamSerializer, LinkedSerializer):
    pass


class TeamTokenSerializer(EnteringSerializer):
    token = Text(limits.KEY_LENGTH, help_text="The token in a team's link.")


class Team(Endpoint):
    @operation("read_team", Who.ENTRANT, bots=False, returns=TeamSerializer)
    def get(self, request: Request, access: Access) -> Any:
        """Someone who entered alone is a team of one."""
        return _team(request, cast(Entrant, access.entrant))

    @operation("leave_team", Who.ENTRANT, bots=False, status=204)
    def delete(self, request: Request, access: Access) -> None:
        """If the team has forecast or submitted, you can never enter again. Otherwise you enter alone."""
        teams.leave_team(access.tournament, request.user)


class TeamLink(Endpoint):
    @operation("make_team_link", Who.ENTRANT, bots=False, returns=TeamSerializer)
    def post(self, request: Request, access: Access) -> Any:
        """It ends any earlier one. In a test set, it agrees to a merge with whoever uses it."""
        return _team(request, teams.renew_team_link(access.tournament, request.user))


class TeamJoining(Endpoint):
    @operation("join_team", Who.ACCOUNT, body=TeamTokenSerializer(), returns=JoinedTeamSerializer)
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """Before you forecast. In a test set, until its original deadline, your whole entry merges into the
        team, which chooses finals again. Unless entry is open, join the tournament first.
        """
        team = teams.join_team(access.tournament, request.user, body["token"])
        answer_on_entering(access.tournament, request.user, linked=body["linked_in_series"])
        return _team(request, team) | {"linked_in_series": is_linked(access.tournament, request.user)}


def _team(request: Request, entrant: Entrant) -> dict[str, Any]:
    path = teams.team_path(entrant)
    return {
        "name": entrant.name,
        "members": [str(profile_of(user)) for user in teams.members_of(entrant)],
        "link": path and full_url(request, path),
        "token": entrant.team_token,
    }
