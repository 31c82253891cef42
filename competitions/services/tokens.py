"""API tokens: shown once, stored hashed, and good until they are revoked."""

from django.db import transaction

from .. import limits
from ..errors import Conflict, Invalid
from ..models import ApiToken, User


@transaction.atomic
def create_token(user: User, name: str) -> str:
    name = " ".join(name.split())
    if not 1 <= len(name) <= limits.NAME_LENGTH or not name.isprintable():
        raise Invalid("bad_name", f"Give a name of 1 to {limits.NAME_LENGTH} characters.", item="name")
    if user.brierpatch_tokens.count() >= limits.TOKENS:
        raise Conflict("too_many", f"You can have at most {limits.TOKENS} tokens. Revoke one first.")
    _, secret = ApiToken.objects.create(user=user, name=name, expiry=None)
    return secret


def revoke_token(token: ApiToken) -> None:
    token.delete()
