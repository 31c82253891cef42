from typing import Any

from django.dispatch import receiver

from ..core.features import register_actions, register_chores, register_personal_data
from ..notifications.mail.notices import register_notices
from ..signals import members_changed
from .hosting import discard_empty_series
from .members import forget_members
from .notices import AskedToLink, BestChanged
from .personal_data import OwnSeries

register_actions(
    {
        "change series": "Changed its series",
        "join series": "Put the tournament in a series",
        "leave series": "Took the tournament out of a series",
    },
    subject="text",
)
register_chores([discard_empty_series])
register_notices(AskedToLink(), BestChanged())
register_personal_data(OwnSeries())


@receiver(members_changed)
def follow_members(entrant: Any, **_: Any) -> None:
    forget_members([entrant.tournament_id])
