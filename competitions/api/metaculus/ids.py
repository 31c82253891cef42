"""Whole-number ids, which Metaculus' clients need. They cannot be guessed, so unlisted ones stay hidden."""

from django.utils.crypto import salted_hmac

from ...models import User
from ...people.access import bot_of

TAG_BITS = 28  # which leaves 33 million rows before an id is too large for JavaScript


def public_id(kind: str, pk: int) -> int:
    return pk << TAG_BITS | tag_of(kind, pk)


def pk_of(kind: str, given: int) -> int | None:
    pk = given >> TAG_BITS
    return pk if 0 < pk < 2**62 and public_id(kind, pk) == given else None


def user_id(user: User) -> int:
    bot = bot_of(user)
    return tag_of("user", (user.pk, bot and bot.pk)) + 1


def tag_of(kind: str, key: object) -> int:
    digest = salted_hmac(f"brierpatch.metaculus.{kind}", str(key), algorithm="sha256").digest()
    return int.from_bytes(digest[:4]) >> 32 - TAG_BITS
