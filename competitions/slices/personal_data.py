from typing import Any

from django.db.models import QuerySet

from ..core.features import PersonalData
from ..models import Entrant, ListedAddress, User
from ..people.addresses import address_of, digest_of
from .assigning import SET_GROUP


class OwnGroups(PersonalData):
    models = ()  # a listed address is matched by its digest, and refers to no row

    def of_account(self, user: User) -> dict[str, Any]:
        """It names no tournament, because one that they have not joined may be a secret."""
        return {"listed_in_groups": list(_listings(user).order_by("pk").values_list("group", flat=True))}

    def of_entry(self, entrant: Entrant) -> dict[str, Any]:
        return {"group": entrant.group}

    def erase_account(self, user: User) -> None:
        _listings(user).delete()

    def erase_entry(self, entrant: Entrant) -> None:
        """In a small group, an anonymous entry would be known at once."""
        tournament, entrant.group = entrant.tournament, ""
        entrant.save(update_fields=["group"])
        tournament.audit_log.filter(action=SET_GROUP, subject=f"entrant {entrant.number}").update(details={})
        tournament.listed_addresses.filter(digest=digest_of(entrant.email)).delete()


def _listings(user: User) -> QuerySet[ListedAddress]:
    return ListedAddress.objects.filter(digest=digest_of(address_of(user)))
