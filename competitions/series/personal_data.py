from typing import Any

from ..core.features import PersonalData
from ..models import Series, SeriesConsent, User
from ..people.access import entries_of
from .members import forget_members


class OwnSeries(PersonalData):
    models = (Series, SeriesConsent)

    def of_account(self, user: User) -> dict[str, Any]:
        """An answer names no series, since one who has only asked to join may not know which it is."""
        answers = SeriesConsent.objects.filter(user=user).order_by("id")
        return {
            "series": list(Series.objects.filter(owner=user).order_by("slug").values_list("slug", flat=True)),
            "linked_in_series": [
                {"tournament": slug, "bot": bot, "linked": agreed, "at": at.isoformat()}
                for slug, bot, agreed, at in answers.values_list(
                    "tournament__slug", "bot__name", "agreed", "at"
                )
            ],
        }

    def erase_account(self, user: User) -> None:
        forget_members(entries_of(user).values_list("tournament", flat=True))
        SeriesConsent.objects.filter(user=user).delete()
        Series.objects.filter(owner=user).update(owner=None)
