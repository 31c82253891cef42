"""An entry: getting one, and naming it."""

from contextlib import suppress
from typing import Any

from django.db import transaction
from django.http import Http404
from rest_framework import serializers
from rest_framework.request import Request

from ..core import limits
from ..core.errors import Forbidden
from ..models import Invitation
from ..people.access import Access, access_to_join
from ..people.claims import entrant_to_claim
from ..people.entrants import entry_as_told
from ..people.entry import claim_entry, join_tournament, take_role
from ..people.groups import choose_group
from ..people.invitations import invitation_for
from ..people.names import rename_entry
from ..series.consent import answer_on_entering, is_linked
from .base import Endpoint, Who, operation
from .fields import Body, Choice, Flag, Moment, Text
from .series import EnteringSerializer
from .tournaments import EntrantSerializer, LinkedSerializer, TournamentDetailSerializer, tournament_detail

CHOOSING = "One of the tournament's `groups`, if entrants choose. Once you have one, only a host changes it."


class NewEntrantSerializer(EnteringSerializer):
    name = Text(limits.NAME_LENGTH, required=False, help_text="Public. Your profile's by default.")
    is_bot = Flag(required=False)
    group = Text(limits.GROUP_LENGTH, required=False, help_text=CHOOSING)


class JoiningSerializer(NewEntrantSerializer):
    invitation = Text(limits.KEY_LENGTH, required=False, help_text="The token in an invitation link.")


class JoinedSerializer(EntrantSerializer, LinkedSerializer):
    number = serializers.IntegerField(
        allow_null=True, help_text="Null while you wait to be let into a members-only tournament."
    )


class EntryNameSerializer(Body):
    name = Text(
        limits.NAME_LENGTH, required=False, help_text="If another entrant has it, your number is added."
    )
    group = Text(limits.GROUP_LENGTH, required=False, help_text=CHOOSING)


class ClaimSerializer(EnteringSerializer):
    token = Text(limits.KEY_LENGTH, help_text="The token in a claim link.")


class OfferSerializer(serializers.Serializer):
    role = Choice(Invitation.Role.values)
    expires_at = Moment()
    tournament = TournamentDetailSerializer()


class Join(Endpoint):
    def find_tournament(self, slug: str) -> Access:
        """An invitation is also the way into a tournament that is hidden from outsiders."""
        data = self.request.data if self.request.user.is_authenticated else None
        token = data.get("invitation") if isinstance(data, dict) else None
        if isinstance(token, str) and token.isprintable():
            with suppress(Http404):
                tournament = invitation_for(token).tournament
                if tournament.slug == slug:
                    return Access(tournament, self.request.user)
        return access_to_join(slug, self.request.user)

    @operation(
        "join_tournament",
        Who.ACCOUNT,
        bots=True,
        body=JoiningSerializer(),
        returns=JoinedSerializer,
        status=201,
    )
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """Joining accepts the rules: among them, that your forecasts become public once their outcomes do,
        and that a series will link this entry to your others in it.
        """
        token, linked = body.pop("invitation", ""), body.pop("linked_in_series")
        try:
            invitation = invitation_for(token) if token else None
        except Http404 as missing:
            raise Forbidden("bad_invitation", str(missing), item="invitation") from None
        if body.get("group") and not (invitation or access.sees_tournament):  # its groups are secret too
            raise Forbidden("not_a_member", "Choose a group once a host has let you in.", item="group")
        entrant = join_tournament(access.tournament, request.user, invitation=invitation, **body)
        answer_on_entering(access.tournament, request.user, linked=linked)
        told = entry_as_told(entrant) | {"linked_in_series": is_linked(access.tournament, request.user)}
        return JoinedSerializer(vars(entrant) | told).data


class OwnEntrant(Endpoint):
    @operation("rename_entry", Who.ENTRANT, body=EntryNameSerializer(), returns=EntrantSerializer)
    def patch(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """Your name in this tournament alone, on its boards and in its published results, or your group."""
        assert access.entrant
        with transaction.atomic():
            if "name" in body or "group" not in body:
                rename_entry(access.entrant, body.get("name", ""))
            if "group" in body:
                choose_group(access.entrant, request.user, body["group"])
        return EntrantSerializer(access.entrant).data


class Offer(Endpoint):
    @operation("read_invitation", Who.ANYONE, returns=OfferSerializer)
    def get(self, request: Request, token: str) -> Any:
        """What an invitation is for, and the rules that come with it."""
        invitation = invitation_for(token)
        return {
            "role": invitation.role,
            "expires_at": Moment().to_representation(invitation.expires_at),
            "tournament": tournament_detail(Access(invitation.tournament, request.user)),
        }


class Acceptance(Endpoint):
    @operation(
        "accept_invitation", Who.ACCOUNT, body=NewEntrantSerializer(), returns=TournamentDetailSerializer
    )
    def post(self, request: Request, token: str, body: dict[str, Any]) -> Any:
        """Become an entrant, a co-host or an observer, as it says. The fields are for an entrant."""
        invitation, linked = invitation_for(token), body.pop("linked_in_series")
        if invitation.role != Invitation.Role.ENTRANT:
            take_role(invitation, request.user)
        else:
            join_tournament(invitation.tournament, request.user, invitation=invitation, **body)
            answer_on_entering(invitation.tournament, request.user, linked=linked)
        return tournament_detail(Access(invitation.tournament, request.user))


class Claims(Endpoint):
    @operation("claim_entry", Who.ACCOUNT, body=ClaimSerializer(), returns=TournamentDetailSerializer)
    def post(self, request: Request, body: dict[str, Any]) -> Any:
        """Take over an entry that a host imported from a file."""
        entrant = entrant_to_claim(body["token"])
        claim_entry(entrant, request.user)
        answer_on_entering(entrant.tournament, request.user, linked=body["linked_in_series"])
        return tournament_detail(Access(entrant.tournament, request.user))
