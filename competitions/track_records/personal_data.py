"""What a person has chosen to share. The record itself is worked out from their entries."""

from typing import Any

from ..core.features import PersonalData
from ..models import SharedEntry, SharedRecord, User
from .sharing import shared_by, withdraw_record


class OwnSharedRecord(PersonalData):
    models = (SharedRecord, SharedEntry)

    def of_account(self, user: User) -> dict[str, Any]:
        shared = shared_by(user)
        if shared is None:
            return {"shared_record": None}
        slugs = sorted(shared.entries.values_list("entrant__tournament__slug", flat=True))
        return {"shared_record": {"name": shared.name, "token": shared.token, "tournaments": slugs}}

    def erase_account(self, user: User) -> None:
        withdraw_record(user)
