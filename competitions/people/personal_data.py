"""The account and its entries, which `own_data.py` itself downloads and erases."""

from ..core.features import PersonalData
from ..models import (
    ApiToken,
    AuditEntry,
    Bot,
    Entrant,
    FormerEntrant,
    Host,
    IdempotencyKey,
    Profile,
    Teammate,
)


class OwnAccount(PersonalData):
    """If the user's row stays, so do the rows that bar them from entering, and their audit entries."""

    models = (Profile, Bot, ApiToken, Entrant, Teammate, IdempotencyKey, Host, FormerEntrant, AuditEntry)
