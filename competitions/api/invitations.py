"""Links that hosts hand out, and the co-hosts that come of them."""

from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request

from scoring.kinds.text import BadValue

from ..core import limits
from ..core.errors import Invalid
from ..core.http import full_url
from ..models import Host, Invitation
from ..notifications.mail.invitations import send_invitations
from ..people.access import Access, profile_of
from ..people.groups import known_group
from ..people.invitations import (
    LONGEST_DAYS,
    create_invitation,
    observers_of,
    remove_host,
    remove_observer,
    revoke_invitation,
    usable_invitations,
)
from ..people.rosters import addresses_in
from ..slices.assigning import set_groups
from ..slices.lists import Listed
from .base import Endpoint, Who, operation
from .fields import Body, Choice, Moment, Several, Text, Whole
from .paging import Paged, page_of, paged


class NewInvitationSerializer(Body):
    role = Choice(Invitation.Role.values, required=False, help_text="Only an entrants' link is reusable.")
    days = Whole(
        min_value=1, max_value=LONGEST_DAYS, required=False, help_text="How long it lasts. 14 by default."
    )


class InvitationSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    role = Choice(Invitation.Role.values)
    token = serializers.CharField(help_text="For joining through the API.")
    url = serializers.CharField(help_text="For joining in a browser.")
    created_at = Moment()
    expires_at = Moment()


class AddressesSerializer(Body):
    addresses = Several(Text(254), limits.INVITEES, allow_empty=False)
    group = Text(limits.GROUP_LENGTH, required=False, help_text="One of `groups`, to put them all in.")


class MailingSerializer(serializers.Serializer):
    count = serializers.IntegerField(help_text="Different addresses given, some of which may have opted out.")


class HostSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    is_you = serializers.BooleanField()


class Invitations(Endpoint):
    @operation("list_invitations", Who.HOST, query=Paged(), returns=page_of(InvitationSerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """Those that still work, newest first."""
        invitations = usable_invitations(access.tournament)
        return paged(request, invitations, lambda page: [_shown(request, each) for each in page])

    @operation(
        "create_invitation",
        Who.HOST,
        body=NewInvitationSerializer(),
        returns=InvitationSerializer,
        status=201,
    )
    def post(self, request: Request, access: Access, body: dict[str, Any]) -> Any:
        """For any number of entrants, who then need no approval, or for one co-host or observer."""
        return _shown(request, create_invitation(access.tournament, host=request.user, **body))


class OneInvitation(Endpoint):
    @operation("revoke_invitation", Who.HOST, status=204)
    def delete(self, request: Request, access: Access, invitation_id: int) -> None:
        """Those who have already used it stay."""
        invitation = get_object_or_404(usable_invitations(access.tournament), pk=invitation_id)
        revoke_invitation(invitation, host=request.user)


class Mailing(Endpoint):
    @operation("mail_invitation", Who.HOST, body=AddressesSerializer(), returns=MailingSerializer, status=202)
    def post(self, request: Request, access: Access, invitation_id: int, body: dict[str, Any]) -> Any:
        """Refused on a site that sends no mail."""
        invitation = get_object_or_404(usable_invitations(access.tournament), pk=invitation_id)
        try:
            addresses = [address for text in body["addresses"] for address in addresses_in(text) or [text]]
        except BadValue as error:
            raise Invalid("bad_address", str(error), item="addresses") from None
        with transaction.atomic():
            count = send_invitations(invitation, addresses, host=request.user)
            if group := known_group(access.tournament, body.get("group", "")):
                rows = [Listed(group, address.lower()) for address in addresses]
                set_groups(access.tournament, rows, host=request.user)
        return {"count": count}


class Hosts(Endpoint):
    @operation("list_hosts", Who.HOST, query=Paged(), returns=page_of(HostSerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """To add one, create an invitation with the role `host`."""
        hosts = access.tournament.hosts.filter(active=True).select_related("user__brierpatch_profile")
        return paged(request, hosts.order_by("id"), lambda page: [_host(request, host) for host in page])


class OneHost(Endpoint):
    @operation("remove_host", Who.HOST, status=204)
    def delete(self, request: Request, access: Access, host_id: int) -> None:
        """They have seen forecasts, so they can never enter. The last host cannot leave."""
        remove_host(get_object_or_404(access.tournament.hosts, pk=host_id, active=True), host=request.user)


class Observers(Endpoint):
    @operation("list_observers", Who.HOST, query=Paged(), returns=page_of(HostSerializer))
    def get(self, request: Request, access: Access, query: dict[str, Any]) -> Any:
        """They see the live crowd while it is hidden. Add one with an invitation for the role `observer`."""
        observers = observers_of(access.tournament)
        return paged(request, observers, lambda page: [_host(request, observer) for observer in page])


class OneObserver(Endpoint):
    @operation("remove_observer", Who.HOST, status=204)
    def delete(self, request: Request, access: Access, observer_id: int) -> None:
        """They have seen the crowd, so they can never enter."""
        remove_observer(get_object_or_404(observers_of(access.tournament), pk=observer_id), host=request.user)


def _shown(request: Request, invitation: Invitation) -> Any:
    return InvitationSerializer(
        vars(invitation) | {"url": full_url(request, invitation.get_absolute_url())}
    ).data


def _host(request: Request, host: Host) -> dict[str, Any]:
    return {"id": host.pk, "name": profile_of(host.user).name, "is_you": host.user_id == request.user.pk}
