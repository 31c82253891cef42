"""API tokens: shown once, stored hashed, and good until they are revoked."""

import secrets

from django.db import transaction
from django.utils.crypto import salted_hmac
from knox.crypto import hash_token
from knox.settings import CONSTANTS

from ..core import limits
from ..core.errors import Conflict, Invalid
from ..models import ApiToken, Bot, User


@transaction.atomic
def create_token(
    user: User, name: str, *, bot: Bot | None = None, seed: str = "", made_before: bool = False
) -> str:
    """Create a token, and return its secret.

    The same seed and name give the same token, so that it can be shown again without being stored.
    """
    name = " ".join(name.split())
    if not 1 <= len(name) <= limits.NAME_LENGTH or not name.isprintable():
        raise Invalid("bad_name", f"Give a name of 1 to {limits.NAME_LENGTH} characters.", item="name")
    source = repr((user.pk, name, bot and bot.pk, seed or secrets.token_hex()))
    secret = salted_hmac("brierpatch.token", source, algorithm="sha256").hexdigest()
    fields = {"user": user, "bot": bot, "name": name, "token_key": secret[: CONSTANTS.TOKEN_KEY_LENGTH]}
    _, created = ApiToken.objects.get_or_create(digest=hash_token(secret), defaults=fields)
    if created and made_before:
        raise Conflict("revoked", "That token has been revoked. Create a new one if you need it.")
    if created and user.brierpatch_tokens.count() > limits.TOKENS:
        raise Conflict("too_many", f"You can have at most {limits.TOKENS} tokens. Revoke one first.")
    return secret


def revoke_token(token: ApiToken) -> None:
    token.delete()


def revoke_all_tokens(user: User) -> None:
    ApiToken.objects.filter(user=user).delete()
