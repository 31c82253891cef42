from knox.auth import TokenAuthentication
from knox.crypto import hash_token
from rest_framework.authentication import SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request

from ..models import ApiToken, User


class BearerToken(TokenAuthentication):
    def authenticate_header(self, request: Request) -> str:
        return "Bearer"

    def authenticate_credentials(self, token: bytes) -> tuple[User, ApiToken]:
        """Find the token in one query.

        Knox's own lookup also sweeps expired tokens, and ours never expire.
        """
        digest = hash_token(token.decode("latin-1"))
        for found in ApiToken.objects.select_related("user", "bot").filter(digest=digest):
            setattr(found.user, "brierpatch_bot", found.bot)  # noqa: B010 - for `access.bot_of`
            return self.validate_user(found)
        raise AuthenticationFailed("This token is wrong, or was revoked.")


class Session(SessionAuthentication):
    def enforce_csrf(self, request: Request) -> None:
        try:
            super().enforce_csrf(request)
        except PermissionDenied as failure:
            raise PermissionDenied(str(failure.detail), "csrf_failed") from None
