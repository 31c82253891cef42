from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from ..core import limits
from ..models import User
from ..people.access import bot_of, may_create_tournaments, profile_of
from ..people.profiles import update_profile
from .base import Endpoint, Who, operation
from .fields import Body, Flag, Text


class ProfileChangeSerializer(Body):
    name = Text(limits.NAME_LENGTH, help_text="The default for new entries. Existing ones keep their own.")
    timezone = Text(64, required=False, help_text="For pages and mail. Empty is each tournament's own.")
    wants_notices = Flag()


class ProfileSerializer(serializers.Serializer):
    name = serializers.CharField()
    timezone = serializers.CharField()
    wants_notices = serializers.BooleanField()
    may_create_tournaments = serializers.BooleanField()
    bot = serializers.CharField(allow_null=True, help_text="Its name, if this is a named bot's token.")

    def to_representation(self, user: User) -> Any:
        rights = {"may_create_tournaments": may_create_tournaments(user), "bot": bot_of(user)}
        return super().to_representation(vars(profile_of(user)) | rights)


class Me(Endpoint):
    @operation("read_profile", Who.ACCOUNT, bots=True, returns=ProfileSerializer)
    def get(self, request: Request) -> Any:
        """Whose token this is."""
        return ProfileSerializer(request.user).data

    @operation(
        "change_profile", Who.ACCOUNT, body=ProfileChangeSerializer(partial=True), returns=ProfileSerializer
    )
    def patch(self, request: Request, body: dict[str, Any]) -> Any:
        """What is left out stays as it is."""
        update_profile(request.user, **body)
        return ProfileSerializer(request.user).data
