"""An entrant's Idempotency-Key, by which a retried forecast or submission is stored only once."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from hashlib import sha256

from ..core.errors import Conflict, Invalid
from ..core.limits import KEY_LENGTH
from ..models import Entrant, IdempotencyKey

HEADER = "Idempotency-Key"


def check_idempotency_key(key: str) -> None:
    if len(key) > KEY_LENGTH:
        raise Invalid("too_long", f"Use at most {KEY_LENGTH} characters.", item=HEADER)


@dataclass(frozen=True)
class KeyedRequest:
    entrant: Entrant
    key: str  # empty if the request had none: it is then never taken for a retry
    content: bytes
    other_content: str  # such as "another file", for the refusal of a key that is used again

    def stored_at(self) -> datetime | None:
        """When this request was first stored, or None if it is not a retry."""
        first = self.key and IdempotencyKey.objects.filter(entrant=self.entrant, key=self.key).first()
        return self._time_of(first) if first else None

    def remember(self, made_at: datetime) -> datetime | None:
        """Record a new key and return None, or return when this request was first stored.

        Call it in the transaction that stores the request.
        """
        if not self.key:
            return None
        first, created = IdempotencyKey.objects.get_or_create(
            entrant=self.entrant,
            key=self.key,
            defaults={"fingerprint": self._fingerprint, "made_at": made_at},
        )
        return None if created else self._time_of(first)

    @cached_property
    def _fingerprint(self) -> str:
        return sha256(self.content).hexdigest()

    def _time_of(self, first: IdempotencyKey) -> datetime:
        if first.fingerprint != self._fingerprint:
            message = f"This {HEADER} was already used for {self.other_content}."
            raise Conflict("idempotency_key_reused", message, item=HEADER)
        return first.made_at
